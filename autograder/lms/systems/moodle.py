"""Moodle, after `mod/assign/` in its source: the downloader, grading table and importers."""

import re
from dataclasses import replace
from datetime import tzinfo
from statistics import mode

from autograder.basics.errors import UserError
from autograder.basics.tables import as_cell, to_csv
from autograder.basics.times import clock_time
from autograder.lms.files import File
from autograder.lms.system import (
    NO_STUDENT,
    Column,
    Download,
    System,
    Upload,
    key_columns,
    people_in,
)
from autograder.lms.table import Table, column, number
from autograder.model.ids import fold, words
from autograder.store.ledger import Attempt, Entry
from autograder.store.members import Members
from autograder.store.roster import Person

_FOLDER = re.compile(r"(.*?)(?:_([0-9]{1,12}))?_assignsubmission_[a-z0-9]+(?:_(.*))?", re.S)
# "Participant 12", in any language.
_PARTICIPANT = re.compile(r"\s*\D{2,40}([0-9]{1,12})\s*")
_TIME_OR_DASH = re.compile(r"^\s*-\s*$|\d:\d\d")
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "min": 60, "sec": 1}
_SPAN = r"(\d{1,4}) (year|day|hour|min|sec)s?"
# Moodle needs the first and the last. Any column of comments would be imported too.
_UPLOADED = ("Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)")
IN_ENGLISH = "Download it in English (add &lang=en to the page's address)"


class Moodle(System):
    name = "moodle"
    has_ceiling = True
    feedback_advice = (
        "Upload the marks first, or Moodle will skip them as out of date. Then upload this with"
        ' "Upload multiple feedback files in a zip".'
    )

    def uploads(self, download: Download) -> list[Upload]:
        return [each for file in download.files if (each := _upload(file))]

    def is_gradebook(self, header: list[str], first_row: list[str]) -> bool:
        if column(header, "identifier") is not None and column(header, "grade") is not None:
            return True
        # In another language: a participant, later a maximum, and after that a time or a dash.
        maximum = next((i for i, cell in enumerate(first_row) if i >= 3 and number(cell)), None)
        return (
            len(header) == len(first_row) >= 7
            and all(header)
            and not re.search(r"\d", header[0])
            and bool(_PARTICIPANT.fullmatch(first_row[0]))
            and maximum is not None
            and any(map(_TIME_OR_DASH.search, first_row[maximum:]))
        )

    def people(self, table: Table) -> list[Person]:
        is_english = not is_translated(table)
        # In any language, the participant comes first and the name second.
        identifier = table.column("identifier") if is_english else 0
        name = table.column("full name") if is_english else 1
        people = people_in(table, key_columns(table) if is_english else {}, name)
        titles = "group", "status", "last modified submission", "due date"
        columns = [table.cells(identifier), *(table.cells(table.column(t)) for t in titles)]
        for person, text, *about in zip(people, *columns, strict=True):
            if not (found := _PARTICIPANT.fullmatch(text)):
                problem = f"'{text[:40]}' is not like 'Participant 123'."
                raise table.refuse(person.row, f"{problem} {NO_STUDENT}")
            person.id = person.participant = found[1]
            if is_english:
                person.team, person.status, person.modified, person.due = about
                person.is_draft = fold(person.status).startswith(("draft", "reopened"))
        return people

    def only_column(self, table: Table, sheet: str, wanted: str | None) -> Column:
        if is_translated(table):
            grade = table.column(wanted) if wanted else None
            if grade is None or grade + 1 == len(table.header):
                raise UserError(
                    f"{table.path} looks like a Moodle worksheet in another language. Name its"
                    f" column of grades with --column. There are: {', '.join(table.header[:40])}."
                )
            beside: int | None = grade + 1
        else:
            grade, beside = table.column("grade") or 0, table.column("maximum grade")
        if not (maximum := number(mode(table.cells(beside)))):
            raise UserError(
                f"{table.path} has no maximum beside '{table.header[grade]}'."
                " Is the assignment graded in points?"
            )
        return Column(grade, table.header[grade], maximum=maximum)

    def why_unwritable(self, table: Table, row: int, column: Column, is_excused: bool) -> str:
        can_change = table.column("grade can be changed")
        if can_change is not None and fold(table.rows[row][can_change]) == "no":
            return "locked in Moodle"
        return super().why_unwritable(table, row, column, is_excused)

    def to_upload(self, table: Table, column: Column, marks: dict[int, float | None]) -> bytes:
        """Moodle reads a decimal point in every language, but in English "7,5" is 7."""
        if is_translated(table):
            places = range(len(table.header))
            times = [i for i in places if all(map(_TIME_OR_DASH.search, table.cells(i)))]
            kept = {i: table.header[i] for i in sorted({0, 1, column.place, *times})}
        else:
            kept = {i: title for title in _UPLOADED if (i := table.column(title)) is not None}
        rows = [
            [as_cell(mark) if i == column.place else table.rows[row][i].strip() for i in kept]
            for row, mark in sorted(marks.items())
        ]
        return to_csv([list(kept.values()), *rows], bom=True)

    def may_share_feedback(self, members: Members, submitter: str) -> bool:
        """Only the worksheet can tell a team's folder from a participant's."""
        roster = members.roster
        return bool(members.submitted[submitter].team(roster)) or not roster.participants

    def feedback_prefix(self, members: Members, student: str) -> str | None:
        """Moodle takes the number after the first underscore: a participant's, or else a team's."""
        person, entry = members.people.get(student), members.submitted.get(student)
        number = entry.number if entry and entry.layout == self.name else ""
        if not (number or members.roster.teams) and person:
            number = person.participant
        name = "".join(filter(str.isalpha, words(members.name(student)))) or "student"
        return f"{name}_{number}_assignsubmission_file_/" if number else None


def is_translated(table: Table) -> bool:
    return table.column("identifier") is None or table.column("grade") is None


def _upload(file: File) -> Upload | None:
    for part in file.parts:
        if "_assignsubmission_" in part and (found := _FOLDER.fullmatch(part[:1000])):
            name = found[3] if part == file.parts[-1] and found[3] else file.parts[-1]
            return Upload(Entry("moodle", found[1], found[2] or ""), file, name)
    return None


def with_worksheet(attempt: Attempt, row: Person, zone: tzinfo | None) -> Attempt:
    """The attempt, with what a worksheet's row says of when it was handed in."""
    time, own_due = clock_time(row.modified), clock_time(row.due)
    seconds, has_extension = _seconds_late(row.status), "extension granted" in row.status.lower()
    # Once anyone has an override, each row has its own due time. An extension comes before it.
    if time and own_due and not has_extension and time != own_due:
        seconds = (seconds or (time - own_due).total_seconds()) if time > own_due else None
    attempt = replace(attempt, seconds_late=seconds, late=seconds is not None)
    attempt.extended = has_extension or bool(own_due)
    if time:
        attempt.local_time = time.isoformat()
        if zone and not attempt.time_by_hand:
            attempt.time = time.replace(tzinfo=zone)
    return attempt


def most_lenient(rows: list[Person]) -> Person | None:
    """Of a team's rows, the one with the longest extension. A row without work tells no time."""
    submitted = [r for r in rows if r.status and not fold(r.status).startswith("no submission")]
    return min(
        submitted,
        key=lambda row: with_worksheet(Attempt(), row, None).seconds_late or 0,
        default=None,
    )


def require_readable_times(table: Table, people: list[Person], need_all: bool) -> None:
    """A due time that went unread would cost its student marks."""
    for person in people:
        for text in (person.due, person.modified) if need_all or person.due else ():
            if text not in ("", "-") and not clock_time(text):
                problem = f"'{text}' is not a time that can be read in just one way."
                raise table.refuse(person.row, f"{problem} Use Moodle's own file.")


def _seconds_late(status: str) -> float | None:
    """From a status such as "Submitted for grading - 1 day 2 hours late"."""
    if not (found := re.search(rf"(?:{_SPAN} ){{1,2}}late\b", " ".join(status.lower().split()))):
        return None
    # Moodle rounds down to two units, so "1 day late" is into the second day.
    return sum(int(count) * _SECONDS[unit] for count, unit in re.findall(_SPAN, found[0])) + 0.5
