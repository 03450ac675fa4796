"""What `collect` knows of each submission, beyond the files in `submitted/`."""

import re
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from autograder.basics.files import write_if_changed
from autograder.basics.times import clock_time
from autograder.model.ids import fold, letters, words
from autograder.store.records import read_record, write_record
from autograder.store.roster import Person, Roster
from autograder.store.term import Term

LEDGER = "collected.json"
TIMESTAMP = "timestamp.txt"


@dataclass(eq=False)
class Attempt:
    """One notebook that was handed in, and when. A hand-in without a notebook has no digest."""

    file: str = ""
    digest: str = ""
    # Which of the student's hand-ins it came in: a later one has a higher number.
    round: int = 0
    # Why it counts only if there is nothing better: one of `attempts.FLAWS`.
    flaw: str = ""
    # A person has chosen another.
    passed_over: bool = False

    time: datetime | None = None
    # The instructor has given the time, which then overrules the LMS.
    time_by_hand: bool = False
    # It came with a timestamp.txt that holds no time.
    time_unread: bool = False
    # The time that the LMS gave, which comes without a zone.
    local_time: str = ""
    # That time is from a Moodle worksheet that is newer than the file, and may be a later file's.
    time_came_later: bool = False
    # Canvas's number for the file, which grows with time.
    attachment: int = 0
    # The LMS's own word. None where it has not said.
    late: bool | None = None
    seconds_late: float | None = None
    # The LMS holds this student to a due time of its own.
    extended: bool = False


@dataclass
class Entry:
    # The system that the work came from, then the name and the number that its download gave.
    layout: str = "plain"
    name: str = ""
    number: str = ""
    # What the LMS needs in a file's name to take feedback back, from its latest download.
    address: str = ""
    # The person on the roster, if the instructor has had to say.
    known_as: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    # The number, from 1, of the attempt that is in `submitted/`. 0 if none is.
    counting: int = 0
    # The time in a Moodle worksheet's row, as it was when a person let the collected work count.
    confirmed: str | None = None

    @property
    def source(self) -> tuple[str, str]:
        """What tells this student from the others in a download."""
        return self.layout, self.number or self.name

    @property
    def is_anonymous(self) -> bool:
        return self.number.startswith("anon_")

    @property
    def current(self) -> Attempt:
        """Nothing is known of work that nbgrader's exchange has put in place."""
        return self.attempts[self.counting - 1] if self.counting else Attempt()

    @property
    def last_round(self) -> list[Attempt]:
        last = max((attempt.round for attempt in self.attempts), default=0)
        return [attempt for attempt in self.attempts if attempt.round == last]

    def person(self, roster: Roster) -> Person | None:
        """Whose work this is."""
        if self.known_as and (person := roster.find(self.known_as)):
            return person
        if self.layout == "canvas":
            return roster.canvas.get(self.number) if roster.canvas else self._on_class_list(roster)
        if self.layout == "moodle" and roster.participants:
            # A team's folder has the team's number, which may be some participant's too.
            person = roster.participants.get(self.number)
            if self.team(roster) or not person:
                return None
            shown = letters(self.name)
            return person if letters(person.name) in shown or shown == "participant" else None
        return roster.find(self.name)

    def _on_class_list(self, roster: Roster) -> Person | None:
        """A list may use Canvas's numbers, or other numbers that happen to equal them."""
        person = roster.find(self.number)
        if person and (not person.name or any(w in fold(self.name) for w in words(person.name))):
            return person
        return roster.find(self.name)

    def team(self, roster: Roster) -> list[Person]:
        return roster.team_called(self.name) if self.layout == "moodle" else []

    def worksheet_rows(self, roster: Roster) -> list[Person]:
        """The student's own, or else the team's."""
        return [person] if (person := self.person(roster)) else self.team(roster)

    def worksheet_row(self, roster: Roster) -> Person | None:
        """For what a team's rows all share, such as when the work was handed in."""
        return next(iter(self.worksheet_rows(roster)), None)

    def has_other_work_at(self, timed: Attempt, digests: set[str]) -> bool:
        """Whether what was collected with this one's time before lacks some of these notebooks.

        A time that may be another file's is no ground to disbelieve that work is late.
        """
        known = {
            attempt.digest
            for attempt in self.attempts
            if attempt.local_time == timed.local_time
            if not (attempt.time_came_later and timed.late)
        }
        return bool(timed.local_time and known) and not digests <= known

    def is_superseded(self, roster: Roster) -> bool:
        """Whether a Moodle worksheet tells of a later attempt than any that is collected."""
        known = max((attempt.local_time for attempt in self.last_round), default="")
        row = self.worksheet_row(roster) if known else None
        time = clock_time(row.modified) if row else None
        return bool(time and time.replace(second=0) > datetime.fromisoformat(known))

    def is_confirmed(self, roster: Roster) -> bool:
        row = self.worksheet_row(roster)
        return bool(row and self.confirmed == str(clock_time(row.modified)))

    def confirm(self, roster: Roster) -> None:
        row = self.worksheet_row(roster)
        self.confirmed = str(clock_time(row.modified)) if row else None


def read_ledger(term: Term, sheet: str) -> dict[str, Entry]:
    path = term.records(sheet) / LEDGER
    entries = read_record(path, dict[str, Any]) or {}
    return msgspec.convert({s: _upgraded(entry) for s, entry in entries.items()}, dict[str, Entry])


def _upgraded(entry: dict[str, Any]) -> dict[str, Any]:
    """Format 1 knew of one attempt, and kept its facts in the entry itself."""
    if "attempts" in entry:
        return entry
    attempt = {each.name: entry[each.name] for each in fields(Attempt) if each.name in entry}
    return entry | {"attempts": [attempt], "counting": 1, "address": str(entry["attachment"] or "")}


def write_ledger(term: Term, sheet: str, ledger: dict[str, Entry]) -> None:
    write_record(term.records(sheet) / LEDGER, dict(sorted(ledger.items())))


def submissions(term: Term, sheet: str) -> dict[str, Entry]:
    """Everyone with a folder in `submitted/`, whether `collect` or the exchange made it."""
    ledger = read_ledger(term, sheet)
    return {student: ledger.get(student) or Entry(name=student) for student in term.students(sheet)}


def parse_timestamp(text: str) -> datetime | None:
    """As nbgrader reads one: UTC unless it names a zone. None if it is no time."""
    from dateutil import tz

    day, _, rest = text.strip().partition(" ")
    clock, _, zone = rest.partition(" ")
    try:
        if zone[:1] in "+-":
            time = datetime.fromisoformat(f"{day} {clock}{zone}".strip())
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        named = re.fullmatch(r"[A-Za-z][A-Za-z_/-]*", zone)
        if named and (known := UTC if zone == "UTC" else tz.gettz(zone)):
            return datetime.fromisoformat(f"{day} {clock}").replace(tzinfo=known).astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    return None


def read_time(submitted: Path) -> datetime | None:
    path = submitted / TIMESTAMP
    try:
        return parse_timestamp(path.read_text("utf-8", "replace")) if path.is_file() else None
    except PermissionError:
        return None


def write_time(submitted: Path, time: datetime) -> None:
    write_if_changed(submitted / TIMESTAMP, f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC")
