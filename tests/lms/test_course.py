"""The timetable, course marks and `status`, in a term with two homeworks and a seminar."""

import csv
import shutil
from itertools import combinations
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.basics.errors import UserError
from autograder.model.course import BUNDLED, Course
from autograder.model.source import Source
from autograder.store.course_marks import best_to_drop
from autograder.store.timetable import Timetable
from support import HOMEWORK, SEMINAR, TEST_COURSE, edit

SECOND = "homework4-again"
SETTINGS = f"""title = "Timetabled"
timezone = "America/New_York"
start = 2021-03-01
drop_lowest = 0
[late]
per_day = 10
[sheets.{SEMINAR}]
week = 1
[sheets.{HOMEWORK}]
week = 2
due = "week 2 Friday 17:00"
weight = 1
[sheets.{SECOND}]
week = 3
due = "week 3 Friday 17:00"
weight = 3
"""


@pytest.fixture(scope="module")
def released(empty_class, tmp_path_factory):
    term = empty_class(tmp_path_factory.mktemp("timetabled"))
    term.source = shutil.copytree(TEST_COURSE, term.folder / "source")
    shutil.copytree(term.source / "sheets" / HOMEWORK, term.source / "sheets" / SECOND)
    edit(term.source / "sheets" / SECOND / "sheet.md", f'begin("{HOMEWORK}', f'begin("{SECOND}')
    term.file("source/course.toml", SETTINGS)
    term("release")
    return term


@pytest.fixture
def term(released, empty_class, tmp_path):
    """Ann, with half marks, is on time. Bo is a day late. Cy has handed in nothing."""
    shutil.copytree(released.folder, tmp_path, dirs_exist_ok=True)
    term = empty_class(tmp_path)
    term.source = tmp_path / "source"
    times = {"ann": "2021-03-12 22:00:00 UTC", "bo": "2021-03-12 22:01:00 UTC"}
    files = {f"{s}/hw.ipynb": term.notebook() for s in times}
    files |= {f"{s}/timestamp.txt": time for s, time in times.items()}
    term.collect(files, "--roster", term.file("r.csv", "login\nann\nbo\ncy\n"))
    term.score(ann=0.5)
    return term


def course(term, *options):
    term.of_term("export", "-o", term.folder / "course.csv", *options)
    with (term.folder / "course.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def course_marks(term, *options):
    return [row["course_mark"] for row in course(term, *options).values()]


def handout(term):
    return ZipFile(term.course.root / f"handouts/{term.sheet}.zip").read("README.md").decode()


def test_the_timetable_gives_the_due_time_and_the_late_policy(term):
    assert "Due Friday 12 March 2021, 17:00 EST" in handout(term)
    assert term.shares() == {"ann": 0.5, "bo": 0.9, "cy": "missing"}
    assert "The timetable" in term("late", "--per-day", 0, "--flat", 50)
    assert term.shares()["bo"] == 0.5
    term("late", "--clear")
    assert term.shares()["bo"] == 0.9


def test_next_years_settings_move_no_mark_until_they_are_asked_for(term):
    for old, new in (("2021-03-01", "2021-02-22"), ("= 10", "= 5"), ("weight = 3", "weight = 0")):
        edit(term.source / "course.toml", old, new)
    assert "course.toml differs" in term("release")
    assert "course.toml differs" in term.of_term("status")
    assert "Fri 2021-03-12 17:00 EST → Fri 2021-03-05 17:00 EST" in term.of_term("timetable")
    assert (term.shares()["bo"], course_marks(term)) == (0.9, ["", "", ""])
    output = term.of_term("timetable", "--update")
    assert f"ann: {HOMEWORK} " in output and "bo: course mark none → 60" in output
    assert "05 March 2021" in handout(term)


def test_the_term_needs_no_source(term):
    shutil.rmtree(term.source)
    term.source = term.folder
    assert "differs" not in term.of_term("status")
    assert "that course's own folder" in term.of_term("timetable", "--update", ok=False)
    assert course_marks(term, "--so-far") == ["50", "90", "0"]
    assert "bo: " in term("due", "2021-03-15 09:00")
    assert "Due Monday 15 March 2021, 09:00 EDT" in handout(term)
    assert term.shares()["bo"] == 1
    term("due", "--clear")
    assert term.shares()["bo"] == 0.9


def test_a_due_time_given_by_hand_outlasts_the_timetable(term):
    term("release", "--due", "2021-03-20 17:00")
    edit(term.source / "course.toml", "week 2 Friday", "week 2 Monday")
    assert "keeps the due time that you set" in term.of_term("timetable", "--update")
    assert "Sat 2021-03-20 17:00 EDT" in term("due")


def test_course_marks_through_a_second_sheet_from_another_system(term):
    assert course(term, "--details")["ann"]["waiting_for"] == f"{SECOND}: not released"
    term.of_term("standing-extension", "bo", "--days", 1)
    assert term.shares()["bo"] == 1
    edit(term.source / "course.toml", "per_day = 10", "per_day = 20")
    term.sheet = SECOND
    assert "Fri 2021-03-19 17:00 EDT" in term("release")
    files = {
        f"HW_{who}_attempt_2021-03-{day}-12-00-00_hw.ipynb": term.notebook()
        for who, day in (("7001", 19), ("7002", 21))
    }
    roster = "login,id\nann,7001\nbo,7002\ncy,7003\n"
    term.collect(files, "--roster", term.file("r.csv", roster))
    assert course_marks(term) == ["", "", ""]
    term.score()
    # Bo's two days are one, with his extension, and cost what the policy was at this release.
    assert course_marks(term) == ["87.5", "85", "0"]
    assert course(term)["cy"]["missing"] == f"{HOMEWORK} {SECOND}"
    term.excuse("7002")
    assert course_marks(term) == ["87.5", "100", "0"]
    edit(term.source / "course.toml", "drop_lowest = 0", "drop_lowest = 5")
    term.of_term("timetable", "--update")
    assert course_marks(term) == ["100", "100", "0"]
    assert course(term)["ann"]["dropped"] == HOMEWORK


def test_missing_work_is_no_zero_while_it_may_yet_turn_up(term):
    term("extend", "cy", "--until", "2999-01-01 00:00")
    assert course_marks(term, "--so-far") == ["50", "90", ""]
    term("extend", "cy", "--clear")
    term.collect({"cyril.ipynb": term.notebook()})
    term.score(ann=0.5)
    assert (
        "cyril's work is not matched" in course(term, "--so-far", "--details")["cy"]["waiting_for"]
    )
    term("identify", "cyril", "cy")
    assert course_marks(term, "--so-far") == ["50", "90", "100"]


@pytest.mark.parametrize("ids", ["ann, cy001", "7001, 7003", "ann, c.y@example.org"])
def test_missing_work_is_no_zero_while_a_header_lists_an_id_that_is_nobody_s(term, ids):
    term.collect({"ann.ipynb": term.notebook(ids=ids)})
    term.score()
    rows = course(term, "--so-far", "--details")
    assert (rows["ann"]["course_mark"], rows["cy"]["course_mark"]) == ("100", "")
    assert "ann's header lists an id" in rows["cy"]["waiting_for"]
    term("group", "ann", "cy")
    assert course(term, "--so-far")["cy"]["course_mark"] == "100"


@pytest.mark.parametrize("ids", ["ann (worked alone)", "7001", "7001 (2nd attempt, group 12)"])
def test_a_header_s_wording_or_own_number_holds_up_no_zero(term, ids):
    term.collect({"ann.ipynb": term.notebook(ids=ids)})
    term.score()
    assert course(term, "--so-far")["cy"]["course_mark"] == "0"


def test_missing_work_is_no_zero_while_a_header_names_that_student(term):
    term.collect({"ann.ipynb": term.notebook(ids="ann", names="Ann and Cy")})
    term.score()
    assert "ann's header names cy" in course(term, "--so-far", "--details")["cy"]["waiting_for"]
    term("group", "ann")
    assert course(term, "--so-far")["cy"]["course_mark"] == "0"


def second_sheet(term, students, roster=""):
    term.sheet = SECOND
    term("release")
    options = ["--roster", term.file("second.csv", roster)] if roster else []
    term.collect({f"{name}.ipynb": term.notebook() for name in students}, *options)
    term.score()


def test_a_student_whose_id_has_changed_gets_no_two_half_marks(term):
    second_sheet(term, ["ann", "robert"], "login,id\nann,1\nrobert,2\ncy,3\n")
    rows = course(term, "--details")
    assert [row["course_mark"] for row in rows.values()] == ["87.5", "", "0", ""]
    assert "may be its student bo" in rows["robert"]["waiting_for"]
    term.sheet = HOMEWORK
    term("collect", "--roster", term.folder / "second.csv")
    term("identify", "bo", "robert")
    assert course_marks(term) == ["87.5", "97.5", "0"]


def test_one_who_left_and_one_who_joined_are_told_apart_by_their_logins(term):
    second_sheet(term, ["ann", "di"], "login\nann\ncy\ndi\n")
    assert course_marks(term) == ["87.5", "22.5", "0", "75"]


def test_an_old_roster_given_again_for_its_own_sheet_is_not_the_latest(term):
    second_sheet(term, ["ann", "di"], "login\nann\ncy\ndi\n")
    term.sheet = HOMEWORK
    term("collect", "--roster", term.folder / "r.csv")
    assert "di" in term.of_term("standing-extension", "di", "--days", 1)


def test_a_partner_who_leaves_keeps_their_mark(term):
    term.sheet = SECOND
    term("release")
    term.collect({"ann.ipynb": term.notebook(ids="ann, cy")})
    term.score()
    term.sheet = HOMEWORK
    term("collect", "--roster", term.file("r.csv", "login\nann\nbo\n"))
    term.sheet = SECOND
    assert term.shares()["cy"] == 1


def test_one_who_left_and_one_who_joined_can_be_told_apart_by_hand(term):
    second_sheet(term, ["ann", "di"], "login,id\nann,1\ncy,3\ndi,4\n")
    term.sheet = HOMEWORK
    term("collect", "--roster", term.folder / "second.csv")
    term("group", "bo")
    assert course_marks(term) == ["87.5", "22.5", "0", "75"]


def test_a_later_roster_without_a_leaver_unsettles_no_earlier_sheet(term):
    second_sheet(term, ["ann", "bo"])
    before = course_marks(term)
    term.sheet = HOMEWORK
    term.collect({"ann.ipynb": term.notebook()}, "--roster", term.file("r.csv", "login\nann\ncy\n"))
    term("group", "bo")
    assert course_marks(term) == before == ["87.5", "97.5", "0"]


def test_the_course_export_says_who_has_a_zero_and_what_may_explain_it(term):
    term.collect({"ann.ipynb": term.notebook(ids="ann, cyy")})
    term.score()
    output = term.of_term("export", "-o", term.folder / "o.csv", "--so-far")
    assert f"cy: {HOMEWORK}: missing, and counts as 0" in output and "lists 'cyy'" in output


def test_a_student_whose_handout_lacked_an_exercise_has_their_own_share(term):
    exercise = next(e for e in term.course.release(term.sheet).exercises if e.written)
    with term.course.writing() as database:
        query = "UPDATE steepest_result SET content = json_set(content, '$.not_set', json_array(?))"
        database.execute(query, (exercise.written_cell,))
    full = term.marks()["cy"].max_total
    assert term.marks()["ann"].max_total < full
    assert course_marks(term, "--so-far")[0] == "50"
    assert term.exported("--into", term.folder / "r.csv")[1] == ["ann", f"{full / 2:g}"]


def test_status_names_each_step_in_turn(term):
    def step():
        return term.of_term("status").splitlines()[-1].removeprefix("Next: steepest ")

    assert "25%     2 graded, 1 missing; not exported" in term.of_term("status")
    term.exported()
    assert step() == f"feedback {HOMEWORK}"
    term.packed()
    assert step() == f"release {SECOND}"
    term.adjust("ann", 1)
    assert step() == f"export {HOMEWORK} -o FILE"
    term.collect({"cy.pdf": "pdf"})
    assert step() == f"grade {HOMEWORK}"
    term.score()
    assert step() == f"mark, for {HOMEWORK}"


def test_status_notices_feedback_that_is_out_of_date(term):
    term("feedback")
    term.exported()
    assert "exported, with feedback" in term.of_term("status")
    with term.course.writing() as database:
        database.execute("UPDATE comment SET manual_comment = 'See me.'")
    assert f"Next: steepest feedback {HOMEWORK}" in term.of_term("status")
    term("feedback")
    term.excuse("cy")
    assert f"Next: steepest export {HOMEWORK}" in term.of_term("status")


def test_an_extension_ends_at_the_due_time_of_day_though_the_clocks_go_back(term):
    term("due", "2021-11-05 17:00")
    term("extend", "bo", "--days", 2)
    for time, share in (("16:59", 1), ("17:01", 0.9)):
        term("handed-in", "bo", f"2021-11-07 {time}")
        assert term.shares()["bo"] == share


def test_a_homework_with_no_weight_among_weighted_ones_is_refused(term):
    edit(term.source / "course.toml", "weight = 3", "")
    term.of_term("timetable", "--update")
    assert f"{SECOND} has no weight" in term.of_term("export", "-o", term.folder / "o", ok=False)
    edit(term.source / "course.toml", "weight = 1", "")
    term.of_term("timetable", "--update")
    assert Timetable.read(term.course).weights() == {HOMEWORK: 1, SECOND: 1}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("America/New_York", "EST", "in `timezone`: 'EST'"),
        ('timezone = "America/New_York"', "", "in `timezone`"),
        ("week 3 Friday 17:00", "next Friday", f"`sheets.{SECOND}.due`: Write 'next Friday' like"),
        ('"week 3 Friday 17:00"', "2021-03-19", "Cannot read the time '2021-03-19'"),
        ("week 3 Friday 17:00", "week 2 Sunday 2:30", "The clocks change"),
        ("per_day = 10", "per_day = nan", "late.per_day"),
        ("weight = 3", "weight = -3", "weight"),
    ],
)
def test_a_faulty_timetable_names_the_setting(tmp_path, old, new, cause):
    (tmp_path / "course.toml").write_text(SETTINGS.replace(old, new))
    with pytest.raises(UserError) as refusal:
        _ = Course(tmp_path).settings
    assert cause in str(refusal.value)


def test_our_own_timetable_has_every_sheet_after_those_that_it_needs():
    ours = Course(BUNDLED)
    order = list(Timetable.of(ours).in_order().sheets)
    assert order == list(ours.settings.sheets)
    for place, sheet in enumerate(order):
        assert set(Source(ours, sheet).settings.needs) <= set(order[:place])
    assert sum(Timetable.of(ours).weights().values()) == 100


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 50)), min_size=4, max_size=7), st.data())
def test_no_other_choice_of_sheets_to_drop_gives_a_higher_mark(sheets, data):
    shares, weights = (dict(enumerate(column)) for column in zip(*sheets, strict=True))
    count = data.draw(st.integers(0, 3))
    best = max(
        sum(shares[s] * weights[s] for s in kept) / sum(weights[s] for s in kept)
        for kept in combinations(shares, len(shares) - count)
    )
    assert best_to_drop(shares, weights, list(shares), count)[1] == pytest.approx(best)
