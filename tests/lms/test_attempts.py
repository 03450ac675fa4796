"""Which of a student's notebooks counts, and when a person is asked."""

import json
from hashlib import sha256

import pytest

from autograder.store.decisions import attempts


def test_of_two_notebooks_in_one_upload_a_person_chooses(term):
    final, draft = term.notebook("all the work"), term.notebook("a start")
    files = {"ann_101_9001_final.ipynb": final, "ann_101_9002_old-draft.ipynb": draft}
    assert "ann (101): choose the notebook" in term.collect(files)
    term.score()
    assert (term.work(), term.kinds("101")) == ({"101": None}, ["attempt"])
    assert "1. ann_101_9001_final.ipynb (hand-in 1, could count)" in term("attempts", "101")
    assert "from 1 to 2" in term("attempts", "101", "--choose", 3, ok=False)
    term("attempts", "101", "--choose", 1)
    assert "1 unchanged" in term.collect(files)
    term.score()
    assert (term.work(), term.kept(), term.shares()) == ({"101": final}, {draft}, {"101": 1})


def test_nobody_is_asked_about_what_cannot_be_the_work(term):
    blank = term.course.release(term.sheet).student_json
    work = term.notebook("work")
    run_again = json.dumps(json.loads(work) | {"metadata": {"saved": "later"}})
    files = {
        "ann/a.ipynb": term.notebook(sheet="other"),
        "ann/hw.ipynb": work,
        "ann/scratch.ipynb": '{"cells": [{"source": "1 + 1"}]}',
        "ann/z/hw.ipynb": run_again,
        f"ann/{term.sheet}.ipynb": blank,
    }
    output = term.collect(files)
    assert all(why in output for why in ("another sheet", "blank handout", "the same work"))
    term.collect({"ann.ipynb": blank})
    term.score()
    assert (term.work(), term.shares()) == ({"ann": work}, {"ann": 1})


def plain(term, text, day):
    return {"ann/hw.ipynb": term.notebook(text), "ann/timestamp.txt": f"{day} 12:00:00 UTC"}


def test_a_late_attempt_replaces_nothing_until_chosen_and_each_keeps_its_time(term):
    term("late", "--per-day", 10)
    term.collect(plain(term, "first", "2027-01-30"))
    assert "ann: a later attempt now counts" in term.collect(plain(term, "second", "2027-02-01"))
    term.score(ann=0.5)
    assert "ann: choose" in term.collect(plain(term, "late", "2027-02-03"))
    assert (term.work(), term.kinds("ann")) == ({"ann": term.notebook("second")}, ["attempt"])
    listed = attempts(term.course, term.sheet, "ann")
    assert [each.when[4:14] for each in listed] == ["2027-01-30", "2027-02-01", "2027-02-03"]
    assert [each.path.read_bytes() for each in listed] == [
        *map(term.notebook, ("first", "second", "late"))
    ]
    term("attempts", "ann", "--keep")
    assert term.shares() == {"ann": 0.5}
    for number, share in ((3, 0.8), (1, 1)):
        term("attempts", "ann", "--choose", number)
        assert term.kinds("ann") == ["stale"]
        term.score()
        assert term.shares() == {"ann": share}


def test_an_attempt_within_an_extension_is_not_late(term):
    term.collect(plain(term, "first", "2027-02-01"))
    term("extend", "ann", "--days", 2)
    term.collect(plain(term, "second", "2027-02-03"))
    assert term.work() == {"ann": term.notebook("second")}


def test_canvas_lateness_stays_with_its_own_attempt(term):
    term("late", "--flat", 20)
    term.collect({"ann_101_9001_hw.ipynb": term.notebook("on time")})
    late = {"ann_LATE_101_9002_hw.ipynb": term.notebook("late")}
    term.collect(late, "--force")
    term.score()
    assert term.shares() == {"101": 0.8}
    term("collect", term.file("101.ipynb", term.notebook("mended")))
    term.score()
    assert (term.work(), term.shares()) == ({"101": term.notebook("mended")}, {"101": 0.8})
    term("attempts", "101", "--choose", 1)
    term.collect(late)
    term.score()
    assert term.shares() == {"101": 1}
    # Canvas takes feedback only under the number of the file that it now has.
    assert list(term.packed()[0]) == [f"ann_101_9002_{term.sheet}.html"]


def test_a_worksheet_that_comes_afterwards_can_show_an_attempt_to_be_late(term):
    for text in ("first", "second"):
        term.collect({"Wei Zhang_12_assignsubmission_file/hw.ipynb": term.notebook(text)})
    term("collect", "--roster", term.file("w.csv", term.moodle_worksheet()))
    term.score()
    assert term.kinds("wei-zhang") == ["attempt"]


@pytest.mark.parametrize("number", [1, 2])
def test_choosing_among_notebooks_that_the_exchange_left(term, number):
    for name in "ab":
        term.file(term.course.submitted("ann", term.sheet) / f"{name}.ipynb", term.notebook(name))
    term.score()
    assert "attempt" in term.kinds("ann")
    term("attempts", "ann", "--choose", number)
    chosen, other = map(term.notebook, "ab" if number == 1 else "ba")
    assert (term.work(), term.kept()) == ({"ann": chosen}, {other})


def test_a_ledger_of_format_1_goes_on_with_its_lateness_and_its_earlier_attempts(term):
    old, new = term.notebook("old"), term.notebook("new")
    folder = "Ann_1_assignsubmission_file"
    entry = {"layout": "moodle", "name": "Ann", "number": "1", "file": f"{folder}/hw.ipynb"}
    entry |= {"attachment": 0, "late": True, "seconds_late": 7200.5, "extended": False}
    term.file(term.course.records(term.sheet) / "collected.json", json.dumps({"ann": entry}))
    term.file(term.course.submitted("ann", term.sheet) / f"{term.sheet}.ipynb", new)
    name = f"{sha256(old).hexdigest()[:12]}-hw.ipynb"
    term.file(term.course.records(term.sheet) / "files/ann" / name, old)
    term("late", "--per-day", 10)
    term.score()
    for data in (old, new):
        assert "1 unchanged" in term.collect({f"{folder}/hw.ipynb": data})
        assert (term.work(), term.shares()) == ({"ann": new}, {"ann": 0.9})


def test_late_work_replaces_a_blank_handout_that_was_collected_alone(term):
    term.collect({"ann_101_9001_hw.ipynb": term.course.release(term.sheet).student_json})
    term.collect({"ann_LATE_101_9002_hw.ipynb": term.notebook()})
    assert term.work() == {"101": term.notebook()}


def test_a_new_pdf_through_the_exchange_is_new_work(term):
    folder = term.course.submitted("ann", term.sheet)
    term.file(folder / f"{term.sheet}.ipynb", term.notebook())
    for name in ("answers.pdf", "submission_secret.txt"):
        term.file(folder / name, "first")
    term.score()
    assert term.shares() == {"ann": 1}
    for name in ("answers.pdf", "submission_secret.txt"):
        term.file(folder / name, "second")
    assert term.kinds("ann") == ["stale"]


def test_a_worksheet_that_is_older_than_the_zip_vouches_for_no_new_work(term):
    term("late", "--per-day", 10)
    old, files = term.file("old.csv", term.moodle_worksheet()), term.moodle_download()
    term.collect(files, "--roster", old)
    files["Ann Alpha_11_assignsubmission_file/hw.ipynb"] = term.notebook("again")
    files["Zoë ODell_14_assignsubmission_file/hw.ipynb"] = term.notebook("at last")
    term.collect(files, "--roster", old)
    term("collect", "--roster", old)
    term.score()
    assert term.kinds("ann-alpha") == term.kinds("zoë-odell") == ["time"]
    new = term.moodle_worksheet().replace("Monday, 1 February 2027, 4:05", "3 February 2027, 4:05")
    new = new.replace(
        'ann@example.org,"Submitted for grading', 'ann@example.org,"1 day 23 hours late'
    )
    term.collect(files, "--roster", term.file("new.csv", new))
    term("attempts", "ann-alpha", "--choose", 2)
    term.score()
    assert term.shares()["ann-alpha"] == 0.8
    assert len(attempts(term.course, term.sheet, "ann-alpha")) == 2


def test_a_mended_file_is_as_late_as_the_one_in_a_plain_folder(term):
    term("late", "--per-day", 10)
    term.collect(plain(term, "damaged", "2027-02-03"))
    term("collect", term.file("ann.ipynb", term.notebook("mended")))
    term.score()
    assert (term.work(), term.shares()) == ({"ann": term.notebook("mended")}, {"ann": 0.8})


def blackboard(term, *times):
    return {f"HW_ann_attempt_2027-02-{time}-00-00_hw.ipynb": term.notebook(time) for time in times}


def test_the_zone_of_a_download_holds_for_the_next_one(term):
    term("late", "--per-day", 10)
    term.collect(blackboard(term, "01-15"), "--timezone", "America/New_York")
    term.collect(blackboard(term, "01-15", "02-15"))
    term.score()
    assert term.shares() == {"ann": 0.8}


def test_of_two_attempts_in_one_download_the_one_on_time_stays_meanwhile(term):
    term.collect(blackboard(term, "01-12", "02-12"), "--timezone", "UTC")
    term.score()
    assert (term.work(), term.kinds("ann")) == ({"ann": term.notebook("01-12")}, ["attempt"])
    term("extend", "ann", "--days", 2)
    assert "another attempt would now count" in term.marks()["ann"].attention[0]


def wei(term, text):
    return {"Wei Zhang_12_assignsubmission_file/hw.ipynb": term.notebook(text)}


def test_a_worksheet_that_is_newer_than_one_zip_still_times_the_next(term):
    term("late", "--per-day", 10)
    worksheet = term.file("w.csv", term.moodle_worksheet())
    term.collect(wei(term, "first"))
    term("collect", "--roster", worksheet)
    term.collect(wei(term, "second"), "--roster", worksheet)
    term.score()
    assert (term.work()["wei-zhang"], term.shares()["wei-zhang"]) == (term.notebook("second"), 0.8)


def test_an_older_worksheet_takes_no_penalty_away(term):
    term("late", "--per-day", 10)
    term.collect(wei(term, "late"), "--roster", term.file("w.csv", text := term.moodle_worksheet()))
    older = text.replace(" - 1 day 2 hours late", "").replace("Tuesday, 2 February", "1 January")
    term("collect", "--roster", term.file("older.csv", older))
    term.score()
    assert term.shares()["wei-zhang-12"] == 0.8
