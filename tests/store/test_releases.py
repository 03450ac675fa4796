"""A release is frozen: only an amendment moves a mark."""

import json
import shutil
from zipfile import ZipFile

import pytest

from support import CONFINEMENT, ROOT, cell, edit, nbgrader, steepest

TEXT, CHECKS = "sheets/example/sheet.md", "sheets/example/checks.py"
WRITTEN, CHECK = "mean-1-written", "mean-1-check"
NEW_EXERCISE = """
## 3 The least value

```python answer="mean-3"
least = ____(np.var(y))
```

```python check="mean-3" points=4
```

<!-- #region written="mean-3" points=2 -->
It is the variance.

**Mark scheme.** Both points for naming it.
<!-- #endregion -->
"""


def solution(term):
    return json.loads((term.source / "solutions/example.ipynb").read_bytes())


def mark(term, student, name, score):
    with term.store.gradebook() as gradebook:
        grade = gradebook.find_grade(name, term.sheet, term.sheet, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.db.commit()


def totals(term):
    return {student: (row["total"], row["max_total"]) for student, row in term.marks().items()}


@pytest.fixture
def marked(example):
    """Two marked students: one is right, and one has a curvature of 2.05."""
    example("release")
    example.right, rough = solution(example), solution(example)
    cell(rough, "mean-1")["source"][-1] = "curvature = 2.05"
    example.hand_in({"right": example.right, "rough": rough})
    example.grade()
    mark(example, "right", WRITTEN, 1)
    mark(example, "rough", WRITTEN, 0.5)
    assert totals(example) == {"right": ("4", "4"), "rough": ("2.5", "4")}
    return example


def test_editing_or_deleting_the_source_moves_no_mark_and_blocks_no_command(marked):
    edit(marked.source / TEXT, "____(2)", "____(3)")
    marked.hand_in({"late": marked.right})
    assert "source differs" in marked.grade("--force")
    shutil.rmtree(marked.source / "sheets")
    shutil.rmtree(marked.source / "build")
    marked.hand_in({"later": marked.right, "stock": marked.right})
    nbgrader("autograde", "example", "--student", "stock", cwd=marked.course)
    assert marked.marks()["stock"]["auto_score"] == "3"
    marked.grade()
    for command in (["feedback"], ["report"], ["gradescope"], ["release"]):
        marked(*command)
    scores = {student: row["auto_score"] for student, row in marked.marks().items()}
    assert scores == dict.fromkeys(["right", "late", "later", "stock"], "3") | {"rough": "2"}


def upgrade(term):
    """A copy of the engine, which commands run in the course then use."""
    for package in ("steepest", "autograder"):
        shutil.copytree(ROOT / package, term.source / package)


def test_an_upgrade_with_other_rules_moves_no_mark(marked):
    upgrade(marked)
    rules = marked.source / "steepest/checks/rules.py"
    rules.write_text(rules.read_text("utf-8") + "\ndef close(*_, **__): return None\n", "utf-8")
    assert "Graded 0" in marked.grade()
    assert "source differs" not in marked.grade("--force")
    marked("release", "--due", "2027-02-01 17:00 UTC")
    assert totals(marked) == {"right": ("4", "4"), "rough": ("2.5", "4")}


def test_grading_stops_if_the_model_solution_loses_a_point(marked):
    library = "import numpy\nnumpy.mean = numpy.median\n"
    (marked.folder / "sitecustomize.py").write_text(library)
    output = marked.grade("--force", ok=False, PYTHONPATH=str(marked.folder))
    assert "model solution of example loses marks" in output
    assert "slope: wrong" in output
    assert totals(marked) == {"right": ("4", "4"), "rough": ("2.5", "4")}


def test_releasing_again_shows_what_would_move_and_only_an_amendment_moves_it(marked):
    mark(marked, "right", CHECK, 1.5)
    edit(marked.source / CHECKS, '"curvature", ', '"curvature", decimals=1, ')
    edit(marked.source / TEXT, "one stationary point", "exactly one stationary point")
    files = [marked.course / "gradebook.db", marked.course / "handouts/example.zip"]
    before = [path.read_bytes() for path in files]
    output = marked("release", *CONFINEMENT, ok=False)
    assert "the text of “1 The gradient” has changed" in output
    assert "expected values of mean-1 have changed" in output
    assert "rough: mean-1 1 → 2" in output
    assert [path.read_bytes() for path in files] == before
    assert "rough: mean-1 1 → 2" in marked("release", "--amend", *CONFINEMENT)
    assert totals(marked) == {"right": ("3.5", "4"), "rough": ("3.5", "4")}


def test_new_points_keep_manual_marks_and_rescale_them_on_request(marked):
    def amend(old, new, *options, ok=True):
        edit(
            marked.source / TEXT, f'written="mean-1" points={old}', f'written="mean-1" points={new}'
        )
        return marked("release", "--amend", *options, *CONFINEMENT, ok=ok)

    edit(marked.source / TEXT, "- 0.5: Differentiates $f$\n- 0.5: Solves", "For solving")
    amend(1, 6)
    assert totals(marked) == {"right": ("4", "9"), "rough": ("2.5", "9")}
    assert "Add --rescale" in amend(6, 0.6, ok=False)
    assert totals(marked) == {"right": ("4", "9"), "rough": ("2.5", "9")}
    amend(0.6, 12, "--rescale")
    assert totals(marked) == {"right": ("5", "15"), "rough": ("3", "15")}


def test_an_added_exercise_counts_only_for_those_whose_handout_had_it(marked):
    with (marked.source / TEXT).open("a") as text:
        text.write(NEW_EXERCISE)
    edit(marked.source / CHECKS, "CHECKS = {", 'CHECKS = {"mean-3": [number("least")],')
    marked("release", "--amend", *CONFINEMENT)
    steepest("build", cwd=marked.source)
    skipped = solution(marked)
    cell(skipped, "mean-3")["source"] = "least = ____"
    marked.hand_in({"skipped": skipped, "old-and-late": marked.right})
    marked.grade()
    marks = marked.marks()
    assert (marks["right"]["status"], marks["right"]["mean-3"]) == ("graded", "")
    assert totals(marked)["right"] == ("4", "4")
    assert [marks[s]["auto_max"] for s in ("old-and-late", "skipped")] == ["3", "7"]
    assert marks["skipped"]["auto_score"] == "3"


def test_a_dropped_exercise_leaves_its_manual_marks_in_a_backup(marked):
    edit(marked.source / TEXT, 'written="mean-1"', 'written="why"')
    assert f"Manual marks on {WRITTEN}" in marked("release", "--amend", *CONFINEMENT)
    for old, new in (("why", "mean-1"), ("mean-1", "why")):
        edit(marked.source / TEXT, f'written="{old}"', f'written="{new}"')
        marked("release", "--amend", *CONFINEMENT)
    backup = marked.course / "records/example/gradebook-before-amendment-1.db"
    shutil.copy(backup, marked.course / "gradebook.db")
    assert totals(marked) == {"right": ("4", "4"), "rough": ("2.5", "4")}


def test_a_handout_has_the_course_s_words_and_only_the_files_that_its_sheet_names(example):
    (example.source / "data").mkdir()
    for name in ("mine.csv", "held_out.csv"):
        (example.source / "data" / name).write_text("1\n2\n6\n")
    edit(example.source / TEXT, "np.array([1.0, 2.0, 6.0])", 'np.loadtxt("data/mine.csv")')
    assert "under `common` and `data`" in example("release", ok=False)
    edit(example.source / TEXT, "needs: []", "data: [mine.csv]")
    edit(example.source / "course.toml", "# term", "term")
    steepest("build", cwd=example.source)
    example("release", "--due", "2027-02-01 17:00 UTC")
    handout = ZipFile(example.course / "handouts/example.zip")
    assert [name for name in handout.namelist() if "data" in name] == ["data/mine.csv"]
    for words in ("My course, Spring 2027", "## Help", "Due Monday 01 February 2027, 17:00"):
        assert words in handout.read("README.md").decode()
    example.hand_in({"a": solution(example)})
    shutil.rmtree(example.source / "data")
    for options in (CONFINEMENT, ["--unconfined"]):
        example("grade", "--force", *options)
        assert example.marks()["a"]["auto_score"] == "3"


def test_a_handout_that_would_not_start_is_not_released(example):
    (other := example.source / "sheets/other").mkdir()
    (other / "given.py").write_text("ANSWER = 1\n")
    edit(example.source / TEXT, "import steepest\n", "import steepest.sheets.other\n")
    assert "to sheets/common/" in example("release", ok=False)
    edit(
        example.source / TEXT,
        "import steepest.sheets.other\n",
        "import nbgrader\nimport steepest\n",
    )
    assert "its handout does not start" in example("release", ok=False)
    edit(example.source / TEXT, "import nbgrader\n", "import tqdm\n")
    assert "imports tqdm, which students would not have" in example("release", ok=False)
    edit(example.source / "course.toml", "packages = []", 'packages = ["tqdm"]')
    example("release")
    assert b"tqdm" in ZipFile(example.course / "handouts/example.zip").read("requirements.txt")


def test_a_package_that_only_given_code_imports_must_be_listed_too(example):
    with (example.source / "sheets/example/given.py").open("a") as given:
        given.write("\n\ndef slowly(items):\n    import tqdm\n\n    return tqdm.tqdm(items)\n")
    assert "imports tqdm, which students would not have" in example("release", ok=False)


def test_two_sheets_cannot_have_different_data_of_one_name(example):
    for sheet, content in (("example", "1"), ("other", "2")):
        (folder := example.source / "sheets" / sheet / "data").mkdir(parents=True, exist_ok=True)
        (folder / "mine.csv").write_text(content)
    edit(example.source / TEXT, "kind:", "data: [mine.csv]\nkind:")
    assert "differ, so one needs another name" in example("release", ok=False)
    (folder / "mine.csv").write_text("1")
    example("release")


def test_folded_answers_are_handed_out_only_when_asked_for(example):
    def handed_out():
        example("release")
        return ZipFile(example.course / "handouts/example.zip").read("example.ipynb").decode()

    assert "zero only at" not in handed_out()
    edit(
        example.source / "course.toml",
        "[policies]",
        "[sheets.example]\nshow_answers = true\n[policies]",
    )
    assert all(words in handed_out() for words in ("zero only at", "Differentiates"))
