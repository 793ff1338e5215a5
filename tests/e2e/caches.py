"""The pieces that caches are built from in tests."""

import base64
import hashlib
import os
import pickle
import shutil
from pathlib import Path

from support import SAMPLES, Case
from test_inspect_containers import name, number, sized, with_crc

KERNEL = "cache/triton/0/" + "A" * 52
# An attribute whose value PyTorch would rebuild as a tensor's storage.
CONSTANT = b"Vconstants\nctorch.storage\n_load_from_bytes\nC\x04data\x85Rs"


def hash_of(data):
    return base64.b32encode(hashlib.sha256(data).digest())[:51].decode().lower()


FX_KEY, CODE = "f" + hash_of(b"key"), "c" + hash_of(b"code")


def fx_entry(more=b"", **fields):
    fields = {"cache_key": CODE, "source_code": "def call(args): pass\n", **fields}
    return b"\x80\x02cm\nCompiledFxGraph\n)\x81" + pickle.dumps(fields, 2)[2:-1] + more + b"b."


def blob_of(entry):
    return with_crc(number(1), name("inductor"), number(1), name(FX_KEY), sized(entry))


class CacheCase(Case):
    """Starts with a copy of a real cache in `cache`."""

    def setUp(self):
        super().setUp()
        shutil.copytree(SAMPLES / "monday/cache", "cache")
        [self.fx] = Path("cache").glob("fxgraph/*/*/*")
        [self.aot] = Path("cache").glob("aotautograd/*/*")
        [self.wrapper] = Path("cache").glob("*/*.py")
        # As PyTorch does on a hit, so that an editor or a formatter cannot have touched it.
        self.write(self.wrapper, self.text("inspect", self.fx, "--get", "source_code"))

    def write(self, name, data):
        """The file is old, so that `check` does not wait for its writer."""
        path = super().write(name, data)
        os.utime(path, (1, 1))
        return path

    def store(self, entry):
        return self.write(f"cache/fxgraph/{FX_KEY[1:3]}/{FX_KEY}/{hash_of(entry)}", entry)
