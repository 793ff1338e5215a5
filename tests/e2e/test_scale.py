"""Many nodes, and long work."""

import os
import pty
import shutil
import subprocess
import unittest
import unittest.mock
from pathlib import Path

from support import SAMPLES, TORCHDIG, Case, artifact


class Nodes(Case):
    @unittest.skipUnless(shutil.which("parallel"), "GNU parallel is not installed")
    def test_each_node_bundles_its_own_logs_and_one_reads_them_all(self):
        for node, log in enumerate(sorted((SAMPLES / "ranks/trace").iterdir())):
            self.write(f"node{node}/{log.name}", log.read_bytes())
        os.mkdir("bundles")
        command = [TORCHDIG, "bundle", "{}", "-o", "bundles/{}.tar.gz", ":::", "node0", "node1"]
        environment = {**os.environ, "HOME": os.getcwd()}
        subprocess.run(
            ["parallel", "--will-cite", "-q", *command],
            check=True,
            capture_output=True,
            env=environment,
        )

        compiles = self.json("show", "bundles")["compiles"]
        self.assertEqual([(c["id"], c["rank"]) for c in compiles], [("0/0", 0), ("0/0", 1)])
        self.assertIn("example_inputs[0].shape: [2, 5] -> [3, 5]", self.text("why", "bundles"))


class Progress(Case):
    def extract_slowly(self, errors):
        """Progress shows only after half a second, so the job is held up by its second input."""
        self.write("a.log", artifact("a", "x" * 3_000_000) * 2)
        os.mkfifo("late")
        job = subprocess.Popen(
            [TORCHDIG, "extract", "a.log", "late", "-o", "out"],
            stdout=subprocess.PIPE,
            stderr=errors,
        )
        subprocess.run("exec >late; sleep 0.7; cat a.log", shell=True, check=True)
        out, errors = job.communicate()
        self.assertEqual(job.returncode, 0)
        self.assertRegex(out, rb"^Wrote \d+ artifacts")
        return errors

    def test_a_terminal_sees_progress_and_is_left_clean(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        with unittest.mock.patch.dict(os.environ, TERM="xterm"):
            self.extract_slowly(theirs)
        os.set_blocking(ours, False)
        shown = os.read(ours, 65536)
        self.assertRegex(shown, rb"\r\x1b\[K\w[\w ]+ \d+%")
        self.assertTrue(shown.endswith(b"\r\x1b[K"), shown)

    def test_a_pipe_sees_none(self):
        self.assertEqual(self.extract_slowly(subprocess.PIPE), b"")
        self.assertTrue(Path("out/manifest.json").exists())
