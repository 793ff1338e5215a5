"""The module `torchdig`, as the wheel has it."""

import html
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

from support import ROOT, SAMPLES, TORCHDIG, Case, commands

sys.path.append(str(ROOT / "src/python"))

import torchdig

FAILING = SAMPLES / "failing"


@mock.patch.dict(os.environ, TORCHDIG=TORCHDIG, PYTHONPATH=str(ROOT / "src/python"))
class Module(Case):
    def test_each_command_with_json_is_a_function(self):
        self.assertEqual(set(commands()) - set(torchdig.__all__), {"cat", "record"})

    def test_a_result_is_the_commands_json(self):
        self.assertEqual(torchdig.show(FAILING), self.json("show", FAILING))

    def test_keywords_are_options(self):
        found = torchdig.ls(FAILING, compile=["0/0", "2/0"], kind="graph", rank=None, jobs=1)
        self.assertEqual(found, self.json("ls", FAILING, "--compile=0/0,2/0", "--kind=graph"))
        for _ in range(2):
            torchdig.bundle(FAILING, output=Path("a b.tar.gz"), force=True, dry_run=False)
        self.assertEqual(torchdig.verify("a b.tar.gz").status, 0)

    def test_the_answer_no_is_a_status_and_an_error_is_raised(self):
        self.assertEqual(torchdig.show(FAILING, fail_on="recompile").status, 1)
        with self.assertRaisesRegex(torchdig.Error, "nowhere: No such file"):
            torchdig.show("nowhere")

    def test_a_missing_program_is_a_message(self):
        environment = {**os.environ, "TORCHDIG": "nowhere"}
        command = [sys.executable, "-Bm", "torchdig"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"^torchdig: the program cannot be started: .*\n$")

    def test_an_input_is_never_an_option(self):
        shutil.copytree(FAILING, "--help")
        self.assertIn("CppCompileError", torchdig.text("show", "--help"))

    def test_a_notebook_gets_the_report_in_a_frame(self):
        frame = re.fullmatch(
            r'<iframe [^<>]*srcdoc="([^<>"]*)"></iframe>', torchdig.page(FAILING)._repr_html_()
        )
        self.torchdig("report", FAILING, "-o", "report.html")
        self.assertEqual(html.unescape(frame[1]), Path("report.html").read_text(encoding="utf-8"))

    def test_python_m_is_the_program(self):
        arguments = ["show", FAILING, "--fail-on", "failure"]
        done = subprocess.run([sys.executable, "-Bm", "torchdig", *arguments], capture_output=True)
        self.assertEqual(
            (done.returncode, done.stdout.decode()), (1, self.text(*arguments, status=1))
        )
