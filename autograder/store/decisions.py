"""Records the instructor's decisions, for students named by any of their ids."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from autograder.basics.errors import UserError
from autograder.basics.times import show_time
from autograder.model.ids import fold, safe_id
from autograder.store.attempts import Shelf, contenders
from autograder.store.lateness import Lateness
from autograder.store.ledger import Attempt, write_ledger
from autograder.store.members import Members, everyone
from autograder.store.roster import Roster
from autograder.store.rulings import Extension, Rulings, read_standing, write_standing
from autograder.store.term import Term
from autograder.store.timetable import Timetable


class ListedAttempt(NamedTuple):
    number: int
    file: str
    when: str
    remark: str
    counts: bool
    # None for a hand-in without a notebook.
    path: Path | None


@contextmanager
def deciding(term: Term, sheet: str) -> Iterator[tuple[Rulings, Members]]:
    term.release(sheet)
    with term.lock():
        rulings = Rulings.read(term, sheet)
        yield rulings, Members.read(term, sheet)
        rulings.write(term, sheet)


def extend(term: Term, sheet: str, who: list[str], extension: Extension | None) -> list[str]:
    """None ends the extension that was given before."""
    with deciding(term, sheet) as (rulings, members):
        # An id from an earlier roster can still be cleared.
        orphans = set() if extension else {s for s in rulings.extensions if not members.find(s)}
        students = [text if text in orphans else _student(members, text) for text in who]
        for given in list(rulings.extensions):
            if (members.find(given) or given) in students:
                del rulings.extensions[given]
        if extension:
            rulings.extensions |= dict.fromkeys(students, extension)
    return students


def extend_always(term: Term, who: list[str], extension: Extension | None) -> list[str]:
    """A standing extension holds for every sheet. None ends it."""
    with term.lock():
        standing, roster, known = read_standing(term), Roster.latest(term), everyone(term)

        def lasting_id(text: str) -> str | None:
            person = roster.find(text)
            return person.lasting_id if person else known.get(fold(text))

        students = []
        for text in who:
            in_canvas, found = roster.canvas.get(text), roster.find(text)
            if in_canvas and found and found is not in_canvas:
                raise UserError(
                    f"{text} is Canvas's number for {in_canvas.name}, and also an id of"
                    f" {found.name}. Give a login, an email address or the full name."
                )
            if not (student := lasting_id(text) or (text if text in standing else None)):
                raise UserError(
                    f"'{text}' is not one student who has handed in work or is on the roster."
                    " Check the id, or run `steepest collect SHEET --roster FILE` first."
                )
            students.append(student)
        standing = {s: e for s, e in standing.items() if (lasting_id(s) or s) not in students}
        write_standing(term, standing | (dict.fromkeys(students, extension) if extension else {}))
    return students


def set_group(term: Term, sheet: str, submitter: str, who: list[str] | None) -> list[str]:
    """With None, the notebook's header decides again."""
    with deciding(term, sheet) as (rulings, members):
        submitter = _submitter(members, submitter)
        rulings.groups.pop(submitter, None)
        if who is None:
            return [submitter]
        others = [_student(members, text, may_be_new=not members.roster.people) for text in who]
        group = list(dict.fromkeys([submitter, *others]))
        # The latest decision about a student is the one that holds.
        rulings.groups = {
            other: [each for each in theirs if (members.find(each) or each) not in group]
            for other, theirs in rulings.groups.items()
            if other not in group
        } | {submitter: group[1:]}
    return group


def identify(term: Term, sheet: str, who: str, on_roster: str) -> tuple[str, str]:
    """Say whose a submission is. Returns its id, and the person's name."""
    with deciding(term, sheet) as (_, members):
        student = _submitter(members, who)
        if not (person := members.roster.find(on_roster)):
            raise UserError(f"'{on_roster}' is not one student on the roster.")
        members.submitted[student].known_as = person.lasting_id
        write_ledger(term, sheet, members.submitted)
    return student, person.name or person.id


def set_time(term: Term, sheet: str, who: str, time: datetime) -> str:
    """It holds for the attempt that now counts."""
    with deciding(term, sheet) as (_, members):
        student, shelf = _shelf(term, sheet, members, who)
        entry = members.submitted[student]
        if not entry.attempts:
            entry.attempts, entry.counting = [Attempt()], 1
        if not entry.counting:
            raise UserError(f"No notebook of {student} counts yet. Run `steepest attempts` first.")
        entry.current.time, entry.current.time_by_hand = time, True
        shelf.put(entry, entry.current)
        write_ledger(term, sheet, members.submitted)
    return student


def attempts(term: Term, sheet: str, who: str) -> list[ListedAttempt]:
    """All that a student has handed in. It changes nothing, and so needs no lock."""
    term.release(sheet)
    members, zone = Members.read(term, sheet), Timetable.read(term).timezone
    student, shelf = _shelf(term, sheet, members, who)
    entry = members.submitted[student]
    is_late = partial(Lateness(term, sheet, members).is_late, student)
    could_count, listed = contenders(entry, is_late), []
    for number, attempt in enumerate(entry.attempts, 1):
        when = attempt.local_time.replace("T", " ") or f"hand-in {attempt.round}"
        when = show_time(attempt.time, zone) if attempt.time else when
        remarks = [attempt.flaw, "late" * is_late(attempt), "passed over" * attempt.passed_over]
        remarks.append("could count" * (attempt in could_count and could_count != [entry.current]))
        remark, counts = ", ".join(filter(None, remarks)), number == entry.counting
        listed.append(
            ListedAttempt(number, attempt.file, when, remark, counts, shelf.path_of(attempt))
        )
    return listed


def choose(term: Term, sheet: str, who: str, number: int | None) -> str:
    """Let one attempt count, with its own time. None keeps the one that counts now."""
    with deciding(term, sheet) as (_, members):
        student, shelf = _shelf(term, sheet, members, who)
        entry = members.submitted[student]
        number = entry.counting if number is None else number
        if not 1 <= number <= len(entry.attempts):
            raise UserError(f"Choose one of {student}'s attempts, from 1 to {len(entry.attempts)}.")
        chosen = entry.attempts[number - 1]
        if chosen.digest and not shelf.path_of(chosen):
            raise UserError(
                f"The file of attempt {number} is gone. Collect it again, with --force."
            )
        for attempt in entry.attempts:
            attempt.passed_over = attempt is not chosen
        entry.confirm(members.roster)
        shelf.put(entry, chosen)
        write_ledger(term, sheet, members.submitted)
    return student


def _shelf(term: Term, sheet: str, members: Members, who: str) -> tuple[str, Shelf]:
    student = _submitter(members, who)
    shelf = Shelf(term, sheet, student)
    shelf.take_stock(members.submitted[student])
    return student, shelf


def _student(members: Members, text: str, may_be_new: bool = False) -> str:
    if student := members.find(text):
        return student
    if may_be_new:
        return safe_id(text)
    raise UserError(
        f"'{text}' is not one student who handed in or is on the roster."
        " Check the id, or run `steepest collect` first."
    )


def _submitter(members: Members, text: str) -> str:
    if (student := _student(members, text)) not in members.submitted:
        raise UserError(f"{student} handed in nothing. Name the one who handed in the notebook.")
    return student
