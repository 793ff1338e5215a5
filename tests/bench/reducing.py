"""Measures `torchdig reduce` beside PyTorch's minifier: reducing.py TORCHDIG PYTHON JOB...

A JOB is a folder of logs, or a number of ops. For a number, a model of about that size is recorded
that meets a real bug of PyTorch 2.10. With --minifier, that is run on the same trace. Prints a
Markdown table. CPU seconds are those of every process that was started.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import tempfile
from pathlib import Path

OPS_IN_A_LAYER = 15
JOB = """
import torch, torch._inductor.config as config
config.cpp_cache_precompile_headers = False

class Layer(torch.nn.Sequential):
    def __init__(self):
        super().__init__(torch.nn.LayerNorm(16), torch.nn.Linear(16, 16), torch.nn.GELU())

    def forward(self, x):
        return x + super().forward(x)

def model(x):
    return after(before(x) * torch.full((), 2.5).cumsum(0))

before, after = (torch.nn.Sequential(*(Layer() for _ in range({layers} // 2))) for _ in range(2))
with torch.no_grad():
    torch.compile(model)(torch.randn(8, 16))
"""


def measured(command, folder, **variables):
    """What it printed, and its CPU seconds. Its caches are cold."""
    scratch = tempfile.mkdtemp(dir=folder)
    environment = {**os.environ, "TMPDIR": scratch, "TORCHINDUCTOR_COMPILE_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, cwd=folder, env={**environment, **variables}, capture_output=True, text=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def record(python, ops, folder):
    (folder / "job.py").write_text(JOB.format(layers=round(ops / OPS_IN_A_LAYER)))
    measured([python, "job.py"], folder, TORCH_TRACE="trace")
    return folder / "trace"


def minifier_seconds(options, logs, error, folder):
    """It is told the error, since it would else slide to another."""
    script = subprocess.check_output([options.torchdig, "repro", logs, "--raw"], text=True)
    (folder / "runnable.py").write_text(re.sub(r"(?m)^os\.environ.*", "", script))
    command = [options.python, "runnable.py", "minify", "--check-str", error.partition(": ")[2]]
    path = f"{Path(options.python).parent}:{os.environ['PATH']}"  # It starts `python`.
    done, seconds = measured(command, folder, PATH=path)
    return f"{seconds:.0f}" if "Wrote minimal repro" in done.stdout + done.stderr else "no result"


def row(options, job, folder):
    logs = record(options.python, int(job), folder) if job.isdigit() else Path(job).resolve()
    command = [options.torchdig, "reduce", logs, "--python", options.python, "-o", "small.py"]
    done, seconds = measured([*command, "--json", *["--accuracy"] * options.accuracy], folder)
    if done.returncode:
        raise SystemExit(done.stderr)
    found = json.loads(done.stdout)
    theirs = minifier_seconds(options, logs, found["error"], folder) if options.minifier else ""
    ops = f"{found['ops_before']} to {found['ops_after']}"
    lines, ways = found["script"].count("\n"), [each["kind"] for each in found["workarounds"]]
    times = f"{found['seconds']:.0f}", f"{seconds:.0f}", theirs
    return Path(job).name, ops, lines, found["runs"], ", ".join(ways), *times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("torchdig", type=os.path.abspath)
    parser.add_argument("python", type=os.path.abspath)
    parser.add_argument("jobs", nargs="+")
    parser.add_argument("--accuracy", action="store_true")
    parser.add_argument("--minifier", action="store_true")
    options = parser.parse_args()
    print("| Job | Ops | Lines | Runs | Workarounds | Seconds | CPU seconds | The minifier's |")
    print("|---|--:|--:|--:|---|--:|--:|--:|")
    for job in options.jobs:
        with tempfile.TemporaryDirectory() as folder:
            print("|", " | ".join(map(str, row(options, job, Path(folder)))), "|", flush=True)


if __name__ == "__main__":
    main()
