"""Turns IPython's own syntax into Python, in a time that grows only as the cell does."""

import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from IPython.core.inputtransformer2 import TransformerManager

_MAY_HOLD_MAGIC = re.compile(r"[%!?]|^\s*[,;/]")
# The start of `%matplotlib inline`, `files = !ls` or `?np.sum`. The rest need not be Python.
_COMMAND = re.compile(r"[ \t]*+([\w, ]++= *+)?[%!?]")


class Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """IPython reads all that it is given again for each magic, so it gets one at a time."""
        if not _may_hold_magic(lines):
            return lines
        transformed: list[str] = []
        for statement in _logical_lines(lines):
            is_suspect = _may_hold_magic(statement)
            transformed += super().do_token_transforms(statement) if is_suspect else statement
        return transformed


def _may_hold_magic(lines: list[str]) -> bool:
    return any(map(_MAY_HOLD_MAGIC.search, lines))


def _logical_lines(lines: list[str]) -> Iterator[list[str]]:
    """Each line, with those that continue it after a backslash, in brackets or in a string."""
    start = 0
    while start < len(lines):
        find_end = _end_of_command if _COMMAND.match(lines[start]) else _end_of_python
        end = find_end(lines, start)
        yield lines[start:end]
        start = end


def _end_of_command(lines: list[str], start: int) -> int:
    ends = (n + 1 for n in range(start, len(lines)) if not lines[n].endswith("\\\n"))
    return next(ends, len(lines))


def _end_of_python(lines: list[str], start: int) -> int:
    rest = (lines[n] for n in range(start, len(lines)))
    if lines[start].lstrip()[:1] in ("", "#"):
        return start + 1
    with suppress(SyntaxError, tokenize.TokenError):
        for token in tokenize.generate_tokens(lambda: next(rest, "")):
            if token.type == tokenize.NEWLINE:
                return start + token.end[0]
    return len(lines)
