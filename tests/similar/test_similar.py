"""The command, on classes whose work is written here."""

import csv
import json
import shutil
import zipfile
from copy import deepcopy
from random import Random

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.similar.likeness import PAIRS_FOR_EACH
from support import HOMEWORK, ROOT, Term, cell, insert_after, new_cell

CODE = """def cost(y, c):
    # Welford's trick, so that a long list loses no digits
    running, seen = 0.0, 0
    for value in sorted(y, key=abs):
        seen += 1
        gap = (value - c) * (value - c) - running
        running = running + gap / seen
    assert running >= 0 and seen == len(y)
    return float(running)


def slope(y, c):
    above = [value - c for value in y if value > c]
    below = [c - value for value in y if value <= c]
    return 2 * (sum(below) - sum(above)) / max(len(y), 1)
"""
DISGUISED = """def cost(data, centre):
    '''Mean squared distance.'''
    m, n = 0, 0
    for d in sorted(data, key=abs):  # smallest first
        n += 1
        delta = ((d-centre)*(d-centre)) - m
        m = m + delta/n
    assert m >= 0 and n == len(data)
    return float(m)

def slope(data, centre):
    lo = [centre-d for d in data
          if d <= centre]
    hi = [d-centre for d in data
          if d > centre]
    return 2*(sum(lo)-sum(hi))/max(len(data), 1)
"""
PROSE = (
    "Picture the values as children on a see-saw, and the mean as the place where it balances."
    " When one child shuffles far along the plank, the pivot has to follow, by that distance over"
    " the number of children. The median only counts heads on either side, so it never learns how"
    " far anybody went. Once the child has passed the middle, it stays where it is for ever, which"
    " is why house prices are reported with medians, and why my grandmother distrusts averages."
)
REWORDED = PROSE.replace("Picture", "Imagine").replace("far along", "down").replace(", so", ". So")
MODEL_PROSE = {
    "cost-written": "The second derivative is 2 > 0 everywhere, so f is strictly convex, and its"
    " only stationary point is the lowest one.",
    "outliers-written": "The mean, since the slope of a square grows with the error and that of an"
    " absolute value does not.",
}


def own_words(seed):
    """Of the same vocabulary as everyone else's."""
    return " ".join(Random(seed).choices(PROSE.split(), k=80))


def header(ids, help="none"):
    return f"**Names:** x\n\n**Student ids:** {ids}\n\n**Help received:** {help}"


class Course(Term):
    def write(self, **students):
        """Each student's cells by id, on top of the model's code and words of their own."""
        release = self.store.release(self.sheet)
        for student, cells in students.items():
            notebook = deepcopy(release.student)
            usual = {name: cell(release.solution, name)["source"] for name in ("cost", "least")}
            for name, text in (usual | {"outliers-written": own_words(student)} | cells).items():
                cell(notebook, name)["source"] = text
            self.hand_in({student: notebook})

    def notebook(self, student):
        path = self.store.submitted(student, self.sheet) / f"{self.sheet}.ipynb"
        return json.loads(path.read_bytes())

    def similar(self, *arguments, ok=True):
        """In this process, which spares each test the imports."""
        table = self.folder / "pairs.csv"
        arguments = ["similar", self.sheet, "--course", self.course, "-o", table, *arguments]
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert (done.exit_code == 0) == ok, done.output
        self.said = done.output
        if ok:
            self.rows = list(csv.reader(table.read_text("utf-8").splitlines()))[1:]
            return [tuple(row[:2]) for row in self.rows]

    @property
    def page(self):
        return self.course / "reports" / f"{self.sheet}-similar.html"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    term = Course(tmp_path_factory.mktemp("released"), HOMEWORK)
    term("release")
    term.write(**{f"honest{number}": {} for number in range(10)})
    return term


@pytest.fixture
def term(released, tmp_path):
    return Course(shutil.copytree(released.folder, tmp_path / "now"), HOMEWORK)


@pytest.fixture
def earlier(released, tmp_path):
    folder = shutil.copytree(released.folder, tmp_path / "then")
    shutil.rmtree(folder / "course" / "submitted")
    return Course(folder, HOMEWORK)


def contents(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


def test_copies_are_listed_before_grading_and_nothing_else_changes(term):
    term.write(ann={"cost": CODE}, bob={"cost": DISGUISED})
    term.write(cat={"outliers-written": PROSE}, dan={"outliers-written": REWORDED})
    before = contents(term.course)
    said = term("similar", "-o", term.folder / "pairs.csv")
    rows = list(csv.DictReader((term.folder / "pairs.csv").read_text().splitlines()))
    assert [(row["student"], row["other"], row["shared"]) for row in rows] == [
        ("cat", "dan", "prose in 2.1"),
        ("ann", "bob", "code in 1.1"),
    ]
    assert float(rows[0]["score"]) > float(rows[1]["score"])
    assert "ann and bob: code in 1.1" in said and str(term.page) in said
    after = contents(term.course)
    del after[term.page]
    assert after == before


def test_the_handout_and_the_models_code_are_nobodys_work(term):
    handout = term.store.release(HOMEWORK).student
    edited = deepcopy(handout)
    for each in edited["cells"]:
        each["source"] += "\n# Read."
    shutil.rmtree(term.course / "submitted")
    term.write(ann={}, bob={})
    term.hand_in({"blank": handout, "empty": handout, "reader": edited, "skimmer": edited})
    assert term.similar() == []


def test_a_class_that_wrote_nothing_has_no_pairs(term):
    shutil.rmtree(term.course / "submitted")
    term.hand_in({"blank": term.store.release(HOMEWORK).student})
    assert term.similar() == []
    term.hand_in({"blank": b""})
    assert term.similar() == []


def test_what_many_wrote_alike_does_not_count(term):
    term.write(**{f"s{number}": {"cost": CODE} for number in range(4)})
    assert len(term.similar()) == 6
    term.write(**{f"s{number}": {"cost": CODE} for number in range(8)})
    assert term.similar() == []


def test_everyone_in_a_large_ring_is_listed_but_not_every_pair(term):
    ring = {f"s{number}": {"cost": CODE, "cost-written": PROSE} for number in range(14)}
    term.write(**ring, **{f"other{number}": {} for number in range(50)})
    pairs = term.similar()
    assert {student for pair in pairs for student in pair} == set(ring)
    assert len(pairs) <= PAIRS_FOR_EACH * len(ring)


@pytest.mark.parametrize(
    ("anns", "bobs", "listed"),
    [
        ("ann, bob", "BOB and Ann", False),
        ("ann", "ann", True),  # The header was copied with the rest.
        ("ann", "ann, bob", True),
        ("ann, bob, honest1, honest2", "ann, bob, honest1, honest2", True),  # Over the limit.
    ],
)
def test_partners_are_those_who_name_each_other(term, anns, bobs, listed):
    term.write(ann={"cost": CODE, "header": header(anns)})
    term.write(bob={"cost": CODE, "header": header(bobs)})
    assert term.similar() == [("ann", "bob")] * listed


def test_a_group_that_the_instructor_set_is_not_listed(term):
    term.write(ann={"cost": CODE}, bob={"cost": CODE})
    term("group", "ann", "bob")
    assert term.similar() == []


def test_a_copy_is_found_in_any_cell_and_without_labels(term):
    term.write(ann={"cost": CODE}, bob={})
    notebook = term.notebook("bob")
    insert_after(notebook, "least", new_cell(f"{DISGUISED}\nif (("))
    notebook["cells"] = [new_cell(c["source"], c["cell_type"]) for c in notebook["cells"]]
    term.hand_in({"bob": notebook})
    assert term.similar() == [("ann", "bob")]


def test_padding_a_copy_does_not_hide_it(term):
    padded = " ".join([PROSE, *map(own_words, range(20))])
    term.write(ann={"outliers-written": padded}, bob={"outliers-written": PROSE})
    assert term.similar() == [("ann", "bob")]


def test_all_who_have_the_models_words_are_listed_with_it_and_not_with_each_other(term):
    term.write(**{f"s{number}": MODEL_PROSE for number in range(9)})
    assert term.similar() == [(f"s{number}", "(model answer)") for number in range(9)]


def test_an_earlier_term_is_compared_and_left_as_it_was(term, earlier):
    prose = {"outliers-written": PROSE}
    earlier.write(ann={"cost": CODE}, old1=prose, old2=prose, old3=MODEL_PROSE)
    term.write(bob={"cost": DISGUISED})
    before = contents(earlier.course)
    assert term.similar("--earlier", earlier.course) == [("bob", f"ann ({earlier.course})")]
    assert contents(earlier.course) == before


def test_an_earlier_version_has_its_own_handout_and_model_answers(term, earlier):
    earlier.write(old={"cost": CODE})
    for step, text in (("release", new_cell(CODE)), ("source", new_cell(PROSE, "markdown"))):
        path = earlier.course / step / HOMEWORK / f"{HOMEWORK}.ipynb"
        path.write_text(json.dumps({"cells": [text]}))
    term.write(ann={"cost": CODE + "# Mine."}, bob={"outliers-written": REWORDED})
    assert term.similar("--earlier", earlier.course) == [("bob", "(model answer)")]


def test_a_folder_of_format_1_is_read_without_being_migrated(term, tmp_path):
    zipfile.ZipFile(ROOT / "tests" / "store" / "format1.zip").extractall(tmp_path / "old")
    old = tmp_path / "old" / "course"
    for folder in list(old.glob("**/homework1-erm")):
        folder.rename(folder.with_name(HOMEWORK))
    (path,) = (old / "submitted" / "3" / HOMEWORK).glob("*.ipynb")
    notebook = json.loads(path.read_bytes())
    notebook["cells"].append(new_cell(CODE))
    path.write_text(json.dumps(notebook))
    term.write(bob={"cost": DISGUISED})
    before = contents(old)
    assert term.similar("--earlier", old) == [("bob", f"3 ({old})")]
    assert contents(old) == before


def test_a_wrong_folder_or_student_is_refused_with_the_cause(term, earlier):
    (earlier.course / "submitted" / "ann" / "another-sheet").mkdir(parents=True)
    for arguments, cause in (
        (["--earlier", term.course], "is this term's folder"),
        (["--earlier", term.folder / "nowhere"], "is not a term's folder"),
        (["--earlier", earlier.course], f"has no submissions of {HOMEWORK}"),
        (["--student", "../nobody"], "no submission has that id"),
    ):
        term.similar(*arguments, ok=False)
        assert cause in term.said
    earlier.similar(ok=False)
    assert "Nothing is collected yet" in earlier.said


def test_work_that_cannot_be_read_is_named_and_the_rest_is_compared(term):
    photo = f"![](data:image/png;base64,{'AB/c' * 400_000})"
    term.write(ann={"cost": CODE, "cost-written": photo}, bob={"cost": CODE, "cost-written": photo})
    term.write(long={"cost-written": "word " * 300_000})
    term.hand_in({"cut": b'{"cells": ['})
    (term.course / "submitted" / "pdf" / HOMEWORK).mkdir(parents=True)
    assert term.similar() == [("ann", "bob")]
    for told in (term.said, term.page.read_text("utf-8")):
        assert all(cause in told for cause in ("cut short", "1 MB of text", "no notebook was"))


def test_a_page_on_one_student_names_nobody_else(term):
    term.write(ann={"cost": CODE}, bob={"cost": CODE})
    prose = {"outliers-written": PROSE, "header": header("", "a tutor")}
    term.write(carol=prose, dmitri=prose)
    assert term.similar("--student", "bob") == [("ann", "bob")]
    page = term.page.with_stem(f"{term.page.stem}-bob").read_text("utf-8")
    assert "Welford" in page and "carol" not in page and "a tutor" not in page


def test_the_page_marks_what_is_shared_and_keeps_students_text_as_text(term, browser):
    tag = "<img src=x onerror=alert(1)>"
    anns = {"cost": CODE, "outliers-written": f"{PROSE} {tag}", "header": header("ann", tag)}
    term.write(**{"=ann": anns}, bob={"cost": DISGUISED, "outliers-written": REWORDED})
    term.write(cat={"header": header("cat", "Asked a chatbot about 1.2")})
    assert term.similar() == [("'=ann", "bob")]
    page = browser.new_page()
    page.goto(term.page.as_uri())
    left, right = page.locator(".code").all()
    assert (left.text_content(), right.text_content()) == (CODE, DISGUISED)
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    marked = " ".join(page.locator("mark").all_text_contents())
    assert "m = m + delta/n" in marked and "running = running + gap / seen" in marked
    assert "children on a see-saw" in marked and "Imagine" not in marked
    assert "Welford" not in marked and "smallest first" not in marked
    assert page.locator("img").count() == 0
    assert tag in page.locator("section .declared").first.text_content()
    assert "Asked a chatbot about 1.2" in page.locator("body").text_content()


def test_notebooks_that_a_person_has_yet_to_choose_between_are_compared(term, earlier, tmp_path):
    term.write(ann={"outliers-written": PROSE}, bo={"outliers-written": REWORDED})
    (folder := tmp_path / "download" / "cy").mkdir(parents=True)
    for name, student in (("final", "bo"), ("draft", "honest0")):
        (folder / f"{name}.ipynb").write_text(json.dumps(term.notebook(student)))
    earlier("collect", folder.parent, "--no-sections")
    assert ("ann", f"cy ({earlier.course})") in term.similar("--earlier", earlier.course)
    term("collect", folder.parent, "--no-sections")
    assert ("ann", "cy") in term.similar("--student", "CY")
