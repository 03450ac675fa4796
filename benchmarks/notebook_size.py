"""Grows one notebook in many ways, to show whether grading's time grows faster than it does."""

import argparse
import gc
import json
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.basics.files import write_if_changed
from autograder.build.pipeline import releases_of
from autograder.grade.statements import statements_in
from autograder.grade.submission import SubmissionGrader
from autograder.model.course import BUNDLED, Course
from autograder.model.release import Notebook
from autograder.run.confine import unavailable
from autograder.run.launchers import launcher
from autograder.run.materials import unpacked, use_materials
from autograder.simulate import submission
from benchmarks.timing import heading, row
from steepest.examining.limits import CELL_SECONDS
from steepest.examining.names import names_in

SHEET = "homework3-newton"
# The larger size is near the limit of 5,000 cells.
SMALL, LARGE = 1000, 4000
REPEATS = 3
# The cell that defines `score`, on which many later answers rest, and a written answer.
ANSWER, WRITTEN = "newton-3-1", "newton-3-3-written"
CHECKPOINT = f"{ANSWER}-check"
RIGHT_SCORE = "def score(x, v):\n    return 1 / (1 + np.exp(-np.clip(v[0] + x @ v[1:], -10, 10)))"
# Adds some number of pieces to a notebook.
Growth = Callable[[Notebook, int], None]


def numbered(piece: str, count: int) -> list[str]:
    """In a piece, NTH stands for its number, and LAST for the number of the one before it."""
    return [piece.replace("NTH", str(n + 1)).replace("LAST", str(n)) for n in range(count)]


def cells(piece: str, after: str = ANSWER, kind: str = "code", first: str = "") -> Growth:
    """Each piece is a cell."""

    def grow(notebook: Notebook, count: int) -> None:
        at = [cell.get("id") for cell in notebook["cells"]].index(after) + 1
        notebook["cells"][at:at] = [
            {"cell_type": kind, "metadata": {}, "source": source}
            for source in (first, *numbered(piece, count))
        ]

    return grow


def lines(piece: str, within: str = ANSWER, first: str = "", last: str = "") -> Growth:
    """All the pieces go at the end of one cell."""

    def grow(notebook: Notebook, count: int) -> None:
        cell = next(cell for cell in notebook["cells"] if cell.get("id") == within)
        more = [first, *numbered(piece, count), last.replace("LAST", str(count))]
        cell["source"] = "\n".join([cell["source"], *more])

    return grow


def both(one: Growth, other: Growth) -> Growth:
    def grow(notebook: Notebook, count: int) -> None:
        one(notebook, count)
        other(notebook, count)

    return grow


# Each function uses the one before it, though it never calls it.
CHAINED = "def f_NTH(x):\n    return x if x else f_LAST(1)"
USES_CHAIN = "plain = score\ndef score(x, v):\n    f_LAST(1)\n    return plain(x, v)"
SHAPES: dict[str, Growth] = {
    "One cell: assignments": lines("a_NTH = NTH"),
    "One cell: chained functions": lines(CHAINED),
    "One cell: chained functions that an answer uses": lines(CHAINED, last=USES_CHAIN),
    "One cell: functions after an error": lines(CHAINED, first="1 / 0"),
    "One cell: functions after a syntax error": lines(CHAINED, first="a b"),
    "One cell: lambdas and comprehensions": lines("a_NTH = [lambda: k for k in range(2)]"),
    "One cell: imports": lines("import math as m_NTH"),
    "One cell: magics": lines("%matplotlib inline"),
    "One cell: prints": lines("print(NTH)"),
    "One cell: one long function": lines("    a_NTH = a_LAST + 1", first="def long(a_0):"),
    "One cell: one long list": lines("    NTH.5,", first="table = [", last="]"),
    "One cell: an answer given again and again": lines(RIGHT_SCORE),
    "One cell: blank lines of text": lines("\n" * 10, WRITTEN),
    "One cell: formulas": lines("$a<NTH$", WRITTEN),
    "Cells: assignments": cells("a_NTH = a_LAST + 1", first="a_0 = 0"),
    "Cells: chained functions, each called": cells(f"{CHAINED}\nf_NTH(1)"),
    "Cells: each fails for want of the last": cells("a_NTH = a_LAST + 1"),
    "Cells: each fails, and binds one name": cells("a = a + NTH"),
    "Cells: chained functions, each failing": cells(f"{CHAINED}\nf_NTH(1) / 0"),
    "Cells: results shown": cells("NTH + 1"),
    "Cells: an answer given again, above its checkpoint": cells(f"{RIGHT_SCORE} # NTH"),
    "Cells: an answer given again, below it": cells(f"{RIGHT_SCORE} # NTH", CHECKPOINT),
    "Cells: an answer given again, among as many names": both(
        cells(f"{RIGHT_SCORE} # NTH", CHECKPOINT), lines("a_NTH = NTH")
    ),
    "Cells: notes": cells("Note NTH, with $x_{NTH}$.", kind="markdown"),
    "Cells: a written answer continued": cells("Line NTH of it.", WRITTEN, "markdown"),
}


def notebook(growth: Growth, count: int, has_slip: bool) -> str:
    """With the slip, `score` lacks its bias, so that later answers are followed through."""
    made = submission(SHEET)
    growth(made, count)
    text = json.dumps(made)
    return text.replace("v[0] + x @ v[1:]", "x @ v[1:]") if has_slip else text


def seconds_to_grade(grader: SubmissionGrader, folder: Path, text: str) -> float:
    """The least of a few tries, each with nothing remembered from the last."""
    write_if_changed(folder / f"{SHEET}.ipynb", text)
    taken = []
    for _ in range(REPEATS):
        names_in.cache_clear()
        statements_in.cache_clear()
        gc.collect()
        start = time.perf_counter()
        result, graded = grader.grade(folder, CELL_SECONDS)
        taken.append(time.perf_counter() - start)
        assert graded and not result.timeout, result.attention
    return min(taken)


def main(folder: Path, shapes: list[str]) -> None:
    (release,) = releases_of(Course(BUNDLED), [SHEET])
    with (
        unpacked(release) as materials,
        launcher(release, materials, folder, bool(unavailable())) as launch,
    ):
        use_materials(materials)
        grader = SubmissionGrader([release], launch)
        title = f"Seconds to grade one notebook. Linear growth is at most about {LARGE // SMALL}"
        heading(title, "What grows", "With a slip", str(SMALL), str(LARGE), "Times as long")
        for shape, has_slip in product(shapes, (False, True)):
            small, large = (
                seconds_to_grade(grader, folder, notebook(SHAPES[shape], count, has_slip))
                for count in (SMALL, LARGE)
            )
            row(shape, "yes" if has_slip else "no", small, large, large / small)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only the shapes whose name has this text")
    only = parser.parse_args().only
    with TemporaryDirectory() as scratch:
        main(Path(scratch), [shape for shape in SHAPES if only in shape])
