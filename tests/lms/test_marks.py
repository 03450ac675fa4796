from datetime import timedelta

import pytest
from msgspec.structs import replace

from autograder.store.releases import insert_release
from steepest import header

ROSTER = "id,name\n" + "".join(f"{s},{s.title()} Sample\n" for s in ["ann", "bo", "cy", "di", "ed"])
HELD = "needs_attention"


def hand_in(term, headers, roster=ROSTER, **shares):
    files = {f"{s}.ipynb": term.notebook(s, ids) for s, ids in headers.items()}
    term.collect(files, *(["--roster", term.file("r.csv", roster)] if roster else []))
    term.score(**shares)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"ann": "ann, BO and cy@example.org"}, {"ann": 0.5, "bo": 0.5}),
        ({"ann": "Ann (ann) / Bo (bo)"}, {"ann": 0.5, "bo": 0.5}),
        ({"ann": "ann (helped by bo)", "bo": "bo"}, {"ann": 0.5, "bo": 1}),
        ({"ann": "ann, BO and cy"}, {"ann": 0.5, "bo": 0.5, "cy": 0.5}),
        ({"ann": "bo", "cy": "12345"}, {"ann": 0.5, "bo": 0.5, "cy": 1}),
        ({"ann": "ann bo cy di"}, dict.fromkeys(["ann", "bo", "cy", "di"], HELD)),
        ({"ann": "ann, bo", "cy": "cy, bo"}, {"ann": 0.5, "bo": HELD, "cy": 1}),
        ({"ann": "ann, bo", "bo": ""}, {"ann": 0.5, "bo": HELD}),
    ],
)
def test_groups(term, headers, expected):
    hand_in(term, headers, ann=0.5)
    assert term.shares() == dict.fromkeys(["ann", "bo", "cy", "di", "ed"], "missing") | expected


def test_the_instructor_settles_a_group(term):
    hand_in(term, {"ann": "ann, bo, ghost", "bo": "ann, bo"}, ann=0.5)
    assert "different notebooks" in term.marks()["ann"].attention[0]
    assert "is not one student" in term("group", "ann", "ghost", ok=False)
    term("group", "ann", "bo", "Cy Sample")
    assert term.shares() == {"ann": 0.5, "bo": 0.5, "cy": 0.5, "di": "missing", "ed": "missing"}
    term("group", "ann", "--clear")
    assert term.shares()["bo"] == HELD


def test_partners_may_each_hand_in_the_same_notebook(term):
    notebook = term.notebook(ids="ann, bo, cy")
    term.collect({"ann.ipynb": notebook, "bo.ipynb": notebook, "bo.pdf": "pdf"})
    term.score()
    assert term.shares() == {"ann": 1, "bo": 1}
    assert "lists 'cy', unknown without a --roster" in term.marks()["ann"].notes[0]


@pytest.mark.parametrize("ids", ["s1 (worked alone)", "s1, worked alone", "s1 - none", "n/a", ""])
def test_a_headers_wording_invents_nobody_and_holds_nothing_up(term, ids):
    names = "García López, María José"
    term.collect({"s1.ipynb": term.notebook(ids=ids, names=names)})
    term.score()
    assert term.shares() == {"s1": 1}
    assert header.parse(f"Names: {names}\nStudent ids: {ids}").names == [names]


def release_again(term, **changes):
    release = replace(term.course.release(term.sheet), **changes)
    with term.course.writing() as database:
        database.execute("DELETE FROM steepest_release")
        insert_release(database, release)


def test_individual_work_is_never_shared(term):
    release_again(term, group=1)
    hand_in(term, {"ann": "ann, bo, cy", "bo": "12345 (bo)"})
    assert list(term.shares().values()) == [HELD, 1, "missing", "missing", "missing"]


def test_a_partner_whom_format_1_took_on_trust_keeps_the_mark(term):
    release_again(term, key_json=b"")
    hand_in(term, {"ann": "ann, bo"}, roster="")
    assert term.shares() == {"ann": 1, "bo": 1}


def test_work_graded_by_stock_nbgrader(term):
    hand_in(term, {"ann": ""}, roster="")
    with term.course.writing() as database:
        database.execute("DELETE FROM steepest_result")
    term.file(term.course.autograded("ann", term.sheet) / f"{term.sheet}.ipynb", term.notebook())
    assert term.shares() == {"ann": 1}
    term.collect({"ann.ipynb": term.notebook("better")})
    assert term.shares() == {"ann": HELD}


def test_a_header_is_found_below_very_many_blank_lines():
    assert header.parse("\n" * 1_000_000 + "x\nStudent ids: 1234567/7654321").ids == [
        *("1234567", "7654321")
    ]


def test_canvas_partners_need_the_roster(term):
    term.collect({"alphaann_101_9001_hw.ipynb": term.notebook(ids="7001, bo")})
    term.score()
    assert term.shares() == {"101": 1}
    assert "without a --roster" in term("export", "-o", term.folder / "o.csv")
    term("collect", "--roster", term.file("g.csv", term.canvas_gradebook()))
    assert term.shares() == {"101": 1, "102": 1, "103": "missing", "104": "missing"}


def test_a_student_id_is_not_taken_for_anothers_canvas_id(term):
    roster = term.file("g.csv", term.canvas_gradebook().replace("007003", "102"))
    files = {"a_101_9001_hw.ipynb": term.notebook(ids="ann (102)")}
    term.collect(files | {"b_102_9002_hw.ipynb": term.notebook()}, "--roster", roster)
    term.score(**{"101": 0.5})
    assert term.shares() == {"101": 0.5, "102": 1, "103": 0.5, "104": "missing"}


def test_a_moodle_teams_number_is_not_a_participants(term):
    worksheet = (
        "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
        "Participant 1,Ann Alpha,Submitted,Team_A,,10\nParticipant 2,Bo Beta,Submitted,Team_A,,10\n"
        "Participant 3,Tea,No submission,Team B,,10\n"
    )
    files = {"Team A_3_assignsubmission_file/hw.ipynb": term.notebook()}
    term.collect(files, "--roster", term.file("w.csv", worksheet))
    term.score()
    assert term.shares() == {"ann-alpha": 1, "bo-beta": 1, "tea": "missing"}


def test_work_without_a_notebook_is_exported_once_a_person_has_marked_it_all(term):
    term.collect({"ann.pdf": "pdf"})
    term.score()
    assert term.marks()["ann"].attention == ["no notebook was handed in"]
    term.mark("ann", 0.5, cells="%-written")
    assert (term.kinds("ann"), term.marks()["ann"].auto_score) == (["scores"], None)
    term.mark("ann", 0.5)
    assert term.shares() == {"ann": 0.5}
    assert term.exported()[1][1] == "graded"


def test_a_score_above_its_maximum_is_held_and_an_adjustment_is_not(term):
    hand_in(term, {"ann": "ann, bo", "cy": "", "di": ""}, di=0.125)
    term.mark("cy", 2, cells="%-written")
    term.adjust("bo", 3)
    term.adjust("di", -100)
    term.excuse("ed")
    header, *rows = term.exported()
    table = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    full = float(table["ann"]["max_total"])
    assert [row["total"] for row in table.values()] == [f"{full:g}", f"{full + 3:g}", "", "0", ""]
    assert (table["bo"]["adjustment"], table["ed"]["status"]) == ("3", "excused")
    assert set(term.kinds("cy")) == {"scores"} and " of " in term.marks()["cy"].attention[0]


@pytest.mark.parametrize("name", ["ann.ipynb", "ann.pdf"])
def test_changed_work_has_no_mark(term, name):
    hand_in(term, {"ann": "", "bo": ""}, roster="")
    term.collect({name: term.notebook("better")})
    assert term.shares() == {"ann": HELD, "bo": 1}
    assert (term.kinds("ann"), term.marks()["ann"].auto_score) == (["stale"], None)


def test_late_policy_and_extensions(term):
    times = {
        "ann": "01 17:00",
        "bo": "01 17:10",
        "cy": "02 17:00",
        "di": "02 17:01",
        "ed": "28 00:00",
    }
    files = {f"{student}/hw.ipynb": term.notebook() for student in times}
    files |= {f"{s}/timestamp.txt": f"2027-02-{time}:00 UTC" for s, time in times.items()}
    term.collect(files)
    term.score(cy=0.5)
    assert list(term.shares().values()) == [1, 1, 0.5, 1, 1]
    assert term("late", "--per-day", 10) == "Late work loses 10% of its score for each day begun.\n"
    assert list(term.shares().values()) == [1, 0.9, 0.45, 0.8, 0]
    term("late", "--grace", 15)
    term("extend", "di", "--days", 1)
    term("extend", "ed", "--until", "2027-02-26 12:00 UTC")
    with term.course.gradebook() as gradebook:
        gradebook.find_submission(term.sheet, "cy").extension = timedelta(days=1)
        gradebook.db.commit()
    assert list(term.shares().values()) == [1, 1, 0.5, 1, 0.8]
    term("extend", "ed", "--waive")
    term("extend", "di", "--clear")
    assert list(term.shares().values()) == [1, 1, 0.5, 0.8, 1]


def test_a_bad_timestamp_is_not_taken_as_on_time(term):
    term.collect({"ann/hw.ipynb": term.notebook(), "ann/timestamp.txt": "03/02/2027"})
    term.score()
    term("late", "--flat", 10)
    assert term.shares() == {"ann": HELD}


def test_a_late_flag_is_never_guessed_at(term):
    files = {"ann_LATE_101_9001_hw.ipynb": term.notebook(), "bo_102_9002_h.ipynb": term.notebook()}
    term.collect(files)
    term.score()
    term("late", "--flat", 20)
    assert term.shares() == {"101": 0.8, "102": 1}
    term("late", "--per-day", 10)
    assert term.shares() == {"101": HELD, "102": 1}
    term("handed-in", "101", "2027-02-03 09:00 Europe/Paris")
    term.collect(files)
    assert term.shares() == {"101": 0.6, "102": 1}
    term.collect({"ann_LATE_101_9003_hw.ipynb": term.notebook("later still")})
    term.score()
    assert term.shares()["101"] == HELD


def test_moodle_says_how_late_in_its_worksheet(term):
    term.collect(term.moodle_download())
    term.score()
    term("late", "--per-day", 10)
    assert set(term.shares().values()) == {HELD}
    term("collect", "--roster", term.file("w.csv", term.moodle_worksheet()))
    assert list(term.shares().values()) == [1, 0.8, 1, "missing"]


def test_a_later_worksheet_shows_work_that_is_not_collected(term):
    term.collect(term.moodle_download(), "--roster", term.file("w.csv", term.moodle_worksheet()))
    term.score()
    text = term.moodle_worksheet().replace("4:05 PM", "4:55 PM")
    later = term.file("w.csv", text.replace("No submission", "Submitted for grading"))
    output = term("export", "-o", term.folder / "o.csv", "--into", later, "--scale")
    assert "(ann-alpha): Moodle has a later attempt" in output and "with 2 marks" in output
    assert "(zoë-odell): Moodle has work that is not collected" in output
    term("collect", "--roster", later)
    assert term.shares()["ann-alpha"] == HELD
    term.collect(term.moodle_download(), "--roster", later)
    assert term.shares()["ann-alpha"] == 1


def test_teams_whose_names_differ_only_in_punctuation(term):
    worksheet = (
        "Identifier,Full name,Group,Grade,Maximum Grade\n"
        "Participant 1,Ann,Lab: 1.11,,10\nParticipant 2,Bo,Lab: 11.1,,10\n"
    )
    files = {"Lab 1.11_7_assignsubmission_file/hw.ipynb": term.notebook()}
    term.collect(files, "--roster", term.file("w.csv", worksheet))
    term.score()
    assert term.shares() == {"ann": 1, "bo": "missing"}


def test_an_extension_is_not_lost_with_the_roster_that_named_it(term):
    term("collect", "--roster", term.file("r.csv", "id,name\ns77,Wei Zhang\n"))
    term("extend", "s77", "--days", 2)
    term("late", "--per-day", 10)
    term.collect(term.moodle_download(), "--roster", term.file("w.csv", term.moodle_worksheet()))
    term.score()
    assert list(term.shares().values()) == [1, HELD, 1, "missing"]
    term("extend", "s77", "--clear")
    assert term.shares()["wei-zhang-12"] == 0.8


def test_a_timestamp_may_name_its_zone_as_nbgrader_allows(term):
    stamp = "2027-02-01 12:30:00 America/New_York"
    term.collect({"ann/hw.ipynb": term.notebook(), "ann/timestamp.txt": stamp})
    term.score()
    term("late", "--flat", 10)
    assert term.shares() == {"ann": 0.9}


def test_a_markers_flag_is_shown(term):
    hand_in(term, {"ann": ""}, roster="")
    with term.course.gradebook() as gradebook:
        gradebook.find_submission_notebook(term.sheet, term.sheet, "ann").flagged = True
        gradebook.db.commit()
    assert "ann: flagged by a marker" in term("export", "-o", term.folder / "o.csv")


def team_worksheet(*rows):
    lines = (
        f"Participant {n},{name},{status},{team},,10\n"
        for n, (name, status, team) in enumerate(rows, 1)
    )
    return "Identifier,Full name,Status,Group,Grade,Maximum Grade\n" + "".join(lines)


@pytest.mark.parametrize("order", [1, -1])
def test_a_moodle_team_has_the_longest_extension_of_its_members(term, order):
    term("late", "--per-day", 10)
    rows = [("Ann", "Submitted - 3 days late", "A"), ("Bo", "Submitted - Extension granted", "A")]
    worksheet = term.file("w.csv", team_worksheet(*rows[::order]))
    term.collect({"A_9_assignsubmission_file/hw.ipynb": term.notebook()}, "--roster", worksheet)
    term.score()
    assert term.shares() == {"ann": 1, "bo": 1}


def test_teams_whose_names_differ_only_in_their_marks_are_kept_apart(term):
    rows = [("Ann", "Submitted", "C++"), ("Bo", "No submission", "C#")]
    worksheet = term.file("w.csv", team_worksheet(*rows))
    term.collect({"C++_9_assignsubmission_file/hw.ipynb": term.notebook()}, "--roster", worksheet)
    term.score()
    assert term.shares() == {"ann": 1, "bo": "missing"}


def test_a_standing_extension_for_a_number_that_two_students_have_is_refused(term):
    gradebook = term.file("g.csv", term.canvas_gradebook().replace("007002", "101"))
    term.collect({"alphaann_101_9001_hw.ipynb": term.notebook()}, "--roster", gradebook)
    said = term.of_term("standing-extension", 101, "--waive", ok=False)
    assert "Alpha, Ann" in said and "Béta, Bo" in said
