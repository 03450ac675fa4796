"""Which names a cell binds and uses, read from its text without running it."""

import ast
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from symtable import SymbolTable

from steepest.scopes import UNREADABLE, bound_in, bound_names, globals_in, scope_of, symbols_in

_DEFINITION = re.compile(r"^(?:@.*\n){0,9}(?:def|class|import|from) .*(?:\n(?:[ \t)#].*)?$)*", re.M)
_SWEEPING = re.compile(r"^[ \t]*(from \S+ import \*|%reset\b|%run\b)", re.M)
_GENERATORS = ("default_rng", "RandomState", "Generator", "Random")
# Magics that only wrap Python code.
_WRAPPER = re.compile(r"\A\s*%%(time|capture)\b.*|%time(it)?( +-\w *\d*)* ")
# Parsing a student's code warns of its slips, which are nothing to the instructor.
warnings.filterwarnings("ignore", module="<cell>")


@dataclass
class Names:
    binds: set[str]
    mentions: set[str]
    # What it mentions outside its definitions, and so may call when it runs.
    runs: set[str] = field(default_factory=set)
    # The globals that each of its functions uses.
    functions: dict[str, set[str]] = field(default_factory=dict)
    # Each of its functions' parameters, as they would stand in a lambda.
    parameters: dict[str, str] = field(default_factory=dict)
    # The code of its imports and definitions, by the name that each binds.
    definitions: dict[str, str] = field(default_factory=dict)
    # The globals that it uses without first binding them.
    needs: set[str] = field(default_factory=set)
    # The names to which it gives a new value. `w = w - step` only builds on the old one, and the
    # variable of a `for` loop is only borrowed.
    gives: set[str] = field(default_factory=set)
    # The globals that it may alter, as `x[0] = 1`, `x.sort()` and a function's `global x` do.
    changes: set[str] = field(default_factory=set)
    # The names that it binds to a new generator of random numbers, which every use alters.
    generators: set[str] = field(default_factory=set)
    # Whether it binds or deletes names without naming them.
    sweeping: bool = False

    @property
    def affects(self) -> set[str]:
        """What it binds or may alter."""
        return self.binds | self.changes


def _words(code: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", code))


@lru_cache(1024)
def names_in(code: str) -> Names:
    names = _read(code)
    names.sweeping = bool(_SWEEPING.search(code))
    return names


def _read(code: str) -> Names:
    """Of a cell with a syntax error, only the definitions that are whole count."""
    with suppress(*UNREADABLE):
        return _analyse(code)
    with suppress(*UNREADABLE):
        return _analyse(as_python(code))
    with suppress(*UNREADABLE):
        return _analyse("\n".join(filter(_parses, _DEFINITION.findall(code))))
    return Names(set(), set())


def as_python(code: str) -> str:
    """A cell without IPython's own syntax."""
    if _parses(code):
        return code
    # Imported only now, since IPython is slow to import and few cells need it.
    from steepest.examining.magics import Transformer

    with suppress(Exception):
        return Transformer().transform_cell(_WRAPPER.sub("", code))
    return code


def _parses(code: str) -> bool:
    with suppress(*UNREADABLE):
        return bool(scope_of(code))
    return False


def _analyse(code: str) -> Names:
    statements, scope = ast.parse(code, "<cell>").body, scope_of(code)
    lines = code.split("\n")
    names = Names(bound_in(scope), _words(code))
    assigned: set[str] = set()
    # Many statements may share a line, whose words are then read only once.
    running_lines: set[int] = set()
    for node in statements:
        if isinstance(node, ast.Import | ast.ImportFrom):
            line = ast.unparse(node)
            name = (node.names[-1].asname or node.names[-1].name).partition(".")[0]
            names.definitions[line if name == "*" else name] = line
            assigned |= bound_names(line)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            first = min(each.lineno for each in [node, *node.decorator_list])
            names.definitions[node.name] = "\n".join(lines[first - 1 : node.end_lineno])
            _note_function(node.name, node, names.definitions[node.name], names)
            assigned.add(node.name)
        else:
            running_lines.update(range(node.lineno - 1, node.end_lineno or node.lineno))
            _follow(node, names, assigned)
        names.gives |= _given_by(node)
        match node:
            case ast.Assign([ast.Name(name), *_], ast.Lambda() as function):
                _note_function(name, function, ast.unparse(node), names)
            case ast.Assign(targets, ast.Call(ast.Name(maker) | ast.Attribute(_, maker))):
                names.generators.update(map(ast.unparse, targets if maker in _GENERATORS else []))
    names.runs = _words("\n".join(lines[number] for number in running_lines))
    names.changes |= {each.get_name() for each in symbols_in(scope) if each.is_declared_global()}
    used = _globals(scope)
    names.needs = (names.needs & (used | names.binds)) | (used - names.binds)
    return names


def _note_function(
    name: str, node: ast.FunctionDef | ast.ClassDef | ast.Lambda, code: str, names: Names
) -> None:
    names.functions[name] = _globals(scope_of(code))
    if not isinstance(node, ast.ClassDef):
        for each in ast.walk(node.args):
            if isinstance(each, ast.arg):
                each.annotation = None
        names.parameters[name] = ast.unparse(node.args)


def _given_by(node: ast.AST) -> set[str]:
    """The names to which a statement, or any inside it, gives a new value."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Import() | ast.ImportFrom():
            return bound_names(ast.unparse(node))
        case ast.Assign() | ast.AnnAssign():
            found = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
            stored = {each.id for each in found if isinstance(each.ctx, ast.Store)}
            return stored - {each.id for each in found if isinstance(each.ctx, ast.Load)}
        case ast.expr():
            return set()
    return set().union(*map(_given_by, ast.iter_child_nodes(node)))


def _follow(statement: ast.stmt, names: Names, assigned: set[str]) -> None:
    """Note what a statement reads before it is assigned, as `z = z - step` does, or alters."""
    uses: list[tuple[int, bool, str]] = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            uses.append((node.lineno, isinstance(node.ctx, ast.Store), node.id))
        elif isinstance(node, ast.comprehension):
            assigned |= _words(ast.unparse(node.target))
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            uses.append((node.lineno, False, node.target.id))
        elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.changes.add(_root(node))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            # A method whose result is not kept is called for what it does to its object.
            call = node.value
            if isinstance(call.func, ast.Attribute):
                altered = call.args if call.func.attr == "shuffle" else [call.func]
                names.changes.update(set(map(_root, altered)) - {"np", "plt", ""})
    for _, is_store, name in sorted(uses):
        if name not in assigned:
            (assigned if is_store else names.needs).add(name)


def _root(node: ast.expr) -> str:
    """The `x` of `x[0].y(z)`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _globals(scope: SymbolTable) -> set[str]:
    return {symbol.get_name() for symbol in globals_in(scope) if symbol.is_referenced()}


def constants_in(code: str, names: set[str]) -> dict[str, str]:
    """The assignments to ``names`` on which no other line bears, such as `verdict = "b"`."""
    found = {}
    for name in sorted(names):
        statements = re.findall(rf"^[ \t]*{name}\b.*(?:\n[ \t)\]}}].*)*", code, re.M)
        with suppress(*UNREADABLE):
            match ast.parse(statements[0], "<cell>").body if len(statements) == 1 else None:
                case [ast.Assign([ast.Name()], value)]:
                    used = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
                    if isinstance(value, ast.Lambda) or used <= {"math", "np"}:
                        found[name] = statements[0]
    return found
