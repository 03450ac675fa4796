"""Slips in a formula: a wrong operator, bracket, function, variable or number."""

import ast
import builtins
import re
from dataclasses import replace
from itertools import combinations
from typing import Any

from steepest.checks.diagnoses.edits.common import SIGNS, Edits, applied, is_number, is_value
from steepest.checks.diagnoses.source import Edit, Source, last_name

# Functions and attributes that are taken for one another.
CONFUSED = [
    *(
        "sum mean",
        "sum norm",
        "max norm",
        "abs norm",
        "mean norm",
        "real imag",
        "mean median",
        "sum cumsum",
        "sum prod",
        "sum max",
        "mean max",
        "std var",
        "any all",
    ),
    *("max min argmax argmin", "maximum minimum", "sort argsort", "log log10 log2 log1p"),
    *(
        "log exp",
        "sqrt square",
        "square abs",
        "abs sign",
        "floor ceil round",
        "sin cos",
        "tan tanh arctan",
    ),
    *("zeros ones empty eye", "zeros_like ones_like empty_like", "outer multiply"),
    *("diag eigvalsh trace", "inv pinv", "append extend", "vstack hstack column_stack"),
    *("random standard_normal", "uniform normal", "rand randn", "degrees radians", "size ndim"),
]
# Functions of one array, whose order matters.
NESTED = {"abs", "sqrt", "square", "exp", "log", "sign", "max", "min", "sum", "mean", "norm"}


def operators(source: Source, node: Any) -> Edits:
    match node:
        case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
            pass
        case ast.Compare(left, [operator], [right]) | ast.BoolOp(operator, [left, right, *_]):
            pass
        case ast.UnaryOp(ast.USub(), operand):
            slip = f"The sign of {source.quote(node)} is wrong."
            yield source.replace(node, source.text(operand), slip)
            return
        case _:
            return
    old, whole, second = SIGNS.get(type(operator), ""), source.quote(node), source.quote(right)
    sign = f"The sign before {second} is wrong."
    boundary = f"Check what {whole} should do when the two sides are equal."
    reverse = f"The test {whole} is the wrong way round."
    both = "Check whether both conditions must hold, or only one."
    other = ""  # The cause would be a guess, so the student is told only the change.
    options = {
        "+": {"-": sign, "*": other},
        "-": {"+": sign, "/": other, "*": other},
        "*": {"/": f"It multiplies by {second}, where it should divide.", "+": other, "-": other},
        "/": {"*": f"It divides by {second}, where it should multiply.", "-": other},
        "**": {"*": "`**` is a power. A product is `*`."},
        "<": {"<=": boundary, ">": reverse, ">=": reverse},
        "<=": {"<": boundary, ">=": reverse, ">": reverse},
        ">": {">=": boundary, "<": reverse, "<=": reverse},
        ">=": {">": boundary, "<=": reverse, "<": reverse},
        "==": {"!=": reverse, "<=": f"{whole} is too strict a test."},
        "!=": {"==": reverse},
        **{a: {b: both} for a, b in (("and", "or"), ("or", "and"), ("&", "|"), ("|", "&"))},
    }
    for new, slip in options.get(old, {}).items():
        # To multiply or divide by 1 is only a roundabout way to drop it.
        if not (new in "*/" and source.text(right) == "1"):
            change = f"It works with `{new}` in place of the `{old}` before {second}."
            yield source.between(left, right, old, new, slip or change)
    if old == "*":
        # A power of floats, since one of integers could be a size too great for any memory.
        edit = source.between(left, right, old, "**", "`*` is a product. A power is `**`.")
        power = f"{edit.text}np.float64({source.text(right)})"
        yield replace(edit, end=source.span(right)[1], text=power)
    if old in ("-", "/", "**") and isinstance(node, ast.BinOp):
        slip = f"The two sides of {whole} are the wrong way round."
        yield source.replace(node, f"({source.text(right)}) {old} ({source.text(left)})", slip)


def quotients(source: Source, node: Any) -> Edits:
    match node:
        case ast.BinOp(ast.BinOp(above, ast.Div(), first), ast.Mult(), second):
            below = ast.unparse(ast.BinOp(first, ast.Mult(), second))
            slip = f"Python divides by {source.quote(first)} only. Put `{below}` in brackets."
            text = f"({source.text(above)}) / ({source.text(first)}) / ({source.text(second)})"
            yield source.replace(node, text, slip)
        case ast.BinOp(one, ast.Add() | ast.Sub(), other) if any(
            isinstance(getattr(side, "op", None), ast.Div) for side in (one, other)
        ):
            yield from brackets(source, node)
        case ast.BinOp(_, ast.Div(), ast.BinOp(op=ast.Pow())):
            yield from brackets(source, node)


def brackets(source: Source, node: Any) -> Edits:
    """Every other way to group three operands."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.BinOp):
        inner = node.operand
        slip = f"Check what the minus sign applies to in {source.quote(node)}."
        text = f"(-({source.text(inner.left)})) {SIGNS.get(type(inner.op))} "
        yield source.replace(node, f"{text}({source.text(inner.right)})", slip)
    if not isinstance(node, ast.BinOp):
        return
    outer, left, right = SIGNS.get(type(node.op)), node.left, node.right
    if isinstance(left, ast.BinOp):
        a, b, c = map(source.text, (left.left, left.right, right))
        yield source.swap(node, f"({a}) {SIGNS.get(type(left.op))} (({b}) {outer} ({c}))")
    if isinstance(right, ast.BinOp):
        a, b, c = map(source.text, (left, right.left, right.right))
        yield source.swap(node, f"(({a}) {outer} ({b})) {SIGNS.get(type(right.op))} ({c})")
    if isinstance(left, ast.UnaryOp):
        yield source.swap(node, f"-(({source.text(left.operand)}) {outer} ({source.text(right)}))")
    # A pair of brackets round any run of the operands, however Python has grouped them.
    operands = _operands(node)
    start, end = source.span(node)
    for first, last in combinations(operands[:8], 2):
        opening, closing = source.span(first)[0], source.span(last)[1]
        pieces = source.code[start:opening], source.code[opening:closing], source.code[closing:end]
        yield source.swap(node, "{}({}){}".format(*pieces))
    if isinstance(left, ast.Call) and left.args:
        slip = f"The bracket of {source.quote(left.func)} closes too early."
        (opening, closing), (begins, ends) = source.span(left), source.span(left.args[0])
        for inside in ("({}) {} ({})", "{} {} ({})"):
            argument = inside.format(source.code[begins:ends], outer, source.text(right))
            text = source.code[opening:begins] + argument + source.code[ends:closing]
            yield source.replace(node, text, slip)


def _operands(node: ast.expr) -> list[ast.expr]:
    return _operands(node.left) + _operands(node.right) if isinstance(node, ast.BinOp) else [node]


def functions(source: Source, node: Any) -> Edits:
    if isinstance(node, ast.Attribute | ast.Name):
        old = last_name(node)
        for group in (group.split() for group in CONFUSED):
            for new in group if old in group else ():
                slip = f"`{old}` is not the function that is needed here. Compare it with `{new}`."
                if isinstance(node, ast.Name):
                    module = (
                        "" if hasattr(builtins, new) else "np.linalg." if new == "norm" else "np."
                    )
                    yield source.replace(node, f"{module}{new}", slip)
                elif new not in (old, "outer"):
                    owner = source.text(node.value).replace("np.linalg", "np")
                    owner = "np.linalg" if new in ("eigvalsh", "norm", "inv", "pinv") else owner
                    yield source.replace(node, f"({owner}).{new}", slip)
    match node:
        case ast.Attribute(array, "size"):
            slip = "`.size` counts every entry. The number of rows is `len`."
            yield source.replace(node, f"len({source.text(array)})", slip)
        case ast.Call(ast.Attribute(ast.Name("np"), "var"), [array]):
            slip = "`np.var` subtracts the mean before it squares."
            yield source.replace(node, f"np.mean(({source.text(array)}) ** 2)", slip)
        case ast.Call(ast.Name("len"), [array]):
            slip = "`len` counts every entry, even a False one. `np.sum` adds the entries up."
            yield source.replace(node, f"np.sum({source.text(array)})", slip)
            slip = f"{source.quote(node)} counts the rows, and the columns are needed here."
            yield source.replace(node, f"np.shape({source.text(array)})[1]", slip)
        case ast.Call(function, [ast.BinOp(left, operator, right)], []):
            slip = f"The bracket of {source.quote(function)} closes too late."
            inside = f"{source.text(function)}({source.text(left)})"
            sign = SIGNS.get(type(operator))
            yield source.replace(node, f"{inside} {sign} ({source.text(right)})", slip)


def orders(source: Source, node: Any) -> Edits:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        slip = f"The factors of {source.quote(node)} are in the wrong order."
        yield source.replace(
            node, f"({source.text(node.right)}) @ ({source.text(node.left)})", slip
        )
    items = getattr(node, "elts", node.args if isinstance(node, ast.Call) else [])
    if isinstance(node, ast.IfExp):
        items = [node.body, node.orelse]
    if isinstance(node, ast.FunctionDef):
        items = node.args.args
    for one, other in combinations(items[:7], 2):
        (start, middle), (resume, end) = source.span(one), source.span(other)
        swapped = source.text(other) + source.code[middle:resume] + source.text(one)
        slip = f"{source.quote(one)} and {source.quote(other)} are the wrong way round."
        yield Edit(start, end, swapped, one.lineno, slip)


def variables(source: Source, node: Any) -> Edits:
    if isinstance(node, ast.Name) and node.id != "np" and not source.is_called(node):
        for name in source.variables(node):
            # To rename what is assigned would otherwise be a way to delete the line.
            if name != node.id and (isinstance(node.ctx, ast.Load) or node.id in source.unused()):
                slip = f"`{node.id}` is not the variable that is needed here. Think about `{name}`."
                yield Edit(*source.span(node), name, node.lineno, slip)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        constants = (each for each in source.parents if isinstance(each, ast.Constant))
        for key in {each.value for each in constants if str(each.value).isidentifier()}:
            slip = f"{source.quote(node)} is not what is needed here. Think about `{key!r}`."
            yield source.replace(node, repr(key), slip)
    elif isinstance(node, ast.Name) and isinstance(scope := source.scope(node), ast.FunctionDef):
        for name in (parameter.arg for parameter in scope.args.args):
            yield source.replace(node, name, f"It calls `{node.id}`, where `{name}` is needed.")


def exchanges(source: Source, node: Any) -> Edits:
    """Two variables, or two like functions, that have changed places throughout a line."""
    if not isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Expr) or not node.value:
        return
    text = source.text(node.value)
    words = set(re.findall(r"\w+", text))
    for group in (source.variables(node), *(group.split() for group in CONFUSED)):
        for one, other in combinations([name for name in group if name in words], 2):
            partner = {one: other, other: one}
            exchanged = "".join(partner.get(word, word) for word in re.split(r"(\w+)", text))
            slip = f"It works with `{one}` and `{other}` in each other's places."
            yield source.replace(node.value, exchanged, slip)


def nestings(source: Source, node: Any) -> Edits:
    """Two functions that are applied in the wrong order, as in `abs(max(a))`."""
    outer, middle = applied(source, node, NESTED)
    inner, array = applied(source, middle, NESTED)
    if outer and inner and outer != inner:
        yield source.swap(node, f"{inner}({outer}({source.text(array)}))")


def inner_terms(source: Source, node: Any) -> Edits:
    """A term that is added after a clip or a projection, and belongs inside it."""
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as operator, ast.Call() as call):
            opening, closing = source.span(call)
            inner = (each for each in ast.walk(call) if isinstance(each, ast.Call))
            for argument in (each for called in inner for each in called.args):
                start, end = source.span(argument)
                term = f"({source.text(left)}) {SIGNS[type(operator)]} ({source.text(argument)})"
                yield source.swap(
                    node, source.code[opening:start] + term + source.code[end:closing]
                )


def constants(source: Source, node: Any) -> Edits:
    if is_number(node):
        old = node.value
        options = [0, 1, 2, 0.5, -old, old + 1, old - 1, old * 2, old / 2, old / 10, old * 10]
        for new in [f"{option:.12g}" for option in options] + ["np.inf", "-np.inf"] * (not old):
            yield source.swap(node, new)
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield source.swap(node, str(not node.value))


def fixed_numbers(source: Source, node: Any) -> Edits:
    """A number where a variable belongs, or the other way round."""
    if is_number(node):
        for name in source.variables(node):
            yield source.swap(node, name)
            yield source.swap(node, f"len({name})")
        yield source.swap(node, "np.pi")
    elif isinstance(node, ast.Name) and is_value(source, node):
        yield from (source.swap(node, new) for new in "01")


def stand_ins(source: Source, node: Any) -> Edits:
    """One expression, where another that the code also works out is needed."""
    if is_value(source, node):
        others = (
            each for each in ast.walk(source.scope(node)) if isinstance(each, ast.Call | ast.BinOp)
        )
        for text in dict.fromkeys(map(source.text, others)):
            yield source.swap(node, text)
