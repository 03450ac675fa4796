"""What the edits of every kind need to know of a node."""

import ast
from collections.abc import Iterator
from typing import Any

from steepest.checks.diagnoses.source import Edit, Source, last_name

Edits = Iterator[Edit]


SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"},
    **{ast.MatMult: "@", ast.Pow: "**", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.And: "and", ast.Or: "or"},
}


def is_value(source: Source, node: Any) -> bool:
    """An expression that stands for a number or an array."""
    kinds = ast.Name | ast.BinOp | ast.Call | ast.Subscript | ast.UnaryOp | ast.Attribute
    if not isinstance(node, kinds) or isinstance(getattr(node, "ctx", None), ast.Store):
        return False
    is_module = source.text(node) in ("np", "np.linalg", "np.random", "math")
    return not (is_module or source.is_called(node) or isinstance(source.parents[node], ast.Expr))


def is_number(node: Any) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def applied(source: Source, node: Any, functions: set[str]) -> tuple[str, Any]:
    """The function and the array, of `np.mean(a)` or `a.mean()`, if it is one of ``functions``."""
    match node:
        case ast.Call(function, [array], []) if last_name(function) in functions:
            return source.text(function), array
        case ast.Call(ast.Attribute(array, name), [], []) if name in functions:
            return f"np.{name}", array
    return "", None
