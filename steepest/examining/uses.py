"""Which functions use which names, directly or through other functions."""

from collections import defaultdict
from collections.abc import Iterable

# By name, the names that are one step away.
Links = dict[str, set[str]]


def reach(names: Iterable[str], links: Links) -> set[str]:
    """``names``, and all that they lead to in turn."""
    reached: set[str] = set()
    spread(reached, names, links)
    return reached


def spread(reached: set[str], names: Iterable[str], links: Links) -> None:
    """Add to ``reached`` what `reach` would. However often it is called, no link is taken twice."""
    todo = list(names)
    while todo:
        if (name := todo.pop()) not in reached:
            reached.add(name)
            todo += links.get(name, ())


def users_in(functions: Links) -> Links:
    """By name, the functions that use it."""
    users = defaultdict(set)
    for function, used in functions.items():
        for name in used:
            users[name].add(function)
    return dict(users)
