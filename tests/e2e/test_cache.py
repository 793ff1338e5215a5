"""Cache folders, blobs and packages as inputs."""

import json
import marshal
import pickle
import subprocess
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from caches import CODE, CONSTANT, FX_KEY, KERNEL, CacheCase, blob_of, fx_entry, hash_of
from support import tar_of, tree
from test_inspect import saved_legacy, saved_zip
from test_inspect_containers import zip_of
from test_inspect_elf import aoti_source, cubin


class Reading(CacheCase):
    def listing(self, *inputs):
        return self.json("ls", *inputs)["artifacts"]

    def test_an_entry_gives_its_parts(self):
        parts = {a["name"]: a for a in self.listing(self.fx) if a["compile"]}
        self.assertLessEqual({"inductor_output_code", "fx_graph_cache_key"}, set(parts))
        self.assertEqual({part["integrity"] for part in parts.values()}, {"verified"})
        code = self.text("cat", self.fx, parts["inductor_output_code"]["path"])
        self.assertEqual("c" + hash_of(code.strip().encode()), self.wrapper.stem)

    def test_a_cache_gives_a_repro(self):
        script = self.text("repro", "cache")
        compile(script, "repro.py", "exec")
        self.assertIn("torch.ops.aten", script)

    def test_folder_tar_and_bundle_read_the_same(self):
        self.write(f"{KERNEL}/k.cubin", cubin())
        self.write("cache/blob", blob_of(fx_entry()))
        self.write("cache.tar", tar_of(tree("cache")))
        self.torchdig("bundle", "cache", "-o", "bundle.tar.gz")
        expected = self.extract("cache")
        self.assertEqual(self.extract("cache.tar"), expected)
        self.assertEqual(self.payloads("bundle.tar.gz").keys(), self.payloads("cache").keys())
        for packed in ("cache.tar", "bundle.tar.gz"):
            self.assertEqual(self.json("check", packed)["problems"], [])

    def test_a_blob_gives_what_its_entries_give(self):
        entry = self.fx.read_bytes()
        from_blob = self.payloads(self.write("blob", blob_of(entry)))
        self.assertEqual(set(from_blob.values()), {entry, *self.payloads(self.fx).values()})

    def test_bundled_triton_files_stay_in_their_folder(self):
        files = [{"filename": "../../k.cubin", "payload": b"code"}]
        bundle = {"kernel_artifacts": [{"kernel_hash": "ABC", "artifacts": files}]}
        entry = pickle.dumps({"cache_key": CODE, "source_code": "", "_triton_bundle": bundle})
        expected = {f"fxgraph/{FX_KEY[:12]}/triton/ABC/k.cubin": b"code"}
        self.assertEqual(self.payloads(self.store(entry)), expected)

    def test_a_cut_entry_is_a_warning_and_the_rest_is_read(self):
        self.write(self.aot, self.aot.read_bytes()[:1000])
        self.assertEqual(self.warnings("cache"), [("damaged", str(self.aot))])
        self.assertIn(self.wrapper.read_bytes(), self.payloads("cache").values())

    def test_locks_and_temporary_files_are_no_artifacts(self):
        before = self.listing("cache")
        self.write(f"cache/locks/{CODE}.lock", "")
        self.write(self.fx.parent / ".12.140123.tmp", self.fx.read_bytes())
        self.assertEqual(self.listing("cache"), before)

    def test_a_package_gives_its_commands(self):
        wrapper = "int x;\n// Compile cmd\n// g++ -c a.cpp\n// Link cmd\n// g++ a.o\n"
        package = zip_of({f"m/data/aotinductor/model/{CODE}.wrapper.cpp": wrapper})
        found = self.payloads(self.write("m.pt2", package))
        self.assertEqual(sorted(found.values()), [b"g++ -c a.cpp", b"g++ a.o"])

    def test_vllm_factors_are_a_lookup(self):
        factors = json.dumps({"env": {"VLLM_USE_V1": True}, "code_hash": "ab"})
        self.write("vllm/0123456789/rank_1_0/backbone/cache_key_factors.json", factors)
        self.assertIn("vllm: 1 stored", self.text("show", "vllm"))

    def test_a_lone_binary_is_described(self):
        pyc = MAGIC_NUMBER + bytes(12) + marshal.dumps(compile("x = 1", "m.py", "exec"))
        for data, expected in (
            (pickle.dumps(Path, 4), "protocol 4 that imports 1 global."),
            (cubin(), "kind cubin, for sm_80."),
            (pyc, "of m.py."),
            (saved_zip(), "torch.save()"),
        ):
            with self.subTest(expected):
                shown = " ".join(self.text("show", self.write("lone", data)).split())
                self.assertIn(expected, shown)
                self.assertIn("torchdig inspect", shown)
        self.assertNotIn("Note", self.text("show", "cache"))


class Weights(CacheCase):
    def marked(self, *inputs):
        return [a["path"] for a in self.json("ls", *inputs)["artifacts"] if a["holds_data"]]

    def test_an_ordinary_cache_holds_none_even_when_damaged(self):
        self.write("cache/blob", blob_of(fx_entry()))
        self.write(f"{KERNEL}/k.cubin", cubin())
        self.assertEqual(self.marked("cache"), [])
        self.write(f"{KERNEL}/k.cubin", cubin()[:100])
        self.write(self.fx, self.fx.read_bytes()[:1000])
        self.assertEqual(self.marked("cache"), [])

    def test_constants_mark_an_entry_and_not_its_code(self):
        entry = fx_entry(CONSTANT)
        damaged_earlier = entry.replace(b")\x81", b")\xff")
        for data in (entry, damaged_earlier, fx_entry() + entry):
            path = self.store(data)
            self.assertEqual(self.marked(path), [f"inputs/{path.name}"])

    def test_constants_mark_a_blob_and_its_entry(self):
        marked = self.marked(self.write("blob", blob_of(fx_entry(CONSTANT))))
        self.assertEqual([Path(path).name for path in marked], ["blob", "entry.pkl"])

    def test_files_that_embed_weights(self):
        self.write("a.c", aoti_source(b"weights"))
        self.write("b.c", "const float weights[] = {1, 2, 3};")
        subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so"], check=True)
        subprocess.run(["cc", "-c", "b.c"], check=True)
        library = Path("a.so").read_bytes()
        for name, data in {
            "model.so": library,
            "cut.so": library[:200],
            f"{CODE}.o": Path("b.o").read_bytes(),
            f"{CODE}.S": "_binary_constants_bin_start:\n.byte 1\n",
            f"{CODE}.wrapper_weights.blob": "raw",
            "zip.pt": saved_zip(),
            "legacy.pt": saved_legacy(),
            "raw.pt2": zip_of({"m/data/weights/weight_0": "raw"}),
            "old.pt2": zip_of({"serialized_state_dict.json": saved_zip()}),
        }.items():
            with self.subTest(name):
                self.assertEqual(len(self.marked(self.write(name, data))), 1)
