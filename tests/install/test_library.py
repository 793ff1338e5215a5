"""The installed library, as a program that uses it sees it."""

import re
import shlex
from pathlib import Path

from installing import ROOT, SAMPLES, VERSION, Case

EXAMPLE = Path(__file__).resolve().with_name("example.c")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


class Library(Case):
    def setUp(self):
        super().setUp()
        self.prefix = self.cmake_install()
        (self.shared,) = self.prefix.rglob("libtorchdig.so")

    def pkg_config(self, *options):
        folder = self.shared.parent / "pkgconfig"
        return shlex.split(self.output("pkg-config", *options, "torchdig", PKG_CONFIG_PATH=folder))

    def check_example(self, program, *, is_shared):
        self.assertEqual("libtorchdig.so" in self.output("readelf", "-d", program), is_shared)
        found = {"LD_LIBRARY_PATH": self.shared.parent}
        script = self.output(program, SAMPLES / "failing/trace", **found)
        self.assertEqual(script.splitlines()[0], "# CppCompileError in compile 2/0")
        self.assertIn("import torch", script)
        self.assertIn(f"libtorchdig {VERSION}: ", self.output(program, "none", status=1, **found))

    def test_pkg_config(self):
        self.assertEqual(self.pkg_config("--modversion"), [VERSION])
        self.output("cc", *STRICT, EXAMPLE, *self.pkg_config("--cflags", "--libs"))
        self.check_example("./a.out", is_shared=True)

    def test_pkg_config_static(self):
        self.shared.unlink()
        self.output("cc", *STRICT, EXAMPLE, *self.pkg_config("--cflags", "--libs", "--static"))
        self.check_example("./a.out", is_shared=False)

    def test_find_package(self):
        self.output("cmake", "-S", EXAMPLE.parent, "-B", "out", CMAKE_PREFIX_PATH=self.prefix)
        self.output("cmake", "--build", "out")
        self.check_example("out/example", is_shared=True)
        self.check_example("out/example_static", is_shared=False)

    def test_each_header_stands_alone_in_c_and_cpp(self):
        compiler = ["clang", *STRICT, "-fsyntax-only", *self.pkg_config("--cflags")]
        for header in (ROOT / "include/torchdig").iterdir():
            Path("user").write_text(f"#include <torchdig/{header.name}>\n")
            self.output(*compiler, "-std=c99", "-x", "c", "user")
            self.output(*compiler, "-std=c++11", "-x", "c++", "user")

    def test_exports_are_the_public_api(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/torchdig/*"))
        declared = re.findall(r"^TD_API [^(]*?(\w+)\(", headers, re.M)
        self.assertIn("td_dig_open", declared)
        exported = self.output("nm", "--dynamic", "--defined-only", "-j", self.shared).split()
        self.assertCountEqual(exported, declared)

    def test_static_library_keeps_to_its_prefix(self):
        listing = self.output("nm", "-g", "--defined-only", self.shared.with_suffix(".a"))
        names = re.findall(r"^\w+ \w (\S+)$", listing, re.M)
        self.assertEqual({name[:3] for name in names}, {"td_"})

    def test_the_manual_shows_the_example(self):
        self.assertIn(EXAMPLE.read_text(), (ROOT / "docs/library.md").read_text())
