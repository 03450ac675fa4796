"""Each student's course mark: the weighted mean of their shares of each sheet's points."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import product
from typing import NamedTuple

from autograder.model.ids import fold
from autograder.store.ledger import Entry
from autograder.store.marks import Marks, stream_marks
from autograder.store.roster import Person, Roster
from autograder.store.term import Term
from autograder.store.timetable import Timetable

_MAY_BE = "not in its class, but may be its student {}. Give the earlier sheet a new --roster"


class Part(NamedTuple):
    """One student's result on one sheet."""

    status: str
    total: float | None = None
    # From 0 to 1, or more with an adjustment. None while it is not known.
    share: float | None = None
    # Why it is not known.
    waiting: str = ""


@dataclass
class CourseMarks:
    student: str
    name: str
    parts: dict[str, Part] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    # Out of 100.
    mark: float | None = None
    # Each sheet that the mark waits for, with the reason.
    waiting: dict[str, str] = field(default_factory=dict)
    # By sheet, what is worth the instructor's eye, such as a partner whose id was mistyped.
    notes: dict[str, list[str]] = field(default_factory=dict)
    # The kinds of id by which a roster knows them, such as "login", or else only "name".
    id_kinds: frozenset[str] = frozenset()


class CourseTable(NamedTuple):
    # The released sheets, in the timetable's order.
    sheets: list[str]
    collected: list[str]
    weights: dict[str, float]
    students: list[CourseMarks]


def course_marks(term: Term, so_far: bool = False) -> CourseTable:
    """With ``so_far``, a sheet that has no work collected is left out of the mark."""
    timetable, released = Timetable.read(term).with_released(term), term.sheets()
    sheets = [sheet for sheet in timetable.sheets if sheet in released]
    collected = [sheet for sheet in sheets if term.students(sheet)]
    weights = {s: w for s, w in timetable.weights().items() if s in collected or not so_far}
    students = _Students(Roster.latest(term))
    # What a sheet gives to a student who is not among its marks.
    if_absent = dict.fromkeys(timetable.sheets, Part("", waiting="not released"))
    if_absent |= dict.fromkeys(sheets, Part("", waiting="not collected"))
    for sheet in collected:
        if_absent[sheet] = _add_sheet(term, sheet, students)
    droppable = {sheet for sheet, row in timetable.sheets.items() if row.droppable}
    doubles = _possible_doubles(students.all.values())
    for each in students.all.values():
        doubted = {
            sheet: Part("missing", waiting=_MAY_BE.format(other))
            for sheet, other in doubles[_Kind.of(each)].items()
            if not if_absent[sheet].waiting
        }
        each.parts = if_absent | doubted | each.parts
        _weigh(each, weights, droppable, timetable.drop_lowest)
    in_order = sorted(students.all.values(), key=lambda each: each.student)
    return CourseTable(sheets, collected, weights, in_order)


class _Students:
    """Joins up one student's marks, though their id may differ from one sheet to the next."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.all: dict[Person | str, CourseMarks] = {}
        self.ids: set[str] = set()

    def of(self, marks: Marks) -> CourseMarks:
        key = self._on_roster(marks) or fold(marks.student)
        if key not in self.all:
            student = marks.student
            while student in self.ids:
                student += "_"
            self.ids.add(student)
            id_kinds = frozenset((marks.person.keys or ["name"]) if marks.person else ())
            self.all[key] = CourseMarks(student, marks.name, id_kinds=id_kinds)
        return self.all[key]

    def _on_roster(self, marks: Marks) -> Person | None:
        """The sheet may have had an earlier roster, or none."""
        roster, person = self.roster, marks.person
        if person is None:
            return roster.canvas.get(marks.student) or roster.find(marks.student)
        if same := roster.canvas.get(person.keys.get("canvas", "")):
            return same
        return next(filter(None, map(roster.find, person.known_ids or [person.id])), None)


class _Kind(NamedTuple):
    """As much of a row as says whether it may be the same person as another."""

    sheets: frozenset[str]
    id_kinds: frozenset[str]
    is_anonymous: bool

    @classmethod
    def of(cls, row: CourseMarks) -> "_Kind":
        return cls(frozenset(row.parts), row.id_kinds, Entry(number=row.student).is_anonymous)

    def may_be(self, other: "_Kind") -> bool:
        """They are in no sheet's class together, and no id that lasts tells them apart."""
        if not self.sheets.isdisjoint(other.sheets):
            return False
        if self.is_anonymous or other.is_anonymous:
            return True
        # Names and addresses change. Logins and numbers do only with the kind of roster.
        return self.id_kinds != other.id_kinds or self.id_kinds in ({"email"}, {"name"})


def _possible_doubles(rows: Iterable[CourseMarks]) -> dict[_Kind, dict[str, str]]:
    """For each kind of row, the sheets that have work which may be theirs, and whose it is now."""
    # One submitter of each kind will do for a sheet.
    submitters: dict[_Kind, dict[str, str]] = defaultdict(dict)
    for row in rows:
        handed_in = (sheet for sheet, part in row.parts.items() if part.status != "missing")
        submitters[_Kind.of(row)] |= dict.fromkeys(handed_in, row.student)
    doubles: dict[_Kind, dict[str, str]] = defaultdict(dict)
    # With no roster there may be many kinds, and ids are all that there is to go by.
    if any(kind.id_kinds or kind.is_anonymous for kind in submitters):
        for kind, other in product(submitters, repeat=2):
            doubles[kind] |= submitters[other] if kind.may_be(other) else {}
    return doubles


def _add_sheet(term: Term, sheet: str, students: _Students) -> Part:
    """Returns the part of a student who is not among this sheet's marks."""
    is_group_work = term.release(sheet).group > 1
    found: dict[str, list[Part]] = defaultdict(list)
    rows, absent, doubt = {}, {}, ""
    for marks in stream_marks(term, sheet):
        row = students.of(marks)
        rows[row.student], row.notes[sheet] = row, marks.notes
        if marks.status == "missing":
            absent[row.student] = marks.deadline, marks.is_uncollected
            continue
        waiting = "" if marks.status in ("graded", "excused") else marks.status
        found[row.student].append(Part(marks.status, marks.total, marks.share, waiting))
        if marks.is_unplaced:
            doubt = f"missing, but {marks.student}'s work is not matched to the roster"
            doubt += ". Use `steepest identify`, or `steepest group` if they have left"
        elif marks.may_lack_a_partner:
            doubt = f"missing, but {marks.submitter}'s header {marks.may_lack_a_partner}"
            doubt += f". Run `steepest group {sheet} {marks.submitter}`, adding any partners"
        elif is_group_work and marks.status == "needs_attention" and not doubt:
            doubt = "missing, but may be in a group whose work needs attention"
    for student, (deadline, is_uncollected) in absent.items():
        why = "not collected" if is_uncollected else doubt
        rows[student].parts[sheet] = _missing(deadline, why)
    for student, parts in found.items():
        twice = Part("needs_attention", waiting="has two marks, under different ids")
        rows[student].parts[sheet] = parts[0] if len(set(parts)) == 1 else twice
    return _missing(term.due(sheet), doubt)


def _missing(deadline: datetime | None, doubt: str) -> Part:
    """Missing work counts as 0, once it is known to be missing."""
    if deadline and deadline > datetime.now(UTC):
        return Part("missing", waiting="not due yet")
    return Part("missing", waiting=doubt) if doubt else Part("missing", share=0)


def _weigh(
    student: CourseMarks, weights: dict[str, float], droppable: set[str], drop_lowest: int
) -> None:
    parts = {s: student.parts[s] for s in weights if student.parts[s].status != "excused"}
    student.waiting = {sheet: part.waiting for sheet, part in parts.items() if part.waiting}
    if student.waiting or not parts:
        return
    shares = {sheet: part.share or 0 for sheet, part in parts.items()}
    candidates = [sheet for sheet in shares if sheet in droppable]
    count = min(drop_lowest, len(candidates), len(shares) - 1)
    student.dropped, mean = best_to_drop(shares, weights, candidates, count)
    student.mark = round(100 * mean, 2)


def best_to_drop(
    shares: dict[str, float], weights: dict[str, float], candidates: list[str], count: int
) -> tuple[list[str], float]:
    """The sheets whose leaving out gives the highest mean, and that mean.

    With unequal weights these need not have the lowest shares. Each pass leaves out those that
    pull furthest below the best mean so far, until it stops rising (Dinkelbach's method).
    """
    best: tuple[list[str], float] = [], float("-inf")
    mean = 0.0
    while True:
        pull = {sheet: weights[sheet] * (shares[sheet] - mean) for sheet in candidates}
        dropped = sorted(candidates, key=pull.__getitem__)[:count]
        kept = [sheet for sheet in shares if sheet not in dropped]
        mean = sum(weights[s] * shares[s] for s in kept) / sum(weights[s] for s in kept)
        if mean <= best[1]:
            return best
        best = dropped, mean
