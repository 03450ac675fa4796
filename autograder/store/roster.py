"""The class list: who is on it, and the ids by which each of them may be named."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.model.ids import fold, words
from autograder.store.records import read_record, write_record
from autograder.store.term import Term

ROSTER = "roster.json"


@dataclass(eq=False)
class Person:
    id: str
    name: str = ""
    # Any of "canvas", "login", "number" and "email".
    keys: dict[str, str] = field(default_factory=dict)
    # From a Moodle worksheet, and true of one assignment only.
    participant: str = ""
    team: str = ""
    status: str = ""
    modified: str = ""
    due: str = ""
    is_draft: bool = False
    row: int = 0

    @property
    def known_ids(self) -> list[str]:
        """Not Canvas's number for them, which students do not know, and may equal another's id."""
        return [self.keys[kind] for kind in ("login", "email", "number") if kind in self.keys]

    @property
    def lasting_id(self) -> str:
        """The id that a later roster, even from another system, is likeliest to know them by."""
        return next(iter(self.known_ids), self.id)


class Roster:
    def __init__(self, people: list[Person]) -> None:
        self.people = people
        self.participants = {p.participant: p for p in people if p.participant}
        self.canvas = {p.keys["canvas"]: p for p in people if "canvas" in p.keys}
        # The members of each team, by the words of its name, and then by its whole name.
        self.teams: dict[str, dict[str, list[Person]]] = defaultdict(dict)
        # From the surest way to name someone to the least sure.
        self._indexes: list[dict[str, set[Person]]] = [defaultdict(set) for _ in range(4)]
        exact, loose, internal, named = self._indexes
        for person in people:
            for key in map(fold, person.known_ids):
                exact[key].add(person)
                loose[_loose(key)].add(person)
            internal[fold(person.id)].add(person)
            named[_name(person.name)].add(person)
            # Some Brightspace sites put the login before the name.
            named[_name(f"{person.keys.get('login', '')} {person.name}")].add(person)
            if person.team:
                self.teams[_team_words(person.team)].setdefault(person.team, []).append(person)

    def find(self, text: str) -> Person | None:
        """The one person whom an id, a login, an address or a full name can mean."""
        if not self.people:
            return None
        key = fold(text)
        local = key if "@" in key else _loose(key)
        for index, wanted in zip(self._indexes, (key, local, key, _name(text)), strict=True):
            if wanted and (found := index.get(wanted)):
                return next(iter(found)) if len(found) == 1 else None
        return None

    def team_called(self, folder: str) -> list[Person]:
        """Nobody, if the folder's name could be several teams'."""
        teams = self.teams.get(_team_words(folder), {})
        found = [
            members
            for name, members in teams.items()
            if len(teams) == 1 or _as_folder(name) == _as_folder(folder)
        ]
        return found[0] if len(found) == 1 else []

    def has_class_of(self, other: "Roster") -> bool:
        """Whether the two list the same people, by the same ids."""
        ours, theirs = ({p.id: (p.name, p.keys) for p in each.people} for each in (self, other))
        return ours == theirs

    def namesakes(self, name: str) -> list[Person]:
        """Those who have this name, if several do."""
        found = self._indexes[-1].get(_name(name), set())
        return sorted(found, key=lambda person: person.id) if name and len(found) > 1 else []

    @classmethod
    def read(cls, term: Term, sheet: str) -> "Roster":
        """The roster given for this sheet, or else the last one given for any."""
        people = read_record(term.records(sheet) / ROSTER, list[Person])
        return cls.latest(term) if people is None else cls(people)

    @staticmethod
    def is_given_for(term: Term, sheet: str) -> bool:
        return (term.records(sheet) / ROSTER).exists()

    @classmethod
    def latest(cls, term: Term) -> "Roster":
        return cls(read_record(term.root / "records" / ROSTER, list[Person]) or [])

    def write(self, term: Term, sheet: str) -> None:
        write_record(term.records(sheet) / ROSTER, self.people)

    def make_latest(self, term: Term) -> None:
        """It then serves every sheet that has no roster of its own."""
        lasting = [Person(person.id, person.name, person.keys) for person in self.people]
        write_record(term.root / "records" / ROSTER, lasting)


def _as_folder(team: str) -> str:
    """The same for a team's name in a worksheet and in a file name, which lacks these marks."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", team).replace("_", " ").split())


def _team_words(team: str) -> str:
    """Unzipping may change other marks too, so they count only to tell `C++` from `C#`."""
    return " ".join(words(_as_folder(team)))


def _loose(key: str) -> str:
    """An address without its domain, or a number without the zeros that spreadsheets drop."""
    return key.lstrip("0") if key.isdecimal() else key.partition("@")[0]


def _name(name: str) -> str:
    return " ".join(sorted(words(name)))
