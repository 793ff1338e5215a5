"""Questions about pieces of Python, and changes to them."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable, Mapping
from typing import Any


def expression(code: str) -> Any:
    return ast.parse(code, mode="eval").body


def names_in(tree: ast.AST) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


@functools.cache
def free_names(code: str) -> frozenset[str]:
    """The names that `code` takes from outside."""
    tree = ast.parse(code)
    bound = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
    return names_in(tree) - bound


def substitute(code: str, replacements: Mapping[str, str]) -> str:
    """Puts an expression in the place of each of those names."""
    free = free_names(code) & replacements.keys()

    class Substitute(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return expression(replacements[node.id]) if node.id in free else node

    return ast.unparse(Substitute().visit(ast.parse(code))) if free else code


def with_colons(code: str) -> str:
    """Dynamo spells `x[1:2]` as `x[slice(1, 2, None)]`."""

    def shortened(index: ast.expr) -> ast.expr:
        if isinstance(index, ast.Tuple):
            return ast.Tuple(list(map(shortened, index.elts)), ast.Load())
        if isinstance(index, ast.Call) and calls_of(index, "slice")[:1] == [index]:
            bounds = [None if ast.unparse(bound) == "None" else bound for bound in index.args]
            return ast.Slice(*bounds) if len(bounds) == 3 else index
        return index

    if "slice(" not in code:
        return code
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript):
            node.slice = shortened(node.slice)
    return ast.unparse(tree)


def calls_of(tree: ast.AST, function: str) -> list[ast.Call]:
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [call for call in calls if ast.unparse(call.func) == function]


ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Constant, ast.Name, ast.Load)
OPERATORS = (ast.operator, ast.unaryop, ast.cmpop)


def evaluate(code: str, symbols: Mapping[str, int]) -> Any:
    """The value of arithmetic on those symbols; None for anything else."""
    try:
        if all(isinstance(node, ARITHMETIC + OPERATORS) for node in ast.walk(expression(code))):
            return eval(code, {"__builtins__": {}}, dict(symbols))
    except (SyntaxError, NameError, ArithmeticError, TypeError):
        pass
    return None


def is_number(code: str) -> bool:
    return isinstance(evaluate(code, {}), (int, float))


def tuple_of(items: Iterable[object]) -> str:
    texts = [str(item) for item in items]
    return f"({', '.join(texts)}{',' * (len(texts) == 1)})"


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for text in lines for line in text.split("\n")]
