"""The names that a retrial still needs some cell to define."""

from collections import defaultdict
from collections.abc import Iterable

from steepest.examining.uses import Links


class Wanted:
    """A function is wanted with all that it uses, directly or through other functions.

    Each of thousands of cells may want the same long chain of functions. So a chain is followed
    again only after one of its names has been met.
    """

    def __init__(self, functions: Links) -> None:
        self.functions = functions
        self.names: set[str] = set()
        # The names whose whole chain is in `names`, each with the functions that rely on that.
        self.followed: set[str] = set()
        self.followed_from: dict[str, list[str]] = defaultdict(list)

    def add(self, names: Iterable[str]) -> set[str]:
        """Returns the names that were not wanted before."""
        todo, new = list(names), set()
        while todo:
            if (name := todo.pop()) not in self.followed:
                self.followed.add(name)
                new |= {name} - self.names
                for used in self.functions.get(name, ()):
                    self.followed_from[used].append(name)
                    todo.append(used)
        self.names |= new
        return new

    def meet(self, names: set[str]) -> None:
        """A cell defines these names, so the cells above it need not."""
        self.names -= names
        todo = list(names)
        while todo:
            self.followed.discard(name := todo.pop())
            todo += self.followed_from.pop(name, ())
