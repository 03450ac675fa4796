"""Which earlier answers each part of a check rests on, as the model solution is written."""

from steepest.checks.keys import Part
from steepest.examining.names import names_in
from steepest.examining.uses import reach


class Dependencies:
    """Is told of the sheet's cells and parts, from top to bottom."""

    def __init__(self) -> None:
        # For each name, the names that its value was made from.
        self.made_from: dict[str, set[str]] = {}
        self.parts: list[tuple[str, Part]] = []

    def add_cell(self, code: str) -> None:
        names = names_in(code)
        called = reach(names.runs & (names.needs | names.binds), names.functions)
        for name in names.binds:
            self.made_from[name] = names.functions.get(name, called - names.binds)

    def add_part(self, exercise: str, part: Part) -> list[tuple[str, str]]:
        """Returns the earlier parts that check something which this one uses."""
        used = reach(set(part.reads), self.made_from)
        found = [
            (name, earlier.name)
            for name, earlier in self.parts
            if set(earlier.reads) <= used and set(earlier.reads) != set(part.reads)
        ]
        self.parts.append((exercise, part))
        return found
