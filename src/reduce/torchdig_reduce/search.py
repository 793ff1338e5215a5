"""Shrinks a program for as long as it still fails.

It starts from the ops that the error names, or else from one copy of the layers that repeat. Then
delta debugging removes runs of ops, from half of the graph down to one, and the other steps take
their turns, until a round has changed nothing.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Callable, Protocol

from . import edits, resize, subgraphs
from .edits import Facts
from .program import Program, Statement

# Without these, Inductor first builds probes or headers, which takes longer than a candidate.
KEPT_SETTINGS = (
    "torch._inductor.config.cpp.vec_isa_ok",
    "torch._inductor.config.cpp_cache_precompile_headers",
)
GUESS_DEPTHS = (0, 1, 3)
LONGEST_LINK = 8  # Of a chain, in ops.


class Oracle(Protocol):
    def first_failing(self, programs: Iterable[Program], to_the_letter: bool) -> Program | None:
        """The first that has the error. `to_the_letter`, the numbers in its message count too."""

    def facts_of(self, program: Program) -> Facts: ...


@dataclass(frozen=True)
class Clues:
    """What the log and the first run say of the place of the error."""

    targets: tuple[str, ...] = ()  # Such as "aten.cumsum.default".
    where: str = ""  # "FILE:LINE"
    kernel: str = ""

    def tests(self) -> list[Callable[[Statement], object]]:
        packets = {target.split(".")[1] for target in self.targets if "." in target}
        line = self.where.rpartition("/")[2]

        def packet_of(op: Statement) -> str:
            return [*op.target.split("."), "", ""][1]

        return [
            lambda op: packet_of(op) in packets,
            lambda op: line and re.search(rf"[ /]{re.escape(line)}\b", op.source),
            lambda op: packet_of(op) and f"_{packet_of(op)}_" in f"{self.kernel}_",
        ]


def last_visits(program: Program) -> set[int]:
    """Layers repeat the same source lines. These are the ops of the last visit to each line."""
    statements = program.graph.statements
    visits = itertools.groupby(edits.op_places(program), lambda i: statements[i].source)
    return set().union(*{source: list(places) for source, places in visits}.values())


def with_fewer_settings(program: Program, kept: Collection[str]) -> Iterator[Program]:
    """All at once, and then ever smaller groups."""
    optional: list[object] = [pair for pair in program.settings if pair[0] not in kept]
    optional += program.setup
    size = len(optional)
    while size:
        for start in range(0, len(optional), size):
            gone = optional[start : start + size]
            settings = tuple(pair for pair in program.settings if pair not in gone)
            setup = tuple(text for text in program.setup if text not in gone)
            yield replace(program, settings=settings, setup=setup)
        size //= 2


class Search:
    def __init__(
        self,
        oracle: Oracle,
        program: Program,
        improved: Callable[[Program], None],
        kept_settings: Collection[str] = (),
    ):
        self.kept_settings = kept_settings
        self.oracle, self.best, self.improved = oracle, program, improved
        self.tried = {program}
        self.known_facts: Facts | None = None

    @property
    def facts(self) -> Facts:
        self.known_facts = self.known_facts or self.oracle.facts_of(self.best)
        return self.known_facts

    def adopt(self, candidates: Iterable[Program], changes_types: bool = False) -> bool:
        """Goes on from the first of them that fails."""
        offered: dict[Program, None] = {}

        def untried() -> Iterator[Program]:
            for program in candidates:
                if program.op_count and program not in self.tried and program not in offered:
                    offered[program] = None
                    yield program

        found = self.oracle.first_failing(untried(), to_the_letter=changes_types)
        for program in offered:  # Not those after it: how many there are depends on --jobs.
            self.tried.add(program)
            if program == found:
                break
        if found:
            self.best = found
            self.known_facts = None if changes_types else self.known_facts
            self.improved(found)
        return found is not None

    def repeat(self, step: Callable[[Program], Iterable[Program]], changes_types: bool) -> None:
        while self.adopt(step(self.best), changes_types):
            pass

    def take_real_values(self) -> bool:
        """Made-up ones are drawn in turn, so each would change when an input before it goes."""
        filled = edits.with_real_values(self.best, self.facts)
        return filled == self.best or self.adopt([filled])

    def guess(self, clues: Clues) -> None:
        program, facts = self.best, self.facts
        statements, places = program.graph.statements, edits.op_places(program)
        named = [[i for i in places if test(statements[i])] for test in clues.tests()]
        grown = (edits.with_producers(program, p, d) for d in GUESS_DEPTHS for p in named if p)
        guesses = [*grown, last_visits(program)]
        self.adopt(edits.keeping(program, p, facts) for p in guesses if len(p) <= len(places) / 2)

    def remove_runs(self, length: int) -> None:
        """Goes once through the ops, from the last, unless so few are left that halves are next."""
        end = len(edits.op_places(self.best))
        while end > 0 and 2 * length <= len(places := edits.op_places(self.best)) + 1:
            starts: dict[Program, int] = {}
            if not self.adopt(self.without_runs(places, length, end, starts)):
                return
            end = starts[self.best]

    def without_runs(
        self, places: list[int], length: int, end: int, starts: dict[Program, int]
    ) -> Iterator[Program]:
        program, facts = self.best, self.facts
        for stop in range(min(end, len(places)), 0, -length):
            start = max(stop - length, 0)
            smaller = edits.keeping(program, places[:start] + places[stop:], facts)
            if smaller.op_count < program.op_count:
                starts.setdefault(smaller, start)
                yield smaller

    def bypass_ops(self, least: int) -> None:
        """Goes once through the ops, from the last, for bypasses that remove at least so many."""
        names = [op.name for op in self.best.graph.statements if op.is_op]
        places: dict[Program, int] = {}
        while self.adopt(self.with_bypasses(names, least, places)):
            names = names[: places[self.best]]

    def with_bypasses(
        self, names: list[str], least: int, places: dict[Program, int]
    ) -> Iterator[Program]:
        program = self.best
        for place, name in reversed(list(enumerate(names))):
            for smaller in edits.with_op_bypassed(program, name, self.facts):
                if smaller.op_count <= program.op_count - least:
                    places.setdefault(smaller, place)
                    yield smaller

    def remove_ops(self) -> None:
        """Where long runs cannot be cut, the failure may need a chain, of which links can go."""
        length = len(edits.op_places(self.best))
        while length > 1:
            length = (min(length, len(edits.op_places(self.best))) + 1) // 2
            if 1 < length <= LONGEST_LINK and self.best.op_count > 2 * length:
                self.bypass_ops(least=length)
            self.remove_runs(length)

    def shrink_graph(self) -> None:
        ops = math.inf
        while self.best.op_count < ops:
            ops = self.best.op_count
            self.remove_ops()
            self.repeat(subgraphs.unwrapped, changes_types=True)
            self.repeat(edits.with_fewer_outputs, changes_types=False)
            self.bypass_ops(least=1)

    def shrink(self) -> None:
        before = None
        while self.best != before:
            before = self.best
            self.shrink_graph()  # The other steps cost less once the graph is small.
            self.repeat(subgraphs.with_thinner_subgraphs, changes_types=False)
            self.repeat(lambda p: with_fewer_settings(p, self.kept_settings), changes_types=False)
            self.repeat(resize.with_static_sizes, changes_types=True)
            self.repeat(edits.with_fewer_inputs, changes_types=False)
            self.repeat(resize.with_smaller_sizes, changes_types=True)
            self.repeat(resize.with_contiguous_inputs, changes_types=True)
        self.repeat(edits.with_made_up_values, changes_types=False)
        self.repeat(resize.with_fewer_values, changes_types=True)
