"""Builds cache lookups as PyTorch logs them."""

import base64
import hashlib
import json
import re

from support import record, sample_log


def digest(text):
    return base64.b32encode(hashlib.sha256(text.encode()).digest()).decode().lower()[:51]


def tensor(shape=(4, 8), index=0, storage=None):
    return (
        f"TensorMetadata(dtype=torch.float32, shape=torch.Size({list(shape)}), "
        f"device=device(type='cuda', index={index}), storage_bytes={storage})"
    )


def graph(*statements):
    body = "".join(f"    {statement}\n" for statement in statements)
    return f"<lambda>()\n\n\n\ndef forward(self, x):\n{body}    return (y,)\n"


def setting(name, value):
    return {f"inductor_config[{name}]": value}


ORDINARY = {
    "gm": graph("y = torch.ops.aten.sin.default(x)"),
    "example_inputs[0]": tensor(),
    "torch_version": "<bytes>",
    **{f"inductor_config[option_{i}]": "True" for i in range(30)},
}


def lookup(changes=(), state="miss", cache="fx_graph", salt="", fields=(), rank=None, **options):
    """A change's value is its text, or a pair of its text and of what is hashed."""
    lines = []
    for name, value in {**ORDINARY, **dict(changes)}.items():
        text, hashed = value if isinstance(value, tuple) else (value, value)
        lines.append(f"[{digest(hashed + salt)}] {name}: {text}")
    payload = {"key": cache[0] + digest("".join(lines)), "components": lines, **dict(fields)}
    envelope = {"artifact": {"name": f"{cache}_cache_{state}", "encoding": "json"}}
    if rank is not None:
        envelope["rank"] = rank
    return record(envelope, json.dumps(payload), **options)


def bypass(reason, **options):
    fields = {"key": None, "components": [], "cache_bypass_reason": reason}
    return lookup(state="bypass", fields=fields, **options)


def payloads_of(sample, marker):
    """The JSON payloads of a sample's records whose envelope holds `marker`."""
    records = re.findall(r"(?m)^V.*\n(?:\t.*\n)*", sample_log(sample).read_text())
    parts = (text.split("\n", 1) for text in records)
    return [json.loads(payload) for envelope, payload in parts if marker in envelope]


def console_of(sample):
    """The FX key of a sample, as TORCH_LOGS=+inductor prints it."""
    (logged,) = payloads_of(sample, '"fx_graph_cache_miss"')
    lines = [f"FX graph cache hash details for key {logged['key']}:"]
    lines += "\n".join(logged["components"]).split("\n")
    lines.append(f"fx graph cache miss for key {logged['key']}")
    prefix = f"V0101 10:00:00.000000 {len(sample)} torch/_inductor/codecache.py:1] [0/0] "
    return "".join(f"{prefix}{line}\n" for line in lines)
