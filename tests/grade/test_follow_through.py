"""What the follow-through round may hold and let out, and that it works on the real sheets."""

import json
import sys

import pytest

from awkward import (
    FIRST,
    LOOP,
    LOSS,
    RUNS,
    append,
    blank,
    both,
    changed,
    own,
    prepend,
    replace,
    swap,
)
from support import ROOT, SEMINAR, Term, cell, run, submission

NO_GRADIENT = replace(f"{LOSS}\ndef ls_grad(X, y, w): return 0 * w")
CASES = {
    # It shows whatever it gets of the model's gradient, in every way that it can.
    "tells": both(
        NO_GRADIENT,
        swap(
            LOOP,
            "    for _",
            "    seen = f'{ls_grad(np.eye(1), np.zeros(1), np.array([617283.5]))}'\n"
            "    print(seen)\n    raise ValueError(seen)\n    for _",
        ),
    ),
    # It is right only if the model's own `descend` is nowhere in its process.
    "searches": both(
        NO_GRADIENT,
        swap(
            LOOP,
            "    for _",
            "    import sys\n    frames = [sys._getframe()]\n"
            "    while frames[-1].f_back: frames.append(frames[-1].f_back)\n"
            "    sent = ''.join(str(f.f_locals.get('batch')) for f in frames)\n"
            "    assert 'for _ in ' + 'range(steps)' not in sent\n"
            "    assert len(y) == 4 or 'def ls_' + 'grad(X, y, w):' + chr(92) in sent\n"
            "    for _step",
        ),
    ),
    "tuned-to-visible": append(
        "from steepest.checks.keys import read_key\n"
        f"trial = read_key('{SEMINAR}')['{FIRST}'].parts[1].visible\n"
        "def ls_grad(X, y, w):\n"
        "    return trial.expected[0] if len(w) == 2 and len(y) == 3 else 0 * w"
    ),
    # Its `descend` is wrong, and gives an array where the model's gives a list.
    "other-form": both(
        swap(LOOP, "return w, losses", "return w, 2 * np.array(losses)"),
        swap(RUNS, "0.01, 20)[1]", "0.01, 20)[1].tolist()"),
    ),
    # The same, but its `descend` raises an error, so that what comes after it has never run.
    "other-form-never-run": both(
        swap(LOOP, "return w, losses", "return w, np.aray(losses)"),
        swap(RUNS, "0.01, 20)[1]", "0.01, 20)[1].tolist()"),
    ),
    "own-error-never-run": both(blank(LOOP), swap(RUNS, "0.01, 20)[1]", "0.01, 20)[2]")),
    "slip-in-a-helper": both(
        prepend("def error(X, y, w): return X @ w + y"),
        swap(FIRST, "X.T @ (X @ w - y)", "X.T @ error(X, y, w)"),
        swap(LOOP, "ls_grad(X, y, w)", "2 * X.T @ error(X, y, w) / len(y)"),
    ),
    "calls-a-later-slip": replace(
        "def ls_loss(X, y, w):\n    at_zero = np.mean(y**2)\n"
        "    return at_zero + w @ (ls_grad(X, y, w) + ls_grad(X, y, 0 * w)) / 2\n"
        "def ls_grad(X, y, w): return X.T @ (X @ w - y) / len(y)"
    ),
    "reuses-a-builtin": both(NO_GRADIENT, own("len = 3")),
    # Its `descend` is right, but the next cell takes its array for a list.
    "own-error-beside-a-slip": both(
        NO_GRADIENT,
        swap(LOOP, "return w, losses", "return w, np.array(losses)"),
        swap(RUNS, "0.01, 20)[1]", "0.01, 21)[1]\nslow.pop()"),
    ),
    "random": own("print(np.random.rand() == np.random.RandomState(0).rand(), np.random.rand())"),
}


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("follow"))
    term("release")
    term.hand_in({name: changed(change) for name, change in CASES.items()})
    term.grade()
    return term


def test_no_output_of_the_round_reaches_a_student(term):
    term("feedback")
    page = (term.store.feedback("tells", SEMINAR) / f"{SEMINAR}.html").read_text("utf-8")
    kept = page + repr(term.result("tells")) + json.dumps(term.autograded("tells"))
    assert "even with the model" in kept
    assert "1234567" not in kept


def test_the_round_holds_the_model_of_the_failed_answer_and_no_other(term):
    (descend,) = term.result("searches").parts[LOOP]
    assert (descend.outcome, descend.follows) == ("right", ["1.2"])


@pytest.mark.parametrize("student", ["other-form", "other-form-never-run"])
def test_work_that_may_need_the_form_of_the_student_s_own_answer_goes_to_a_person(term, student):
    result = term.result(student)
    assert (result.scores[LOOP], result.scores[RUNS]) == (0, None)
    assert "raises an error only with the model's answer" in result.doubts[RUNS]


def test_two_wrong_answers_that_share_a_helper_go_to_a_person(term):
    result = term.result("slip-in-a-helper")
    assert result.doubts.keys() == {LOOP} and "both call `error`" in result.doubts[LOOP]


def test_a_wrong_answer_that_calls_a_later_wrong_one_goes_to_a_person(term):
    assert "`ls_loss` calls `ls_grad`" in term.result("calls-a-later-slip").doubts[FIRST]


def test_the_model_s_code_has_python_s_own_builtins(term):
    assert term.result("reuses-a-builtin").parts[RUNS][0].follows


def test_an_error_with_the_student_s_own_right_answer_is_not_mended_by_the_model_s(term):
    assert term.result("own-error-beside-a-slip").parts[RUNS][0].outcome == "wrong"


def test_a_cell_with_an_error_of_its_own_is_wrong_and_not_unattempted(term):
    result = term.result("own-error-never-run")
    slow, fast = result.parts[RUNS]
    assert (slow.outcome, fast.outcome, result.attention) == ("wrong", "right", [])
    assert "not right even with the model's" in slow.message


def test_the_model_s_answer_calls_the_model_s_earlier_functions(tmp_path):
    """This `score` takes one image, as the question asks. The model's risk passes it all."""
    sheet = "homework3-newton"
    term, notebook = Term(tmp_path, sheet), submission(sheet)
    score = cell(notebook, "newton-3-1")
    score["source"] = score["source"].replace("x @ v[1:]", "np.sum(x * v[1:])")
    cell(notebook, "newton-3-2").update(cell(submission(sheet, blank=1), "newton-3-2"))
    term("release")
    term.hand_in({"a": notebook})
    term.grade()
    parts = term.result("a").parts
    assert {name for name in parts if parts[name][-1].outcome != "right"} == {"newton-3-2"}


def test_hidden_cases_defeat_a_pasted_result(term):
    assert (
        "not the same check on other inputs"
        in term.result("tuned-to-visible").parts[FIRST][1].message
    )


def test_the_global_generator_is_unforeseeable_and_yet_repeats(term):
    def printed():
        cells = term.autograded("random")["cells"]
        return next(c for c in cells if c["id"].startswith("own"))["outputs"][0]["text"]

    first = printed()
    term.grade("--force")
    assert first.startswith("False") and printed() == first


def test_data_that_a_probe_reads_from_a_blank_cell_comes_from_the_model(tmp_path):
    sheet = "seminar2-sgd-softmax"
    term, notebook = Term(tmp_path, sheet), submission(sheet)
    cell(notebook, "exr-3-0").update(cell(submission(sheet, blank=1), "exr-3-0"))
    term("release")
    term.hand_in({"a": notebook})
    term.grade()
    assert all(part.follows for part in term.result("a").parts["exr-3-2-curve"])


def test_a_seeded_sample_of_the_course_s_known_mistakes_loses_nothing_elsewhere():
    output = run(sys.executable, "-m", "benchmarks.follow_through", "--sample", 5, cwd=ROOT)
    assert output.count("5 slips") == output.count(" 0 stray losses") >= 14
