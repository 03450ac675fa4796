"""The names in a cell's code, and their scopes, as Python's compiler sees them."""

from symtable import Symbol, SymbolTable, symtable
from typing import Any

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def scope_of(code: str) -> SymbolTable:
    return symtable(code, "<cell>", "exec")


def symbols_in(scope: Any) -> list[Symbol]:
    """As `scope.get_symbols()`, which searches all the inner scopes again for each name."""
    is_module = scope.get_type() == "module"
    flags = scope._table.symbols
    return [Symbol(name, flags[name], module_scope=is_module) for name in flags]


def globals_in(scope: SymbolTable) -> list[Symbol]:
    """Each global, once for every scope that names it. A parameter of the same name is none."""
    own = [symbol for symbol in symbols_in(scope) if symbol.is_global()]
    return own + [symbol for inner in scope.get_children() for symbol in globals_in(inner)]


def bound_in(scope: SymbolTable) -> set[str]:
    return {s.get_name() for s in symbols_in(scope) if s.is_assigned() or s.is_imported()}


def bound_names(code: str) -> set[str]:
    """The global names that running ``code`` would bind."""
    try:
        return bound_in(scope_of(code))
    except UNREADABLE:
        return set()
