"""Tells a folder of several students' work from a folder of one student's attempts."""

import re
from collections import defaultdict
from collections.abc import Callable

MAX_DEPTH = 4
# Few students have this many names for their work.
MANY = 5
_COPY = re.compile(r" ?\(\d+\)|-Copy\d+|\.ipynb.*|\.zip$")
_PILE = re.compile(r"submissions?|submitted|students|late|on[ _-]?time|uploads|downloads", re.I)
# With a single piece of work in it, such a folder is a team's.
_SECTION = re.compile(r"(class|cohort|group|lab|section|tutorial)[ _-]?\w{1,2}", re.I)

Folder = tuple[str, ...]
# Whether a name is on the roster, or is that of work which is collected already.
Known = Callable[[str], bool]


def class_folders(work: list[Folder], sheet: str, known: Known, wrapped: bool) -> set[Folder]:
    """``work`` is the path of each notebook or zip. ``wrapped`` is for a zip of one folder."""
    inside: dict[Folder, set[str]] = defaultdict(set)
    for path in work:
        for depth, part in enumerate(path[:MAX_DEPTH]):
            inside[path[:depth]].add(_COPY.sub("", part))
    tops = {path[:1] for path in work}
    all_full = all(len(inside.get(top, ())) >= (2 if wrapped else MANY) for top in tops)
    found: set[Folder] = {()}
    for folder, names in sorted(inside.items())[1:]:
        name = folder[-1]
        if folder[:-1] not in found or known(name) or sheet in names:
            continue
        if (
            _PILE.fullmatch(name)
            or (len(names) > 1 and (name == sheet or _SECTION.fullmatch(name)))
            or sum(map(known, names)) > 1
            or (all_full and folder in tops)
        ):
            found.add(folder)
    return found
