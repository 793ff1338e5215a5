"""Hands a reduction that has stalled over to Dynamo's graph, which may get further.

One op of the user's, such as an assignment to a slice, can be six of ATen's that only fail
together. The two scripts may define the same custom ops, so the second gets its own process.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

Event = dict[str, Any]

FOLDER = "dynamo"
ENTRY = f"import sys; sys.path[0] = sys.argv[2]; import {__package__}.main as m; m.main()"
NOTE = (
    "The graph that failed kept {} ops, so the result is from Dynamo's graph of the same compile."
)


def events_of(folder: Path, request: Event, environment: Mapping[str, str]) -> Iterator[Event]:
    (folder / FOLDER / "request.json").write_text(json.dumps(request))
    command = [sys.executable, "-c", ENTRY, str(folder / FOLDER), str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout
        for line in child.stdout:
            if line.startswith(b'{"') and line.endswith(b"}\n"):
                yield json.loads(line)


def once_smaller(events: Iterable[Event], ops: int) -> Iterator[Event]:
    """Progress always. Notes and results only from the first that has fewer than `ops`."""
    held: list[Event] = [{"note": NOTE.format(ops)}]
    is_smaller = False
    for event in events:
        is_smaller = is_smaller or event.get("result", {}).get("ops_after", ops) < ops
        if "progress" in event:
            yield event
        elif "note" in event or (is_smaller and "result" in event):
            held.append(event)
        if is_smaller:
            yield from held
            held.clear()
