"""Adds what a download has of one student to their attempts. Nothing is thrown away."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from autograder.lms.collect.notebooks import Reader, is_notebook, notebooks_among, work_in
from autograder.lms.files import UnreadableError
from autograder.lms.system import Upload
from autograder.store.attempts import (
    BLANK,
    NO_NOTEBOOK,
    NOT_THIS_SHEET,
    Shelf,
    contenders,
    digest_of,
)
from autograder.store.ledger import TIMESTAMP, Attempt, Entry

NEW, REPLACED, UNCHANGED = "new", "replaced", "unchanged"
WITHOUT_NOTEBOOK, TO_CHOOSE = "without a notebook", "to choose from"
_WHEN = ("time", "time_unread", "local_time", "attachment", "late", "seconds_late", "extended")


class Intake:
    def __init__(self, entry: Entry, shelf: Shelf, listed: dict[str, str], force: bool) -> None:
        """``listed`` gets each file that will not be graded, with the reason."""
        self.entry, self.shelf, self.listed, self.force = entry, shelf, listed, force
        shelf.take_stock(entry)
        self.before = entry.current.digest
        self.kept_before = shelf.kept_digests()
        self.in_download: dict[str, Attempt] = {}

    def take(self, uploads: list[Upload], reader: Reader) -> None:
        self.shelf.submitted.mkdir(parents=True, exist_ok=True)
        unopened: dict[str, str] = {}
        notebooks = notebooks_among(uploads, unopened)
        others = [upload for upload in uploads if not is_notebook(upload.name)]
        if others:
            self.shelf.keep(self._other_files(others, unopened))
        if self.force:
            for attempt in self.entry.attempts:
                attempt.passed_over = True
        # A time tells hand-ins apart only if every notebook has one.
        is_timed = all(_clock(upload.sent) for upload in notebooks)
        # Other files make a hand-in of their own only if they came at another time.
        files = [each for each in others if each.sent.local_time or not notebooks] + notebooks

        def when(upload: Upload) -> str:
            return _clock(upload.sent) if is_timed else ""

        is_only = len(notebooks) == 1 and not self.entry.attempts
        for _, together in groupby(sorted(files, key=when), key=when):
            self._add_hand_in(list(together), reader, is_only)
        self._find_blanks(self.entry.attempts, reader)

    def settle(self, is_late: Callable[[Attempt], bool]) -> str:
        """Put in place the attempt that counts, unless a person must choose. Says which it was."""
        entry = self.entry
        could_count = contenders(entry, is_late)
        if len(could_count) == 1:
            self.shelf.put(entry, could_count[0])
        elif entry.counting:
            self.shelf.put(entry, entry.current)
        elif could_count and could_count[0].round < could_count[1].round:
            # The one that was on time stays, as it would have if it had been collected first.
            self.shelf.put(entry, could_count[0])
        for path, attempt in self.in_download.items():
            if attempt is not entry.current:
                self.listed[path] = f"kept: {_why_not_graded(attempt, could_count)}"
        if len(could_count) > 1:
            return TO_CHOOSE
        if not entry.current.digest:
            return WITHOUT_NOTEBOOK
        return (
            UNCHANGED if entry.current.digest == self.before else REPLACED if self.before else NEW
        )

    def _other_files(
        self, uploads: list[Upload], unopened: dict[str, str]
    ) -> Iterator[tuple[str, bytes]]:
        """Read one at a time. ``unopened`` has the zips that gave none."""
        for upload in uploads:
            path = upload.file.path
            is_our_stamp = upload.name == TIMESTAMP and upload.owner.layout == "plain"
            if is_our_stamp and upload.sent.time:
                continue
            try:
                data = upload.file.read()
            except UnreadableError as error:
                self.listed[path] = f"not kept: {error}"
                continue
            if is_our_stamp:
                self.listed[path] = "kept: it holds no time like 2027-02-01 17:00:00 UTC"
            elif path in unopened or not upload.name.lower().endswith(".zip"):
                self.listed[path] = f"kept: {unopened.get(path, 'not a notebook')}"
            yield upload.name, data

    def _add_hand_in(self, files: list[Upload], reader: Reader, is_only: bool) -> None:
        """``files`` were handed in at one time. ``is_only``: the student has no other notebook."""
        by_work: dict[str, Attempt] = {}
        notebooks = [each for each in files if is_notebook(each.name)]
        for upload in notebooks:
            try:
                data = upload.file.read()
            except UnreadableError as error:
                self.listed[upload.file.path] = f"not kept: {error}"
                continue
            work = work_in(data) if len(notebooks) > 1 else ""
            if work in by_work:
                self.listed[upload.file.path] = "not kept: the same work as another of their files"
                continue
            by_work[work] = replace(upload.sent, file=upload.file.path, digest=digest_of(data))
            by_work[work].flaw = reader.flaw_of(data)
            self.shelf.keep_attempt(by_work[work], data, is_only)
        found = list(by_work.values())
        self._find_blanks(found, reader)
        # Alone, a notebook that names no sheet may well be this one. Beside this one, it is not.
        if all(attempt.flaw for attempt in found):
            for attempt in found:
                attempt.flaw = "" if attempt.flaw == NOT_THIS_SHEET else attempt.flaw
        last = files[-1]
        found = found or [replace(last.sent, file=last.file.path, flaw=NO_NOTEBOOK)]
        if last.owner.layout == "moodle" and not self.force:
            found = self._without_a_stale_time(found)
        self._record(found)

    def _without_a_stale_time(self, found: list[Attempt]) -> list[Attempt]:
        """A worksheet that is older than the zip gives new work the time of the work before it."""
        if not self.entry.has_other_work_at(found[0], {each.digest for each in found}):
            return found
        return [Attempt(each.file, each.digest, flaw=each.flaw) for each in found]

    def _find_blanks(self, attempts: list[Attempt], reader: Reader) -> None:
        """It means parsing each notebook, and matters only if there are several to choose from."""
        for attempt in attempts if len(attempts) > 1 else ():
            path = None if attempt.flaw else self.shelf.path_of(attempt)
            if path and reader.is_blank(path.read_bytes()):
                attempt.flaw = BLANK

    def _record(self, found: list[Attempt]) -> None:
        """Add one hand-in's attempts to the entry, or bring them up to date if it has them."""
        entry = self.entry
        earlier, attempts = list(entry.attempts), []
        for new in found:
            attempt = next((old for old in reversed(earlier) if _is_same(old, new)), new)
            if attempt is new:
                # Format 1 kept the notebooks that it passed over among a student's other files.
                new.passed_over = new.digest in self.kept_before
                new.time_came_later = any(old.digest == new.digest for old in earlier)
                entry.attempts.append(new)
            else:
                refresh(attempt, new)
            attempt.passed_over = attempt.passed_over and not self.force
            attempts.append(attempt)
            if new.digest:
                self.in_download[new.file] = attempt
        if self.force or any(attempt not in earlier for attempt in attempts):
            self._place(attempts, [old for old in earlier if old not in attempts])

    def _place(self, attempts: list[Attempt], others: list[Attempt]) -> None:
        """After all the others, unless some are known to have come later."""
        later = [old.round for old in others if _is_before(attempts[0], old) and not self.force]
        place = min(later, default=1 + max((old.round for old in others), default=0))
        for old in others:
            old.round += old.round >= place
        for attempt in attempts:
            attempt.round = place


def refresh(attempt: Attempt, new: Attempt) -> None:
    """A later download may know more of when it came, or of whether that was late."""
    if new.late is None and not _clock(new) and not new.time_unread:
        return
    time = attempt.time if attempt.time_by_hand else new.time or attempt.time
    for name in _WHEN:
        setattr(attempt, name, getattr(new, name))
    attempt.time = time


def _clock(attempt: Attempt) -> str:
    """Text that sorts as times do."""
    return attempt.local_time or (attempt.time.isoformat() if attempt.time else "")


def _order(first: Attempt, second: Attempt) -> int:
    """Negative if the first came before the second, and 0 if that cannot be told."""
    if first.attachment and second.attachment:
        return first.attachment - second.attachment
    if first.local_time and second.local_time:
        return (first.local_time > second.local_time) - (first.local_time < second.local_time)
    if first.time and second.time and not (first.time_by_hand or second.time_by_hand):
        return (first.time > second.time) - (first.time < second.time)
    return 0


def _is_before(first: Attempt, second: Attempt) -> bool:
    return _order(first, second) < 0


def _is_same(old: Attempt, new: Attempt) -> bool:
    return old.digest == new.digest and _order(old, new) == 0


def _why_not_graded(attempt: Attempt, could_count: list[Attempt]) -> str:
    if attempt in could_count:
        return "it counts if you choose it"
    return attempt.flaw or ("passed over before" if attempt.passed_over else "an earlier attempt")
