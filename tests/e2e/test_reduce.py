"""What torchdig does around the Python that shrinks. tests/pytorch has the real thing."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from reducer import FIRST, LAST, PROGRESS, stand_in, succeeding
from support import SAMPLES, TORCHDIG, Case, bundle_files, sample_log

TRACE = SAMPLES / "backward/trace"
HEALTHY = SAMPLES / "monday/trace"
# The pipe "alive" stays open for as long as any of these processes lives.
LINGER = 'mkdir "$TMPDIR/cache"; exec 3>alive; sleep 600 & echo started >&3; wait'


class Reducing(Case):
    def setUp(self):
        super().setUp()
        Path("tmp").mkdir()
        self.environment = {**os.environ, "TMPDIR": "tmp"}

    def tearDown(self):
        self.assertEqual(list(Path("tmp").iterdir()), [])

    def reduce(self, python, *options, status=0):
        arguments = "reduce", TRACE, "--python", python, "-o", "small.py", *options
        return self.torchdig(*arguments, status=status, env=self.environment)


class Command(Reducing):
    def test_the_last_script_is_saved_and_the_findings_are_told(self):
        done = self.reduce(succeeding())
        self.assertEqual(Path("small.py").read_text(), LAST["script"])
        self.assertEqual(
            done.stderr.decode(), "Shrinking: 3 ops, 7 runs, 2 s\ntorchdig: It varies.\n"
        )
        said = " ".join(done.stdout.decode().split())
        for words in (
            "from 30 ops to 1, in 7 runs",
            "failed again in a new process with a cold cache",
            "model.py:9 in head return x.relu()",
            "It passes without the pattern twice.",
            "It is slow.",
        ):
            self.assertIn(words, said)
        self.assertIn(b"\nimport a\na.off()\n", done.stdout)

    def test_what_was_not_found_or_not_confirmed_is_said(self):
        done = self.reduce(succeeding(workarounds=[], confirmed=False, lines=[]))
        self.assertRegex(
            done.stdout.decode(), r"(?s)NOT in a\s+new.*no source line.*None was found"
        )

    def test_pytorchs_own_lines_are_not_called_the_users(self):
        inside = {"where": "torch/_library/custom_ops.py:681"}
        said = self.reduce(succeeding(lines=[inside])).stdout.decode()
        self.assertRegex(said, r"\nIn PyTorch +torch/_library")
        self.assertNotIn("Your code", said)
        said = self.reduce(succeeding(lines=FIRST["lines"]), "-f").stdout.decode()
        self.assertRegex(said, r"\nYour code +model.py:9")

    def test_tritons_error_is_told_by_its_cause(self):
        python = succeeding(error="CompilationError: at 1:0:")
        options = "--no-gpu", "--python", python, "-o", "small.py"
        found = self.json("reduce", SAMPLES / "cuda", *options, env=self.environment)
        self.assertRegex(
            found["error"], r'^CompilationError: at 1:0:\nValueError\("type fp8e4nv not supp'
        )

    def test_python_gets_its_package_and_what_the_log_says(self):
        self.reduce(stand_in({"result": LAST}, then='cp -r "$3" seen'), "-j", "3", "--hang", "9")
        request = json.loads(Path("seen/request.json").read_text())
        self.assertEqual((request["jobs"], request["hang"], request["torch"]), (3, 9, "2.8.0"))
        self.assertEqual(Path("seen/repro.py").read_text(), self.text("repro", TRACE))
        check = (
            "import json, torchdig_reduce.main as m; m.Request(**json.load(open('request.json')))"
        )
        subprocess.run([sys.executable, "-B", "-c", check], cwd="seen", check=True)

    def test_dynamos_graph_is_offered_too_unless_a_graph_was_named(self):
        python, trace = stand_in({"result": LAST}, then='cp -r "$3" seen'), SAMPLES / "frames"
        dynamo = "--graph", "0_0/dynamo_output_graph.py"
        arguments = "reduce", trace, "--python", python, "-fo", "small.py"
        self.torchdig(*arguments, env=self.environment)
        offered = Path("seen/dynamo/repro.py").read_text()
        self.assertEqual(offered, self.text("repro", trace, *dynamo))
        self.assertNotEqual(offered, Path("seen/repro.py").read_text())
        shutil.rmtree("seen")
        self.torchdig(*arguments, *dynamo, env=self.environment)
        self.assertFalse(Path("seen/dynamo").exists())

    def test_a_failure_that_does_not_reproduce_leaves_no_script(self):
        done = self.reduce(stand_in({"refusal": "it passes"}), status=1)
        self.assertEqual(done.stderr, b"torchdig: it passes\n")
        self.assertFalse(Path("small.py").exists())

    def test_a_python_that_cannot_do_it_is_named(self):
        self.write("bare", f'#!/bin/sh\nexec {sys.executable} -S "$@"\n').chmod(0o755)
        self.assertEqual(
            self.reduce("./bare", status=2).stderr.splitlines()[-1],
            b"torchdig: ./bare has no PyTorch; name a Python that has with --python",
        )
        self.assertIn(b"with --python", self.reduce("absent", status=2).stderr)
        crashing = stand_in(then="echo no JSON; echo Oops >&2; exit 1")
        self.assertIn(b"ended with Oops", self.reduce(crashing, status=2).stderr)

    def test_mistakes_are_refused_before_anything_runs(self):
        python = stand_in(then="touch ran")
        self.assertIn("-o small.py", self.refusal("reduce", TRACE, "--python", python))
        self.assertIn(b"whole number", self.reduce(python, "--hang", "soon", status=2).stderr)
        self.assertIn(b"with --no-gpu", self.reduce(python, "--target", "H100", status=2).stderr)
        self.write("small.py", "mine")
        self.assertIn(b"not written by torchdig", self.reduce(python, "-f", status=2).stderr)
        self.assertIn("goes with --reduce", self.refusal("bundle", TRACE, "--python", python))
        self.assertFalse(Path("ran").exists())

    def test_a_timeout_keeps_the_best_script(self):
        python = stand_in({"result": FIRST}, then="sleep 600")
        found = json.loads(self.reduce(python, "--timeout", "2", "--json").stdout)
        self.assertEqual((found["finished"], found["confirmed"]), (False, False))
        self.assertEqual(found["notes"], ["Stopped early, since --timeout allows 2 s."])
        self.assertEqual(Path("small.py").read_text(), FIRST["script"])

    def test_a_timeout_before_the_first_failure_is_no_answer(self):
        done = self.reduce(stand_in(then="sleep 600"), "--timeout", "1", status=1)
        self.assertIn(b"had not failed after 1 s", done.stderr)

    def test_ctrl_c_keeps_the_best_script_and_ends_every_process(self):
        # A shell makes its background jobs ignore the signal, and that would pass on.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_DFL))
        os.mkfifo("alive")
        python = stand_in({"result": FIRST}, {"progress": PROGRESS}, then=LINGER)
        command = [TORCHDIG, "reduce", TRACE, "--python", python, "-o", "small.py"]
        running = subprocess.Popen(command, env=self.environment, stderr=subprocess.PIPE)
        with running, open("alive") as alive:
            self.assertEqual(alive.readline(), "started\n")
            self.assertIn(b"Shrinking", running.stderr.readline())
            running.send_signal(signal.SIGINT)
            self.assertIn(b"small.py has the best script so far", running.stderr.read())
            self.assertEqual(alive.read(), "")
        self.assertEqual(running.returncode, -signal.SIGINT)
        self.assertEqual(Path("small.py").read_text(), FIRST["script"])


class Bundles(Reducing):
    def bundle(self, *options, trace=TRACE):
        self.torchdig("bundle", trace, "-fo", "b.tar.gz", *options, env=self.environment)
        return {path: data.decode() for path, data in bundle_files("b.tar.gz").items()}

    def test_the_readme_opens_with_the_script_the_blame_and_the_workaround(self):
        files = self.bundle("--reduce", "--python", succeeding())
        self.assertEqual(files["small.py"], LAST["script"])
        pieces = [
            "### Describe the bug",
            "failed again in a new process",
            f"```python\n{LAST['script']}```",
            "without the pattern twice",
            "model.py:9 in head",
            "```python\nimport a\na.off()\n```",
            "ran that script, and it failed too",
            "### Error logs",
            "### Versions",
        ]
        places = [files["README.md"].index(piece) for piece in pieces]
        self.assertEqual(places, sorted(places))
        self.torchdig("verify", "b.tar.gz")

    def test_the_summary_says_what_came_of_reducing(self):
        def summary(python):
            options = "-fo", "b.tar.gz", "--reduce", "--python", python
            return self.text("bundle", TRACE, *options, env=self.environment)

        self.assertRegex(summary(succeeding()), "Reduced +from 30 ops to 1. .* and a workaround")
        self.assertRegex(summary(stand_in({"refusal": "it passes"})), "Reduced +nothing")

    def test_the_readme_says_whether_its_script_was_run(self):
        self.assertIn("has not run it", self.bundle()["README.md"])
        files = self.bundle("--reduce", "--python", stand_in({"refusal": "it passes"}))
        self.assertIn("did NOT show the failure", files["README.md"])
        self.assertNotIn("small.py", files)
        files = self.bundle("--reduce", "--python", stand_in(then="sleep 600"), "--timeout", "1")
        self.assertIn("is untested", files["README.md"])

    def test_the_readme_tells_of_a_wrong_result_that_no_log_has(self):
        error = "WrongResult: output 0 differs in 4 of 4 elements"
        options = "--reduce", "--accuracy", "--python", succeeding(error=error)
        readme = self.bundle(*options, trace=HEALTHY)["README.md"]
        self.assertIn(
            f"bug\n\nCompiled code gives another result than eager:\n\n    {error}\n", readme
        )
        self.assertNotIn("no compile error", readme)

    def test_the_readme_says_what_the_script_of_a_healthy_job_does(self):
        for options, said in (
            ([], "To compile and run one"),
            (["--accuracy"], "To compare compiled"),
        ):
            readme = self.bundle(*options, trace=HEALTHY)["README.md"]
            self.assertIn(f"record no compile error.\n\n{said}", readme)

    def test_the_readme_names_what_the_script_lacks(self):
        readme = self.bundle("--import", "acme.ops,more", "--device", "cuda")["README.md"]
        self.assertIn("not in the bundle: acme.ops, more.\n", readme)
        self.assertIn("warnings:\n\n    The graph was moved from cpu to cuda.", readme)
        self.assertNotRegex(self.bundle()["README.md"], "not in the bundle|warnings")

    def test_a_script_is_masked_and_cannot_close_its_fence(self):
        python = succeeding(script="# acme\n'''\n```\n'''\n")
        files = self.bundle("--reduce", "--python", python, "--mask", "acme")
        self.assertNotIn("acme", files["small.py"] + files["README.md"])
        self.assertIn("````python\n", files["README.md"])

    def test_record_reduces_with_the_python_of_the_job(self):
        job = f'[ "$1" = -c ] || cp {sample_log("backward")} "$TORCH_TRACE"'
        python = stand_in({"result": LAST}, then=job)
        environment = {**os.environ, "TMPDIR": "."}
        arguments = "record", "--reduce", "-o", "b.tar.gz", python, "job.py"
        said = self.torchdig(*arguments, env=environment).stderr.decode()
        self.assertIn("  torchdig repro ", said)
        self.assertNotRegex(said, "  torchdig (reduce|bundle) ")
        self.assertEqual(bundle_files("b.tar.gz")["small.py"].decode(), LAST["script"])

    def test_record_refuses_a_wrong_option_of_the_script_before_the_job(self):
        self.write("my_ops.py", "")
        for options, said in (
            (["--device", "gpu"], "not a device"),
            (["--no-gpu", "--target", "A1000"], "no target 'A1000'"),
            (["--target", "A100"], "goes with --no-gpu"),
            (["--import", "a/b"], "not the name of a module"),
            (["--import", "my_ops.py"], "name its module, without .py"),
        ):
            with self.subTest(options):
                self.assertIn(said, self.refusal("record", *options, "touch", "ran"))
                self.assertFalse(Path("ran").exists())

    def test_record_makes_its_bundle_even_if_it_cannot_reduce(self):
        job = "sh", "-c", 'cp "$0" "$TORCH_TRACE"', sample_log("backward")
        options = "--reduce", "--python", "absent", "-o", "b.tar.gz"
        said = self.refusal("record", *options, *job, env={**os.environ, "TMPDIR": "."})
        self.assertIn("with --python", said)
        self.assertIn(b"has not run it", bundle_files("b.tar.gz")["README.md"])
