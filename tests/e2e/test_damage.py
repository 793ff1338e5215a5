import gzip
import json
import lzma
import os
import random

from support import Case, artifact, record, sample_log, tar_of, tree

FIRST, SECOND, THIRD = (artifact(name, f"{name}1\n{name}2") for name in "abc")
WHOLE = {f"0_0/{name}.txt": f"{name}1\n{name}2".encode() for name in "abc"}


class Damage(Case):
    def test_a_cut_payload_is_kept_to_its_last_byte(self):
        self.write("a.log", FIRST + SECOND[:-2])
        self.assertEqual(self.payloads("a.log"), {"0_0/a.txt": b"a1\na2", "0_0/b.txt": b"b1\nb"})
        self.assertEqual(self.warnings("a.log"), [("cut", "a.log:4")])
        self.assertIn("a.log:4", self.torchdig("show", "a.log").stderr.decode())

    def test_a_cut_at_any_byte_keeps_what_precedes_it_and_warns(self):
        for size in [*range(1, len(SECOND) - 1, 7), len(SECOND) - 2]:
            with self.subTest(size):
                listed = self.json("ls", self.write("a.log", FIRST + SECOND[:size]))
                self.assertEqual(listed["artifacts"][1]["integrity"], "verified")
                self.assertEqual([w["where"] for w in listed["warnings"]], ["a.log:4"])

    def test_an_edited_payload_is_kept_and_marked(self):
        self.write("a.log", FIRST + SECOND.replace(b"\tb2", b"\tedit") + THIRD)
        self.assertEqual(self.payloads("a.log"), {**WHOLE, "0_0/b.txt": b"b1\nedit"})
        self.assertEqual(self.warnings("a.log"), [("checksum", "a.log:4")])
        self.assertIn("b.txt  (checksum mismatch)", self.text("ls", "a.log"))

    def test_garbage_between_records_loses_nothing(self):
        self.write("a.log", FIRST + b"\0\xff noise\nmore\n" + SECOND + THIRD)
        self.assertEqual(self.payloads("a.log"), WHOLE)
        self.assertEqual(self.warnings("a.log"), [("garbled", "a.log:4")])

    def test_the_payload_of_a_broken_record_is_kept(self):
        self.write("a.log", FIRST + SECOND.replace(b"}\n", b"\n") + THIRD)
        self.assertCountEqual(self.payloads("a.log").values(), WHOLE.values())
        self.assertEqual(self.warnings("a.log"), [("garbled", "a.log:4")])

    def test_a_broken_event_leaves_the_timeline_valid(self):
        event = record({"chromium_event": {}}, '{"name": "x", "ph": "B", "ts": 1}')
        self.write("a.log", event + event.replace(b'"ts": 1}', b'"ts": ') + event)
        self.assertEqual(len(json.loads(self.text("cat", "a.log", "timeline.json"))), 2)

    def test_deep_json_names_the_limit(self):
        deep = record({"note": 0}).replace(b'"note": 0', b'"note": ' + b"[" * 2000 + b"]" * 2000)
        self.write("a.log", FIRST + deep + SECOND + THIRD)
        self.assertEqual(self.payloads("a.log"), WHOLE)
        self.assertIn("limit of 1000", self.torchdig("ls", "a.log").stderr.decode())

    def test_a_damaged_extracted_folder_gives_what_it_holds(self):
        self.write("a.log", FIRST + SECOND)
        self.torchdig("extract", "a.log", "--kind", "other", "-o", "out")
        os.remove("out/0_0/a.txt")
        self.assertEqual([code for code, _ in self.warnings("out")], ["missing"])
        self.assertEqual(self.payloads("out"), {"0_0/b.txt": b"b1\nb2"})
        os.truncate("out/manifest.json", os.path.getsize("out/manifest.json") - 3)
        self.assertIn("garbled", [code for code, _ in self.warnings("out")])

    def test_a_cut_archive_gives_what_it_holds(self):
        log = sample_log("failing").read_bytes()
        for data in (gzip.compress(log), lzma.compress(log), tar_of({"a.log": log})):
            shown = self.json("show", self.write("cut", data[: len(data) * 3 // 4]))
            self.assertEqual(shown["compiles"][0]["status"], "ok")
            self.assertIn("archive", [warning["code"] for warning in shown["warnings"]])

    def test_a_wrong_gzip_checksum_is_noticed(self):
        data = bytearray(gzip.compress(FIRST))
        data[-8] ^= 1
        self.assertEqual(self.warnings(self.write("a.gz", data)), [("archive", "a.gz")])

    def test_random_damage_still_gives_an_intact_bundle(self):
        chance = random.Random(1)
        for turn in range(20):
            with self.subTest(turn):
                data = bytearray(sample_log(("killed", "failing-2.4")[turn % 2]).read_bytes())
                for _ in range(40):
                    at = chance.randrange(len(data))
                    data[at : at + chance.randrange(30)] = chance.randbytes(chance.randrange(4))
                self.assertTrue(self.json("show", self.write("a.log", data))["warnings"])
                self.torchdig("bundle", "a.log", "-o", "b.tar.gz", "--force")
                self.assertTrue(self.json("verify", "b.tar.gz")["intact"])


class Escapes(Case):
    def assert_stays_inside(self, data, payloads):
        self.write("a/b/input", data)
        self.torchdig("extract", "a/b/input", "-o", "a/b/out")
        outside = [path for path in tree(".") if not path.startswith("a/b/out/")]
        self.assertEqual(outside, ["a/b/input"])
        self.assertEqual(list(tree("a/b/out").values()).count(b"payload"), payloads)

    def test_names_of_records(self):
        names = ["../../x", os.path.abspath("x"), "..", ".", "a\0b", "..\\x", "-x", "n" * 5000]
        self.assert_stays_inside(b"".join(artifact(n, "payload") for n in names), len(names))

    def test_names_of_archive_members(self):
        names = [
            "../../x",
            os.path.abspath("x"),
            "a/../../../x",
            "f",
            "f/below",
            "../manifest.json",
        ]
        files = {name: artifact("x", "payload", pid=n) for n, name in enumerate(names)}
        self.assert_stays_inside(tar_of(files), len(names))
