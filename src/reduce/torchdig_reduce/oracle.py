"""Tells by running a program whether it still has the failure.

The script's own judge compares an error with the log's. A candidate must also fail where the whole
graph did, so that shrinking cannot slide to another bug that has the same words.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable
from typing import Any

from torchdig_repro.judge import same_as

from .edits import Facts
from .layouts import Value
from .pool import Pool
from .program import Program
from .runs import STAGES, Outcome, Run
from .script import Script


def kind_of_difference(error: str) -> str:
    found = re.search(r" (differs|raises \w+|is) ", error.replace(",", " "))
    return found[1] if found else ""


def read_value(members: dict[str, Any]) -> Value:
    tuples = {name: tuple(items) for name, items in members.items() if isinstance(items, list)}
    return Value(**{**members, **tuples})


class Oracle:
    def __init__(self, pool: Pool, script: Script, failure: Outcome) -> None:
        """`failure` is what came of the whole graph."""
        self.pool, self.script, self.failure = pool, script, failure
        self.latest = failure  # Of the smallest program so far.
        self.checks_eager = False  # Made-up values can cause the same error in a sound graph.
        self.fails_eagerly = False  # As far as it was tried.
        self.values = ""  # The folder for real values, if they matter.
        self.trial = ""  # The arguments that gave a wrong result, until the inputs hold them.

    @property
    def limits(self) -> dict[str, int]:
        """A candidate that gets further than the whole graph did has passed."""
        later = STAGES[STAGES.index(self.failure.stage) + 1 :]
        return {stage: n for stage, n in self.failure.entered.items() if stage in later}

    @property
    def builds_often(self) -> bool:
        return self.failure.stage in ("build", "run")

    @property
    def signature(self) -> list[str]:
        """What the failure of another graph of the same compile must have in common with it."""
        first = self.failure
        if first.is_wrong_result:
            return [first.error_type, kind_of_difference(first.error)]
        words = [] if self.script.defines("EXPECTED") else first.causes  # Else the judge saw them.
        return [first.verdict, first.stage, first.notes.get("raised_in", ""), *words]

    def has_the_error(self, outcome: Outcome) -> bool:
        """By its words alone, which is all that can be asked of a script in another form."""
        first = self.failure
        if "hang" in (first.verdict, outcome.verdict):
            return first.verdict == outcome.verdict
        if first.is_wrong_result:
            is_alike = kind_of_difference(outcome.error) == kind_of_difference(first.error)
            return outcome.is_wrong_result and is_alike
        if self.script.defines("EXPECTED") and outcome.verdict != "signal":
            return outcome.verdict == "same error"
        return same_as({"type": first.error_type, "cause": first.causes})(outcome.error, "", None)

    def accepts(self, outcome: Outcome, to_the_letter: bool = False) -> bool:
        first = self.failure
        is_exact = outcome.causes == self.latest.causes or first.is_wrong_result
        return (
            self.has_the_error(outcome)
            and outcome.verdict == first.verdict
            and outcome.stage == first.stage
            and outcome.notes.get("raised_in") == first.notes.get("raised_in")
            and outcome.notes.get("eager_passes", True)
            and (is_exact or not to_the_letter)
        )

    def run_of(self, program: Program, **more: Any) -> Run:
        run = Run(self.script.write(program), limits=self.limits, checks_eager=self.checks_eager)
        is_built = program.graph == self.script.program.graph  # With the job's own flags.
        return dataclasses.replace(run, precompiles=self.builds_often and not is_built, **more)

    def first_failing(self, programs: Iterable[Program], to_the_letter: bool) -> Program | None:
        offered = []

        def runs() -> Iterable[Run]:
            for program in programs:
                offered.append(program)
                yield self.run_of(program)

        found = self.pool.first(runs(), lambda outcome: self.accepts(outcome, to_the_letter))
        if not found:
            return None
        number, self.latest = found
        return offered[number]

    def facts_of(self, program: Program) -> Facts:
        text = self.script.write(program, launches=False)
        trial = self.trial if program == self.script.program else ""
        outcome = self.pool.outcome_of(Run(text, probed=program, values=self.values, trial=trial))
        seen = {name: read_value(value) for name, value in outcome.notes.get("values", {}).items()}
        return Facts(seen, marks_dynamic=self.script.route != "with_inductor")

    def passes_eagerly(self, program: Program) -> bool:
        run = Run(self.script.write(program, launches=False), checks_eager=True)
        return self.pool.outcome_of(run).notes.get("eager_passes", False)
