"""The installed man page and completions, in man and the shells themselves."""

import contextlib
import os
import pty
import re
import subprocess
from pathlib import Path

from installing import Case

# What is typed after "torchdig " and before Tab, and what it becomes. The folder holds job.log.
COMPLETIONS = {
    "bun": "bundle",
    "--vers": "--version",
    "help insp": "help inspect",
    "job": "job.log",
    "show job": "show job.log",
    "bundle job.log --dr": "bundle job.log --dry-run",
    "repro -o job": "repro -o job.log",
    "inspect --source job": "inspect --source job.log",
    "ls --kind runn": "ls --kind runnable",
    "ls --kind=runn": "ls --kind=runnable",
    "keys --fail-on miss,byp": "keys --fail-on miss,bypass",
    "record -- cat job": "record -- cat job.log",
    "verify --max-si": "verify --max-si",
    "ls --rank job": "ls --rank job",
}


class Shells(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.cmake_install()
        self.share = self.prefix / "share"
        Path("job.log").touch()

    def check_on_terminal(self, shell, setup):
        """Types every line with a Tab, to a torchdig that only notes its arguments."""
        keys = [setup, 'torchdig() { echo "$*" >>noted; }']
        keys += [f"torchdig {typed}\t" for typed in COMPLETIONS]
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.here), "TERM": "xterm"}
        streams = {"stdin": device, "stdout": device, "stderr": device}
        with subprocess.Popen(shell, env=environment, start_new_session=True, **streams):
            os.close(device)
            os.write(terminal, "\n".join([*keys, "exit\n"]).encode())
            with contextlib.suppress(OSError):  # How Linux says that the shell has gone.
                while os.read(terminal, 4096):
                    pass
        self.assertEqual(Path("noted").read_text().splitlines(), list(COMPLETIONS.values()))

    def test_bash(self):
        script = self.share / "bash-completion/completions/torchdig"
        self.check_on_terminal(["bash", "--norc", "-i"], f"source {script}")

    def test_zsh(self):
        setup = f"fpath+=({self.share}/zsh/site-functions); autoload compinit; compinit -u"
        self.check_on_terminal(["zsh", "-f", "-i"], setup)

    def test_fish(self):
        script = self.share / "fish/vendor_completions.d/torchdig.fish"
        for typed, completed in COMPLETIONS.items():
            with self.subTest(typed):
                ask = f"source {script}; complete -C 'torchdig {typed}'"
                offers = self.output("fish", "--no-config", "-c", ask, HOME=self.here)
                words = [offer.split("\t")[0] for offer in offers.splitlines()]
                self.assertEqual(words, [] if typed == completed else completed.split()[-1:])

    def test_man_page_has_all_that_help_has(self):
        program = self.prefix / "bin/torchdig"
        settings = {"MANPATH": self.share / "man", "MANWIDTH": 200, "LC_ALL": "C.UTF-8"}
        page = self.output("man", "--warnings=w", "torchdig", **settings)
        self.assertNotIn("troff:", page)
        commands = re.findall(r"^  ([a-z]+)  ", self.output(program, "--help"), re.M)
        self.assertIn("repro", commands)
        for command in commands:
            text = self.output(program, command, "--help")
            for wanted in re.findall(r"--[a-z-]+|(?<=^  )torchdig .*", text, re.M):
                self.assertIn(wanted, page)
