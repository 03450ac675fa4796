"""The grader's work grows only as a notebook does. It is counted in lines of Python, not timed."""

import sys
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grade.submission import SubmissionGrader
from autograder.grade.wanted import Wanted
from autograder.run.launchers import launcher
from autograder.run.materials import unpacked
from awkward import FIRST, GRAD, LOOP, OLD, RUNS, SETUP, append, both, changed, own, replace, swap
from steepest.examining.uses import reach
from support import CONFINEMENT, SEMINAR, Term, release_of

CHAINED = "def f_{n}(x):\n    return x if x else f_{last}(1)"


def numbered(piece, count):
    return [piece.format(n=n + 1, last=n) for n in range(count)]


def cells(piece, after):
    return lambda count: both(*(own(code, after) for code in reversed(numbered(piece, count))))


def lines(piece):
    return lambda count: append("\n".join(numbered(piece, count)))


def used_by_an_answer(growth):
    def grow(count):
        return both(growth(count), swap(LOOP, "    for _", f"    f_{count}(1)\n    for _"))

    return grow


GROWTHS = {
    "functions-in-one-cell": used_by_an_answer(lines(CHAINED)),
    "magics-in-one-cell": lines("%matplotlib inline # {n}"),
    "calls-above-the-answers": used_by_an_answer(cells(CHAINED + "\nf_{n}(1)", SETUP)),
    "calls-below-an-answer": cells(CHAINED + "\nf_{n}(1)", RUNS),
    "calls-that-fail": used_by_an_answer(cells(CHAINED + "\nf_{n}(1) / 0", SETUP)),
    "one-answer-among-many-names": lambda count: both(
        used_by_an_answer(lines(CHAINED))(count),
        cells("def f_1(x): return {n}", f"{LOOP}-check")(count),
    ),
}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    term, release = Term(tmp_path_factory.mktemp("growth")), release_of(SEMINAR)
    with (
        unpacked(release) as materials,
        launcher(release, materials, term.course, bool(CONFINEMENT)) as launch,
    ):
        grader = SubmissionGrader([release], launch)

        def grade(change):
            term.hand_in({"a": changed(change)})
            return grader.grade(term.course / "submitted/a" / SEMINAR, 20)[0]

        grade(append("%pwd"))  # Whatever is imported late is imported now.
        yield grade


@contextmanager
def counting_lines(counts):
    def count(frame, event, _):
        # How long it waits for the other process depends on the machine.
        if frame.f_code.co_name == "receive" or "psutil" in frame.f_code.co_filename:
            return None
        counts[-1] += event == "line"
        return count

    counts.append(0)
    before = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(before)


@pytest.mark.parametrize("name", GROWTHS)
def test_four_times_the_notebook_is_at_most_four_times_the_work(grade, name):
    counts = []
    for size in (200, 800):
        change = both(replace(OLD), GROWTHS[name](size))
        with counting_lines(counts):
            result = grade(change)
        assert result.parts[LOOP][0].follows == result.parts[RUNS][0].follows == ["1.2"]
    assert counts[1] < 4.2 * counts[0]


def test_the_last_of_very_many_answers_is_still_judged(grade):
    result = grade(both(own(OLD), cells(GRAD + " # {n}", f"{FIRST}-check")(200)))
    assert "answered twice" in result.doubts[FIRST]


names = st.sets(st.sampled_from("abcdef"), max_size=3)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from("abcde"), names), st.lists(st.tuples(names, names)))
def test_the_wanted_names_are_those_that_following_every_chain_again_would_give(functions, steps):
    wanted, expected = Wanted(functions), set()
    for met, needed in steps:
        wanted.meet(met)
        expected -= met
        assert wanted.add(needed) == reach(needed, functions) - expected
        expected |= reach(needed, functions)
        assert wanted.names == expected
