"""The files in one student's submitted folder."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from autograder.basics.files import digest
from autograder.model.release import Release
from autograder.store.ledger import TIMESTAMP
from autograder.store.term import Term

# nbgrader's exchange adds this to a submission.
SECRET = "submission_secret.txt"
# `collect` lists here the other files that it has kept, so that a new PDF is new work.
KEPT = "kept-files.txt"


def kept_folder(term: Term, sheet: str, student: str) -> Path:
    return term.records(sheet).joinpath("files", student)


def attempts_folder(term: Term, sheet: str, student: str) -> Path:
    """Has the notebooks that do not count."""
    return attempts_beside(term.submitted(student, sheet))


def attempts_beside(submitted: Path) -> Path:
    """The same, for `submitted/STUDENT/SHEET` in a term's folder that is not to be opened."""
    return submitted.parents[2] / "records" / submitted.name / "attempts" / submitted.parent.name


def notebooks_in(submitted: Path) -> list[Path]:
    paths = (path for path in submitted.iterdir() if ".ipynb" in path.name.lower())
    return sorted(p for p in paths if p.is_file() and not (p.is_symlink() or p.name[0] == "."))


def fingerprint(submitted: Path) -> str:
    """Of the student's work: their notebook, and the other files that `collect` has kept.

    After a dash comes the exchange's secret, which is new whichever file was handed in again.
    """
    work = notebooks_digest(submitted)
    with suppress(OSError):
        work = digest([work, (submitted / KEPT).read_bytes()])
    with suppress(OSError):
        work += "-" + digest([(submitted / SECRET).read_bytes()])
    return work


def notebooks_digest(submitted: Path) -> str:
    """Of the files that could be the student's notebook."""
    whole = sha256()
    with suppress(OSError):  # Grading meets the same error, and reports it for this student.
        for path in notebooks_in(submitted):
            with path.open("rb") as file:
                whole.update(path.name.encode(errors="replace"))
                while chunk := file.read(1 << 20):
                    whole.update(chunk)
    return whole.hexdigest()


def other_files(term: Term, release: Release, student: str) -> list[Path]:
    """All that the student handed in beside their notebook, less the handout's own files."""
    submitted = term.submitted(student, release.sheet)
    ours = {*release.handout_files, TIMESTAMP, SECRET, KEPT}
    notebooks = notebooks_in(submitted)
    beside = [
        path
        for path in submitted.rglob("*")
        if path.relative_to(submitted).as_posix() not in ours and notebooks != [path]
    ]
    kept = kept_folder(term, release.sheet, student).glob("*")
    attempts = attempts_folder(term, release.sheet, student).glob("*")
    return sorted(p for p in [*beside, *kept, *attempts] if p.is_file() and not p.is_symlink())
