"""inspect on pickles and torch.save files, with Python's own pickler as the reference."""

import io
import json
import os
import pickle
import random
import struct
import zipfile
from pathlib import Path

from support import SAMPLES, Case, sample_log

PLAIN = {
    "text": "h\u00e9llo\n\0\\ \U0001f600",
    "integers": [0, -1, 255, 65536, 2**63, -(2**200)],
    "floats": [0.1 + 0.2, -0.0, 1e300, 0.0001, -12.05, 3.0, 1e-5],
    "others": [None, True, False, {}, []],
    "many": list(range(2500)),
}
ENTRY = min((SAMPLES / "monday/cache/fxgraph").glob("*/*/*"))
# {"fc.weight": torch.ones(2, 3)}, as torch.save() pickles it.
SAVED = (
    b"\x80\x02}Vfc.weight\nctorch._utils\n_rebuild_tensor_v2\n("
    b"(Vstorage\nctorch\nFloatStorage\nV0\nVcuda:1\nK\x06tQK\x00K\x02K\x03\x86K\x03K\x01\x86\x89}tRs."
)
WEIGHTS = struct.pack("<6f", *[1.0] * 6)
TENSOR = "Tensor(float32, (2, 3), cuda:1, stride=(3, 1))"


def saved_zip(compression=zipfile.ZIP_STORED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        archive.writestr("model/data.pkl", SAVED)
        archive.writestr("model/data/0", WEIGHTS)
    return packed.getvalue()


def saved_legacy():
    lead = b"".join(pickle.dumps(value, 2) for value in (0x1950A86A20F9469CFC6C, 1001, {}))
    return lead + SAVED + pickle.dumps(["0"], 2) + struct.pack("<Q", 6) + WEIGHTS


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


class Pickles(Case):
    def value(self, value, *args, protocol=4):
        return self.json("inspect", "-", *args, input=pickle.dumps(value, protocol))["value"]

    def test_every_protocol_gives_the_same_values(self):
        for protocol in range(6):
            with self.subTest(protocol):
                self.assertEqual(self.value(PLAIN, protocol=protocol), PLAIN)
                self.assertEqual(
                    self.value([b"\xff", {1}, {2: 3}, float("inf")], protocol=protocol),
                    [
                        {"$bytes": 1, "hex": "ff"},
                        {"$set": [1]},
                        {"$dict": [[2, 3]]},
                        {"$float": "inf"},
                    ],
                )

    def test_globals_of_nested_pickles_are_listed_and_never_called(self):
        found = self.json("inspect", "-", input=pickle.dumps([pickle.dumps(MakesAFolder())]))
        self.assertEqual(found["globals"], ["posix.mkdir"])
        self.assertEqual(
            found["value"][0]["state"]["value"], {"$object": "posix.mkdir", "args": ["ran"]}
        )
        self.assertFalse(Path("ran").exists())

    def test_large_shared_values_print_once(self):
        small, large = [1], list(range(100))
        shared = {"a": small, "b": small, "c": [large], "d": large}
        self.assertEqual(self.value(shared), {**shared, "d": {"$ref": "value.c[0]"}})
        cycle = []
        cycle.append(cycle)
        self.assertEqual(self.value(cycle), [{"$ref": "value"}])

    def test_sharing_cannot_flood_the_output(self):
        node = []
        for _ in range(60):
            node = [node, node]
        for form in ([], ["--json"], ["--all"]):
            self.assertLess(len(self.text("inspect", "-", *form, input=pickle.dumps(node))), 50_000)

    def test_shared_arguments_cannot_flood_the_output(self):
        arguments = b"(" + (b"V" + b"x" * 200 + b"\n") * 500 + b"tq\x01"
        calls = b"\x80\x02](cm\nf\nq\x02" + arguments + b"h\x02h\x01R" * 5000 + b"e."
        for form in ([], ["--json"]):
            printed = self.torchdig("inspect", "-", "--all", *form, input=calls).stdout
            self.assertLess(len(printed), 60 << 20)
            self.assertIn(b"64 times the file's size", printed[-1000:])

    def test_long_integers_are_exact_up_to_a_limit(self):
        numbers = [
            sign * (2**bits + last)
            for bits in (*range(64, 200), 14200)
            for sign in (1, -1)
            for last in (-1, 0)
        ]
        self.assertEqual(self.value(numbers), numbers)
        many = pickle.dumps([2**14200 + i for i in range(500)])
        self.assertIn("limit of 2000000", self.json("inspect", "-", input=many)["damage"])

    def test_depth_is_limited(self):
        found = self.json("inspect", "-", input=b"\x80\x04N" + b"\x85" * 5000 + b".")
        self.assertIn("limit of 2000", found["damage"])
        self.assertIn("limit of 200 levels", json.dumps(found["value"]))

    def test_get(self):
        value = {"fc.bias": [1, {7: "seven"}], "fc": 0, "code": "a\nb", "raw": b"\0\1"}
        self.write("x.pkl", pickle.dumps(value, 4))
        for path, text in [
            ("value.fc.bias[0]", "1\n"),
            ("['fc.bias'][-1].7", "seven\n"),
            ("code", "a\nb"),
            ("raw", "\0\1"),
            ("protocol", "4\n"),
        ]:
            self.assertEqual(self.text("inspect", "x.pkl", "--get", path), text)
        self.assertEqual(self.value(value, "--get", "fc"), 0)
        self.assertIn("fc, code, raw", self.refusal("inspect", "x.pkl", "--get", "no", status=1))

    def test_a_cut_entry_keeps_its_first_fields(self):
        whole = self.json("inspect", ENTRY)
        cut = self.json("inspect", "-", input=ENTRY.read_bytes()[:20_000])
        self.assertEqual((whole["damaged"], cut["damaged"]), (False, True))
        self.assertRegex(cut["damage"], r"^offset \d+")
        self.assertEqual(
            cut["value"]["state"]["source_code"], whole["value"]["state"]["source_code"]
        )

    def test_an_entry_fits_80_columns(self):
        self.assertLessEqual(max(map(len, self.text("inspect", ENTRY).splitlines())), 80)

    def test_control_characters_stay_text(self):
        data = pickle.dumps({"\x1b[2J": ["\x1b[2J", "a\n\x1b[2J" * 50]})
        self.assertNotIn("\x1b", self.text("inspect", "-", input=data))

    def test_changed_bytes_still_give_json(self):
        rng = random.Random(1)
        for data in (ENTRY.read_bytes(), saved_legacy()):
            for _ in range(20):
                copy = bytearray(data)
                copy[rng.randrange(20, len(copy))] = rng.randrange(256)
                self.assertIn("damaged", self.json("inspect", "-", input=bytes(copy)))

    def test_other_files_are_refused(self):
        self.assertIn("torchdig show", self.refusal("inspect", sample_log("failing")))
        self.assertIn("not a format", self.refusal("inspect", "-", input=b"Not a pickle.\n"))
        self.assertIn("empty", self.refusal("inspect", "-"))
        self.assertIn("folder", self.refusal("inspect", "."))


class TorchSave(Case):
    def test_every_form_shows_its_tensors(self):
        for data in (saved_zip(), saved_zip(zipfile.ZIP_DEFLATED), saved_legacy()):
            text = self.text("inspect", "-", input=data)
            self.assertIn("format: torch.save\ndamaged: False", text)
            self.assertIn(TENSOR, text)

    def test_damage_is_named_and_the_tensors_kept(self):
        for data, message in [
            (saved_zip()[:-30], "ends before its directory"),
            (saved_zip()[:-1], "ends before its directory"),
            (saved_zip().replace(WEIGHTS, bytes(24)), "model/data/0"),
            (saved_legacy()[:-1], "cut short"),
        ]:
            text = self.text("inspect", "-", input=data)
            self.assertRegex(text, f"damage: .*{message}")
            self.assertIn(TENSOR, text)
