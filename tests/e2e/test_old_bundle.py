"""Bundles outlive releases. This one was written once, and every release must open all of it."""

import hashlib
import json

from schemas import faults
from support import SAMPLES, Case, bundle_files

BUNDLE = SAMPLES / "bundles/version-1.tar.gz"


class VersionOne(Case):
    def setUp(self):
        super().setUp()
        self.files = bundle_files(BUNDLE)
        self.manifest = json.loads(self.files["manifest.json"])

    def test_it_was_not_written_again(self):
        digest = hashlib.sha256(BUNDLE.read_bytes()).hexdigest()
        self.assertEqual(digest, "b6268e604c442ef816da5e242db69cbcb814e8c310632bf0f9467cfc8e96fedf")

    def test_it_is_intact_and_fits_the_schema(self):
        self.assertTrue(self.json("verify", BUNDLE)["intact"])
        self.assertEqual(faults("manifest", self.manifest), [])

    def test_its_findings_are_shown(self):
        shown = self.json("show", BUNDLE)
        self.assertEqual((shown["warnings"], shown["skipped_files"]), ([], 0))
        self.assertEqual([failure["type"] for failure in shown["failures"]], ["CppCompileError"])
        for findings, member in ("compiles", "id"), ("compiles", "status"), ("failures", "where"):
            self.assertEqual(
                [each[member] for each in shown[findings]],
                [each[member] for each in self.manifest[findings]],
            )

    def test_every_artifact_comes_out_as_it_went_in(self):
        found = self.extract(BUNDLE)
        for artifact in self.manifest["artifacts"]:
            with self.subTest(artifact["path"]):
                self.assertEqual(found[artifact["path"]], self.files[artifact["path"]])

    def test_it_gives_a_repro(self):
        repro = self.json("repro", BUNDLE)
        self.assertEqual(repro["expected"], "CppCompileError")
        self.assertIn("relu", repro["script"])
