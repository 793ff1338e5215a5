"""The parts of repro scripts. A script gets what precedes EXPECTED, and the helpers it needs."""

from __future__ import annotations

import contextlib
import functools
import importlib
import math
import operator
import os
import re
import sys
import tempfile
import traceback
from typing import Any


def give_up(*error: Any) -> None:
    traceback.print_exception(*error)
    sys.stderr.flush()
    os._exit(125)


sys.excepthook = give_up
os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.mkdtemp(prefix="repro-")  # a cold cache

import torch  # noqa: E402

EXPECTED: str | None = None


# helper: largest
def largest(*sizes: Any) -> Any:
    return functools.reduce(torch.sym_max, sizes)


# helper: smallest
def smallest(*sizes: Any) -> Any:
    return functools.reduce(torch.sym_min, sizes)


# helper: tensor
def tensor(shape: Any, stride: Any, dtype: Any, device: str, offset: Any = 0, **fill: Any) -> Any:
    """Random values. Integers run from `least` to `below`, or add up to `total`."""
    stride = stride or [math.prod(shape[i + 1 :]) for i in range(len(shape))]
    size = torch.sym_max(0, offset + 1 + sum((n - 1) * s for n, s in zip(shape, stride)))
    if "storage" in fill:
        flat = fill["storage"]
    elif torch._guards.detect_fake_mode():
        flat = torch.empty(size, dtype=dtype, device=device)
    elif dtype.is_floating_point or dtype.is_complex:
        flat = torch.randn(size, device=device).to(dtype)
    else:
        least = fill.get("least", 0)
        below = 2 if dtype == torch.bool else max(fill.get("below", 0), least + 1)
        flat = torch.randint(least, below, (size,), device=device).to(dtype)
        if "total" in fill and dtype == torch.bool:
            flat = torch.arange(-offset, size - offset, device=device) < fill["total"]
        elif "total" in fill:
            flat[offset] = fill["total"]
    made = flat.as_strided(shape, stride, offset).detach()
    for dim in fill.get("dynamic", []):
        torch._dynamo.maybe_mark_dynamic(made, dim)
    return made


# helper: shared_storage
def shared_storage(*aliases: Any) -> Any:
    widest = max(aliases, key=lambda alias: alias.untyped_storage().nbytes())
    return widest.as_strided((widest.untyped_storage().nbytes() // widest.itemsize,), (1,), 0)


# helper: result
def result(shape: Any, stride: Any, dtype: Any, device: str) -> Any:
    if stride is None:
        return torch.zeros(shape, dtype=dtype, device=device)
    return torch.empty_strided(shape, stride, dtype=dtype, device=device).zero_()


# helper: custom_op needs result
def custom_op(name: str, schema: str, results: Any, libraries: list[Any] = []) -> Any:  # noqa: B006
    """The real op if it is registered. `fresh` gives `results` the sizes that depend on data."""
    with contextlib.suppress(AttributeError):
        return functools.reduce(getattr, name.split("."), torch.ops)

    def fake(*args: Any, **kwargs: Any) -> Any:
        fresh = functools.lru_cache(lambda _: torch.library.get_ctx().new_dynamic_size())
        return results(fresh, *args, **kwargs)

    stand_in = f"{name.split('.')[1]}_{len(libraries)}"
    library = torch.library.Library("stand_in", "FRAGMENT")
    libraries.append(library)  # an op lives as long as its library
    library.define(stand_in + schema)
    library.impl(stand_in, functools.partial(results, lambda _: 4), "CompositeExplicitAutograd")
    torch.library.register_fake(f"stand_in::{stand_in}", fake, lib=library)
    return getattr(torch.ops.stand_in, stand_in).default


# helper: fake_process_groups
def fake_process_groups(sizes: dict[str, int]) -> None:
    from torch.testing._internal.distributed.fake_pg import FakeStore

    world = max(sizes.values())
    torch.distributed.init_process_group("fake", rank=0, world_size=world, store=FakeStore())
    groups = {name: torch.distributed.new_group(list(range(n))) for name, n in sizes.items()}
    torch._C._distributed_c10d._unregister_all_process_groups()
    for name, group in groups.items():
        torch._C._distributed_c10d._register_process_group(name, group)


# helper: find
def find(name: str, parent: str = "") -> Any:
    """The object that FX printed with underscores for its dots."""
    if parent and hasattr(sys.modules[parent], name):
        return getattr(sys.modules[parent], name)
    for cut in (i for i, letter in enumerate(name + "_") if letter == "_" and i):
        with contextlib.suppress(ImportError):
            module = importlib.import_module(f"{parent}.{name[:cut]}".lstrip("."))
            return find(name[cut + 1 :], module.__name__) if name[cut:] else module
    raise ImportError(f"cannot find {name}")


# helper: configure
def configure(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        try:
            module = re.match(r".*?config(?=\.)|torch", name)
            importlib.import_module(module[0] if module else name)
            *path, last = name.split(".")[1:]
            setattr(functools.reduce(getattr, path, torch), last, value)
        except (AttributeError, ImportError):
            print(f"This PyTorch has no {name}.", file=sys.stderr)


# helper: judged
@contextlib.contextmanager
def judged(compiling: bool = True) -> Any:
    """Exits with 1 if the innermost error is the logged one. Any other is left to give_up()."""
    try:
        yield
    except Exception as error:
        inner: BaseException = error
        while hasattr(inner, "inner_exception"):
            inner = inner.inner_exception
        names = [type(inner).__name__]
        if names[0] in ("LoweringException", "InternalTorchDynamoError", "SubprocException"):
            names += re.findall(r"^(?:[\w.]+\.)?([A-Z]\w*)(?::|$)", str(inner), re.M)
        if EXPECTED not in names and (EXPECTED or not compiling):
            raise
        traceback.print_exc()
        sys.exit(1)


# helper: symbolic
def symbolic(shapes: Any, sizes: dict[str, Any]) -> dict[str, Any]:
    from torch._dynamo.source import LocalSource
    from torch.fx.experimental.symbolic_shapes import DimDynamic, _constrain_range_for_size

    def symbol(name: str, value: int) -> Any:
        if name.startswith("u"):  # it came from data, so the compiler must not know its value
            with shapes.ignore_fresh_unbacked_symbols():
                size = shapes.create_unbacked_symint()
            _constrain_range_for_size(size)
            return size
        if value < 2:
            return value
        made = shapes.create_symbol(value, LocalSource(name), DimDynamic.DYNAMIC)
        return shapes.create_symintnode(made, hint=value)

    return {name: symbol(name, value) for name, value in sizes.items()}


# helper: with_inductor needs judged
def with_inductor(
    function: Any, inputs: Any, sizes: Any, symbols: Any = None, joint: bool = False, **options: Any
) -> None:
    """Hands the graph straight to Inductor, as AOTAutograd did, and runs the result."""
    from torch._inductor import compile_fx
    from torch.fx.experimental.proxy_tensor import make_fx
    from torch.fx.experimental.symbolic_shapes import ShapeEnv

    mode = torch._subclasses.FakeTensorMode(shape_env=ShapeEnv(), allow_non_fake_inputs=True)
    with torch.no_grad(), torch._guards.tracing(torch._guards.TracingContext(mode)):
        with mode, torch._dispatch.python.enable_python_dispatcher():
            fakes = inputs(**symbols(mode.shape_env, sizes)) if symbols else inputs()
            module = make_fx(lambda *args: tuple(function(*args)))(*fakes)
        for node in reversed(module.graph.nodes):  # tracing also unpacks the unused results
            if node.target is operator.getitem and not node.users:
                module.graph.erase_node(node)
        module.recompile()
        with judged():
            if joint:  # the graph was logged before these passes
                with torch._inductor.virtualized.V.set_fake_mode(mode):
                    compile_fx._recursive_joint_graph_passes(module)
            compiled = compile_fx.compile_fx_inner(module, fakes, **options)
    arguments = inputs(**sizes)
    with torch.no_grad(), judged(compiling=False):
        compiled(arguments)
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()


# helper: with_torch_compile needs judged
def with_torch_compile(function: Any, inputs: list[Any], backend: str, grad: bool) -> None:
    """Sends the graph through torch.compile, and runs it forward and backward."""
    torch._dynamo.config.capture_scalar_outputs = True
    torch._dynamo.config.capture_dynamic_output_shape_ops = True
    with torch.set_grad_enabled(grad), judged():
        outputs = torch.compile(function, backend=backend, fullgraph=True)(*inputs)
        roots = [output for output in outputs if getattr(output, "requires_grad", False)]
        if roots:
            torch.autograd.backward(roots, [torch.ones_like(root) for root in roots])


# helper: as_module
def as_module(function: Any) -> Any:
    graph = torch.fx.Graph()
    args = tuple(graph.placeholder(f"a{i}") for i in range(function.__code__.co_argcount))
    graph.output(graph.call_function(function, args))
    return torch.fx.GraphModule({}, graph)


# helper: untraced
def untraced(function: Any) -> Any:
    """Dynamo passes `function` on as one call, and AOTAutograd is the first to look inside."""
    torch._dynamo.allow_in_graph(function)
    return lambda *args: function(*args)


# helper: with_aot_inductor needs judged
def with_aot_inductor(function: Any, inputs: list[Any], weights: int) -> None:
    """Exports the graph with its last inputs as buffers, builds it ahead of time, and runs it."""
    args = tuple(inputs[: len(inputs) - weights])

    class Model(torch.nn.Module):
        def forward(self, *args: Any) -> Any:
            return function(*args, *(getattr(self, f"weight_{i}") for i in range(weights)))

    model = Model()
    for i, weight in enumerate(inputs[len(args) :]):
        model.register_buffer(f"weight_{i}", weight)
    if not hasattr(torch._inductor, "aoti_load_package"):
        with judged():
            library = torch._export.aot_compile(model, args)
        torch._export.aot_load(library, next(arg.device.type for arg in args))(*args)
        return
    marked = [getattr(arg, "_dynamo_weak_dynamic_indices", None) for arg in args]
    dynamic = tuple(dims and dict.fromkeys(dims, torch.export.Dim.AUTO) for dims in marked)
    program = torch.export.export(model, args, dynamic_shapes=(dynamic,), strict=False)
    with judged():
        package = torch._inductor.aoti_compile_and_package(program)
    with judged(compiling=False):
        torch._inductor.aoti_load_package(package)(*args)
