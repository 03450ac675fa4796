"""A released sheet, the commands run in this process, and simulated downloads to give them."""

import csv
import io
import json
import shutil
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.lms.feedback_zip import feedback_zip
from autograder.model.result import Result
from autograder.store import adjustments
from autograder.store.marks import class_marks
from autograder.store.results import ResultWriter
from autograder.store.schema import SUBMISSIONS
from autograder.store.submissions import fingerprint
from autograder.store.term import Term as TermFolder
from steepest import header
from support import HOMEWORK, TEST_COURSE

SHEET = HOMEWORK


class Class:
    sheet, source = SHEET, TEST_COURSE

    def __init__(self, folder):
        self.folder, self.course = folder, TermFolder(folder / "course")

    def run(self, command, *arguments):
        return self._invoke(command, self.sheet, *arguments)

    def of_term(self, *arguments, ok=True):
        """Run a command that is about no one sheet."""
        done = self._invoke(*arguments)
        assert (done.exit_code == 0) == ok, done.output
        return done.output

    def _invoke(self, *arguments):
        arguments = [*arguments, "--course", self.course.root]
        with chdir(self.source):
            return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    def __call__(self, command, *arguments, ok=True):
        done = self.run(command, *arguments)
        assert (done.exit_code == 0) == ok, done.output
        return done.output

    def notebook(self, text="", ids="", names="", sheet=None):
        sheet = sheet or self.sheet
        cells = [
            {"cell_type": "markdown", "source": f"**Names:** {names}\n\n**Student ids:** {ids}"},
            {"cell_type": "code", "source": f'steepest.begin("{sheet}")\n# {text}'},
        ]
        return json.dumps({"cells": cells}).encode()

    def zipped(self, files):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, content)
        return data.getvalue()

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def collect(self, files, *options, ok=True):
        return self("collect", self.file("download.zip", self.zipped(files)), *options, ok=ok)

    def work(self):
        """Each student's notebook, or None."""
        paths = {s: self.course.submitted(s, self.sheet) for s in self.course.students(self.sheet)}
        paths = {student: folder / f"{self.sheet}.ipynb" for student, folder in paths.items()}
        return {s: path.read_bytes() if path.exists() else None for s, path in paths.items()}

    def kept(self):
        return {path.read_bytes() for path in self.course.records(self.sheet).glob("*/*/*")}

    def snapshot(self):
        files = (p for p in self.course.root.rglob("*") if p.is_file() and p.name != "lock")
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}

    def score(self, **shares):
        """Record that each student earned a share of every cell.

        Real grading takes seconds a run: test_export.py has one run, to hold this against.
        """
        release = self.course.release(self.sheet)
        writer = ResultWriter(self.course, release, {})
        for student, data in self.work().items():
            share, folder = shares.get(student, 1), self.course.submitted(student, self.sheet)
            result = Result(fingerprint(folder), release.hash)
            if data:
                about = header.parse(json.loads(data)["cells"][0]["source"])
                result.ids, result.names = about.ids, about.names
                checked = (each for each in release.exercises if each.check_points is not None)
                result.scores = {each.id: share * each.check_points for each in checked}
            else:
                result.attention = ["no notebook was handed in"]
            writer.save(student, None, result, None, False)
            if data:
                self.mark(student, share, cells="%-written")

    def mark(self, student, share, cells="%"):
        """As a marker would, give a share of each cell whose name is like `cells`."""
        query = f"""UPDATE grade SET needs_manual_grade = 0,
                manual_score = ? * (SELECT max_score FROM grade_cells WHERE id = cell_id)
            WHERE cell_id IN (SELECT id FROM base_cell WHERE name LIKE ?) AND notebook_id IN
                (SELECT n.id FROM {SUBMISSIONS} WHERE a.name = ? AND s.student_id = ?)"""
        with self.course.writing() as database:
            database.execute(query, (share, cells, self.sheet, student))

    def adjust(self, student, points):
        with self.course.writing() as database:
            change = adjustments.Adjustment(points, "a reason", f"{student}{points}")
            adjustments.adjust(database, self.sheet, student, change, "a marker")

    def excuse(self, student):
        with self.course.writing() as database:
            adjustments.excuse(database, self.sheet, student, "ill", "a marker")

    def kinds(self, student):
        return [problem.kind for problem in self.marks()[student].problems]

    def marks(self):
        return {each.student: each for each in class_marks(self.course, self.sheet)}

    def shares(self):
        """The share of full marks that each student gets, or their status if they get none."""
        return {
            student: each.status if each.total is None else round(each.total / each.max_total, 3)
            for student, each in self.marks().items()
        }

    def exported(self, *options):
        self("export", "-o", self.folder / "out.csv", *options)
        text = (self.folder / "out.csv").read_text("utf-8-sig")
        return list(csv.reader(io.StringIO(text)))

    def packed(self):
        """The feedback zip and its advice, if each student's page holds just their id."""
        for student, marks in self.marks().items():
            if marks.submitter:
                self.file(self.course.feedback(student, self.sheet) / f"{self.sheet}.html", student)
        path, advice = feedback_zip(self.course, self.sheet)
        with zipfile.ZipFile(path or io.BytesIO(self.zipped({}))) as archive:
            return {n: archive.read(n).decode() for n in archive.namelist()}, "\n".join(advice)

    def canvas_gradebook(self, points="100.00"):
        return (
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Homework 3 (71),Final Score\n"
            ",,,,,,Manual Posting,\n"
            f"    Points Possible,,,,,5.00,{points},(read only)\n"
            '"Alpha, Ann",101,007001,ann,A,4.50,,90.00\n'
            '"Béta, Bo",102,007002,bo,A,3.00,,60.00\n'
            '"Gamma, Cy",103,007003,cy,B,,,\n'
            '"Delta, Di",104,007004,di,B,1.00,EX,20.00\n'
        )

    def moodle_worksheet(self, first=11):
        rest = ",,100.00,Yes,"
        return (
            '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
            '"Grade can be changed","Last modified (submission)","Last modified (grade)"\n'
            f'"Participant {first}","Ann Alpha",ann@example.org,"Submitted for grading"{rest}'
            '"Monday, 1 February 2027, 4:05 PM",-\n'
            f'"Participant {first + 1}","Wei Zhang",wei1@example.org,'
            f'"Submitted for grading - 1 day 2 hours late"{rest}'
            '"Tuesday, 2 February 2027, 7:30 PM",-\n'
            f'"Participant {first + 2}","Wei Zhang",wei2@example.org,"Submitted for grading"{rest}'
            '"Monday, 1 February 2027, 9:00 AM",-\n'
            f'"Participant {first + 3}","Zoë O\'Dell",zoe@example.org,"No submission"{rest}-,-\n'
        )

    def moodle_download(self, first=11):
        names = enumerate(["Ann Alpha", "Wei Zhang", "Wei Zhang"], first)
        return {
            f"{name}_{number}_assignsubmission_file/hw.ipynb": self.notebook(number)
            for number, name in names
        }


@pytest.fixture(scope="session")
def new_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("lms")
    released = Class(root / "released")
    released("release", "--due", "2027-02-01 17:00 UTC")

    def copy():
        folder = Path(tempfile.mkdtemp(dir=root))
        skipped = shutil.ignore_patterns("steepest", "handouts")
        shutil.copytree(released.course.root, folder / "course", ignore=skipped)
        return Class(folder)

    return copy


@pytest.fixture
def term(new_class):
    return new_class()


@pytest.fixture(scope="session")
def empty_class():
    return Class
