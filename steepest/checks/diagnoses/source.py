"""A cell of the student's code, and changes to its text."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from textwrap import dedent, indent
from typing import Any

from steepest.scopes import globals_in, scope_of


@dataclass(frozen=True)
class Edit:
    """Put ``text`` between two positions of the cell. ``slip`` names what that would mend."""

    start: int
    end: int
    text: str
    line: int
    slip: str


class Source:
    def __init__(self, code: str) -> None:
        self.code, self.tree = code, ast.parse(code)
        self.lines = code.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        self.names = {symbol.get_name() for symbol in globals_in(scope_of(code))}
        # Thousands of edits ask for these again and again.
        self.span, self._variables = cache(self._span), cache(self._variables_in)

    def _span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        ends = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset)
        # Python counts columns in bytes.
        start, end = (
            self.starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode())
            for line, column in ends
        )
        return start, end

    def text(self, node: ast.expr | ast.stmt) -> str:
        return self.code[slice(*self.span(node))]

    def quote(self, node: ast.expr | ast.stmt) -> str:
        text = " ".join(self.text(node).split())
        return f"`{text[:57]}…`" if len(text) > 60 else f"`{text}`"

    def replace(self, node: ast.expr | ast.stmt, text: str, slip: str) -> Edit:
        """An expression is put in brackets, so that it binds as the old one did."""
        bracketed = f"({text})" if isinstance(node, ast.expr) else text
        return Edit(*self.span(node), bracketed, node.lineno, slip)

    def swap(self, node: ast.expr, text: str) -> Edit:
        """For an edit whose cause would be a guess: the student is told only what it changes."""
        shown: Any = node
        # A name or a number may stand several times in a line, so it is shown in its setting.
        if isinstance(node, ast.Name | ast.Constant):
            while isinstance(self.parents[shown], ast.expr | ast.keyword) and (
                shown is node or isinstance(shown, ast.Slice | ast.Tuple | ast.keyword)
            ):
                shown = self.parents[shown]
        (opening, closing), (start, end) = self.span(shown), self.span(node)
        new = f"({self.code[opening:start]}({text}){self.code[end:closing]})"
        with suppress(SyntaxError):  # Such an edit will never pass, so it is never shown.
            new = ast.unparse(ast.parse(new))
        return self.replace(node, text, f"It works with `{new}` in place of {self.quote(shown)}.")

    def between(self, left: ast.expr, right: ast.expr, old: str, new: str, slip: str) -> Edit:
        """Change the operator between two operands, as if it had been typed so."""
        start, end = self.span(left)[1], self.span(right)[0]
        return Edit(start, end, self.code[start:end].replace(old, new, 1), right.lineno, slip)

    def block(self, statement: ast.stmt, depth: int) -> str:
        """A statement's whole lines, indented by ``depth`` spaces."""
        lines = self.lines[statement.lineno - 1 : statement.end_lineno]
        return indent(dedent("\n".join(lines)), " " * depth) + "\n"

    def move(self, statement: ast.stmt, before_line: int, depth: int, slip: str) -> Edit:
        first, after = statement.lineno, (statement.end_lineno or 0) + 1
        start, end, to = (self.starts[line - 1] for line in (first, after, before_line))
        moved = self.block(statement, depth)
        if to <= start:
            return Edit(to, end, moved + self.code[to:start], first, slip)
        return Edit(start, to, self.code[end:to] + moved, first, slip)

    def edited(self, edits: list[Edit]) -> str:
        code = self.code
        for edit in sorted(edits, key=lambda each: -each.start):
            code = code[: edit.start] + edit.text + code[edit.end :]
        return code

    def scope(self, node: ast.AST) -> ast.AST:
        """The outermost function that holds ``node``, or else the whole cell."""
        while (parent := self.parents[node]) is not self.tree:
            node = parent
        return node if isinstance(node, ast.FunctionDef) else self.tree

    def variables(self, node: ast.AST) -> list[str]:
        """The names that the code round ``node`` takes as parameters, assigns, or computes with."""
        return self._variables(self.scope(node))

    def _variables_in(self, scope: ast.AST) -> list[str]:
        names = []
        for each in ast.walk(scope):
            if isinstance(each, ast.arg):
                names.append(each.arg)
            elif isinstance(each, ast.Name) and each.id != "np" and not self.is_called(each):
                names.append(each.id)
        return list(dict.fromkeys(names))

    def unused(self) -> list[str]:
        """The parameters and variables of the cell's functions that nothing reads."""
        found = []
        for function in (each for each in self.tree.body if isinstance(each, ast.FunctionDef)):
            nodes = list(ast.walk(function))
            read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
            found += [
                parameter.arg for parameter in function.args.args if parameter.arg not in read
            ]
            targets = (t for node in nodes if isinstance(node, ast.Assign) for t in node.targets)
            found += [t.id for t in targets if isinstance(t, ast.Name) and t.id not in read]
        return found

    def is_called(self, node: ast.AST) -> bool:
        parent = self.parents[node]
        return isinstance(parent, ast.Call) and parent.func is node


def last_name(node: ast.expr) -> str:
    """`norm`, of `np.linalg.norm`."""
    return getattr(node, "attr", getattr(node, "id", ""))
