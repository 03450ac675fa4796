"""How late an attempt is, after extensions, and how much of its score that costs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from math import ceil

from autograder.basics.times import in_zone
from autograder.model.ids import fold
from autograder.store.ledger import Attempt
from autograder.store.members import Members, everyone
from autograder.store.roster import Roster
from autograder.store.rulings import Extension, Rulings, read_standing
from autograder.store.term import Term
from autograder.store.timetable import Timetable

DAY = 86_400
# No clock on Earth is further from UTC.
_WIDEST_ZONE = timedelta(hours=14)
_AMOUNT_UNKNOWN = (
    "it is late, but the LMS does not say by how much. Give the time with"
    " `steepest handed-in`, or use `steepest extend --waive`"
)


class UnknownLatenessError(Exception):
    """The penalty depends on something that we have not been told. The message says what."""


class Lateness:
    """One sheet's due time, late policy and extensions."""

    def __init__(
        self,
        term: Term,
        sheet: str,
        members: Members,
        in_gradebook: Mapping[str, timedelta] | None = None,
    ) -> None:
        """``in_gradebook`` has the extensions that were given through nbgrader."""
        rulings, timetable = Rulings.read(term, sheet), Timetable.read(term)
        self.members, self.due, self.zone = members, term.due(sheet), timetable.timezone
        self.policy = rulings.policy(timetable.row(sheet).late)
        self.extensions: dict[str, list[Extension]] = defaultdict(list)
        self.standing: dict[str, Extension] = {}
        # The ids that were given an extension under an earlier roster, and are now nobody's.
        self.unclaimed: list[str] = []
        for given, extension in rulings.extensions.items():
            if student := members.find(given):
                self.extensions[student].append(extension)
            else:
                self.unclaimed.append(given)
        for student, extra in (in_gradebook or {}).items():
            self.extensions[student].append(Extension(days=extra.total_seconds() / DAY))
        if standing := read_standing(term):
            known, latest = everyone(term), Roster.latest(term)
            for given, extension in standing.items():
                # This sheet may have an earlier roster, which knows the student by other ids.
                person = latest.find(given)
                ids = [given, *([*person.known_ids, person.id] if person else [])]
                find = members.in_header if person else members.find
                if student := next(filter(None, map(find, ids)), None):
                    self.standing[student] = extension
                elif fold(given) not in known and not person:
                    self.unclaimed.append(given)

    def share_lost(self, submitter: str, attempt: Attempt, students: Iterable[str]) -> float:
        """From 0 to 1. A group has the longest extension of any of its ``students``."""
        if not self.policy.has_penalty:
            return 0
        seconds = self._seconds_late(submitter, attempt, {submitter, *students})
        if seconds is None:
            if self.policy.per_day or self.policy.grace_minutes:
                raise UnknownLatenessError(_AMOUNT_UNKNOWN)
            return self.policy.flat / 100
        if not seconds:
            return 0
        return min(1, (self.policy.flat + self.policy.per_day * ceil(seconds / DAY)) / 100)

    def is_late(self, submitter: str, attempt: Attempt) -> bool:
        """As far as is known, and whether or not it costs anything."""
        try:
            return self._seconds_late(submitter, attempt, {submitter}) != 0
        except UnknownLatenessError:
            return bool(attempt.late)

    def is_waived(self, students: set[str]) -> bool:
        extensions = [each for student in students for each in self.extensions.get(student, [])]
        extensions += [self.standing[student] for student in students if student in self.standing]
        return any(each.waived for each in extensions)

    def deadline(self, student: str) -> datetime | None:
        """The due time, after this student's extensions."""
        if self.due is None:
            return None
        own = [*self.extensions.get(student, []), self.standing.get(student, Extension())]
        ends = (each.until or self.due + timedelta(seconds=self._span(each)) for each in own)
        return max(self.due, *ends)

    def _span(self, extension: Extension) -> float:
        """In seconds. If the clocks go back meanwhile, it still ends at the due time of day."""
        if not (self.due and extension.days):
            return DAY * extension.days
        end = in_zone(self.due, self.zone) + timedelta(extension.days)
        return max(DAY * extension.days, (end - self.due).total_seconds())

    def _seconds_late(self, submitter: str, attempt: Attempt, students: set[str]) -> float | None:
        """0 if it is on time or within the grace. None if it is late by an unknown amount."""
        extensions = [each for student in students for each in self.extensions.get(student, [])]
        standing = [self.standing[student] for student in students if student in self.standing]
        grace, time = 60 * self.policy.grace_minutes, attempt.time
        ends = [each.until for each in extensions if each.until]
        if self.is_waived(students):
            return 0
        if time and ends and (time - max(ends)).total_seconds() <= grace:
            return 0
        seconds = self._before_extensions(self.members.submitted[submitter].layout, attempt)
        if seconds is None:
            if extensions or standing:
                raise UnknownLatenessError(_AMOUNT_UNKNOWN)
            return None
        if seconds <= grace:
            return 0
        left = [seconds, *(seconds - self._span(each) for each in extensions)]
        left += [seconds - (end - self._needed_due()).total_seconds() for end in ends]
        if standing:
            left.append(self._past_class_due(attempt, seconds) - max(map(self._span, standing)))
        return min(left) if min(left) > grace else 0

    def _past_class_due(self, attempt: Attempt, seconds: float) -> float:
        """A standing extension that was entered in the LMS as well must not count twice."""
        if not attempt.extended:
            return seconds
        if attempt.time is None:
            raise UnknownLatenessError(
                "it is late, and Moodle may have counted the standing extension already."
                " Collect again with --roster and --timezone, or use `steepest handed-in`"
            )
        return (attempt.time - self._needed_due()).total_seconds()

    def _before_extensions(self, layout: str, attempt: Attempt) -> float | None:
        """In seconds. The LMS's word comes first, since it knows of its own extensions."""
        if attempt.time and attempt.time_by_hand:
            return (attempt.time - self._needed_due()).total_seconds()
        if attempt.seconds_late is not None:
            return attempt.seconds_late
        if attempt.extended and not attempt.late:
            return 0
        if attempt.time and (self.due or attempt.late is not False):
            return (attempt.time - self._needed_due()).total_seconds()
        if attempt.late:
            return None
        if attempt.local_time:
            self._require_on_time_in_any_zone(attempt)
        elif attempt.late is None and layout == "moodle":
            raise UnknownLatenessError(
                "Moodle's zip does not say who was late. Collect again with its grading worksheet,"
                " newly downloaded in English, as --roster, or use `steepest handed-in`"
            )
        elif attempt.late is None and layout != "plain":
            raise UnknownLatenessError("collecting was cut short. Run `steepest collect` again")
        return 0

    def _require_on_time_in_any_zone(self, attempt: Attempt) -> None:
        clock = datetime.fromisoformat(attempt.local_time).replace(tzinfo=UTC)
        if attempt.late is None and clock + _WIDEST_ZONE > self._needed_due():
            raise UnknownLatenessError(
                "it may be late: the download's times have no zone. Collect again with --timezone"
            )
        if self.due and clock - _WIDEST_ZONE > self.due:
            raise UnknownLatenessError(
                "it came after the due time, but Moodle does not call it late."
                " Collect again with --roster and --timezone"
            )

    def _needed_due(self) -> datetime:
        if self.due is None:
            raise UnknownLatenessError(
                "there is a late policy but no due time. Set one with `steepest due`"
            )
        return self.due
