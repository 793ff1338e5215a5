"""Reads a repro script as a Program, and writes it again with another one.

    # The header.
    import os ...                 the prelude, which one process runs for all candidates
    import torch
    SIZES = ...; SETTINGS = ...
    def graph(...): ...
    def inputs(...): ...
    def tensor(...): ...          helpers
    if __name__ == "__main__":
        configure(SETTINGS) ...   setup
        route = ...               the launch, from here on

What is not named above is copied as it stands, unless nothing uses it any more.
"""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .edits import without_aliases
from .program import Input, Program, read_graph, read_statements, write_graph, write_statement
from .syntax import calls_of, expression, indented, names_in

ROUTES = ("with_inductor", "with_torch_compile", "with_aot_inductor")
SEED, CONFIGURE = "torch.manual_seed(0)", "configure(SETTINGS)"


@dataclass(frozen=True)
class Part:
    """One statement of the script."""

    text: str
    defines: frozenset[str]
    uses: frozenset[str]
    is_block: bool = False  # A function or a class.
    is_import: bool = False


def part_of(node: ast.stmt, text: str) -> Part:
    defines: set[str] = set()
    is_block = isinstance(node, (ast.FunctionDef, ast.ClassDef))
    is_import = isinstance(node, (ast.Import, ast.ImportFrom))
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        defines = {node.name}
    elif isinstance(node, (ast.Import, ast.ImportFrom)):
        defines = {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        defines = {target.id for target in targets if isinstance(target, ast.Name)}
    return Part(text, frozenset(defines), names_in(node), is_block, is_import)


def parts_of(nodes: Iterable[ast.stmt], lines: list[str]) -> list[Part]:
    parts = []
    for node in nodes:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue  # The docstring of a module that the script carries whole.
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        own = lines[first - 1 : node.end_lineno]
        parts.append(part_of(node, "\n".join(line[node.col_offset :] for line in own)))
    return parts


def new_parts(text: str) -> list[Part]:
    return parts_of(ast.parse(text).body, text.split("\n"))


def carried(name: str) -> Part:
    """A function of carried.py."""
    parts = new_parts(Path(__file__).with_name("carried.py").read_text())
    return next(part for part in parts if name in part.defines)


def needed(roots: Iterable[Part], others: Iterable[Part]) -> set[Part]:
    """The roots, and those of the others that they use, however indirectly."""
    providers: dict[str, list[Part]] = {}
    for part in others:
        for name in part.defines:
            providers.setdefault(name, []).append(part)
    found = set(roots)
    waiting = list(found)
    while waiting:
        for name in waiting.pop().uses:
            waiting += providers.get(name, [])
            found.update(providers.pop(name, []))
    return found


def joined(parts: Iterable[Part]) -> str:
    text, last = "", None
    for part in parts:
        if last and (part.is_block or last.is_block):
            text += "\n\n"
        elif last and part.is_import != last.is_import:
            text += "\n"
        text, last = f"{text}{part.text}\n", part
    return text


def prelude_length(tree: ast.Module) -> int:
    """How many statements there are down to `import torch`."""
    imports = (isinstance(n, ast.Import) and n.names[0].name == "torch" for n in tree.body)
    return list(imports).index(True) + 1


def function_named(tree: ast.Module, name: str) -> ast.FunctionDef:
    return next(n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == name)


def items_of(tree: ast.Module, name: str) -> list[tuple[Any, str]]:
    for node in tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            literal: Any = node.value
            return [(key.value, ast.unparse(v)) for key, v in zip(literal.keys, literal.values)]
    return []


def custom_ops_of(setup: Iterable[Part]) -> dict[str, str]:
    """The name of the op that each variable holds, be it the real one or a stand-in."""
    found = (re.match(r'(\w+) = custom_op\(\s*"([\w.]+)"', part.text) for part in setup)
    return {each[1]: each[2] for each in found if each}


def input_code(given: Input) -> str:
    return f"holding({given.code}, {given.values})" if given.values else given.code


def write_inputs(program: Program) -> str:
    body = [line for storage in program.storages for line in write_statement(storage)]
    items = [f"{input_code(given)},  # {given.name}" for given in program.inputs]
    body += ["return [", *indented(items), "]"]
    return "\n".join([f"def inputs({', '.join(dict(program.sizes))}):", *indented(body)])


def write_settings(program: Program) -> str:
    lines = indented(f'"{name}": {value},' for name, value in program.settings)
    return "\n".join(["SETTINGS = {", *lines, "}"]) if lines else "SETTINGS = {}"


class Script:
    def __init__(self, text: str) -> None:
        tree, lines = ast.parse(text), text.split("\n")
        main: Any = tree.body[-1]
        split, inside = prelude_length(tree), parts_of(main.body, lines)
        start = next(i for i, part in enumerate(inside) if part.uses.intersection(ROUTES))

        self.text = text
        self.header = "\n".join(lines[: tree.body[0].lineno - 1]).rstrip()
        self.prelude = parts_of(tree.body[:split], lines)
        self.body = [*parts_of(tree.body[split:-1], lines), carried("holding")]
        self.setup, self.launch = inside[:start], inside[start:]
        self.custom_ops = custom_ops_of(self.setup)
        self.route = next(name for name in ROUTES if name in self.launch[0].uses)
        self.route_call = calls_of(main, self.route)[0]
        self.program = self.read_program(tree, lines)
        compiles = self.route == "with_torch_compile"
        self.backend: str = ast.literal_eval(self.route_call.args[3]) if compiles else "inductor"
        codes = [given.code for given in self.program.inputs]
        codes += [op.code for op in self.program.graph.all_ops()]
        self.is_for_a_gpu = any(re.search(r"'(cuda|xpu)\b", code) for code in codes)

    def defines(self, name: str) -> bool:
        return any(name in part.defines for part in [*self.prelude, *self.body])

    def option(self, name: str) -> Any:
        """A keyword argument of the route, if it is a literal."""
        given = (keyword.value for keyword in self.route_call.keywords if keyword.arg == name)
        return getattr(next(given, None), "value", None)

    def read_program(self, tree: ast.Module, lines: list[str]) -> Program:
        graph = without_aliases(read_graph(function_named(tree, "graph"), lines))
        maker = function_named(tree, "inputs")
        codes = read_graph(maker, lines).outputs
        first_weight = len(codes) - (self.option("weights") or 0)
        inputs = enumerate(zip(graph.parameters, codes))
        above = itertools.takewhile(lambda part: "graph" not in part.defines, self.body)
        effects = (p.text for p in [*above, *self.setup] if not p.defines or p.is_import)
        return Program(
            graph,
            tuple(Input(name, code, is_weight=i >= first_weight) for i, (name, code) in inputs),
            read_statements(maker.body[:-1], lines),
            tuple((name, int(value)) for name, value in items_of(tree, "SIZES")),
            tuple(items_of(tree, "SETTINGS")),
            tuple(text for text in effects if text not in (SEED, CONFIGURE)),
        )

    def redefine(self, texts: Mapping[str, str]) -> None:
        """From now on, those helpers are written so."""
        self.body = self.with_definitions(texts)

    def with_definitions(self, texts: Mapping[str, str]) -> list[Part]:
        def written(part: Part) -> Part:
            names = part.defines & texts.keys()
            return new_parts(texts[min(names)])[0] if names else part

        return [written(part) for part in self.body]

    def kept(self, parts: Iterable[Part], program: Program) -> list[Part]:
        """An import that is dropped stays on offer, for a helper that uses its name."""
        dropped = set(self.program.setup) - set(program.setup)
        return [p for p in parts if p.text not in dropped or p.defines - {"torch"}]

    def added_setup(self, program: Program) -> list[str]:
        return [text for text in program.setup if text not in self.program.setup]

    def launch_for(self, program: Program) -> list[Part]:
        weights = str(sum(given.is_weight for given in program.inputs))
        parts = []
        for part in self.launch:
            tree = ast.parse(part.text)
            counts = [n for n in ast.walk(tree) if getattr(n, "arg", None) == "weights"]
            for keyword in counts:
                setattr(keyword, "value", expression(weights))  # noqa: B010
            parts.append(replace(part, text=ast.unparse(tree)) if counts else part)
        return parts

    def write(self, program: Program, launches: bool = True) -> str:
        """Without the launch, a script only defines the graph and sets PyTorch up."""
        body = self.with_definitions(
            {
                "SIZES": f"SIZES = {dict(program.sizes)}",
                "SETTINGS": write_settings(program),
                "graph": "\n".join(write_graph("graph", program.graph)),
                "inputs": write_inputs(program),
            }
        )
        body, setup = self.kept(body, program), self.kept(self.setup, program)
        launch = self.launch_for(program)
        roots = [part for part in [*self.prelude, *launch] if not part.is_block]
        roots += [p for p in [*body, *setup] if not p.defines or p.text in program.setup]
        used = needed(roots, [*self.prelude, *body, *setup])
        top = joined(part for part in [*self.prelude, *body] if part in used)
        main = [part.text for part in setup if part in used]
        main += self.added_setup(program) + [part.text for part in launch * launches]
        return "\n".join(
            [self.header, "", top, "", 'if __name__ == "__main__":', *indented(main), ""]
        )
