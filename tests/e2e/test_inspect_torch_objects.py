"""inspect on PyTorch's and NumPy's objects, pickled as those libraries pickle them."""

import pickle

from support import Case


class Code(bytes):
    """Opcodes that build one value."""


def code_of(value):
    if isinstance(value, tuple):
        return b"(" + b"".join(map(code_of, value)) + b"t"
    if isinstance(value, dict):
        return b"(" + b"".join(code_of(k) + code_of(v) for k, v in value.items()) + b"d"
    return value if isinstance(value, Code) else pickle.dumps(value, 3)[2:-1]


def named(path):
    return Code("c{}\n{}\n".format(*path.rsplit(".", 1)).encode())


def call(path, *arguments):
    return Code(named(path) + code_of(arguments) + b"R")


def rebuilt(what, *arguments):
    return call(f"torch._utils._rebuild_{what}", *arguments)


HALF = named("torch.float16")
STORAGE = Code(code_of(("storage", named("torch.FloatStorage"), "0", "cpu", 6)) + b"Q")
TENSOR = rebuilt("tensor_v2", STORAGE, 0, (2, 3), (3, 1), False, {})
CASES = {
    "Tensor(float16, (2,), cpu": rebuilt("tensor_v3", STORAGE, 0, (2,), (1,), False, {}, HALF),
    "Tensor(float16, (4,), meta": rebuilt("meta_tensor_no_storage", HALF, (4,), (1,), False),
    "Tensor(float32, (2, 3), xla:0": rebuilt(
        "device_tensor_from_cpu_tensor", TENSOR, named("torch.float32"), "xla:0", False
    ),
    "Parameter(float32, (2, 3), cpu": rebuilt("parameter", TENSOR, True, {}),
    "cuda:1": call("torch.device", "cuda", 1),
    "(5, 6)": call("torch.Size", (5, 6)),
    "numpy.ndarray": call(
        "numpy._core.numeric._frombuffer", bytes(8), call("numpy.dtype", "f4"), (2,), "C"
    ),
}


class Objects(Case):
    def get(self, code, path="value"):
        return self.text("inspect", "-", "--get", path, input=b"\x80\3" + code + b".")

    def test_each_is_summarised(self):
        for summary, code in CASES.items():
            with self.subTest(summary):
                self.assertIn(summary, self.get(code))

    def test_a_graph_module_shows_its_code_and_constants(self):
        attributes = {"_code": "\ndef forward(self): pass\n", "_buffers": {}, "constant": TENSOR}
        module = call("torch.fx.graph_module.reduce_graph_module", attributes, "import torch")
        self.assertEqual(self.get(module, "value.code"), "def forward(self): pass\n")
        self.assertIn("Tensor(float32, (2, 3)", self.get(module, "value.constant"))
        self.assertNotIn("buffers", self.get(module))
