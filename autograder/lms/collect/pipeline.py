"""`steepest collect`: whatever can refuse a download does so before anything is written."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import partial
from pathlib import Path

from autograder.basics.errors import UserError
from autograder.basics.times import parse_zone
from autograder.lms.class_list import read_class_list
from autograder.lms.collect import identity
from autograder.lms.collect.intake import Intake, refresh
from autograder.lms.collect.notebooks import Reader, notebooks_among, sheet_of
from autograder.lms.collect.rosters import store_roster
from autograder.lms.collect.sorting import Bundle, sort_out
from autograder.lms.files import MAX_FILE_BYTES, File, UnreadableError, files_in, require_room
from autograder.lms.system import Download
from autograder.lms.systems import moodle
from autograder.store.attempts import Shelf
from autograder.store.lateness import Lateness
from autograder.store.ledger import Attempt, Entry, read_ledger, submissions, write_ledger
from autograder.store.members import Members
from autograder.store.roster import Person, Roster
from autograder.store.rulings import Rulings
from autograder.store.term import Term
from autograder.store.timetable import Timetable


@dataclass
class Options:
    roster: Path | None = None
    # Of the times in a download or a worksheet.
    zone: tzinfo | None = None
    layout: str | None = None
    sections: bool | None = None
    force: bool = False


@dataclass
class Collected:
    members: Members
    layout: str = ""
    outcomes: dict[str, str] = field(default_factory=dict)
    # Every file that will not be graded, litter apart, with the reason.
    listed: dict[str, str] = field(default_factory=dict)
    litter: int = 0

    def roster_remarks(self) -> dict[str, str]:
        members = self.members
        in_teams = {p for entry in members.submitted.values() for p in entry.team(members.roster)}
        remarks = {s: "not on the roster" for s in members.submitted if members.is_unplaced(s)}
        for student, person in members.people.items():
            if student not in members.submitted and person not in in_teams:
                remarks[student] = "handed in nothing of their own"
        return remarks


def collect(term: Term, sheet: str, path: Path | None, options: Options) -> Collected:
    """With no path, only the roster is taken."""
    term.release(sheet)
    if path and term.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course folder. Give a folder of students' work alone.")
    if path and path.resolve().is_relative_to(term.root / "submitted"):
        raise UserError(f"Work in {path} is in place already. Run `steepest grade {sheet}`.")
    with term.lock():
        run = _Run(term, sheet, options)
        if path:
            with files_in(path) as files:
                run.take_download(path, files)
        else:
            run.take_roster()
        run.remember_options()
        write_ledger(term, sheet, run.ledger)
    run.report.members = Members(run.ledger, run.roster)
    return run.report


class _Run:
    def __init__(self, term: Term, sheet: str, options: Options) -> None:
        self.term, self.sheet, self.options = term, sheet, options
        self.listed = read_class_list(options.roster) if options.roster else None
        self.ledger, self.roster = submissions(term, sheet), Roster.read(term, sheet)
        self.rulings = Rulings.read(term, sheet)
        remembered = self.rulings.download_zone
        self.zone = options.zone or (parse_zone(remembered) if remembered else None)
        if self.listed:
            self._check_worksheet()
            self.roster = identity.roster_from(self.listed, self.roster, self.ledger)
        self.report = Collected(Members(self.ledger, self.roster))

    def take_roster(self) -> None:
        """A Moodle worksheet also says when the work that is collected was handed in."""
        self._check_roster(list(self.ledger.values()))
        lateness = Lateness(self.term, self.sheet, self.report.members)
        for student, entry in self.ledger.items():
            if (row := self._worksheet_row(entry)) and not entry.is_superseded(self.roster):
                intake = self._intake(student)
                digests = {attempt.digest for attempt in entry.last_round}
                for attempt in entry.last_round:
                    timed = moodle.with_worksheet(attempt, row, self.zone)
                    is_older = timed.local_time < attempt.local_time
                    if not (is_older or entry.has_other_work_at(timed, digests)):
                        attempt.time_came_later |= not attempt.local_time
                        refresh(attempt, timed)
                self.report.outcomes[student] = intake.settle(partial(lateness.is_late, student))

    def take_download(self, path: Path, files: list[File]) -> None:
        report = self.report
        report.layout, bundles, strays = sort_out(self._download(files), self.options.layout)
        if not bundles:
            raise UserError(
                f"{path} holds no student's work. Give a learning system's download, or a folder of"
                " STUDENT/ folders or STUDENT.ipynb files."
            )
        identity.unmask(bundles, self.ledger)
        owners = [bundle.owner for bundle in bundles]
        self._recall_identities(owners)
        self._check_roster(owners)
        self._check_download(path, bundles)
        report.litter = sum(file.is_litter for file in files)
        report.listed = {file.path: "not kept: its name does not say whose" for file in strays}
        ids = identity.student_ids(owners, self.ledger, self.roster)
        # Ids are on record before their folders exist, so a killed run can be run again.
        self.ledger = dict(zip(ids, owners, strict=True)) | self.ledger
        write_ledger(self.term, self.sheet, self.ledger)
        lateness = Lateness(self.term, self.sheet, Members(self.ledger, self.roster))
        reader = Reader(self.term.releases(self.sheet))
        try:
            for student, bundle in zip(ids, bundles, strict=True):
                intake = self._intake(student)
                self._add_what_is_known(self.ledger[student], bundle, is_alone=len(bundles) == 1)
                intake.take(bundle.uploads, reader)
                report.outcomes[student] = intake.settle(partial(lateness.is_late, student))
        finally:
            write_ledger(self.term, self.sheet, self.ledger)

    def remember_options(self) -> None:
        """The zone and the roster hold for the sheet's later downloads too."""
        if self.options.zone:
            self.rulings.download_zone = str(self.options.zone)
            self.rulings.write(self.term, self.sheet)
        if self.options.roster:
            store_roster(self.term, self.sheet, self.roster)

    def _download(self, files: list[File]) -> Download:
        course_zone = Timetable.read(self.term).timezone
        zone = self.zone or (parse_zone(course_zone) if course_zone else None)
        work = [file for file in files if not file.is_litter]
        return Download(
            work, self.sheet, self.roster, set(self.ledger), zone, self.options.sections
        )

    def _intake(self, student: str) -> Intake:
        shelf = Shelf(self.term, self.sheet, student)
        return Intake(self.ledger[student], shelf, self.report.listed, self.options.force)

    def _add_what_is_known(self, entry: Entry, bundle: Bundle, is_alone: bool) -> None:
        """The entry learns where the work came from, and the files when they were handed in."""
        owner = bundle.owner
        if owner.layout != "plain":
            entry.layout, entry.name, entry.number = owner.layout, owner.name, owner.number
            # An older download's number for a file is no longer one that Canvas takes feedback by.
            newest = max((attempt.attachment for attempt in entry.attempts), default=0)
            if not (owner.address.isdecimal() and int(owner.address) < newest):
                entry.address = owner.address
        row = self._worksheet_row(owner)
        is_mended = owner.layout == "plain" and (is_alone or entry.layout != "plain")
        for upload in bundle.uploads:
            if row:
                upload.sent = moodle.with_worksheet(upload.sent, row, self.zone)
            elif is_mended and not (upload.sent.time or upload.sent.time_unread):
                # A file that the instructor has mended is as late as the one that it replaces.
                replaced = entry.current if entry.counting else (entry.last_round or [Attempt()])[0]
                upload.sent = replace(replaced, digest="", passed_over=False)

    def _worksheet_row(self, entry: Entry) -> Person | None:
        """Only from a worksheet given in this run: a stored one may be older than the work."""
        if not (self.listed and entry.layout == "moodle"):
            return None
        return moodle.most_lenient(entry.worksheet_rows(self.roster))

    def _recall_identities(self, owners: list[Entry]) -> None:
        """Whose work a number is has to be said only once. Moodle's numbers do not last."""
        known = {
            entry.source: entry.known_as
            for sheet in self.term.sheets()
            for entry in read_ledger(self.term, sheet).values()
            if entry.known_as and entry.layout != "moodle"
        }
        for owner in owners:
            owner.known_as = known.get(owner.source, "")

    def _check_worksheet(self) -> None:
        if not self.listed or self.listed.system.name != "moodle":
            return
        table = self.listed.table
        if moodle.is_translated(table):
            raise UserError(
                f"{table.path} looks like a Moodle worksheet in another language, so it cannot say"
                f" whose work is late or a draft. {moodle.IN_ENGLISH}. If it is a class list, keep"
                " only its columns of ids, names and email addresses."
            )
        moodle.require_readable_times(table, self.listed.people, bool(self.zone))

    def _check_roster(self, entries: list[Entry]) -> None:
        if self.listed:
            identity.require_same_class(self.listed, self.roster, entries)
        identity.require_no_clash(self.roster, entries)
        has_times = self.report.layout in ("blackboard", "brightspace") or (
            self.listed and any(person.modified for person in self.listed.people)
        )
        if self.options.zone and not has_times:
            raise UserError(
                "--timezone goes with a Blackboard or Brightspace download, or with a Moodle"
                " worksheet as --roster."
            )

    def _check_download(self, path: Path, bundles: list[Bundle]) -> None:
        """Refuses zips within it that would fill the disk, and another sheet's download."""
        total = 0
        sheets: Counter[str | None] = Counter()
        for bundle in bundles:
            for notebook in notebooks_among(bundle.uploads, {}):
                require_room(total := total + min(notebook.file.size, MAX_FILE_BYTES))
                if not (sheets[self.sheet] or self.options.force or sheets.total() >= 50):
                    try:
                        sheets[sheet_of(notebook.file.read())] += 1
                    except UnreadableError:
                        continue
        del sheets[None]
        if not sheets[self.sheet] and sheets.total() >= 3:
            raise UserError(
                f"The notebooks in {path} are {sheets.most_common(1)[0][0]}, not {self.sheet}."
                " To collect them all the same, add --force."
            )
