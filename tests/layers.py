"""Checks that every #include follows the table of layers in docs/architecture.md."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLE_ROW = re.compile(r"^\| `([a-z/]+)/` \|", re.M)
INCLUDE = re.compile(r'#include "(.+)"')
OUTSIDE_THE_LAYERS = ("torchdig/", "embedded.h")


def layer_of(path, layers):
    return next((layer for layer in layers if path.startswith(layer + "/")), None)


def faults(layers):
    for file in sorted([*ROOT.glob("src/**/*.[ch]"), *ROOT.glob("extract/**/*.[ch]")]):
        path = file.relative_to(ROOT).as_posix()
        layer = layer_of(path, layers)
        if not layer:
            yield f"{path}: its folder is not in the table of layers"
            continue
        allowed = layers[: layers.index(layer) + 1]
        for number, line in enumerate(file.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if not match or match[1].startswith(OUTSIDE_THE_LAYERS):
                continue
            if not layer_of(match[1], allowed) and not layer_of("src/" + match[1], allowed):
                yield f"{path}:{number}: {layer} may not include {match[1]}"


if __name__ == "__main__":
    found = list(faults(TABLE_ROW.findall((ROOT / "docs/architecture.md").read_text())))
    sys.exit("\n".join(found) or 0)
