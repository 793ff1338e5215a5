"""inspect on compiled Python modules."""

import marshal
import os
import py_compile
import random
import struct
import sys
from pathlib import Path

from support import Case

PYTHON = f"3.{sys.version_info.minor}"
SOURCE_PATH = "/srv/app/site-packages/package/sample.py"
SOURCE = """\
import os
import re
import sys
LIMITS = (1.5, -1180591620717411303424, "größe", None)


def scale(a, /, b, *rest, factor=2, **options):
    def inner(*, c):
        return c

    return os.sep
"""


def compiled(mode="TIMESTAMP"):
    Path("sample.py").write_bytes(SOURCE.encode())
    os.utime("sample.py", (1000, 1000))
    invalidation = py_compile.PycInvalidationMode[mode]
    py_compile.compile("sample.py", "sample.pyc", SOURCE_PATH, invalidation_mode=invalidation)
    return Path("sample.pyc").read_bytes()


def magic(number):
    return struct.pack("<H", number) + b"\r\n"


def old_module(number_count, line_table):
    """An empty module as Python 3.6 to 3.10 marshal it."""
    fields = [b"d\0S\0", (None,), (), (), (), (), "old.py", "<module>"]
    body = b"".join(marshal.dumps(field, 2) for field in fields)
    return b"\xe3" + bytes(4 * number_count) + body + b"\1\0\0\0" + marshal.dumps(line_table, 2)


def printable_only(data):
    text = data.decode(errors="ignore")
    return "".join(c for c in text if c.isprintable() or c in "\t\n").encode()


class Pyc(Case):
    def inspect(self, data, *args):
        return self.json("inspect", self.write("input.pyc", data), *args)

    def test_header_and_code(self):
        got = self.inspect(compiled())
        self.assertEqual((got["format"], got["damaged"]), ("pyc", False))
        self.assertEqual((got["python"], got["source_path"]), (PYTHON, SOURCE_PATH))
        self.assertEqual(got["header"]["source_mtime"], 1000)
        self.assertEqual(got["header"]["source_size"], len(SOURCE.encode()))
        self.assertEqual(got["code"]["names"], ["os", "re", "sys", "LIMITS", "scale"])
        self.assertIn("-1180591620717411303424", str(got["code"]["constants"]))
        (scale,) = got["code"]["children"]
        self.assertEqual(scale["arguments"], ["a", "/", "b", "*rest", "factor", "**options"])
        self.assertEqual((scale["first_line"], scale["last_line"]), (7, 11))
        self.assertEqual(scale["children"][0]["arguments"], ["*", "c"])

    def test_older_layouts(self):
        for python, start, numbers, last_line in [
            ("3.6", magic(3379), 5, 6),
            ("3.7", magic(3394) + bytes(4), 5, 6),
            ("3.9", magic(3425) + bytes(4), 6, 6),
            ("3.10", magic(3439) + bytes(4), 6, 15),
        ]:
            with self.subTest(python):
                module = old_module(numbers, b"\2\5\2\x80\2\x09")
                got = self.inspect(start + struct.pack("<II", 7, 8) + module)
                self.assertEqual((got["python"], got["source_path"]), (python, "old.py"))
                self.assertEqual(got["header"]["source_size"], 8)
                self.assertEqual(got["code"]["last_line"], last_line)

    def test_a_newer_version_gives_its_header(self):
        got = self.inspect(magic(3701) + struct.pack("<III", 0, 7, 8) + b"!unknown")
        self.assertEqual((got["python"], got["damaged"], got["code"]), ("3.16", False, None))
        self.assertEqual(got["header"]["source_mtime"], 7)

    def test_stale_by_hash(self):
        for mode in ("CHECKED_HASH", "UNCHECKED_HASH"):
            data = compiled(mode)
            got = self.inspect(data, "--source", "sample.py")
            self.assertEqual(
                (got["stale"], got["header"]["source_hash"]), (False, data[8:16].hex())
            )
            self.write("sample.py", SOURCE.replace("1.5", "2.5"))
            self.assertIs(self.inspect(data, "--source", "sample.py")["stale"], True)

    def test_stale_by_size(self):
        data = compiled()
        self.write("sample.py", "")
        got = self.inspect(data, "--source", "sample.py")
        self.assertIs(got["stale"], True)
        self.assertIn("has 0 bytes", got["stale_reason"])

    def test_stale_by_time(self):
        data = compiled()
        self.assertIs(self.inspect(data, "--source", "sample.py")["stale"], False)
        os.utime("sample.py", (2000, 2000))
        self.assertIs(self.inspect(data, "--source", "sample.py")["stale"], True)

    def test_a_piped_source_has_no_time(self):
        compiled()
        got = self.json("inspect", "sample.pyc", "--source", "-", input=SOURCE.encode())
        self.assertIsNone(got["stale"])

    def test_a_cut_file_keeps_its_functions(self):
        data = compiled()
        got = self.inspect(data[: data.rindex(b"<module>")])
        self.assertEqual((got["damaged"], got["source_path"]), (True, SOURCE_PATH))
        self.assertIn("offset", got["damage"])
        self.assertEqual([child["name"] for child in got["code"]["children"]], ["scale"])

    def test_text_copies(self):
        data = compiled()
        for name, copy in {
            "printable only": printable_only(data),
            "below a title": b"sample.pyc\r\n\r\n" + printable_only(data).replace(b"\n", b"\r\n"),
            "replaced": data.decode(errors="replace").encode(),
            "Latin-1": data.decode("latin-1").encode(),
            "spaces for NULs": data.replace(b"\0", b" "),
            "LF to CRLF": data.replace(b"\n", b"\r\n"),
            "CRLF to LF": data.replace(b"\r\n", b"\n"),
        }.items():
            with self.subTest(name):
                got = self.inspect(copy)
                self.assertEqual((got["damaged"], got["source_path"]), (True, SOURCE_PATH))
                self.assertIn(PYTHON, got["python"])
                self.assertFalse({"header", "code"} & set(got))

    def test_big_integers_count_towards_the_limit(self):
        data = compiled()[:16] + marshal.dumps(1 << 15 * 1_000_001)
        self.assertIn("limit of 1000000", self.inspect(data)["damage"])

    def test_changed_bytes_leave_the_header(self):
        data, rng = compiled(), random.Random(1)
        for _ in range(40):
            copy = bytearray(data)
            copy[rng.randrange(16, len(copy))] = rng.randrange(256)
            self.assertEqual(self.inspect(copy)["header"]["source_mtime"], 1000)
