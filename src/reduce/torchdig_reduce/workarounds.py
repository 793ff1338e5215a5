"""Finds the first backend that fails, what has to be off for it to pass, and ways around.

Each switch is first tried on the small program, which is cheap and tells what is to blame. Only if
that passes is it tried on the whole graph, to its end.
"""

from __future__ import annotations

import functools
import importlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from . import switches
from .finish import tidied
from .oracle import Oracle
from .program import Program
from .resize import static
from .runs import STAGES, Outcome, Run
from .script import Script
from .search import KEPT_SETTINGS
from .switches import Switch

BACKENDS = ("eager", "aot_eager")
MOST_OPS_TRIED = 8
OPS_OF_MANY_KERNELS = 100


def passes(outcome: Outcome) -> bool:
    return outcome.verdict in ("no error", "stopped")


def runs_through(outcome: Outcome) -> bool:
    """Made-up inputs may not suit the whole graph, in which case eager fails too."""
    has_bad_inputs = outcome.stage == "run" and outcome.notes.get("eager_passes") is False
    return outcome.verdict == "no error" or (outcome.verdict == "other error" and has_bad_inputs)


def switched(program: Program, switch: Switch) -> Program:
    if switch is switches.STATIC_SIZES:
        return static(program, dict(program.sizes))
    return replace(program, setup=(*program.setup, switch.code))


def default_of(name: str) -> Any:
    """This process has applied no setting. Raises if its PyTorch has none of that name."""
    module, _, path = name.partition(".config.")
    config = importlib.import_module(f"{module}.config")
    return functools.reduce(getattr, path.split("."), config)


def first_backend(oracle: Oracle, small: Program) -> str:
    """Of a program that needs the whole compiler to fail, it is the script's own."""
    script = oracle.script
    if script.route == "with_torch_compile" and oracle.failure.stage in ("tracing", "run"):
        names = BACKENDS[: (*BACKENDS, script.backend).index(script.backend)]
        runs = (oracle.run_of(switched(small, switches.backend(name))) for name in names)
        if found := oracle.pool.first(runs, oracle.has_the_error):
            return names[found[0]]
    elif oracle.fails_eagerly:
        return "eager"
    return script.backend


class Finder:
    def __init__(self, oracle: Oracle, small: Program, whole: Script, backend: str) -> None:
        self.oracle, self.small, self.whole, self.backend = oracle, small, whole, backend
        self.culprit: Switch | None = None  # The narrowest that cures the small program.
        self.other_errors: dict[str, Switch] = {}  # Of the whole graph, with the first such cure.
        self.applied = oracle.latest.notes.get("applied", [])

    def patterns(self) -> list[Switch]:
        return [switches.pattern(*rest) for kind, *rest in self.applied[::-1] if kind == "pattern"]

    def fallbacks(self) -> list[Switch]:
        """Those that the error names come first, and then those that the whole graph uses least."""
        named = self.oracle.latest.notes.get("targets", [])
        codes = [op.code for op in self.whole.program.graph.all_ops()]
        ops = {rest[0]: kind for kind, *rest in self.applied if kind != "pattern"}

        def rank(op: str) -> tuple[bool, int]:
            word = re.compile(rf"\b{re.escape(op.split('.')[1])}\b")
            return op not in named, sum(bool(word.search(code)) for code in codes) or len(codes)

        chosen = sorted(reversed(ops), key=rank)[:MOST_OPS_TRIED]
        return [switches.fallback(ops[op], op) for op in chosen]

    def jobs_settings(self) -> Iterator[Switch]:
        """The failure needs those that are left."""
        for name, value in self.small.settings:
            if name not in KEPT_SETTINGS and (default := self.default(name)) is not NotImplemented:
                cost = f"The job does without its own value, {value}, and must no longer set it."
                yield switches.setting(name, default, cost)

    def default(self, name: str) -> Any:
        try:
            value = default_of(name)
        except (ImportError, AttributeError):
            return NotImplemented
        return value if isinstance(value, (bool, int, float, str, type(None))) else NotImplemented

    def settings(self) -> Iterator[Switch]:
        reached = STAGES.index(self.oracle.failure.stage)
        device = "gpu" if self.whole.is_for_a_gpu else "cpu"
        for stage, only_on, short_name, value, cost in switches.SETTINGS:
            name = f"torch._inductor.config.{short_name}"
            can_help = STAGES.index(stage) <= reached and only_on in ("", device)
            if can_help and self.default(name) not in (NotImplemented, value):
                yield switches.setting(name, value, cost)

    def fails_with_all(self, candidates: list[Switch]) -> bool:
        """One run then stands for one with each."""
        run = self.oracle.run_of(functools.reduce(switched, candidates, self.small))
        return len(candidates) > 4 and self.oracle.accepts(self.oracle.pool.outcome_of(run))

    def first_cure(self, candidates: list[Switch]) -> Switch | None:
        oracle = self.oracle
        while candidates:
            programs = (switched(self.small, switch) for switch in candidates)
            runs = (oracle.run_of(program, checks_eager=False) for program in programs)
            if not (found := oracle.pool.first(runs, passes)):
                break
            switch, *candidates = candidates[found[0] :]
            self.culprit = self.culprit or switch
            text = self.whole.write(switched(self.whole.program, switch))
            precompiles = oracle.builds_often or self.whole.program.op_count > OPS_OF_MANY_KERNELS
            run = Run(text, checks_eager=True, precompiles=precompiles)
            if runs_through(outcome := oracle.pool.outcome_of(run)):
                return switch
            if outcome.verdict == "other error":
                self.other_errors.setdefault(tidied(outcome.causes[-1]), switch)
        return None

    def without_inductor(self) -> Switch | None:
        """The last resort. Under aot_eager, the graph that Inductor was given runs eagerly."""
        earlier = BACKENDS[: (*BACKENDS, self.backend).index(self.backend)]
        if not earlier or self.whole.route == "with_aot_inductor":
            return None
        switch = switches.backend(earlier[-1])
        if self.whole.route == "with_inductor":
            return switch if self.oracle.passes_eagerly(self.whole.program) else None
        text = self.whole.write(switched(self.whole.program, switch))
        return switch if self.oracle.pool.outcome_of(Run(text)).verdict == "no error" else None

    def workarounds(self) -> Iterator[Switch]:
        """One that patches a single rewrite or op, and one that only changes a setting."""
        is_inductors = self.backend == "inductor"
        narrow = self.first_cure([*self.patterns(), *self.fallbacks()] if is_inductors else [])
        if narrow:
            yield narrow
        others = list(self.settings()) if is_inductors else []
        broad = [*self.jobs_settings(), *([] if self.fails_with_all(others) else others)]
        if self.small.sizes and self.whole.route != "with_aot_inductor":
            broad.append(switches.STATIC_SIZES)
        if found := self.first_cure(broad) or (None if narrow else self.without_inductor()):
            yield found
