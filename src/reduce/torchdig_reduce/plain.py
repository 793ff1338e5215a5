"""Writes a program as people write bug reports: a function, its inputs, and torch.compile.

    def graph(x):
        ...

    x = torch.randn(8, 16)
    torch.compile(graph)(x)

Such a script takes another way through the compiler than the harness does. So there are several
forms, the plainest first, and only a run tells whether one of them still fails.
"""

from __future__ import annotations

import ast
import math
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .layouts import dense_strides, is_contiguous, layout_of, symbolic_dims
from .program import Input, Program, write_graph, write_statement
from .script import Part, Script, input_code, joined, needed, new_parts
from .syntax import evaluate, expression, indented, substitute, tuple_of

WIDTH = 100
IDLE_ARGUMENTS = re.compile(
    r", (pin_memory=False|layout=torch\.strided|device=torch\.device\('cpu'\))(?=[,)])"
)
# Compiled code may rightly differ from eager in these, which only the harness allows for.
UNREPEATABLE = re.compile(r"rand|dropout|bernoulli|normal\b|normal_|uniform|multinomial|empty|seed")
NEEDS_VALUES = re.compile(r"\.item\(|_local_scalar_dense|nonzero|unique|masked_select|tolist")


def dense_tensor(shape: tuple[str, ...], call: Any, values: str) -> str:
    """With the type, the device and the range that the call of tensor() names."""
    dtype, device = ast.unparse(call.args[2]), ast.literal_eval(call.args[3])
    fill = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    options = f", dtype={dtype}" * (dtype != "torch.float32")
    options += f', device="{device}"' * (device != "cpu")
    if values:
        return f"torch.tensor({values}{options})"
    if "float8" in dtype:
        return f'torch.randn({tuple_of(shape)}, device="{device}").to({dtype})'
    if "float" in dtype or "complex" in dtype:
        return f"torch.randn({', '.join(shape) or '()'}{options})"
    least, below = fill.get("least", "0"), "2" if "bool" in dtype else fill.get("below")
    if not below:
        return f"torch.full({tuple_of(shape)}, {least}{options})"
    return f"torch.randint({least}, {below}, {tuple_of(shape)}{options})"


def plain_tensor(call: Any, values: str, symbols: dict[str, int]) -> str | None:
    """PyTorch's own words for a call of the harness's tensor(), if there are few enough."""
    layout = layout_of(ast.unparse(call))
    if not layout or {keyword.arg for keyword in call.keywords} - {"least", "below"}:
        return None
    shape, stride = (tuple(str(evaluate(n, symbols)) for n in sizes) for sizes in layout)
    if "None" in shape + stride:
        return None
    if is_contiguous(shape, stride, {}):
        return dense_tensor(shape, call, values)
    order = sorted(range(len(shape)), key=lambda dim: int(stride[dim]))
    if values and "0" in stride:
        return None
    if values:
        made = dense_tensor(shape, call, values)
        dtype, device = ast.unparse(call.args[2]), ast.unparse(call.args[3])
        layout_text = f"{tuple_of(shape)}, {tuple_of(stride)}, dtype={dtype}, device={device}"
        return f"torch.empty_strided({layout_text}).copy_({made})"
    if dense_strides(shape, order) == stride:
        stored = order[::-1]
        back = ", ".join(str(stored.index(dim)) for dim in range(len(shape)))
        return f"{dense_tensor(tuple(shape[dim] for dim in stored), call, '')}.permute({back})"
    size = 1 + sum((int(n) - 1) * int(step) for n, step in zip(shape, stride))
    flat = dense_tensor((str(size if math.prod(map(int, shape)) else 0),), call, "")
    return f"{flat}.as_strided({tuple_of(shape)}, {tuple_of(stride)})"


def plain_input(given: Input, symbols: dict[str, int]) -> str:
    texts = {name: str(size) for name, size in symbols.items()}
    tree = expression(given.code)
    if isinstance(tree, ast.Call) and ast.unparse(tree.func) == "dynamic":
        tree = tree.args[0]
    code = ast.unparse(tree)
    found = re.fullmatch(r"(tensor\(.*?\))((?:\.requires_grad_\(\)|\.clone\(\))*)", code)
    if found and (made := plain_tensor(expression(found[1]), given.values, symbols)):
        return substitute(made, texts) + found[2]
    return substitute(input_code(replace(given, code=code)), texts)


def wrapped(statement: str) -> list[str]:
    """Only lists of values get this long, and a line may end anywhere in those."""
    is_list = "torch.tensor([" in statement
    lines = textwrap.wrap(statement, WIDTH - 4, subsequent_indent="    ", break_on_hyphens=False)
    return lines if is_list else [statement]


def is_of_imports(part: Part) -> bool:
    """The user's modules are found only once their folder is on the path."""
    return part.is_import or part.text.startswith("sys.path.")


class Plain:
    def __init__(self, script: Script, program: Program) -> None:
        self.script, self.program = script, program
        self.arguments = ", ".join(program.graph.parameters)
        self.graph = "\n".join(write_graph("graph", program.graph))
        self.ops = " ".join(op.code for op in program.graph.all_ops())
        self.leaves = [i.name for i in program.inputs if i.code.count("requires_grad_()")]
        self.has_gradients = bool(self.leaves and script.option("grad"))

    def inputs(self, marks: bool = False) -> list[str]:
        symbols = dict(self.program.sizes)
        texts = {name: str(size) for name, size in symbols.items()}
        lines = [substitute(write_statement(s)[0], texts) for s in self.program.storages]
        for given in self.program.inputs:
            lines += wrapped(f"{given.name} = {plain_input(given, symbols)}")
            dims = symbolic_dims(layout[0]) if (layout := layout_of(given.code)) else []
            lines += [f"torch._dynamo.maybe_mark_dynamic({given.name}, {d})" for d in dims if marks]
        return ["torch.manual_seed(0)", *lines] if any("rand" in line for line in lines) else lines

    def settings(self) -> list[str]:
        settings = list(self.program.settings)
        if NEEDS_VALUES.search(self.ops):
            names = ("capture_scalar_outputs", "capture_dynamic_output_shape_ops")
            settings += [(f"torch._dynamo.config.{name}", "True") for name in names]
        modules = (re.match(r".*?config(?=\.)", name) for name, _ in settings)
        imports = sorted({f"import {module[0]}" for module in modules if module})
        return [*imports, *(f"{name} = {value}" for name, value in settings)]

    def call(self, function: str) -> list[str]:
        if not self.has_gradients:
            return [f"{function}({self.arguments})"]
        return [
            f"outputs = {function}({self.arguments})",
            "sum(out.sum().real for out in outputs if out.requires_grad).backward()",
        ]

    def comparison(self, compiled: str, inputs: list[str]) -> list[str]:
        gradients = [f"{name}.grad" for name in self.leaves if f"{name} = " in "\n".join(inputs)]
        calling = self.call("function")
        if self.has_gradients:
            calling.append(f"return outputs, {', '.join(gradients)}")
        else:
            calling = [f"return {calling[0]}"]
        share = 0.1 if "float16" in self.ops + "".join(inputs) else 0.01
        return [
            "def run(function):",
            *indented([*inputs, *calling]),
            f"actual, expected = run({compiled}), run(graph)",
            f"torch.testing.assert_close(actual, expected, rtol={share}, atol={share}, "
            "equal_nan=True)",
        ]

    def with_torch_compile(self, compares: bool) -> Iterator[list[str]]:
        backend = self.script.backend
        options = f', backend="{backend}"' * (backend != "inductor")
        ways = [(", dynamic=True", False), ("", True)] if self.program.sizes else [("", False)]
        for dynamic, marks in ways:
            compiled, inputs = f"torch.compile(graph{options}{dynamic})", self.inputs(marks)
            yield self.comparison(compiled, inputs) if compares else [*inputs, *self.call(compiled)]

    def with_inductor(self) -> list[str]:
        """Without Dynamo and AOTAutograd, which would change the graph again."""
        mode = "symbolic" if self.program.sizes else "fake"
        kinds = ("is_backward", "is_inference")
        options = "".join(f", {kind}=True" for kind in kinds if self.script.option(kind))
        return [
            "from torch._inductor.compile_fx import compile_fx_inner",
            "from torch.fx.experimental.proxy_tensor import make_fx",
            *self.inputs(),
            f"inputs = [{self.arguments}]",
            f'module = make_fx(graph, tracing_mode="{mode}")(*inputs)',
            'fakes = [n.meta["val"] for n in module.graph.nodes if n.op == "placeholder"]',
            "mode = torch._guards.detect_fake_mode(fakes)",
            "with torch._guards.tracing(torch._guards.TracingContext(mode)):",
            f"    compiled = compile_fx_inner(module, fakes{options})",
            "compiled(inputs)",
        ]

    def with_aot_inductor(self) -> list[str]:
        layouts = (layout_of(given.code) for given in self.program.inputs)
        dims = [symbolic_dims(layout[0]) if layout else [] for layout in layouts]
        shapes = [f"{{{', '.join(f'{d}: torch.export.Dim.AUTO' for d in each)}}}" for each in dims]
        dynamic = f", dynamic_shapes={tuple_of(shapes)}" * any(dims)
        return [
            "class Model(torch.nn.Module):",
            f"    def forward(self, {self.arguments}):",
            f"        return graph({self.arguments})",
            *self.inputs(),
            f"inputs = {tuple_of(self.program.graph.parameters)}",
            f"program = torch.export.export(Model(), inputs{dynamic})",
            "package = torch._inductor.aoti_compile_and_package(program)",
            "torch._inductor.aoti_load_package(package)(*inputs)",
        ]

    def script_with(self, graph_text: str, launch: list[str]) -> str:
        """Adds the setup that is left, and what it takes from the harness, such as a custom op."""
        script, program = self.script, self.program
        own = new_parts(
            "\n".join([*self.settings(), *script.added_setup(program), graph_text, *launch])
        )
        taken = {"graph", "inputs", "torch", "run"}
        offered = script.kept([*script.prelude, *script.body, *script.setup], program)
        offered = [p for p in offered if p.text in program.setup or not p.defines & taken]
        roots = [p for p in offered if p.text in program.setup or "environ.setdefault" in p.text]
        used = needed([*own, *roots], offered)
        prelude = [part for part in script.prelude if part in used]
        rest = [part for part in offered if part in used and part not in [*prelude, *own]]
        graph = next(part for part in own if "graph" in part.defines)
        place = own.index(graph)
        parts = [*new_parts("import torch"), *own[:place], *rest, *own[place:]]
        return joined([*prelude, *sorted(parts, key=lambda part: not is_of_imports(part))])

    def graphs(self) -> list[str]:
        """Where an import may register the custom ops, their stand-ins need not be carried."""
        ops = self.script.custom_ops if self.program.has_imports else {}
        names = {variable: f"torch.ops.{op}" for variable, op in ops.items()}
        real = re.sub(r"# File: .*|\w+", lambda word: names.get(word[0], word[0]), self.graph)
        return list(dict.fromkeys([real, self.graph]))

    def forms(self, compares: bool) -> list[str]:
        """With torch.compile. `compares` is for a wrong result."""
        if compares and UNREPEATABLE.search(self.ops):
            return []
        # A pattern may match only if default arguments are spelt out.
        graphs = dict.fromkeys(
            text for g in self.graphs() for text in (IDLE_ARGUMENTS.sub("", g), g)
        )
        launches = self.with_torch_compile(compares)
        return [self.script_with(graph, launch) for launch in launches for graph in graphs]

    def direct_forms(self) -> list[str]:
        """With the part of the compiler that the harness calls."""
        launch = {"with_inductor": self.with_inductor, "with_aot_inductor": self.with_aot_inductor}
        if self.script.route not in launch:
            return []
        return [self.script_with(graph, launch[self.script.route]()) for graph in self.graphs()]
