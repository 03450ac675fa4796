"""Grades submissions against one release, a core each. It stores nothing."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from autograder.basics.errors import UserError
from autograder.grade.options import Options
from autograder.model.release import Notebook, Release
from autograder.model.result import Result
from autograder.run.launchers import launcher
from autograder.run.materials import unpacked, use_materials
from autograder.store.submissions import fingerprint
from steepest.examining import limits

# A student, their result, and the notebook that the marker sees, unless the file was unusable.
Graded = tuple[str, Result, Notebook | None]


def grade_each(
    releases: list[Release], folders: dict[str, Path], secret: Path, options: Options
) -> Iterator[Graded]:
    """Grade each student's folder against the last release, once its model solution has passed.

    Students may hold any of the releases. Their code cannot read ``secret``, wherever it is.
    """
    release, jobs = releases[-1], options.jobs or _jobs()

    def grade(student: str, folder: Path, seconds: float) -> Graded:
        submitted = fingerprint(folder)
        result, notebook = grader.grade(folder, seconds)
        result.submission, result.release = submitted, release.hash
        return student, result, notebook

    # The pool is left last, so that on Ctrl-C its threads find their processes gone, and end.
    with (
        ThreadPoolExecutor(jobs) as pool,
        TemporaryDirectory(prefix="steepest-model-") as model,
        unpacked(release) as materials,
        launcher(release, materials, secret, options.unconfined) as launch,
    ):
        # Imported only now, while the warm parent makes its own imports on another core.
        from autograder.grade.submission import SubmissionGrader

        use_materials(materials)
        grader = SubmissionGrader(releases, launch)
        Path(model, f"{release.sheet}.ipynb").write_bytes(release.solution_json)
        control = pool.submit(grade, "", Path(model), max(options.seconds, limits.CELL_SECONDS))
        results = _as_completed(
            pool, lambda s: grade(s, folders[s], options.seconds), list(folders), 2 * jobs
        )
        # The first submissions are graded beside the model, and wait for its result.
        first = list(islice(results, 1))
        _require_full_marks(release, control.result()[1])
        yield from chain(first, results)


def _require_full_marks(release: Release, model: Result) -> None:
    lost = [
        f"{exercise.label} ({part})"
        for exercise in release.exercises
        for part in model.parts.get(exercise.id, [])
        if part.outcome != "right" or part.follows
    ]
    if causes := lost or model.attention:
        raise UserError(
            f"Nothing was graded, because the model solution of {release.sheet} loses marks on this"
            f" machine: {'; '.join(causes[:5])}\nA library may have changed since the release. Go"
            f" back to its earlier version, or run `steepest release {release.sheet} --amend` to"
            " record the checks anew."
        )


def _jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().total // limits.MEMORY))


def _as_completed(
    pool: ThreadPoolExecutor, work: Callable[[str], Any], students: list[str], ahead: int
) -> Iterator[Any]:
    """Only ``ahead`` results are ever held, so memory does not grow with the class."""
    waiting = iter(students)
    running: set[Future[Any]] = set()
    while True:
        running |= {pool.submit(work, each) for each in islice(waiting, ahead - len(running))}
        if not running:
            return
        done, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in done)
