"""What shrinking changes in a script: the graph, its inputs and its settings, as a value."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .syntax import expression, free_names, indented, tuple_of, with_colons


@dataclass(frozen=True)
class Statement:
    name: str  # Empty if it has no result.
    code: str  # What follows "name = ". Empty for a subgraph.
    annotation: str = ""  # The logged type, such as "f32[s0, 16][16, 1]cpu".
    source: str = ""  # The comment that names the user's line.
    unpacks: str = ""  # The tuple from which it only takes an element.
    subgraph: Graph | None = None
    decorators: tuple[str, ...] = ()

    @property
    def is_op(self) -> bool:
        return not self.subgraph and not self.unpacks

    @property
    def uses(self) -> frozenset[str]:
        return frozenset() if self.subgraph else free_names(self.code)

    @property
    def target(self) -> str:
        """Such as "aten.add.Tensor"; empty if it is no call."""
        called = re.match(r"(?:torch\.ops\.)?([\w.]+)\(", self.code)
        return called[1] if called else ""


@dataclass(frozen=True)
class Graph:
    parameters: tuple[str, ...]
    statements: tuple[Statement, ...]
    outputs: tuple[str, ...]
    returns_tuple: bool = True

    def all_ops(self) -> Iterator[Statement]:
        for statement in self.statements:
            if statement.subgraph:
                yield from statement.subgraph.all_ops()
            elif statement.is_op:
                yield statement

    def used_names(self) -> set[str]:
        used = {name for statement in self.statements for name in statement.uses}
        return used.union(*map(free_names, self.outputs))


@dataclass(frozen=True)
class Input:
    name: str
    code: str  # Makes it, from the symbols.
    values: str = ""  # Python for its real values: a file's name in quotes, or nested lists.
    is_weight: bool = False  # AOTInductor compiles it in. These come last.


@dataclass(frozen=True)
class Program:
    graph: Graph
    inputs: tuple[Input, ...]
    storages: tuple[Statement, ...] = ()  # What inputs that alias have in common.
    sizes: tuple[tuple[str, int], ...] = ()
    settings: tuple[tuple[str, str], ...] = ()
    setup: tuple[str, ...] = ()  # The script's other statements that change how PyTorch behaves.

    @property
    def op_count(self) -> int:
        return sum(1 for _ in self.graph.all_ops())

    @property
    def has_imports(self) -> bool:
        """Only those can register a custom op."""
        return any(text.startswith("import ") for text in self.setup)


def read_statements(body: Sequence[ast.stmt], lines: Sequence[str]) -> tuple[Statement, ...]:
    statements: dict[object, Statement] = {}
    source = ""
    for node in body:
        above = lines[node.lineno - 2].strip()
        source = above if above.startswith("#") else source
        if isinstance(node, ast.FunctionDef):
            decorators = tuple(map(ast.unparse, node.decorator_list))
            read = Statement(node.name, "", subgraph=read_graph(node, lines), decorators=decorators)
        else:
            read = read_assignment(node, source, statements)
        statements[read.name if read.name and read.name not in statements else node] = read
    return tuple(statements.values())


def read_assignment(node: ast.stmt, source: str, earlier: dict[object, Statement]) -> Statement:
    annotation = ""
    if isinstance(node, ast.AnnAssign) and node.value:
        target, value = node.target, node.value
        annotation = str(getattr(node.annotation, "value", ""))
    elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        target, value = node.targets[0], node.value
    else:
        return Statement("", with_colons(ast.unparse(node)), source=source)
    unpacks = ""
    if isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Constant):
        whole = earlier.get(ast.unparse(value.value))
        unpacks = whole.name if whole and not whole.annotation else ""
    code = with_colons(ast.unparse(value))
    return Statement(ast.unparse(target), code, annotation, source, unpacks)


def read_graph(function: ast.FunctionDef, lines: Sequence[str]) -> Graph:
    """`lines` are those of the whole file, for the comments."""
    body, result = function.body, expression("()")
    if isinstance(last := body[-1], ast.Return):
        body, result = body[:-1], last.value or result
    is_tuple = isinstance(result, (ast.Tuple, ast.List))
    return Graph(
        tuple(argument.arg for argument in function.args.args),
        read_statements(body, lines),
        tuple(map(ast.unparse, result.elts if is_tuple else [result])),
        is_tuple,
    )


def write_statement(statement: Statement) -> list[str]:
    if statement.subgraph:
        decorators = [f"@{decorator}" for decorator in statement.decorators]
        return [*decorators, *write_graph(statement.name, statement.subgraph), ""]
    return [f"{statement.name} = {statement.code}" if statement.name else statement.code]


def write_graph(name: str, graph: Graph) -> list[str]:
    body, source = [], ""
    for statement in graph.statements:
        if statement.source and statement.source != source:
            body.append(source := statement.source)
        body += write_statement(statement)
    body.append(f"return {tuple_of(graph.outputs) if graph.returns_tuple else graph.outputs[0]}")
    return [f"def {name}({', '.join(graph.parameters)}):", *indented(body)]
