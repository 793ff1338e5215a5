"""The steps of a reduction: reproduce, shrink, make plain, confirm, blame, and work around."""

from __future__ import annotations

import math
import os
import re
import sys
import time
from dataclasses import asdict, dataclass, replace
from typing import Any, Callable

from . import handover, warm
from .finish import Finisher, tidied
from .literals import value_count, with_literal_values
from .oracle import Oracle
from .pool import Pool
from .program import Program, write_graph
from .runs import STAGES, Outcome, Run
from .script import Script
from .search import KEPT_SETTINGS, Clues, Search
from .switches import Switch
from .workarounds import Finder, first_backend
from .worker import Worker

STARTED = time.monotonic()
INSTALLED = re.compile(r"^torch/|-packages/")  # Such a line is not the user's.
FEW_OPS = 10  # With more left, Dynamo's graph gets a try.
MOST_VALUES_MEANWHILE = 20_000  # A script with more is written only at the end.

NO_LOCATING = "def locate(*_: Any) -> list[str]:\n    return []"
ONE_TRIAL = """
def trials_for(function: Any, make: Any, *_: Any) -> list[Trial]:
    def arguments() -> list[Any]:
        torch.manual_seed({seed})
        return make()

    return [Trial("the values of inputs()", arguments, {seed}, {is_finite})]
"""


class NotReproduced(Exception):
    pass


@dataclass(frozen=True)
class Request:
    """What the user asks for, and what the log says."""

    jobs: int = 0
    hang: float = 0  # Seconds after which a run is one.
    torch: str | None = None
    failed_at_run_time: bool = False
    op: str | None = None
    where: str | None = None
    kernel: str | None = None

    # From a reduction that hands over: its failure's signature, and the ops that it has left.
    signature: list[str] | None = None
    ops_to_beat: float = math.inf


def release_of(version: str) -> list[str]:
    return re.findall(r"\d+", version)[:3]


def source_lines(program: Program) -> list[dict[str, Any]]:
    comments = dict.fromkeys(op.source for op in program.graph.all_ops())
    found = (re.match(r"# File: (.+?:\d+)(?: in (\S+?))?(?:, code: (.*))?$", c) for c in comments)
    lines = [dict(zip(("where", "function", "code"), each.groups())) for each in found if each]
    return [line for line in lines if not INSTALLED.search(line["where"])] or lines


class Reduction:
    def __init__(self, request: Request, worker: Worker, tell: Callable[..., None]) -> None:
        self.request, self.worker, self.tell = request, worker, tell
        self.folder = worker.path.parent
        self.version = str(sys.modules["torch"].__version__)
        self.whole = Script(worker.path.read_text(encoding="utf-8"))
        self.whole.redefine({"locate": NO_LOCATING})
        self.script = Script(self.whole.text)  # For candidates, which need only one trial.
        self.script.redefine({"locate": NO_LOCATING})
        self.best = self.script.program
        self.history = [self.best]

        jobs = request.jobs or min(len(os.sched_getaffinity(0)), 16)
        self.pool = Pool(self.folder, jobs, worker.perform)
        self.pool.waiting = self.show_progress
        self.pool.patience = request.hang or math.inf
        self.task, self.ops, self.shown = "Reproducing", self.best.op_count, ("", 0, 0, 0)
        self.result: dict[str, Any] = {"torch": self.version, "ops_before": self.best.op_count}

    def show_progress(self) -> None:
        seconds = int(time.monotonic() - STARTED)
        if (now := (self.task, self.ops, self.pool.runs, seconds)) != self.shown:
            self.shown = now
            self.tell(progress=dict(zip(("task", "ops", "runs", "seconds"), now)))

    def report(self, **members: Any) -> None:
        self.result.update(members)
        self.show_progress()
        self.tell(result=self.result)

    def likely_causes(self) -> list[str]:
        causes, logged = [], self.request.torch
        if logged and release_of(logged) != release_of(self.version):
            causes.append(f"The job had PyTorch {logged}, and this Python has {self.version}.")
        elif not logged:
            causes.append(f"The job may have had another PyTorch than this {self.version}.")
        if self.whole.custom_ops and not self.whole.program.has_imports:
            causes.append("It may need the real custom ops, whose modules --import takes.")
        if self.whole.defines("stand_in"):
            causes.append("With --no-gpu no kernel is run, so only compile errors show.")
        elif self.request.failed_at_run_time or self.whole.defines("against_eager"):
            causes.append("It may need real data, which --inputs takes from torch.save().")
        elif not self.whole.defines("EXPECTED"):
            causes.append("The log holds no error. Try --accuracy for a wrong result, or --hang.")
        return causes or ["The script from `torchdig repro` lists at its top what was not kept."]

    def refuse(self, outcome: Outcome) -> NotReproduced:
        if "there is no GPU here" in outcome.error:
            return NotReproduced("the graph needs a GPU; try --no-gpu, or --device cpu")
        what = "compiles and runs" if outcome.verdict == "no error" else "has another error"
        lines = [f"the failure does not reproduce: the graph {what}."]
        lines += [f"  {line}" for line in outcome.causes if outcome.error]
        return NotReproduced("\n".join(lines + self.likely_causes()))

    def reproduce(self) -> Outcome:
        """Only code that runs is likely to fail by chance, so only that is tried again."""
        trial = str(self.folder / "trial.pt") if self.whole.defines("against_eager") else ""
        run = Run(self.whole.write(self.best), trial=trial)
        outcomes = [self.pool.outcome_of(run)]
        if self.worker.forks and warm.is_fault_of_forking(outcomes[0].error):
            self.worker.forks = False
            outcomes = [self.pool.outcome_of(run)]
        first = outcomes[0]
        if self.worker.forks:
            warm.load(first.notes.get("modules", []))
        may_vary = first.is_failure or self.request.failed_at_run_time
        if first.stage == "run" and may_vary and first.verdict != "hang":
            outcomes += [self.pool.outcome_of(run) for _ in range(1 if first.is_failure else 2)]
        failures = [outcome for outcome in outcomes if outcome.is_failure]
        if not failures:
            raise self.refuse(first)
        if len(failures) < len(outcomes):
            self.tell(
                note=f"It failed in only {len(failures)} of {len(outcomes)} runs, as a race or "
                "uninitialised memory would. The result may be larger than it need be."
            )
        return failures[-1]

    def make_oracle(self, failure: Outcome) -> Oracle:
        oracle = Oracle(self.pool, self.script, failure)
        if failure.verdict != "hang":
            self.pool.patience = 600 + 10 * failure.seconds
        if failure.stage == "run" and not self.whole.defines("stand_in"):
            oracle.values = str(self.folder / "values")
            os.mkdir(oracle.values)
        if trial := failure.notes.get("trial"):
            oracle.trial = str(self.folder / "trial.pt")
            self.script.redefine({"trials_for": ONE_TRIAL.format(**trial)})
        elif failure.stage in ("tracing", "run") and failure.verdict != "hang":
            oracle.checks_eager = oracle.passes_eagerly(self.best)
            oracle.fails_eagerly = not oracle.checks_eager
            if oracle.fails_eagerly:
                self.tell(note="The graph fails without the compiler too, on made-up inputs.")
        return oracle

    def harness(self, program: Program) -> str:
        script = self.whole if program == self.whole.program else self.script
        sizes = f"Reduced from {self.result['ops_before']} ops to {program.op_count}"
        text = script.write(with_literal_values(program))
        return text.replace("\n#\n", f"\n# {sizes}, with PyTorch {self.version}.\n#\n", 1)

    def error(self) -> str:
        if self.oracle.failure.verdict == "hang":
            return f"No end after {self.request.hang:g} s"
        return "\n".join(map(tidied, self.oracle.latest.causes))

    def keep(self, program: Program, script: str, **more: Any) -> None:
        graph = "\n".join(write_graph("graph", program.graph))
        lines, names = source_lines(program), self.whole.custom_ops
        ops = [names.get(op.target, op.target) or op.code for op in program.graph.all_ops()]
        facts = {"ops_after": program.op_count, "graph": graph, "lines": lines, "ops": ops}
        self.report(script=script, error=self.error(), **facts, **more)

    def improved(self, program: Program) -> None:
        self.best, self.ops = program, program.op_count
        self.history.append(program)
        if value_count(program) <= MOST_VALUES_MEANWHILE:
            self.keep(program, self.harness(program))

    def shrink_graph(self) -> Search:
        failure, request = self.oracle.failure, self.request
        targets = (*failure.notes.get("targets", []), *filter(None, [request.op]))
        clues = Clues(targets, request.where or "", request.kernel or "")
        builds = STAGES.index(failure.stage) >= STAGES.index("codegen")
        search = Search(self.oracle, self.best, self.improved, KEPT_SETTINGS * builds)
        if self.oracle.values and not search.take_real_values():
            self.tell(note="The failure went away with saved values, so they are made up.")
            self.script = self.oracle.script = self.whole
            self.oracle.values, search.known_facts = "", None
        search.guess(clues)
        search.shrink_graph()
        return search

    def hand_over(self) -> bool:
        """Whether Dynamo's graph gave a smaller result, which has then been told."""
        if self.ops <= FEW_OPS or not (self.folder / handover.FOLDER).exists():
            return False
        request = replace(self.request, signature=self.oracle.signature, ops_to_beat=self.ops)
        events = handover.events_of(self.folder, asdict(request), self.worker.environment)
        runs_before, has_result = self.pool.runs, False
        for event in handover.once_smaller(events, self.ops):
            if progress := event.get("progress"):
                self.task = progress["task"] if has_result else "Trying Dynamo's graph"
                self.pool.runs = runs_before + progress.get("runs", 0)
                self.ops = min(self.best.op_count, progress.get("ops", self.ops))
                self.show_progress()
            else:
                has_result = True
                self.tell(**event)
        return has_result

    def conclude(self) -> None:
        """Keeps the plainest script that fails in a new process too."""
        finisher = Finisher(
            self.oracle, str(self.folder / "judge.py"), self.version, self.request.hang
        )
        history = [each for each in self.history if each.op_count < self.request.ops_to_beat]
        if found := finisher.plainest(history):
            return self.keep(*found, plain=True, confirmed=True)
        text = self.harness(self.best)
        self.keep(self.best, text, confirmed=finisher.confirms(text))

    def describe(self, switch: Switch) -> dict[str, str]:
        is_cached = self.oracle.failure.stage == "run" and not switch.changes_cache_keys
        caution = " Empty Inductor's cache once, since it holds the faulty code." * is_cached
        caution += " With --no-gpu it was compiled, and not run." * self.whole.defines("stand_in")
        return {**vars(switch), "cost": switch.cost + caution}

    def work_around(self) -> None:
        backend = first_backend(self.oracle, self.best)
        self.report(backend=backend)
        finder, found = Finder(self.oracle, self.best, self.whole, backend), []
        for switch in finder.workarounds():
            found.append(self.describe(switch))
            self.report(workarounds=found, culprit=finder.culprit and vars(finder.culprit))
        for error, switch in finder.other_errors.items():
            self.tell(
                note=f"Changing the {switch.kind} {switch.name} cures the small script, but the "
                f"whole graph then meets another error: {error}"
            )
        self.report(culprit=finder.culprit and vars(finder.culprit), finished=True)

    def run(self) -> None:
        self.show_progress()
        self.worker.forks = warm.prepare(self.whole)
        failure = self.reproduce()
        self.oracle = self.make_oracle(failure)
        if self.request.signature not in (None, self.oracle.signature):
            return
        self.keep(
            self.best,
            self.harness(self.best),
            stage=None if failure.is_wrong_result else failure.stage,
            raised_in=failure.notes.get("raised_in"),
        )
        self.task = "Shrinking"
        search = self.shrink_graph()
        if self.ops >= self.request.ops_to_beat or self.hand_over():
            return
        for task, step in (
            ("Shrinking", search.shrink),
            ("Confirming", self.conclude),
            ("Looking for a workaround", self.work_around),
        ):
            self.task = task
            step()
