#!/usr/bin/env python3
"""Prints inductor_defaults.txt from real installs: record_defaults.py PYTHON...

A cache key lists every setting, and this list tells which of them a job changed. To keep it short,
a setting is left out if it is off or empty in every version.
"""

import subprocess
import sys

LIST_SETTINGS = """
import torch._inductor.config as config
settings = config.get_config_copy() if hasattr(config, "get_config_copy") else config._config
for name, value in settings.items():
    print(f"{name}={value}".replace("\\n", " "))
"""
EMPTY = {"", "False", "None", "{}", "[]", "()", "set()"}

pairs: set[tuple[str, str]] = set()
for python in sys.argv[1:]:
    listed = subprocess.check_output([python, "-c", LIST_SETTINGS], text=True, env={})
    for line in listed.splitlines():
        name, _, value = line.partition("=")
        if "/" not in value and " at 0x" not in value and not name.startswith(("trace.", "_cache")):
            pairs.add((name, value))
ever_set = {name for name, value in pairs if value not in EMPTY}
print("\n".join(f"{name}={value}" for name, value in sorted(pairs) if name in ever_set))
