"""Finds wrong parts that may have one slip between them, where no model answer can tell."""

from collections.abc import Iterator

from autograder.grade.model_answers import ModelAnswers
from steepest.examining.looks import PartId
from steepest.examining.plan import Plan


def shared_slips(
    plan: Plan, model: ModelAnswers, wrong: dict[PartId, str]
) -> Iterator[tuple[PartId, str]]:
    """Each part that a person must score, and why. ``wrong`` has their names, in order."""
    yield from _sharing_a_helper(plan, model, wrong)
    yield from _calling_a_later_answer(plan, model, wrong)


def _sharing_a_helper(
    plan: Plan, model: ModelAnswers, wrong: dict[PartId, str]
) -> Iterator[tuple[PartId, str]]:
    """The model has no version of a function that is the student's own idea."""
    first_caller: dict[str, PartId] = {}
    for part_id, name in wrong.items():
        for helper in sorted(plan.helpers_of(part_id) - model.handed_out_names):
            other = first_caller.setdefault(helper, part_id)
            if other[0] != part_id[0]:
                both = f"`{name}` and `{wrong[other]}` both call `{helper}`"
                yield part_id, f"{both}, so one slip may fail them both"


def _calling_a_later_answer(
    plan: Plan, model: ModelAnswers, wrong: dict[PartId, str]
) -> Iterator[tuple[PartId, str]]:
    """The model's version of a later answer could do all of an earlier one's work for it."""
    parts = list(wrong)
    calls = {each: plan.looks[each][0].uses - plan.reads_of(each) for each in parts}
    for number, part_id in enumerate(parts):
        for later in parts[number + 1 :]:
            called = calls[part_id] & model.answers[later].names & plan.functions.keys()
            # Two that call each other are both wrong.
            if called and not calls[later] & model.answers[part_id].names:
                cause = f"`{wrong[part_id]}` calls `{min(called)}`, a later answer that is wrong"
                yield part_id, f"{cause}, so one slip may fail them both"
