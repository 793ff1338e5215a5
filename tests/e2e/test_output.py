import os
import resource
import subprocess

from support import TORCHDIG, Case, sample_log, tar_of, tree

LOG = sample_log("killed")
WRITERS = (["bundle"], ["extract"], ["repro", "--raw"])


def fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


class Replacing(Case):
    def test_only_force_replaces_output(self):
        for command in WRITERS:
            out = command[0]
            old = self.write(f"{out}/old" if out == "extract" else out, "old")
            self.assertIn("--force", self.refusal(*command, LOG, "-o", out))
            self.assertEqual(old.read_bytes(), b"old")
            self.torchdig(*command, LOG, "-o", out, "--force")
        self.assertNotIn(b"old", tree(".").values())
        self.assertCountEqual(os.listdir(), ["bundle", "extract", "repro"])

    def test_an_empty_folder_needs_no_force(self):
        os.mkdir("out")
        self.torchdig("extract", LOG, "-o", "out/")
        self.assertIn("manifest.json", os.listdir("out"))

    def test_force_never_harms_an_input(self):
        self.write("top/in/a.log", LOG.read_bytes())
        self.write("top/a.tar", tar_of({"a.log": LOG.read_bytes()}))
        self.write("notes.txt", "not a log")
        os.symlink("top", "link")
        before = tree(".")
        for args in [
            ("bundle", "top/in", "-o", "top/in/a.log"),
            ("bundle", "top/a.tar", "-o", "link/a.tar"),
            ("repro", "--raw", "top/in/a.log", "-o", "./top/in/a.log"),
            ("bundle", "top/in", "notes.txt", "-o", "notes.txt"),
            ("extract", "top/in", "-o", "top/in"),
            ("extract", "link/in/a.log", "-o", "top"),
        ]:
            with self.subTest(args):
                self.assertIn("input", self.refusal(*args, "--force"))
                self.assertEqual(tree("."), before)


class Interruptions(Case):
    def test_a_full_disk_leaves_nothing(self):
        for command in WRITERS:
            message = self.refusal(*command, LOG, "-o", "out", preexec_fn=fill_the_disk)
            self.assertIn("too large", message)
            self.assertEqual(os.listdir(), [])

    def test_a_full_disk_keeps_the_old_output(self):
        self.write("out/old", "old")
        self.refusal("extract", LOG, "-o", "out", "--force", preexec_fn=fill_the_disk)
        self.assertEqual(tree("."), {"out/old": b"old"})

    def test_a_full_standard_output_is_an_error(self):
        for args in (["show", LOG], ["ls", LOG], ["cat", LOG, "timeline.json"]):
            with open("/dev/full", "wb") as full:
                done = subprocess.run([TORCHDIG, *args], stdout=full, stderr=subprocess.PIPE)
            self.assertEqual(done.returncode, 2)
            self.assertIn(b"No space left", done.stderr)
