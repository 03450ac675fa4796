"""A lecturer's own sheet, whose answers alter a table and share one name, as ours never do."""

from copy import deepcopy

import pytest

from support import Term, cell, insert_after, new_cell

SHEET = "chain"
TEMPORARY = "### BEGIN SOLUTION\nt = 1.5 * np.arange(size)\n### END SOLUTION"
# Each exercise's id, the part that checks it, and its answer cell.
EXERCISES = [
    ("centre", "result('mean')", "mean = ____(table['a'].mean())\ntable['c'] = table['a'] - mean"),
    ("copy", "result('b')", "b = ____(np.array([2.1, 4.5, 5.5]))"),
    ("scale", "result('b')", "b[:] = ____(b * 7)"),
    ("slope", "result('w')", "w = ____(table['c'] @ b / 3)"),
    ("step", "result('w')", "w = ____(w - 0.25)"),
    ("noise", "result('noisy')", "noisy = ____(w + rng.normal(size=3))"),
    ("anew", "result('w')", "w = ____(np.exp(1.5))"),
    ("last", "result('last')", "last = ____(w * noisy + rng.normal())"),
    ("again", "result('again')", "again = ____(rng.normal(size=2))"),
    ("total", "result('total')", f"{TEMPORARY}\ntotal = ____(t.sum())"),
    ("share", "result('share')", "share = ____(total / np.arange(1, size + 1).sum() / 7)"),
]
START = f"""---
kind: homework
needs: []
---

# A chain

```python
import numpy as np
import pandas as pd

import steepest
from steepest import ____

steepest.begin("{SHEET}")
table = pd.DataFrame({{"a": [1.0, 2.0, 4.0]}})
rng = np.random.default_rng(3)
size = 5
```
"""
# The exercises that are changed, with their new code. Only those may lose their mark.
SLIPS = {
    "none": {},
    "table": {"centre": "mean = 1\ntable['c'] = table['a'] - mean"},
    "table-replaced": {"centre": "mean = 1\ntable = table.assign(c=table['a'])"},
    "blank": {"centre": "mean = ____"},
    "before-in-place": {"copy": "b = np.ones(3)"},
    "in-place": {"scale": "b[0] = 1"},
    "first-w": {"slope": "w = 5"},
    "second-w": {"step": "w = w + 0.25"},
    "second-w-left-out": {"slope": "w = 5", "step": "pass"},
    "second-w-blank": {"step": "w = ____"},
    "third-w": {"anew": "w = 1"},
    "draws": {"noise": "noisy = w + rng.normal(size=2)"},
    "draw-left-out": {"last": "last = ____"},
    "two": {"slope": "w = 5", "last": "last = w * noisy"},
}
# Some changes, and the exercises that lose their mark.
OTHERS = {
    # The first is right, but the model's `b * 7` would repeat a list.
    "as-a-list": ({"copy": "b = [2.1, 4.5, 5.5]", "scale": "b[:] = [6 * v for v in b]"}, {"scale"}),
    "own-variable": ({"total": "t = 105\ntotal = 1", "share": "share = total / t"}, {"total"}),
    "given-name-reused": (
        {"total": "size = 3\ntotal = 1.5 * sum(range(size))", "share": "share = total / 105"},
        {"total"},
    ),
    # It would be right with the model's temporary `t`, but it has its own.
    "slip-with-own-variable": (
        {"total": "t = np.ones(5)\ntotal = 1", "share": "share = t.sum() * total / 15 / 105"},
        {"total", "share"},
    ),
}


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    source = tmp_path_factory.mktemp("chain")
    (folder := source / "sheets" / SHEET).mkdir(parents=True)
    (source / "course.toml").write_text('title = "Mine"\n')
    blocks = [
        f'## {number} Go on\n\n```python answer="{name}"\n{code}\n```\n\n'
        f'```python check="{name}" points=1\n```\n'
        for number, (name, _, code) in enumerate(EXERCISES, 1)
    ]
    (folder / "sheet.md").write_text("\n".join([START, *blocks]))
    checks = ", ".join(f"{name!r}: [{part}]" for name, part, _ in EXERCISES)
    (folder / "checks.py").write_text(
        f"from autograder.authoring import result\nCHECKS = {{{checks}}}\n"
    )
    term = Term(source, SHEET, source)
    term("release")
    right = term.store.release(SHEET).solution
    work = {student: deepcopy(right) for student in [*SLIPS, *OTHERS, "rewrites-the-third-w"]}
    for student, changes in (SLIPS | {name: case[0] for name, case in OTHERS.items()}).items():
        for name, code in changes.items():
            cell(work[student], name)["source"] = code
    insert_after(work["rewrites-the-third-w"], "last-check", new_cell("w = 0"))
    term.hand_in(work)
    term.grade()
    return term


@pytest.mark.parametrize("student", SLIPS)
def test_each_slip_costs_its_own_exercise_and_no_other(term, student):
    result = term.result(student)
    assert result.attention == []
    assert {name for name, score in result.scores.items() if score != 1} == set(SLIPS[student])


@pytest.mark.parametrize("student", OTHERS)
def test_the_model_and_the_student_each_keep_their_own_variables(term, student):
    result = term.result(student)
    assert {name for name, score in result.scores.items() if score != 1} == OTHERS[student][1]


def test_a_second_answer_is_held_only_against_the_last_exercise_of_that_name(term):
    assert term.result("rewrites-the-third-w").doubts.keys() == {"anew"}


def test_a_blank_is_not_answered_by_an_earlier_exercise_of_that_name(term):
    assert term.result("second-w-blank").parts["step"][0].outcome == "not attempted"
