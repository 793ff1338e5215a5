"""The pool of processes, and what counts as the same failure."""

import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from types import SimpleNamespace

from torchdig_reduce import switches
from torchdig_reduce.handover import once_smaller
from torchdig_reduce.oracle import Oracle
from torchdig_reduce.pool import Pool
from torchdig_reduce.program import Graph, Program
from torchdig_reduce.runs import VERDICT, Outcome, Run
from torchdig_reduce.workarounds import Finder


def perform(run, folder):
    def say(outcome):
        (folder / VERDICT).write_text(json.dumps({"outcome": outcome, "error": run.script}))

    exec(run.script, {"say": say, **{m.__name__: m for m in (os, signal, subprocess, time)}})


class Pools(unittest.TestCase):
    def pool(self, jobs):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Pool(Path(folder.name), jobs, perform)

    def test_the_first_in_order_wins_and_not_the_quickest(self):
        scripts = "say('no error')", "time.sleep(0.2); say('same error')", "say('same error')"
        for jobs in 1, 3:
            pool = self.pool(jobs)
            number, _ = pool.first(map(Run, scripts), lambda outcome: outcome.is_failure)
            self.assertEqual((number, pool.runs, list(pool.folder.iterdir())), (1, 2, []))

    def test_a_signal_and_a_hang_are_verdicts(self):
        pool = self.pool(1)
        killed = pool.outcome_of(Run("os.kill(os.getpid(), signal.SIGKILL)"))
        self.assertEqual((killed.verdict, killed.error_type), ("signal", "SIGKILL"))
        pool.patience = 0.05
        self.assertEqual(pool.outcome_of(Run("time.sleep(600)")).verdict, "hang")

    def test_a_candidate_and_its_compiler_die_with_a_parent_that_is_killed(self):
        pool, (alive, held) = self.pool(1), os.pipe()
        if not (parent := os.fork()):
            compiler = f"subprocess.run('echo; sleep 600', shell=True, stdout={held})"
            pool.outcome_of(Run(compiler))
            os._exit(0)
        os.close(held)
        with open(alive) as pipe:
            self.assertEqual(pipe.readline(), "\n")
            os.kill(parent, signal.SIGKILL)
            os.waitpid(parent, 0)
            self.assertEqual(pipe.read(), "")


def failure(error, stage="lowering", verdict="same error", **notes):
    return Outcome(verdict, error, {"stage": stage, "entered": ["post-grad", "lowering"], **notes})


def oracle_for(first):
    """Of a log that holds no error, so that the script's judge counts any."""
    return Oracle(None, SimpleNamespace(defines=lambda _: False), first)


class Handovers(unittest.TestCase):
    PROGRESS, NOTE = {"progress": {}}, {"note": "It varies."}

    def test_a_graph_that_does_no_better_shows_only_its_progress(self):
        events = [self.PROGRESS, self.NOTE, {"result": {"ops_after": 20}}, {"refusal": "No."}]
        self.assertEqual(list(once_smaller(events, 20)), [self.PROGRESS])

    def test_only_the_same_kind_of_failure_has_the_same_signature(self):
        script = SimpleNamespace(defines=lambda name: False)
        failures = (
            Outcome("hang"),
            Outcome("same error", "KeyError: a"),
            Outcome("same error", "KeyError: b"),
            Outcome("same error", "KeyError: b", {"stage": "lowering"}),
            Outcome("same error", "WrongResult: output 0 differs by 3"),
        )
        signatures = [Oracle(None, script, failure).signature for failure in failures]
        self.assertEqual(len(set(map(tuple, signatures))), len(failures))
        again = Outcome("same error", "WrongResult: output 2 differs by 5")
        self.assertEqual(Oracle(None, script, again).signature, signatures[-1])

    def test_from_the_first_smaller_result_on_all_is_told(self):
        larger, smaller, last = ({"result": {"ops_after": ops}} for ops in (30, 19, 21))
        first, *rest = once_smaller([larger, self.NOTE, smaller, self.PROGRESS, last], 20)
        self.assertIn("kept 20 ops", first["note"])
        self.assertEqual(rest, [self.NOTE, smaller, self.PROGRESS, last])


class Workarounds(unittest.TestCase):
    def test_a_cure_that_leads_the_whole_graph_to_another_error_is_kept_for_a_note(self):
        program = Program(Graph((), (), ()), ())
        outcomes = iter([Outcome("other error", "ImportError: no symbol"), Outcome("no error")])
        pool = SimpleNamespace(first=lambda *_: (0, None), outcome_of=lambda _: next(outcomes))
        oracle = SimpleNamespace(pool=pool, latest=Outcome("same error"), builds_often=False)
        finder = Finder(oracle, program, SimpleNamespace(program=program, write=str), "inductor")
        first, second = (switches.pattern(name, "Entry") for name in "ab")
        self.assertIs(finder.first_cure([first, second]), second)
        self.assertEqual(finder.other_errors, {"ImportError: no symbol": first})


class Oracles(unittest.TestCase):
    def test_the_error_and_its_place_stay_the_same(self):
        oracle = oracle_for(failure("IndexError: no dimension 3"))
        self.assertTrue(oracle.accepts(failure("IndexError: no dimension 2")))
        self.assertFalse(oracle.accepts(failure("IndexError: no dimension 2"), to_the_letter=True))
        for other in (
            failure("KeyError: no dimension 3"),
            failure("IndexError: no such node"),
            failure("IndexError: no dimension 3", "post-grad"),
            failure("IndexError: no dimension 3", raised_in="elsewhere"),
            failure("IndexError: no dimension 3", eager_passes=False),
            failure("", verdict="hang"),
        ):
            self.assertFalse(oracle.accepts(other), other)

    def test_errors_of_a_cpp_compiler_are_told_apart(self):
        said = "CppCompileError: C++ compile error\n/tmp/{}.cpp:3:1: error: {}".format
        oracle = oracle_for(failure(said("a", "no match")))
        self.assertTrue(oracle.accepts(failure(said("b", "no match")), to_the_letter=True))
        self.assertFalse(oracle.accepts(failure(said("a", "redeclaration"))))

    def test_wrong_numbers_do_not_slide_to_a_wrong_type(self):
        oracle = oracle_for(failure("WrongResult: output 3 differs in 2 of 8 elements"))
        self.assertTrue(oracle.accepts(failure("WrongResult: the gradient of x differs in 1 of 2")))
        self.assertFalse(oracle.accepts(failure("WrongResult: output 0 is missing, but in eager")))

    def test_a_candidate_stops_at_the_stage_after_the_failure(self):
        self.assertEqual(oracle_for(failure("Error")).limits, {"codegen": 0, "build": 0})
        self.assertEqual(oracle_for(failure("Error", "run")).limits, {})
