"""`inspect` on libraries, cubins, hsaco, fatbins and NEFFs."""

import gzip
import hashlib
import platform
import random
import struct
import subprocess
import tarfile
from pathlib import Path

from support import TORCHDIG, Case, tar_of

PROGBITS, SYMTAB, STRTAB, NOTE, NOBITS, NV_INFO, NV_SHARED = 1, 2, 3, 7, 8, 0x70000000, 0x7000000A
CUDA, AMDGPU = 190, 224
MAGIC = struct.pack("<q", 0x1122334455667788)


def strings(names):
    """A string table, and the offset of each name."""
    table, offsets = b"\0", []
    for name in names:
        offsets.append(len(table))
        table += name.encode() + b"\0"
    return table, offsets


def elf(machine, flags, abi, sections):
    """Sections are a name, a type, and bytes or a bare size. Each links to the first."""
    table, offsets = strings([name for name, _, _ in sections])
    body, headers = b"", bytes(64)
    for offset, (_, kind, data) in zip([*offsets, 0], [*sections, ("", STRTAB, table)]):
        size, data = (data, b"") if isinstance(data, int) else (len(data), data)
        headers += struct.pack("<IIQQQQIIQQ", offset, kind, 0, 0, 64 + len(body), size, 1, 0, 1, 0)
        body += data + bytes(-len(data) % 8)
    count = len(sections) + 2
    ident = b"\x7fELF\2\1\1\0" + bytes([abi]) + bytes(7)
    fields = (2, machine, 1, 0, 0, 64 + len(body), flags, 64, 56, 0, 64, count, count - 1)
    return ident + struct.pack("<HHIQQQIHHHHHH", *fields) + body + headers


def function(name_offset, is_kernel=True):
    return struct.pack("<IBBHQQ", name_offset, 0x12, 0x10 if is_kernel else 0, 1, 0, 0)


def attribute(number, *words):
    return struct.pack(f"<BBH{len(words)}I", 4, number, 4 * len(words), *words)


def cubin(flags=0x500550, abi=7, extra=(), shared_type=NOBITS):
    table, (add, helper, mul) = strings(["add", "helper", "mul"])
    symbols = bytes(24) + function(add) + function(helper, False) + function(mul)
    info = attribute(0x2F, 3, 40) + attribute(0x2F, 2, 99) + attribute(0x2F, 1, 16)
    sections = [
        (".strtab", STRTAB, table),
        (".symtab", SYMTAB, symbols),
        (".nv.info", NV_INFO, info + attribute(0x11, 3, 24)),
        (".nv.info.add", NV_INFO, b"\3\x1b\xff\0" + attribute(0x10, 32, 4, 1)),
        (".nv.shared.mul", shared_type, 48000),
    ]
    return elf(CUDA, flags, abi, [*sections, *extra])


CUBIN_KERNELS = [
    {"name": "add", "registers": 16, "shared_memory": 0, "stack": None, "max_threads": 128},
    {"name": "mul", "registers": 40, "shared_memory": 48000, "stack": 24, "max_threads": None},
]


def msgpack(value):
    if isinstance(value, int):
        return struct.pack(">BI", 0xCE, value)
    if isinstance(value, str):
        return bytes([0xD9, len(value)]) + value.encode()
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(msgpack, value))
    return bytes([0x80 + len(value)]) + b"".join(msgpack(k) + msgpack(v) for k, v in value.items())


def hsaco(metadata):
    note = struct.pack("<III", 7, len(metadata), 32) + b"AMDGPU\0\0" + metadata
    return elf(AMDGPU, 0x54C, 3, [(".note", NOTE, note + bytes(-len(note) % 4))])


AMD_KERNEL = {
    ".args": [{".name": "x", ".size": 8}],
    ".group_segment_fixed_size": 65536,
    ".name": "row_sum",
    ".sgpr_count": 20,
    ".vgpr_count": 300,
    ".vgpr_spill_count": 2,
}
AMD_METADATA = msgpack(
    {"amdhsa.kernels": [AMD_KERNEL], "amdhsa.target": "amdgcn-amd-amdhsa--gfx9999:xnack-"}
)


def fatbin_member(kind, sm, payload, flags=0, full_size=0):
    fields = (kind, 0x101, 64, len(payload), sm, flags, full_size)
    return struct.pack("<HHIQ12xI8xQ8xQ", *fields) + payload


def fatbin(*members):
    body = b"".join(members)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


FATBIN = fatbin(
    fatbin_member(2, 90, cubin(), flags=0x100000),
    fatbin_member(2, 80, b"packed!!", flags=0x8000, full_size=5000),
    fatbin_member(1, 75, b"// .entry no\n.visible .entry add(\n)\n\0\0\0\0"),
)
NEFF_FILES = {"neff.json": b"{}", "sg00/def.json": random.Random(1).randbytes(3000)}


def neff(data, digest=b""):
    header = struct.pack("<5Q128sI32s16s256s", 2, 1024, len(data), 2, 1, b"", 1, digest, b"", b"m")
    return header.ljust(1024, b"\0") + data


def aoti_source(constants, maps_itself=False):
    source = f"""
        void AOTInductorModelContainerCreate(void) {{}}
        __asm__(".data\\n.byte 1, 2, 3\\n"
                ".globl _binary_constants_bin_start, _binary_constants_bin_end\\n"
                "_binary_constants_bin_start: .byte {", ".join(map(str, constants))}\\n"
                "_binary_constants_bin_end: .byte 0\\n.text");
    """
    return source + maps_itself * "int dladdr(void *, void *); int f(void) { return dladdr(0, 0); }"


class BinaryCase(Case):
    def inspect(self, data):
        return self.json("inspect", self.write("input", data))

    def healthy(self, data):
        found = self.inspect(data)
        self.assertFalse(found["damaged"], found.get("damage"))
        return found

    def damaged(self, data, message):
        found = self.inspect(data)
        self.assertTrue(found["damaged"])
        self.assertIn(message, found["damage"])
        return found

    def all_output(self, data):
        command = [TORCHDIG, "inspect", self.write("input", data), "--json"]
        done = subprocess.run(command, capture_output=True, check=False)
        self.assertIn(done.returncode, (0, 2), done.stderr)
        return done.stdout + done.stderr

    def build(self, source, *flags):
        self.write("a.c", source)
        subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so", *flags], check=True)
        return Path("a.so").read_bytes()


class Libraries(BinaryCase):
    SOURCE = """
        #include <math.h>
        static double hidden(double x) { return exp(x); }
        double kernel(double x) { return hidden(x); }
        int PyInit_kernel;
    """

    def test_needs_and_exports_with_either_hash_table(self):
        for style in ("gnu", "sysv"):
            with self.subTest(style):
                found = self.healthy(self.build(self.SOURCE, "-lm", f"-Wl,--hash-style={style}"))
                self.assertEqual((found["format"], found["target"]), ("elf", platform.machine()))
                self.assertEqual(found["exports"], ["PyInit_kernel", "kernel"])
                self.assertIn("libm.so.6", found["needed"])
                self.assertEqual(found["kernels"], [])

    def test_exports_tell_the_kind(self):
        kinds = {
            "PyInit_kernel": "kernel",
            "PyInit_inductor_entry_cpp": "wrapper",
            "__avx_chk_kernel": "isa_probe",
            "AOTInductorModelContainerCreate": "aoti_model",
            "PyInit___triton_launcher": "triton_launcher",
            "PyInit_cuda_utils": "python_extension",
            "PyInit_kernel_tools": "python_extension",
            "other": "library",
        }
        for name, kind in kinds.items():
            self.assertEqual(self.healthy(self.build(f"void {name}(void) {{}}"))["kind"], kind)
        self.assertEqual(self.healthy(self.build("int big[1 << 20];", "-c"))["kind"], "object")

    def test_versions_are_compared_as_numbers(self):
        versions = {"GLIBCXX_3.4.9": "a", "GLIBCXX_3.4.30": "b", "CXXABI_TM_1": "c"}
        self.write("map", "".join(f"{v} {{ global: {name}; }};" for v, name in versions.items()))
        self.write("libv.so", self.build("int a, b, c;", "-Wl,--version-script=map"))
        user = self.build("extern int a, b, c; int f(void) { return a + b + c; }", "-L.", "-lv")
        required = self.healthy(user)["requires"]
        self.assertEqual((required["glibcxx"], required["cxxabi"]), ("3.4.30", None))

    def test_a_symbol_of_two_versions_is_one_export(self):
        self.write("map", "V1 { global: f; local: *; }; V2 { global: f; };")
        source = 'int a, b; __asm__(".symver a, f@V1\\n.symver b, f@@V2");'
        found = self.healthy(self.build(source, "-Wl,--version-script=map"))
        self.assertEqual(found["exports"].count("f"), 1)

    def test_gpu_targets_are_listed_once(self):
        data = ", ".join(map(str, FATBIN * 2))
        source = f'__attribute__((section(".nv_fatbin"))) unsigned char code[] = {{{data}}};'
        found = self.healthy(self.build(source))
        self.assertEqual(found["gpu_targets"], ["sm_90a", "sm_80", "compute_75"])

    def test_a_cut_library_keeps_its_exports(self):
        whole = self.build(self.SOURCE)
        found = self.damaged(whole[:-1], "the section header table needs")
        self.assertEqual(found["exports"], ["PyInit_kernel", "kernel"])
        self.damaged(whole[:30], "the ELF header needs 64 bytes")

    def test_a_cut_segment_without_section_headers(self):
        whole = self.build(self.SOURCE)
        bare = whole[:40] + bytes(8) + whole[48:60] + bytes(4) + whole[64:]
        self.assertEqual(self.healthy(bare)["kind"], "kernel")
        self.damaged(bare[:1500], "a segment needs")


class Weights(BinaryCase):
    def test_linked_and_external(self):
        cases = [
            (bytes(range(192)), "linked", 192),
            (struct.pack("<qq", 4096, 7), "linked", 16),
            (struct.pack("<ff", 1, 2), "linked", 8),
            (struct.pack("<q", 5 << 30), "external", 5 << 30),
        ]
        for constants, place, size in cases:
            found = self.healthy(self.build(aoti_source(constants)))
            self.assertEqual(found["weights"], {"place": place, "size": size})

    def test_appended(self):
        weights = bytes(100_000)
        image = self.build(aoti_source(struct.pack("<q", len(weights) + 8) + MAGIC, True))
        padded = image + b" " * (16384 - len(image) % 16384)
        whole = padded + weights + MAGIC
        self.assertEqual(self.healthy(whole)["weights"], {"place": "appended", "size": 100_000})
        self.damaged(image, "weights alone need 100008 bytes")
        self.damaged(whole[:-1], "without the magic number")
        self.damaged(whole[:-1] + b"?", "without the magic number")
        self.damaged(padded + weights[1:] + MAGIC, "no multiple of 16384")


class GpuCode(BinaryCase):
    def test_cubin_kernels(self):
        for shared_type in (NOBITS, NV_SHARED):
            self.assertEqual(self.healthy(cubin(shared_type=shared_type))["kernels"], CUBIN_KERNELS)

    def test_cubin_targets(self):
        cases = [
            ("sm_80", cubin(0x500550, 7)),
            ("sm_90a", cubin(0x5A0D5A, 7)),
            ("sm_100f", cubin(0x6006402, 8, [(".note.nv.tkinfo", NOTE, b"\0-arch sm_100f ")])),
            ("sm_100a", cubin(0x600640A, 8)),
            ("sm_90", cubin(0x6005A04, 8, [(".nv.compat", NV_INFO, b"\2\x09\0\0")])),
            ("sm_90a", cubin(0x6005A04, 8, [(".nv.compat", NV_INFO, b"\2\x09\1\0")])),
        ]
        for target, data in cases:
            self.assertEqual(self.healthy(data)["target"], target)

    def test_damaged_cubins_keep_their_kernels(self):
        cases = {
            "section 6 (.text.add) needs 9000 bytes": (".text.add", PROGBITS, 9000),
            "need 8 bytes, 7 remain": (".nv.info.mul", NV_INFO, attribute(5, 1, 1)[:-1]),
        }
        for message, section in cases.items():
            found = self.damaged(cubin(extra=[section]), message)
            self.assertEqual(found["kernels"], CUBIN_KERNELS)

    def test_overlapping_names_are_refused(self):
        symbols = b"".join(function(offset) for offset in range(20_000))
        sections = [(".strtab", STRTAB, b"k" * 500_000 + b"\0"), (".symtab", SYMTAB, symbols)]
        data = elf(CUDA, 0x50, 7, sections)
        output = self.all_output(data)
        self.assertIn(b"limit of 4 times the file's size", output)
        self.assertLess(len(output), 6 * len(data))

    def test_hsaco(self):
        found = self.healthy(hsaco(AMD_METADATA))
        kernel = {
            "name": "row_sum",
            "registers": 300,
            "scalar_registers": 20,
            "spilled_registers": 2,
            "shared_memory": 65536,
            "stack": None,
            "max_threads": None,
        }
        self.assertEqual((found["target"], found["kernels"]), ("gfx9999", [kernel]))
        found = self.damaged(hsaco(AMD_METADATA[:-5]), "metadata: offset")
        self.assertEqual((found["target"], found["kernels"]), ("gfx942", [kernel]))

    def test_fatbin(self):
        cuda, packed, ptx = members = self.healthy(FATBIN)["members"]
        self.assertEqual([m["target"] for m in members], ["sm_90a", "sm_80", "compute_75"])
        self.assertEqual(cuda["kernels"], CUBIN_KERNELS)
        self.assertEqual((packed["compression"], packed["size"]), ("zstd", 5000))
        self.assertIsNone(packed["kernels"])
        self.assertEqual([kernel["name"] for kernel in ptx["kernels"]], ["add"])
        self.assertEqual(self.healthy(FATBIN + bytes(8) + FATBIN)["members"], members * 2)
        self.assertEqual(self.damaged(FATBIN[:-3], "remain")["members"], members[:2])


class Neff(BinaryCase):
    MEMBERS = ({"name": "neff.json", "size": 2}, {"name": "sg00/def.json", "size": 3000})

    def test_header_and_members(self):
        tar = tar_of(NEFF_FILES)
        packed = gzip.compress(tar)
        md5 = hashlib.md5(packed).digest()
        cases = [
            (packed, md5, True),
            (packed, struct.pack("<4I", *struct.unpack(">4I", md5)), True),
            (tar, hashlib.sha256(tar).digest(), True),
            (packed, b"another", False),
        ]
        for data, digest, matches in cases:
            found = self.healthy(neff(data, digest))
            header = found["header"]
            self.assertEqual((found["format"], tuple(found["members"])), ("neff", self.MEMBERS))
            self.assertEqual((header["name"], header["version"]), ("m", "2.1"))
            self.assertEqual(header["hash_matches"], matches)

    def test_damage(self):
        packed = gzip.compress(tar_of(NEFF_FILES))
        found = self.damaged(neff(packed)[:-1000], "its archive needs")
        self.assertEqual(found["members"][0], self.MEMBERS[0])
        self.damaged(neff(packed[:-8] + bytes(4) + packed[-4:]), "gzip data is damaged")

    def test_a_vast_sparse_member_is_refused(self):
        member = tarfile.TarInfo("holes")
        member.size = 1
        member.pax_headers = {"GNU.sparse.size": str(1 << 50), "GNU.sparse.map": f"{1 << 49},1"}
        tar = member.tobuf(tarfile.PAX_FORMAT) + bytes(2048)
        self.assertIn(b"limit of 1100 times", self.all_output(neff(tar)))


class Mutations(BinaryCase):
    def test_changed_bytes_never_crash(self):
        rng = random.Random(4)
        library = self.build(Libraries.SOURCE, "-lm", "-Wl,-z,noseparate-code", "-s")
        for whole in (library, cubin(), hsaco(AMD_METADATA), FATBIN, neff(tar_of(NEFF_FILES))):
            for _ in range(25):
                data = bytearray(whole)
                for _ in range(8):
                    data[rng.randrange(min(len(data), 2000))] = rng.choice((0, 1, 0x80, 0xFF))
                self.assertTrue(self.all_output(data))
