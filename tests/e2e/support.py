"""Runs the program as a user would, in an empty folder."""

import hashlib
import io
import json
import os
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
TORCHDIG = os.environ.get("TORCHDIG", str(ROOT / "build/torchdig"))
SANITIZED = bool(os.environ.get("TORCHDIG_SANITIZE"))
# A sanitizer's own status of 1 would pass for the answer "no".
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"


def sample_log(name):
    return min((SAMPLES / name / "trace").iterdir())


def commands():
    """The names that `torchdig --help` lists."""
    page = subprocess.check_output([TORCHDIG, "--help"], text=True)
    return [line.split()[0] for line in page.split("Commands:\n")[1].split("\n\n")[0].splitlines()]


def record(envelope, payload=None, pid=7, frame=0, time="10:00:00"):
    """One trace record, as PyTorch writes it. `frame=None` leaves out the compile id."""
    envelope = dict(envelope)
    if frame is not None:
        envelope.update(frame_id=frame, frame_compile_id=0, attempt=0)
    body = b""
    if payload is not None:
        data = payload.encode() if isinstance(payload, str) else payload
        envelope["has_payload"] = hashlib.md5(data).hexdigest()
        body = b"\t" + data.replace(b"\n", b"\n\t") + b"\n"
    return f"V0101 {time}.000000 {pid} torch/a.py:1] {json.dumps(envelope)}\n".encode() + body


def artifact(name, payload, **options):
    return record({"artifact": {"name": name, "encoding": "string"}}, payload, **options)


def compile_records(failure=None, **options):
    """The records that start and end one compile. `failure` is a type and a message."""
    fail_type, fail_reason = failure or (None, None)
    metrics = {"co_name": "f", "fail_type": fail_type, "fail_reason": fail_reason}
    start = record({"dynamo_start": {"stack": []}}, **options)
    return start, record({"compilation_metrics": metrics}, **options)


def tar_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def tree(folder):
    """The bytes of every file below `folder`, by path."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def bundle_files(path):
    """A bundle's files by their path below its top folder."""
    with tarfile.open(path) as tar:
        return {member.name.split("/", 1)[1]: tar.extractfile(member).read() for member in tar}


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def torchdig(self, *args, status=0, **options):
        options.setdefault("input", b"")
        done = subprocess.run([TORCHDIG, *args], capture_output=True, check=False, **options)
        self.assertEqual(done.returncode, status, done.stderr.decode(errors="replace"))
        return done

    def text(self, *args, **options):
        return self.torchdig(*args, **options).stdout.decode()

    def json(self, *args, **options):
        return json.loads(self.text(*args, "--json", **options))

    def refusal(self, *args, status=2, **options):
        return self.torchdig(*args, status=status, **options).stderr.decode()

    def write(self, name, data):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def extract(self, *args, **options):
        """Every artifact's bytes by its path."""
        out = Path(tempfile.mkdtemp(dir=".")) / "out"
        self.torchdig("extract", *args, "-o", out, **options)
        listed = json.loads((out / "manifest.json").read_text())["artifacts"]
        return {entry["path"]: (out / entry["path"]).read_bytes() for entry in listed}

    def warnings(self, *args, **options):
        """Each warning's code and place."""
        return [(w["code"], w["where"]) for w in self.json("ls", *args, **options)["warnings"]]

    def payloads(self, *args, **options):
        """The artifacts without the copies of the inputs."""
        found = self.extract(*args, **options)
        return {path: data for path, data in found.items() if not path.startswith("inputs/")}
