import hashlib
import json
import os
import shutil
from pathlib import Path

from support import SAMPLES, Case, bundle_files, record, sample_log, tar_of

FINDINGS = ("versions", "failures", "compiles", "recompiles", "graph_breaks", "counters")
TRACE = SAMPLES / "backward/trace"


class Bundle(Case):
    def test_its_script_takes_the_options_of_repro(self):
        for sample, option in ("monday/trace", "--accuracy"), ("cuda/trace", "--no-gpu"):
            self.torchdig("bundle", SAMPLES / sample, option, "--no-redact", "-fo", "b.tar.gz")
            script = self.text("repro", SAMPLES / sample, option).encode()
            self.assertEqual(bundle_files("b.tar.gz")["repro.py"], script)

    def test_its_readme_has_the_last_frames_of_the_traceback(self):
        self.torchdig("bundle", SAMPLES / "frames", "-o", "b.tar.gz")
        readme = bundle_files("b.tar.gz")["README.md"].decode()
        last = '      File "torch/_inductor/fx_passes/post_grad.py", line 1062, in repl\n'
        self.assertIn(f"{last}    TypeError: unsupported operand", readme)
        self.assertEqual(readme.count('  File "'), 12)

    def test_describes_every_file_that_it_holds(self):
        self.torchdig("bundle", TRACE, "-o", "b.tar.gz")
        files = bundle_files("b.tar.gz")
        digests = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
        sums = dict(line.split("  ")[::-1] for line in files["SHA256SUMS"].decode().splitlines())
        self.assertEqual({**sums, "SHA256SUMS": digests["SHA256SUMS"]}, digests)
        listed = json.loads(files["manifest.json"])["artifacts"]
        for entry in listed:
            self.assertEqual(entry["sha256"], digests[entry["path"]])
        self.assertEqual(
            set(files) - {entry["path"] for entry in listed},
            {"README.md", "repro.py", "kernel.py", "report.html", "manifest.json", "SHA256SUMS"},
        )
        self.assertIn(b"CppCompileError", files["README.md"])

    def test_is_the_same_bytes_wherever_and_however_it_is_made(self):
        shutil.copytree(SAMPLES / "ranks/trace", "elsewhere", copy_function=shutil.copyfile)
        self.torchdig("bundle", SAMPLES / "ranks/trace", "-o", "a.tar.gz", "--jobs", "1")
        other = {**os.environ, "TZ": "Asia/Tokyo", "LC_ALL": "C", "USER": "other"}
        self.torchdig("bundle", "elsewhere/", "-o", "b.tar.gz", "-j", "5", env=other, umask=0o77)
        self.assertEqual(Path("a.tar.gz").read_bytes(), Path("b.tar.gz").read_bytes())

    def test_is_named_from_its_content(self):
        name = self.json("bundle", TRACE)["path"]
        digest = hashlib.sha256(bundle_files(name)["manifest.json"]).hexdigest()
        self.assertEqual(name, f"torchdig-{digest[:8]}.tar.gz")


class Options(Case):
    def test_the_name_of_another_format_is_refused(self):
        self.assertIn(".tar.gz", self.refusal("bundle", TRACE, "-o", "b.zip"))

    def test_record_refuses_them_before_the_job_runs(self):
        for options in (["--mask", "path"], ["--mask", "acme", "--no-redact"], ["-o", "b.zip"]):
            self.refusal("record", *options, "--", "touch", "ran")
        self.assertFalse(Path("ran").exists())


class ReadBack(Case):
    def findings(self, source):
        shown = self.json("show", source)
        return {key: shown[key] for key in (*FINDINGS, "warnings")}

    def test_a_bundle_and_an_extracted_folder_read_as_the_logs(self):
        for sample in ("failing", "failing-2.4", "killed", "ranks", "aoti"):
            trace = SAMPLES / sample / "trace"
            self.torchdig("bundle", trace, "-o", f"{sample}.tar.gz")
            self.torchdig("extract", trace, "-o", sample)
            for copy in (f"{sample}.tar.gz", sample):
                with self.subTest(copy):
                    self.assertEqual(self.findings(copy), self.findings(trace))
                    self.assertEqual(self.extract(copy), self.extract(trace))

    def test_a_bundle_of_a_bundle_is_that_bundle(self):
        self.torchdig("bundle", TRACE, "-o", "a.tar.gz")
        self.torchdig("bundle", "-", "-o", "b.tar.gz", input=Path("a.tar.gz").read_bytes())
        self.assertEqual(bundle_files("b.tar.gz"), bundle_files("a.tar.gz"))

    def test_a_filtered_extract_keeps_its_failure_and_artifacts(self):
        self.torchdig("extract", TRACE, "--kind", "runnable,kernel", "-o", "out")
        self.assertEqual(self.findings("out"), self.findings(TRACE))
        self.assertEqual(self.extract("out"), self.extract(TRACE, "--kind", "runnable,kernel"))
        self.assertEqual(self.text("repro", "--raw", "out"), self.text("repro", "--raw", TRACE))

    def test_a_filtered_extract_keeps_the_rank_of_each_artifact(self):
        self.write("a.log", record({"note": {}, "rank": 1}, "text", frame=None))
        self.torchdig("extract", "a.log", "--kind", "other", "-o", "out")
        self.assertEqual(self.extract("out", "--rank", "1"), {"rank_1/job/note.txt": b"text"})

    def test_a_filtered_extract_keeps_recompiles_and_graph_breaks(self):
        log = sample_log("failing")
        self.torchdig("extract", log, "--kind", "guards", "-o", "out")
        self.assertEqual(self.findings("out"), self.findings(log))

    def test_a_bundle_of_one_compile_holds_no_other(self):
        self.torchdig("bundle", sample_log("failing"), "--compile", "2/0", "-o", "b.tar.gz")
        shown = self.json("show", "b.tar.gz")
        self.assertEqual([entry["id"] for entry in shown["compiles"]], ["2/0"])
        self.assertEqual([entry["type"] for entry in shown["failures"]], ["CppCompileError"])


class Verify(Case):
    def setUp(self):
        super().setUp()
        self.torchdig("bundle", TRACE, "-o", "b.tar.gz")

    def problems(self, source):
        found = self.json("verify", source, status=1)["problems"]
        return [(entry["problem"], entry["path"]) for entry in found]

    def test_names_each_file_changed_missing_or_added(self):
        self.assertIn("intact", self.text("verify", "b.tar.gz"))
        files = bundle_files("b.tar.gz")
        cases = [("added", "extra.txt", {**files, "extra.txt": b""})]
        for path in ("0_0/guards.txt", "README.md", "manifest.json", "SHA256SUMS"):
            cases.append(("changed", path, {**files, path: files[path] + b"x\n"}))
            cases.append(("missing", path, {p: data for p, data in files.items() if p != path}))
        for problem, path, changed in cases:
            with self.subTest(problem=problem, path=path):
                self.write("c.tar", tar_of({f"top/{p}": data for p, data in changed.items()}))
                self.assertEqual(self.problems("c.tar"), [(problem, path)])

    def test_checks_an_extracted_folder(self):
        self.torchdig("extract", TRACE, "-o", "out")
        self.assertIn("intact", self.text("verify", "out"))
        self.write("out/timeline.json", "[]")
        self.assertEqual(self.problems("out"), [("changed", "timeline.json")])

    def test_a_cut_bundle_is_damaged(self):
        self.write("cut.tar.gz", Path("b.tar.gz").read_bytes()[:-4])
        self.assertIn(("damaged", "cut.tar.gz"), self.problems("cut.tar.gz"))

    def test_a_log_is_not_a_bundle(self):
        self.assertIn("no manifest", self.refusal("verify", TRACE))
