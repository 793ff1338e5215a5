"""`check` blames the one damaged file, and nothing in a healthy or a busy cache."""

import fcntl
import json
import os
import shutil
import struct
import subprocess
import threading
from pathlib import Path

from caches import CODE, KERNEL, CacheCase, blob_of, fx_entry, hash_of
from support import SAMPLES, tar_of, tree
from test_inspect import WEIGHTS, saved_legacy, saved_zip
from test_inspect_containers import zip_of
from test_inspect_elf import FATBIN, MAGIC, aoti_source, cubin

LIBRARY = f"cache/{CODE[1:3]}/{CODE}.main.so"
PACKAGE = zip_of({"m/archive_format": "pt2", f"m/data/aotinductor/model/{CODE}.so": cubin()})
DAMAGE = {
    "cut": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
    "zeroed": lambda data: bytes(len(data)),
}


class CheckCase(CacheCase):
    def error(self, path, data):
        """The only error while `path` holds `data`, which must blame that file."""
        path = Path(path)
        before = path.read_bytes() if path.exists() else None
        self.write(path, data)
        try:
            problems = self.json("check", "cache", status=1)["problems"]
        finally:
            path.unlink()
            if before is not None:
                self.write(path, before)
        errors = [problem for problem in problems if problem["severity"] == "error"]
        self.assertEqual([error["path"] for error in errors], [str(path)])
        return errors[0]

    def problems(self):
        return [(p["code"], p["path"]) for p in self.json("check", "cache")["problems"]]

    def add_kernel(self, folder=KERNEL):
        children = {"k.cubin": self.write(f"{folder}/k.cubin", cubin()).resolve()}
        group = json.dumps({"child_paths": children}, default=str)
        return self.write(f"{folder}/__grp__k.json", group)


class Errors(CheckCase):
    def test_damage_is_told_once_beside_the_log_of_a_failure(self):
        self.write(self.fx, DAMAGE["cut"](self.fx.read_bytes()))
        problems = self.json("check", "cache", SAMPLES / "failing/trace", status=1)["problems"]
        self.assertEqual([problem["code"] for problem in problems], ["truncated"])

    def test_a_binary_whose_last_blocks_are_zeros(self):
        data = cubin()
        path = self.write("k.cubin", data[:64] + bytes(len(data) - 64))
        os.utime(path, (1, 1))
        self.assertIn("filled with zeros", self.text("check", path, status=1))

    def test_each_kind_of_file_cut_emptied_and_zeroed(self):
        files = {
            LIBRARY: cubin(),
            "cache/ab/tuned.best_config": b'{"XBLOCK": 128, "time": Infinity}',
            "cache/rank_0_0/artifact_shape_None_subgraph_0": blob_of(fx_entry()),
            "cache/rank_0_0/vllm_compile_cache.py": b"{(None, 0, 'inductor'): ('key', 'file')}",
            "cache/dynamo/code_state_job.pkl": fx_entry(),
            "cache/k.cubin": FATBIN,
            "cache/model.pt2": PACKAGE,
            "cache/zip.pt": saved_zip(),
            "cache/legacy.pt": saved_legacy(),
        }
        paths = [self.write(path, data) for path, data in files.items()]
        self.assertEqual(self.problems(), [])
        for path in (self.fx, self.aot, self.wrapper, *paths):
            for name, damage in DAMAGE.items():
                with self.subTest(path=path, damage=name):
                    error = self.error(path, damage(path.read_bytes()))
                    self.assertEqual(error["delete"], str(path))
                    self.assertTrue(error["symptom"])

    def test_a_changed_byte_where_there_is_a_checksum(self):
        stored = f"cache/ab/c{hash_of(repr(cubin().strip()).encode())}.cubin"
        for path, data, word, code in (
            (self.fx, self.fx.read_bytes(), b"import", "checksum"),
            (self.aot, self.aot.read_bytes(), b"forward", "checksum"),
            (self.wrapper, self.wrapper.read_bytes(), b"import", "checksum"),
            (stored, cubin(), b"helper", "checksum"),
            ("cache/blob", blob_of(fx_entry()), b"call", "malformed"),
            ("cache/model.pt2", PACKAGE, b"helper", "archive"),
            ("cache/model.pt", saved_zip(), WEIGHTS, "malformed"),
        ):
            with self.subTest(path):
                self.write(path, data)
                self.assertEqual(self.problems(), [])
                changed = data.replace(word, b"?" + word[1:], 1)
                self.assertEqual(self.error(path, changed)["code"], code)

    def test_symptoms_are_pytorchs(self):
        config = "cache/ab/tuned.best_config"
        for path, data, symptom in (
            (self.fx, self.fx.read_bytes()[:999], "pickle data was truncated"),
            (self.fx, b"", "EOFError: Ran out of input"),
            (LIBRARY, b"", "file too short"),
            (LIBRARY, bytes(999), "invalid ELF header"),
            (config, b"", "none: the kernel is tuned again"),
            (config, b"{", "JSONDecodeError, which 2.14 only logs"),
            (f"{KERNEL}/k.json", b"{", "JSONDecodeError"),
            (f"{KERNEL}/__grp__k.json", b"{", "none with Triton 3.8"),
            (f"{KERNEL}/k.spv", bytes(40), "driver"),
            (f"{KERNEL}/k.zebin", cubin()[:99], "driver"),
            (config, b'{"a": 1}8}', "Extra data"),
            (config, b'{"a": "\xff"}', "UnicodeDecodeError"),
            ("cache/blob", blob_of(fx_entry())[:-1], "Bytes object is corrupted"),
            ("cache/model.pt2", PACKAGE[:-30], "failed finding central directory"),
            ("cache/legacy.pt", saved_legacy()[:-1], "unexpected EOF"),
        ):
            with self.subTest(symptom):
                self.assertIn(symptom, self.error(path, data)["symptom"])

    def test_appended_weights_need_their_trailer(self):
        self.write("a.c", aoti_source(struct.pack("<q", 108) + MAGIC, True))
        subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so"], check=True)
        image = Path("a.so").read_bytes()
        whole = image + b" " * (16384 - len(image) % 16384) + bytes(100) + MAGIC
        self.write("cache/model.so", whole)
        self.assertEqual(self.problems(), [])
        error = self.error("cache/model.so", whole[:-1])
        self.assertIn("magic number", error["message"])
        self.assertIn("weights", error["symptom"])

    def test_a_triton_kernel_is_deleted_whole_and_no_other_folder_is(self):
        self.add_kernel()
        self.add_kernel("cache/downloads")
        self.assertEqual(self.error(f"{KERNEL}/k.cubin", b"")["delete"], KERNEL)
        loose = "cache/downloads/k.cubin"
        self.assertEqual(self.error(loose, b"")["delete"], loose)

    def test_the_printed_command_repairs_and_check_itself_changes_nothing(self):
        self.write("cache/it's $(here)/a.best_config", "{")
        before = tree(".")
        printed = self.text("check", "cache", status=1)
        self.assertEqual(tree("."), before)
        subprocess.run(["sh", "-c", printed.split("To repair: ")[1].splitlines()[0]], check=True)
        self.assertEqual(len(tree(".")), len(before) - 1)
        self.assertEqual(self.problems(), [])

    def test_a_member_of_a_sound_archive_is_named_with_nothing_to_delete(self):
        self.write(self.fx, b"")
        self.write("c.tar", tar_of(tree("cache")))
        [error] = self.json("check", "c.tar", status=1)["problems"]
        member = self.fx.relative_to("cache")
        self.assertEqual((error["path"], error["delete"]), (f"c.tar/{member}", None))

    def test_a_cut_archive_is_blamed_and_its_members_are_not(self):
        self.write("c.tar", tar_of(tree("cache"))[:20_000])
        [error] = self.json("check", "c.tar", status=1)["problems"]
        self.assertEqual((error["path"], error["delete"]), ("c.tar", None))


class Warnings(CheckCase):
    def test_a_healthy_cache_has_none(self):
        self.add_kernel()
        self.write(f"cache/locks/{CODE}.lock", "")
        self.write(self.wrapper, self.wrapper.read_bytes().replace(b"\n", b"\r\n"))
        self.write(f"cache/ab/{CODE}.py", "@triton_heuristics.template(num_warps=4)\n")
        self.assertEqual(self.text("check", "cache"), "Checked 7 files: 0 errors, 0 warnings.\n")

    def test_xpu_vllm_and_macos_files_are_healthy(self):
        files = {"k.spv": b"\3\2\x23\7" + bytes(16), "k.zebin": cubin(), "k.new_ir": b"text"}
        children = {k: str(self.write(f"{KERNEL}/{k}", v).resolve()) for k, v in files.items()}
        self.write(f"{KERNEL}/__grp__k.json", json.dumps({"child_paths": children}))
        self.write(f"{KERNEL}/._k.cubin", b"\0\5\26\7" + bytes(22))
        self.write("cache/rank_0_0/vllm_compile_cache.py", "{(None, 0, 'a'): ('key', '/old/a.py')}")
        self.assertEqual(self.problems(), [])
        self.write("c.tar", tar_of(tree("cache")))
        self.assertEqual(self.json("check", "c.tar")["problems"], [])

    def test_leftovers(self):
        entry = self.write(self.fx.parent / ".12.140123.tmp", b"\x80\x04")
        binary = self.write(f"{KERNEL}/tmp.pid_7_ab/k.cubin", b"")
        self.assertEqual(self.problems(), [("leftover", str(entry)), ("leftover", str(binary))])

    def test_absent_files(self):
        group = self.add_kernel()
        source = self.write(f"cache/cc/{CODE}.main.cpp", "int x;")
        Path(KERNEL, "k.cubin").unlink()
        self.fx.unlink()
        self.assertEqual(
            self.problems(),
            [("dangling", str(self.aot)), ("unbuilt", str(source)), ("dangling", str(group))],
        )

    def test_a_moved_or_copied_cache(self):
        self.add_kernel()
        for relocate, place in ((shutil.copytree, "copy"), (shutil.move, "moved")):
            relocate("cache", place)
            self.assertEqual([p["code"] for p in self.json("check", place)["problems"]], ["moved"])

    def test_a_bundle_says_where_a_group_points(self):
        self.add_kernel()
        shutil.move("cache", "moved")
        self.torchdig("bundle", "moved", "-o", "b.tar.gz")
        [problem] = self.json("check", "b.tar.gz")["problems"]
        self.assertEqual(problem["code"], "moved")
        self.assertIn(KERNEL, problem["message"])

    def test_a_library_is_not_judged_while_its_lock_is_held(self):
        self.write(LIBRARY, cubin()[:100])
        with self.write(f"cache/locks/{CODE}.lock", "").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertEqual(self.problems(), [("busy", LIBRARY)])
        self.torchdig("check", "cache", status=1)

    def test_files_that_come_and_go_are_no_error(self):
        entry, done = fx_entry(), threading.Event()
        path = self.store(entry)

        def churn():
            while not done.is_set():
                path.unlink()
                path.parent.rmdir()
                self.write(path.parent / ".1.2.tmp", entry).rename(path)

        job = threading.Thread(target=churn)
        job.start()
        self.addCleanup(job.join)
        self.addCleanup(done.set)
        for _ in range(30):
            self.assertIn(" 0 errors", self.text("check", "cache"))
            self.torchdig("show", "cache")
