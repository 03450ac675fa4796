"""What grading found out about one submission, beyond the scores that the gradebook holds."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from autograder import layout

RESULT = "result.json"


@dataclass
class PartResult:
    """Safe to show to the student: it says nothing of a hidden case. Not yet escaped."""

    name: str
    outcome: str
    message: str = ""
    mistake: str = ""

    def __str__(self) -> str:
        return f"{self.name}: {self.outcome}. {self.mistake or self.message}"


@dataclass
class Result:
    # Fingerprints of the submitted files and of the checks: grading is redone when either changes.
    submission: str = ""
    checks: str = ""
    # Why some or all automatic scores are unknown. They are then None in the gradebook, or absent.
    attention: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    # The header of a homework.
    names: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    help: str = ""
    # By exercise. `answers` and `code` fingerprint what was written, and are empty for a blank.
    scores: dict[str, float | None] = field(default_factory=dict)
    parts: dict[str, list[PartResult]] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    # The time limit, if the work ran into it; and whether another try might settle `attention`.
    timeout: float | None = None
    retry: bool = False

    @classmethod
    def read(cls, folder: Path) -> "Result | None":
        """The result in a student's autograded folder, if whole. Stock nbgrader leaves none."""
        try:
            result = cls(**json.loads((folder / RESULT).read_bytes()))
            for name, parts in result.parts.items():
                result.parts[name] = [PartResult(**each) for each in parts]  # type: ignore[arg-type]
        except (FileNotFoundError, ValueError, TypeError, AttributeError):
            return None
        return result

    def write(self, folder: Path) -> None:
        layout.write_if_changed(folder / RESULT, json.dumps(self, default=vars))


def fingerprint(submitted: Path) -> str:
    """Of the files in a student's submitted folder that could be their notebook."""
    digest = sha256()
    with suppress(OSError):  # Grading meets the same error, and reports it for this student.
        for path in notebooks_in(submitted):
            with path.open("rb") as file:
                digest.update(path.name.encode(errors="replace"))
                while chunk := file.read(1 << 20):
                    digest.update(chunk)
    return digest.hexdigest()


def checks_fingerprint(sheet: str) -> str:
    """Of all that decides a sheet's marks: its own files, its key, and the code that judges."""
    judging = ("figures", "probes", "rules", "verdicts")
    shared = ["datasets", "problems", *(f"checks/{name}" for name in judging)]
    files = [layout.STUDENT_PACKAGE / f"{name}.py" for name in shared]
    return layout.digest([*layout.sheet_files(sheet), layout.HIDDEN_KEYS / f"{sheet}.json", *files])


def notebooks_in(submitted: Path) -> list[Path]:
    paths = (path for path in submitted.iterdir() if ".ipynb" in path.name.lower())
    return sorted(p for p in paths if p.is_file() and not (p.is_symlink() or p.name[0] == "."))
