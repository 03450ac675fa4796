"""Takes a cell apart into its top-level statements, to run some of them and not others."""

import ast
from dataclasses import dataclass
from functools import cached_property, lru_cache
from textwrap import indent

from steepest.examining.names import Names, as_python, names_in


@dataclass(frozen=True)
class Statement:
    code: str
    # A definition or a plain assignment changes only what it binds. Others may alter what they use.
    only_binds: bool
    is_expression: bool

    @cached_property
    def names(self) -> Names:
        return names_in(self.code)

    @property
    def affects(self) -> set[str]:
        return self.names.affects


@lru_cache(1024)
def statements_in(code: str) -> list[Statement]:
    """Of a cell with a syntax error, only the definitions that are whole count."""
    try:
        nodes = ast.parse(as_python(code), "<cell>").body
    except (SyntaxError, ValueError, RecursionError):
        return [Statement(each, True, False) for each in names_in(code).definitions.values()]
    return [Statement(ast.unparse(n), _only_binds(n), isinstance(n, ast.Expr)) for n in nodes]


def _only_binds(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return all(isinstance(target, ast.Name | ast.Tuple) for target in node.targets)
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def making(statements: list[Statement], names: set[str], taken: set[str]) -> list[Statement]:
    """The statements that go into ``names``, where the names in ``taken`` come from elsewhere."""
    local = {name for each in statements for name in each.affects} - taken
    usable = [each for each in statements if not is_only_for(each, taken)]
    wanted, chosen = set(names), list[Statement]()
    while True:
        found = [each for each in usable if _bears_on(each, wanted)]
        if found == chosen:
            return chosen
        chosen = found
        for each in chosen:
            wanted |= (each.names.needs | each.names.binds) & local


def is_only_for(statement: Statement, names: set[str]) -> bool:
    """Whether all that it binds or alters is among ``names``."""
    return bool(statement.affects) and statement.affects <= names


def protecting(statement: Statement, names: set[str]) -> str:
    """Its code, made to leave ``names`` as they were. The follow-through round's worker runs it."""
    if not names:
        return statement.code
    listed = ", ".join(map(repr, sorted(names)))
    return f"with _steepest_protecting({listed}):\n{indent(statement.code, '    ')}"


def _bears_on(statement: Statement, names: set[str]) -> bool:
    used = set() if statement.only_binds else statement.names.needs
    return bool(names & (statement.names.binds | used))
