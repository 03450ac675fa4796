"""Slips of shape: products, axes, transposes and indices."""

import ast
from typing import Any

from steepest.checks.diagnoses.edits.common import SIGNS, Edits, applied, is_number, is_value
from steepest.checks.diagnoses.source import Edit, Source, last_name

WITH_AXIS = {
    *("sum", "mean", "max", "min", "std", "var", "argmax", "argmin", "norm", "logsumexp"),
    *("median", "average", "prod", "any", "all", "nanmean", "nansum", "softmax", "cumsum"),
}
WITH_SIZE = {"normal", "uniform", "integers", "randint", "exponential", "laplace"}


def products(source: Source, node: Any) -> Edits:
    match node:
        case ast.BinOp(left, ast.Div(), right):
            slip = "`/` divides entry by entry. To undo a matrix, use `np.linalg.solve`."
            solved = f"np.linalg.solve({source.text(right)}, {source.text(left)})"
            yield source.replace(node, solved, slip)
            return
        case ast.BinOp(left, ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(1))):
            slip = "`** -1` inverts each entry by itself. For a matrix, use `np.linalg.solve`."
            yield source.replace(node, f"np.linalg.inv({source.text(left)})", slip)
            return
        case ast.BinOp(left, ast.Mult() | ast.MatMult() as operator, right):
            old = SIGNS[type(operator)]
        case ast.Call(ast.Attribute(_, "dot"), [left, right]):
            old = "np.dot"
        case ast.Call(ast.Attribute(left, "dot"), [right]):
            old = ".dot"
        case _:
            return
    one, other = source.text(left), source.text(right)
    if old == "*":
        slip = "`*` multiplies entry by entry. A matrix product, or a dot product, is `@`."
        yield source.between(left, right, "*", "@", slip)
    else:
        yield source.swap(node, f"({one}) * ({other})")
    slip = (
        f"On two vectors, `{old}` never makes a matrix, and `.T` does nothing to a vector. "
        "The outer product is `np.outer`."
    )
    # Unlike `np.outer` it refuses a matrix, whose size a loop would square again and again.
    yield source.replace(node, f"np.einsum('i,j->ij', {one}, {other})", slip)


def other_axis(source: Source, node: Any) -> Edits:
    for keyword in node.keywords if isinstance(node, ast.Call) else ():
        if keyword.arg == "axis":
            slip = (
                f"{source.quote(node.func)} works along the wrong axis. 0 goes down the columns, "
                "and 1 along the rows."
            )
            yield from (source.replace(keyword.value, axis, slip) for axis in "01")


def axes(source: Source, node: Any) -> Edits:
    if not (isinstance(node, ast.Call) and last_name(node.func) in WITH_AXIS):
        return
    name, given = source.quote(node.func), {word.arg: word.value for word in node.keywords}
    arguments = [source.text(argument) for argument in node.args]
    function = f"np.{node.func.id}" if isinstance(node.func, ast.Name) else source.text(node.func)
    others = [f"{k}={source.text(v)}" for k, v in given.items() if k not in ("axis", "keepdims")]

    def called(slip: str, *more: str) -> Edit:
        return source.replace(node, f"{function}({', '.join([*arguments, *others, *more])})", slip)

    if "axis" in given:
        slip = (
            f"{name} drops the axis that it works along, so its result lines up with the wrong "
            "one. Add `keepdims=True`."
        )
        yield called(slip, f"axis={source.text(given['axis'])}", "keepdims=True")
        slip = f"{name} should not keep the axis that it works along. Drop `keepdims`."
        yield called(slip, f"axis={source.text(given['axis'])}")
        yield called(f"{name} should work on the whole array here, with no `axis`.")
        slip = f"{name} works along the wrong axis. 0 goes down the columns, and 1 along the rows."
    elif isinstance(node.func, ast.Name):
        slip = f"Python's own {name} goes over the rows only. NumPy's takes an `axis`."
        yield called(slip)
    else:
        slip = f"{name} has no `axis`, so it works on the whole array at once."
    for keep in ([], ["keepdims=True"]):
        for axis in (0, 1, 2):
            yield called(slip, f"axis={axis}", *keep)


def keywords(source: Source, node: Any) -> Edits:
    """A size or an axis that is given without its name, and so is taken for something else."""
    if not isinstance(node, ast.Call) or last_name(node.func) not in {*WITH_SIZE, "norm"}:
        return
    keyword = "size" if last_name(node.func) in WITH_SIZE else "axis"
    for at, argument in enumerate(node.args):
        named = [*node.keywords, ast.keyword(keyword, argument)]
        # A size in first place has also pushed out the mean, or the lower end.
        for filler in ([], [ast.Constant(0)]) if keyword == "size" and not at else ([],):
            rest = [*node.args[:at], *filler, *node.args[at + 1 :]]
            call = ast.unparse(ast.Call(node.func, rest, named))
            slip = f"{source.quote(argument)} needs its name, `{keyword}=`. It works with `{call}`."
            yield source.replace(node, call, slip)


def norms(source: Source, node: Any) -> Edits:
    """Tried after `functions`, since a plain sum may be what is meant."""
    if isinstance(node, ast.Call) and last_name(node.func) == "norm" and node.args:
        array = source.text(node.args[0])
        axis = "".join(f", {ast.unparse(k)}" for k in node.keywords if k.arg != "ord")
        for order in ("", ", 1", ", 2", ", np.inf"):
            yield source.swap(node, f"{source.text(node.func)}({array}{order}{axis})")


def reductions(source: Source, node: Any) -> Edits:
    """A sum, mean or norm of each operand, where that of the whole is needed, or the reverse."""
    if isinstance(node, ast.BinOp):
        # Python reads `2 * a.mean() * b.mean()` from the left.
        left, sign, lead = node.left, SIGNS.get(type(node.op)), ""
        if sign == "*" and isinstance(left, ast.BinOp) and isinstance(left.op, ast.Mult):
            lead, left = f"({source.text(left.left)}) * ", left.right
        name, one = applied(source, left, WITH_AXIS)
        other_name, other = applied(source, node.right, WITH_AXIS)
        if name and name == other_name:
            whole = f"({source.text(one)}) {sign} ({source.text(other)})"
            yield source.swap(node, f"{lead}{name}({whole})")
    name, inner = applied(source, node, WITH_AXIS)
    # To split a sum of terms would only hide a slip in their shapes.
    if name and isinstance(inner, ast.BinOp) and isinstance(inner.op, ast.Mult | ast.Div):
        sides = (f"{name}({source.text(side)})" for side in (inner.left, inner.right))
        yield source.swap(node, SIGNS[type(inner.op)].join(sides))


def slices(source: Source, node: Any) -> Edits:
    """A colon too few or too many, or a missing reversal."""
    match node:
        case ast.Subscript(array, index) if last_name(array) != "shape":
            for part in getattr(index, "elts", [index]):
                bound = source.text(part).strip(": ")
                forms = ["{}", "::{}"] if isinstance(part, ast.Slice) else ["{}:", ":{}"]
                (opening, closing), (start, end) = source.span(node), source.span(part)
                before, after = source.code[opening:start], source.code[end:closing]
                for form in forms if bound else ():
                    yield source.swap(node, before + form.format(bound) + after)
        case ast.Call(function) if last_name(function) in ("sort", "argsort", "sorted"):
            yield source.swap(node, f"{source.text(node)}[::-1]")


def shapes(source: Source, node: Any) -> Edits:
    if isinstance(node, ast.Attribute) and node.attr == "T":
        slip = f"{source.quote(node.value)} should not be transposed here."
        yield source.replace(node, source.text(node.value), slip)
    elif is_value(source, node):
        text, quoted = source.text(node), source.quote(node)
        if not isinstance(node, ast.Call):
            yield source.replace(node, f"({text}).T", f"{quoted} needs transposing, with `.T`.")
        if isinstance(source.parents[node], ast.BinOp):
            slip = f"{quoted} is a vector, which lines up as a row. `[:, None]` makes it a column."
            yield source.replace(node, f"({text})[:, None]", slip)
    if isinstance(node, ast.Subscript):
        slip = f"{source.quote(node)} mixes up rows and columns."
        index = source.text(node.slice)
        if not isinstance(node.slice, ast.Tuple):
            yield Edit(*source.span(node.slice), f":, {index}", node.lineno, slip)
        elif len(node.slice.elts) == 2 and source.text(rows := node.slice.elts[0]) == ":":
            slip = (
                f"{source.quote(node)} takes whole columns. For one entry of each row, give the "
                "rows as `np.arange(n)`."
            )
            yield source.replace(rows, f"np.arange(len({source.text(node.value)}))", slip)
    if isinstance(node, ast.For):
        slip = f"The loop over {source.quote(node.iter)} runs in the wrong direction."
        yield source.replace(node.iter, f"list({source.text(node.iter)})[::-1]", slip)
    if (is_number(node) and node.value == 1) or is_value(source, node):
        for size in _sizes(source, node):
            slip = f"{source.quote(node)} is added to every entry. The identity matrix is missing."
            yield source.replace(node, f"({source.text(node)}) * np.eye(len({size}))", slip)


def _sizes(source: Source, node: ast.expr) -> list[str]:
    """If ``node`` is one side of a sum, the other side, which may be a matrix."""
    match source.parents[node]:
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return [source.text(left if node is right else right)]
    return []


def indices(source: Source, node: Any) -> Edits:
    if not isinstance(node, ast.Subscript):
        return
    array, index = source.text(node.value), node.slice
    parts = [source.text(part) for part in getattr(index, "elts", [index])]
    options = [[name, *parts] for name in source.variables(node)] if len(parts) == 1 else []
    for at, part in enumerate(parts):
        others = source.variables(node) if part == ":" else [":"]
        options += [[*parts[:at], other, *parts[at + 1 :]] for other in others]
    if isinstance(index, ast.Slice) and not index.step and bool(index.lower) != bool(index.upper):
        bound = parts[0].strip(": -")
        options += [[form.format(bound)] for form in (":{}", "{}:", "-{}:", ":-{}")]
    for option in options:
        yield source.swap(node, f"{array}[{', '.join(option)}]")


def counting(source: Source, node: Any) -> Edits:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            yield source.swap(node, source.text(left))
    parent = source.parents[node]
    in_range = isinstance(parent, ast.Call) and last_name(parent.func) in ("range", "arange")
    is_index = isinstance(parent, ast.Subscript) and last_name(parent.value) != "shape"
    is_index = is_index and getattr(parent, "slice", None) is node
    if (in_range or is_index or isinstance(parent, ast.Slice)) and (
        is_value(source, node) or is_number(node)
    ):
        for sign, step in (("+", 1), ("-", -1)):
            moved = node.value + step if is_number(node) else f"({source.text(node)}) {sign} 1"
            yield source.swap(node, str(moved))
    match node:
        case ast.Call(ast.Name("range") | ast.Attribute(_, "arange") as function, [end]):
            counted = f"{source.text(function)}(1, {source.text(end)} + 1)"
            slip = (
                f"The counter is one too low where it is used, since {source.quote(node)} starts "
                f"at 0. It works with `{counted}`."
            )
            yield source.replace(node, counted, slip)
        case ast.Call(ast.Name("range") | ast.Attribute(_, "arange") as function, [_, end]):
            yield source.swap(node, f"{source.text(function)}({source.text(end)})")
            slip = f"The counter of {source.quote(node)} is one too high where it is used."
            yield source.replace(node, f"{source.text(function)}({source.text(end)} - 1)", slip)
        case ast.Subscript(ast.Attribute(_, "shape"), ast.Constant(0 | 1 as axis) as index):
            slip = (
                "`shape[0]` is the number of rows and `shape[1]` of columns. Here it is the other."
            )
            yield source.replace(index, str(1 - axis), slip)
        case ast.Constant(0) | ast.UnaryOp(ast.USub(), ast.Constant(1)) if _is_in_index(
            source, node
        ):
            slip = "This takes the wrong end: index 0 is the first, and -1 is the last."
            yield source.replace(node, "-1" if is_number(node) else "0", slip)


def _is_in_index(source: Source, node: ast.expr) -> bool:
    parent = source.parents[node]
    parent = source.parents[parent] if isinstance(parent, ast.Tuple) else parent
    return isinstance(parent, ast.Subscript) and last_name(parent.value) != "shape"
