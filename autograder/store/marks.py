"""Each student's mark for a sheet. What is not known is None, never 0."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Literal

from autograder.basics.errors import UserError
from autograder.model.result import Result
from autograder.store.adjustments import Adjustment
from autograder.store.attempts import NO_NOTEBOOK, contenders
from autograder.store.groups import Group, Groups, Listed
from autograder.store.lateness import Lateness, UnknownLatenessError
from autograder.store.ledger import TIMESTAMP, Attempt, read_time
from autograder.store.members import Members
from autograder.store.problems import Problem
from autograder.store.roster import Person, Roster
from autograder.store.scores import ExerciseScore, Scores, add
from autograder.store.staleness import NOT_GRADED, WORK_CHANGED, why_stale
from autograder.store.submissions import notebooks_in
from autograder.store.term import Term

Status = Literal["graded", "needs_marking", "needs_attention", "missing", "excused"]
_CHOOSE = "Choose with `steepest attempts`"
SEVERAL_NOTEBOOKS = f"several notebooks were handed in together. {_CHOOSE}"
LATER_ATTEMPT = f"a late attempt would replace work that was on time. {_CHOOSE}"
OTHER_ATTEMPT = f"another attempt would now count, as its lateness has changed. {_CHOOSE}"
SUPERSEDED = (
    "Moodle has a later attempt. Collect a new download with the worksheet as --roster,"
    " or keep this attempt with `steepest attempts --keep`"
)
DRAFT = "Moodle calls it a draft, not submitted. To let it count, use `steepest attempts --keep`"
NAMESAKES = "it could be the work of {}, who share a name. Say whose with `steepest identify`"
UNCLAIMED = (
    "it is late, and the extension for {} fits nobody on the roster. Take that back with"
    " --clear, and give it again by the student's present id"
)


@dataclass
class Marks:
    student: str
    name: str
    exercises: dict[str, ExerciseScore]
    status: Status = "missing"
    problems: list[Problem] = field(default_factory=list)
    # Worth the instructor's eye, but the mark stands.
    notes: list[str] = field(default_factory=list)
    # Whose notebook this is, and all who share it.
    submitter: str | None = None
    group: list[str] = field(default_factory=list)
    result: Result | None = None
    person: Person | None = None
    late_penalty: float | None = None
    adjustments: list[Adjustment] = field(default_factory=list)
    # The reason, if the student is excused.
    excused: str | None = None
    total: float | None = None
    # Nobody on the roster gets this mark, and no person has said that this is right.
    is_unplaced: bool = False
    # Why a student who seems to have handed in nothing may belong to this group.
    may_lack_a_partner: str = ""
    # For a student who has handed in nothing: their own due time, and whether the LMS has work.
    deadline: datetime | None = None
    is_uncollected: bool = False

    @property
    def attention(self) -> list[str]:
        return [problem.cause for problem in self.problems]

    @property
    def auto_score(self) -> float | None:
        """Of the checks, with any score that a marker has put in place of the grader's."""
        return self._sum([e.check.points for e in self.exercises.values() if e.check])

    @property
    def manual_score(self) -> float | None:
        """Of the written answers."""
        return self._sum([e.written.points for e in self.exercises.values() if e.written])

    @property
    def auto_max(self) -> float:
        return sum(e.check.max_points for e in self.exercises.values() if e.check)

    @property
    def max_total(self) -> float:
        return sum(exercise.max_score for exercise in self.exercises.values())

    @property
    def adjustment(self) -> float:
        return sum(each.points for each in self.adjustments)

    @property
    def share(self) -> float | None:
        """Of the points in this student's own handout, which may be from before an amendment."""
        if self.total is None:
            return None
        return self.total / self.max_total if self.max_total else 1

    def _sum(self, scores: list[float | None]) -> float | None:
        return add(scores) if scores or self.total is not None else None


def class_marks(term: Term, sheet: str, roster: Roster | None = None) -> list[Marks]:
    """One for each student who handed in, each member of a group, and the rest of the roster."""
    return list(stream_marks(term, sheet, roster))


def stream_marks(term: Term, sheet: str, roster: Roster | None = None) -> Iterator[Marks]:
    """`class_marks`, with the details of only one student in memory at a time."""
    return _Class(term, sheet, roster).marks()


def require_graded(sheet: str, marks: list[Marks]) -> None:
    """For the steps that come after grading."""
    if all(each.status in ("missing", "excused") and not each.submitter for each in marks):
        raise UserError(f"Nothing is collected yet. Run `steepest collect {sheet} PATH` first.")
    handed_in = [each.attention for each in marks if each.submitter]
    if handed_in and all(NOT_GRADED in causes or WORK_CHANGED in causes for causes in handed_in):
        raise UserError(f"The work is not graded yet. Run `steepest grade {sheet}` first.")


class _Class:
    def __init__(self, term: Term, sheet: str, roster: Roster | None) -> None:
        self.term, self.sheet = term, sheet
        self.scores = Scores(term, term.release(sheet))
        self.members = Members.read(term, sheet, roster)
        self.lateness = Lateness(term, sheet, self.members, self.scores.extensions)
        self.stale: dict[str, str] = {}
        # Only as much of each result is held for the whole class as decides the groups.
        self.headers: dict[str, Listed] = {}
        for student in self.members.submitted:
            result = self.scores.result(student)
            self.stale[student] = why_stale(term, self.scores, student, result)
            self.headers[student] = Listed(result.ids, result.names) if result else Listed([], [])

    def marks(self) -> Iterator[Marks]:
        groups = Groups(self.term, self.sheet, self.members).by_student(self.headers)
        students = sorted({*groups, *self.members.people, *self.scores.excused})
        return (self._marks(student, groups.get(student)) for student in students)

    def _marks(self, student: str, group: Group | None) -> Marks:
        submitter = group.submitter if group else ""
        stale = self.stale.get(submitter, "")
        result = None if stale else self.scores.result(submitter)
        exercises = self.scores.exercises(
            "" if stale else submitter, result.not_set if result else ()
        )
        marks = Marks(student, self.members.name(student), exercises, result=result)
        marks.person = self.members.people.get(student)
        marks.adjustments = self.scores.adjustments.get(student, [])
        marks.excused = self.scores.excused.get(student)
        if group:
            self._assess(marks, group)
        else:
            self._note_absence(marks)
        if marks.excused is not None:
            marks.status, marks.problems = "excused", []
            marks.total = marks.late_penalty = None
        return marks

    def _note_absence(self, marks: Marks) -> None:
        marks.deadline = self.lateness.deadline(marks.student)
        if marks.person and marks.person.status.lower().startswith("submitted"):
            marks.is_uncollected = True
            marks.notes.append("Moodle has work that is not collected")
        if marks.adjustments:
            marks.notes.append("has an adjustment, but no work to add it to")

    def _assess(self, marks: Marks, group: Group) -> None:
        submitter, members = group.submitter, self.members
        marks.submitter, marks.group = submitter or None, group.members
        marks.problems, marks.notes = list(group.problems), list(group.notes)
        marks.may_lack_a_partner = group.may_lack_a_partner
        if members.roster.people and not marks.person:
            marks.notes.append("not on the roster")
            marks.is_unplaced = not (group.is_ruled or members.people.keys() & group.members)
        share = 0.0
        if submitter:
            attempt = self._attempt(submitter)
            choices = self._choices(submitter, marks)
            if stale := self.stale[submitter]:
                marks.problems = [*choices, Problem("stale", stale)]
            else:
                marks.problems += choices
                # With no notebook chosen yet, there is nothing to say of its scores or its time.
                if not choices or members.submitted[submitter].counting:
                    marks.problems += _unknown_scores(marks.exercises, marks.result)
                    share = self._share_lost(attempt, group, marks)
            if submitter in self.scores.flagged:
                marks.notes.append("flagged by a marker")
        earned = add(exercise.score for exercise in marks.exercises.values())
        if marks.problems:
            marks.status = "needs_attention"
        elif earned is None:
            marks.status = "needs_marking"
        else:
            marks.status, marks.late_penalty = "graded", round(share * max(earned, 0), 2)
            total = earned - min(marks.late_penalty, max(earned, 0))
            marks.total = round(max(total + marks.adjustment, min(total, 0)), 6)

    def _attempt(self, submitter: str) -> Attempt:
        """The one that counts. Its timestamp.txt has the last word, as it has for nbgrader."""
        folder = self.term.submitted(submitter, self.sheet)
        attempt = self.members.submitted[submitter].current
        attempt.time = read_time(folder)
        with suppress(PermissionError):  # Grading reports a folder that cannot be read.
            attempt.time_unread = not attempt.time and (
                attempt.time_unread or (folder / TIMESTAMP).exists()
            )
        return attempt

    def _choices(self, submitter: str, marks: Marks) -> list[Problem]:
        """What a person has still to decide about which work this is, and whose."""
        entry, roster, problems = self.members.submitted[submitter], self.members.roster, []
        is_late = partial(self.lateness.is_late, submitter)
        could_count = contenders(entry, is_late)
        if len(entry.attempts) > 1 and could_count != [entry.current]:
            rounds = {attempt.round for attempt in could_count}
            cause = SEVERAL_NOTEBOOKS if len(could_count) > len(rounds) else LATER_ATTEMPT
            problems.append(Problem("attempt", OTHER_ATTEMPT if len(could_count) == 1 else cause))
        elif marks.result and marks.result.attention and self._has_several_in_place(submitter):
            problems.append(Problem("attempt", SEVERAL_NOTEBOOKS))
        if any(
            a.flaw == NO_NOTEBOOK and a is not entry.current and is_late(a) for a in entry.attempts
        ):
            marks.notes.append("some files came late, without a notebook")
        row = entry.worksheet_row(roster)
        is_superseded = entry.is_superseded(roster) and not entry.current.time_by_hand
        if row and (row.is_draft or is_superseded) and not entry.is_confirmed(roster):
            problems.append(Problem("draft", DRAFT if row.is_draft else SUPERSEDED))
        if entry.layout == "brightspace" and not row and (people := roster.namesakes(entry.name)):
            whom = " or ".join(person.lasting_id for person in people)
            problems.append(Problem("identity", NAMESAKES.format(whom)))
        return problems

    def _has_several_in_place(self, submitter: str) -> bool:
        """As nbgrader's exchange may leave them, with none that has the sheet's name."""
        try:
            names = [path.name for path in notebooks_in(self.term.submitted(submitter, self.sheet))]
        except OSError:
            return False
        return len(names) > 1 and f"{self.sheet}.ipynb" not in names

    def _share_lost(self, attempt: Attempt, group: Group, marks: Marks) -> float:
        lateness, submitter = self.lateness, group.submitter
        if not lateness.policy.has_penalty:
            if lateness.is_late(submitter, attempt):
                marks.notes.append("late, and no penalty is set (see `steepest late`)")
            return 0
        if lateness.is_waived({submitter, *group.members}):
            return 0
        if attempt.time_unread:
            cause = f"{TIMESTAMP} holds no time. Give one with `steepest handed-in`"
            marks.problems.append(Problem("time", cause))
        elif not attempt.time and self.members.submitted[submitter].layout == "plain":
            marks.notes.append("taken as on time, since no time of handing in is known")
        try:
            share = lateness.share_lost(submitter, attempt, group.members)
        except UnknownLatenessError as error:
            marks.problems.append(Problem("time", str(error)))
            return 0
        if share and lateness.unclaimed:
            marks.problems.append(Problem("time", UNCLAIMED.format(", ".join(lateness.unclaimed))))
        return share


def _unknown_scores(exercises: dict[str, ExerciseScore], result: Result | None) -> list[Problem]:
    """The grader's causes stand until a marker has scored, by hand, all that it could not."""
    causes = result.attention if result else []
    cells = [(exercise.name, cell) for exercise in exercises.values() for cell in exercise.cells]
    too_high = [
        f"{name} has {cell.too_high:g} of {cell.max_points:g} points"
        for name, cell in cells
        if cell.too_high is not None
    ]
    unknown = [
        name
        for name, cell in cells
        if cell.points is None and not cell.waits_for_marker and cell.too_high is None
    ]
    checks = [exercise.check for exercise in exercises.values() if exercise.check]
    if unknown:
        causes = causes or [f"there is no score for {', '.join(dict.fromkeys(unknown))}"]
    elif any(check.by_hand for check in checks) or all(cell.by_hand for _, cell in cells):
        causes = []
    return [Problem("scores", cause) for cause in too_high + causes]
