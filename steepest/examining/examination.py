"""Runs a rebuilt notebook from top to bottom, and reaches the verdicts outside its process.

There are three rounds. The cells run, with the looks that the plan has. What was still blank gets
a look at the end, in case its answer came later. Only then are hidden inputs sent, so that no
output that is kept can hold one.
"""

import re
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from steepest.checks.keys import Observation
from steepest.checks.verdicts import Outcome, Verdict, explain
from steepest.examining.handout import Handout
from steepest.examining.looks import Look, PartId
from steepest.examining.matching import rebuild
from steepest.examining.notebook_file import Submitted
from steepest.examining.plan import Plan
from steepest.examining.process import Launch
from steepest.examining.runner import Runner, Step
from steepest.examining.slots import OWN, Slot
from steepest.examining.uses import reach, spread

# Such code may well have worked on the student's machine. The numbers are those of a faulty or
# full disk, and of too little memory or too few files for the system itself.
_CAUSED_BY_MACHINE = re.compile(
    r"(BlockingIO|FileNotFound|Import|ModuleNotFound|Permission|URL)Error:"
    r"|OSError: \[Errno (5|12|23|24|28|30|122)\]"
    r"|RuntimeError: can't start new thread|Exception: File .* not found"
)


@dataclass
class Doubt:
    """Why a person must score a part."""

    cause: str
    # Whether it would stand even if the part were right, as with an answer that is given twice.
    is_ambiguous: bool = False
    # Whether grading again, on a mended machine, might settle it.
    may_pass: bool = False


@dataclass
class Findings:
    slots: list[Slot]
    repairs: list[str]
    verdicts: dict[str, list[Verdict]] = field(default_factory=dict)
    doubts_by_part: dict[PartId, Doubt] = field(default_factory=dict)
    outputs: dict[Slot, list[Any]] = field(default_factory=dict)
    timed_out: bool = False

    @property
    def doubts(self) -> dict[str, str]:
        """The exercises whose check a person must score, and why."""
        return {name: doubt.cause for (name, _), doubt in self.doubts_by_part.items()}


class Examination:
    def __init__(
        self, handout: Handout, submitted: Submitted, launch: Launch, seconds: float
    ) -> None:
        """``seconds`` is the time limit of one step."""
        slots, repairs = rebuild(handout, submitted.cells, submitted.sheet)
        self.passed, self.plan = submitted.passed, Plan(handout, slots)
        # Unforeseeable, as in the student's kernel, and yet the same whenever this work is graded.
        seed = crc32("".join(slot.source for slot in slots).encode())
        self.runner = Runner(launch, seconds, self.plan.functions, seed)
        self.findings = Findings(slots, repairs)
        # The last run of each cell, and the look at each part that gives its verdict.
        self.cells = dict(self.plan.cells)
        self.decisive: dict[PartId, Look] = {}

    def run(self) -> Findings:
        looks = self.plan.looks
        with self.runner as runner:
            runner.run(self.plan.steps())
            reruns = self._reruns()
            last = self._looks_at_the_end(bool(reruns))
            runner.run([*reruns, *(look.visible for look in last)])
            for look in last:
                looks[look.part_id].append(look)
            runner.run([s for each in looks.values() for look in each for s in look.hidden_steps()])
        for part_id in looks:
            self.findings.verdicts.setdefault(part_id[0], []).append(self._settle(part_id))
        for index, step in self.cells.items():
            failure = [{"stream": "stderr", "text": text}] if (text := _failure(step)) else []
            outputs = step.reply["outputs"] if step.reply else []
            self.findings.outputs[self.plan.slots[index]] = outputs + failure
        self.findings.timed_out = runner.hangs > 0
        return self.findings

    def _reruns(self) -> list[Step]:
        """Cells that stopped for want of something which the student gives further down."""
        steps, waiting = [], self._cells_waiting_for_a_later_one()
        # What the reruns so far bind, and every function that uses any of it.
        renewed: set[str] = set()
        for index, step in self.cells.items():
            slot = self.plan.slots[index]
            if step.stopped or (slot.role == "answer" and not slot.edited_by_student):
                continue
            is_outdated = slot.role == "answer" or not step.has_finished
            if index in waiting or (is_outdated and slot.names.needs & renewed):
                self.cells[index] = Step(step.request, step.uses, step.fallback)
                steps.append(self.cells[index])
                spread(renewed, slot.names.binds, self.plan.users)
        return steps

    def _cells_waiting_for_a_later_one(self) -> set[int]:
        waiting, given_below = set(), set[str]()
        for index, step in reversed(self.cells.items()):
            is_unfinished = not step.stopped and not step.has_finished
            if is_unfinished and self.plan.slots[index].names.needs & given_below:
                waiting.add(index)
            spread(given_below, self.plan.unasked_names(index), self.plan.users)
        return waiting

    def _looks_at_the_end(self, has_reruns: bool) -> list[Look]:
        """At the parts that are still unanswered, if anything below them might answer them."""
        plan = self.plan
        last_own = max((i for i in plan.by_student if plan.slots[i].role == OWN), default=-1)
        return [
            plan.look(part_id, len(plan.slots), "the end")
            for part_id, looks in plan.looks.items()
            if all(map(self._is_unanswered, looks))
            if has_reruns
            or last_own >= looks[-1].position
            or plan.is_given_after(looks[-1].position, looks[-1].uses)
            or self._waits_for_a_name(looks[-1])
        ]

    def _is_unanswered(self, look: Look) -> bool:
        """Whether it met a blank, or a name that the student defines only further down."""
        is_blank = look.first_verdict.outcome is Outcome.BLANK
        return is_blank or self._waits_for_a_name(look)

    def _waits_for_a_name(self, look: Look) -> bool:
        return self.plan.is_defined_after(look.position, _undefined(look.errors))

    def _settle(self, part_id: PartId) -> Verdict:
        looks, checkpoint = self.plan.looks[part_id], self.plan.checkpoints[part_id[0]]
        at_checkpoint = next(look for look in looks if look.position == checkpoint)
        answers = [
            look
            for look in looks
            if not self._is_unanswered(look)
            if look is at_checkpoint or not look.finds_a_reused_name
        ]
        later = [look for look in answers if look.position >= checkpoint]
        look = self.decisive[part_id] = later[0] if later else at_checkpoint
        verdict, name = look.verdict, f"`{look.part.name}`"
        if look is not at_checkpoint:
            self.findings.repairs.append(f"{name} was taken from below its checkpoint")
        if any(_differ(look, other) for other in answers):
            cause = f"{name} is answered twice, and the two answers differ"
            self.findings.doubts_by_part[part_id] = Doubt(cause, is_ambiguous=True)
        elif verdict.outcome is Outcome.FAULT:
            self.findings.doubts_by_part[part_id] = Doubt(verdict.message, may_pass=True)
        elif verdict.outcome is not Outcome.RIGHT:
            verdict = self._explain_failure(look)
        return verdict

    def _explain_failure(self, look: Look) -> Verdict:
        """Look for the cause in the cells that the part rests on. Some causes need a person."""
        verdict, errors = look.verdict, look.errors
        for slot, step in self._failed_cells_behind(look):
            errors += [] if step.stopped else [step.reply["error"]]
            if slot.edited_by_student and verdict.outcome is Outcome.BLANK:
                verdict = Verdict(verdict.part, Outcome.WRONG, f"Its cell failed. {_failure(step)}")
        if (look.part_id[0], verdict.part) in self.passed and not look.passes_checkpoint:
            cause = f"`{verdict.part}` passed its saved checkpoint, but fails in a run from the top"
            self.findings.doubts_by_part[look.part_id] = Doubt(f"{cause} ({verdict.message})")
        for error in errors:
            if _CAUSED_BY_MACHINE.match(text := f"{error['error']}: {error['message']}"):
                cause = f"`{verdict.part}` needs something that is missing where it is run ({text})"
                self.findings.doubts_by_part[look.part_id] = Doubt(cause, may_pass=True)
        return verdict

    def _failed_cells_behind(self, look: Look) -> list[tuple[Slot, Step]]:
        """From the nearest up, the failed cells that should have defined something that it uses."""
        plan, undefined = self.plan, _undefined(look.errors)
        wanted, found = reach(look.uses | undefined, plan.functions), []
        for index, step in reversed(self.cells.items()):
            slot = plan.slots[index]
            binds = slot.names.binds | plan.handout.answer_names.get(slot.name, set())
            binds |= undefined if slot.names.sweeping else set()
            if (index < look.position or slot.role == OWN) and wanted & binds and _failure(step):
                spread(wanted, slot.names.needs, plan.functions)
                found.append((slot, step))
        return found


def _differ(one: Look, other: Look) -> bool:
    """Whether two answers would get different marks. A student's key may be unable to tell."""
    if one.part.tells in ("form", "score") and not one.part.hidden:
        return one.visible.reply != other.visible.reply
    return one.verdict.earned != other.verdict.earned


def _undefined(errors: list[Observation]) -> set[str]:
    return set(re.findall(r"name '(\w+)' is not defined", " ".join(e["message"] for e in errors)))


def _failure(step: Step) -> str:
    if step.stopped:
        return f"Your code {step.stopped}."
    if not (error := step.reply["error"]):
        return ""
    if error["where"]:
        return explain(error)
    # A syntax error names the cell as IPython does, which means nothing to a student.
    return f"{error['error']}: {re.sub('<ipython-input-[^>]*>, ', '', error['message'])}"
