"""What to run before a failed part is probed again: only the cells that it rests on."""

from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.grade.model_answers import ModelAnswers
from autograder.grade.statements import is_only_for, protecting, statements_in
from autograder.grade.wanted import Wanted
from steepest.examining.looks import Look, PartId
from steepest.examining.names import names_in
from steepest.examining.plan import Plan, cell_step
from steepest.examining.runner import Step
from steepest.examining.slots import OWN
from steepest.examining.uses import reach, spread


@dataclass
class Replacement:
    """One name of a failed answer, which the model's version stands for."""

    name: str
    # The slots in which the name means this answer. Other exercises may use it for theirs.
    slots: range
    checkpoint: int


class Retrial:
    """Works upwards from the part, and keeps track of the names that are still wanted."""

    def __init__(self, plan: Plan, model: ModelAnswers, look: Look, failed: list[PartId]) -> None:
        """``failed`` are the earlier parts whose answers the model's are to replace."""
        self.plan, self.model, self.own = plan, model, model.answers[look.part_id]
        self.position = look.position
        self.steps: list[Step] = []
        # Those of the steps that run the notebook's own cells, by slot.
        self.student_steps: dict[int, Step] = {}
        # The failed parts whose model answers it takes, and each cell and name that is taken.
        self.rests_on: set[PartId] = set()
        self.from_model: set[tuple[str, str]] = set()
        self.failed_in: dict[str, list[PartId]] = defaultdict(list)
        self.replacements: list[Replacement] = []
        for part_id in failed:
            self._replace(part_id)
        # What the student's version of a replaced function calls is no longer needed.
        replaced = self._replaced_at(look.position)
        self.functions = {n: used for n, used in plan.functions.items() if n not in replaced}
        self.wanted = Wanted(self.functions)
        # Each of the student's variables that has been wanted, and the functions that use one.
        self.alterable: set[str] = set()
        self._want(set(look.part.reads))
        # The given names that the model's code needs, even if the student has reused them since.
        self.wanted_as_given: set[str] = set()
        # The cells that give the part's own answer, and all that they bind, such as its axes.
        giving = [index for name in self.own.names for index in plan.binders.get(name, [])]
        self.start = min(giving, default=look.position)
        self.beside_answer = {name for index in giving for name in plan.slots[index].names.binds}
        for index in reversed(range(look.position)):
            if plan.slots[index].is_code:
                self._consider(index)
        self.steps.reverse()

    @property
    def is_worth_running(self) -> bool:
        """Some model answer must go into it, and none that would make the part's own."""
        return bool(self.rests_on) and not self.from_model & self.own.definitions

    def _replace(self, part_id: PartId) -> None:
        answer, checkpoint = self.model.answers[part_id], self.plan.checkpoints[part_id[0]]
        if answer.definitions & self.own.definitions:
            return
        for cell, name in answer.definitions:
            self.replacements.append(Replacement(name, self._span(cell, name), checkpoint))
        for cell in answer.cells:
            self.failed_in[cell].append(part_id)

    def _span(self, cell: str, name: str) -> range:
        """From the checkpoint of any earlier answer of this name, to the cell of any later one."""
        place, checkpoints = self.plan.answer_slots[cell], self.plan.checkpoints.values()
        others = [at for c, at in self.plan.answer_slots.items() if name in self.model.defines[c]]
        start = 0
        if earlier := [at for at in others if at < place]:
            start = min([place, *(at for at in checkpoints if at > max(earlier))])
        later = (at for at in others if at > place)
        return range(start, min(later, default=len(self.plan.slots) + 1))

    def _replaced_at(self, index: int) -> set[str]:
        return {each.name for each in self.replacements if index in each.slots}

    def _checked_before(self, index: int) -> set[str]:
        return {r.name for r in self.replacements if index in r.slots and index > r.checkpoint}

    def _consider(self, index: int) -> None:
        slot = self.plan.slots[index]
        replaced = set() if slot.role == "given" else self._replaced_at(index)
        if slot.name in self.own.cells:
            # If the part's own cell computes an earlier result again, that is the part's work.
            replaced -= self._checked_before(index) - self.plan.functions.keys()
        from_model = self._names_from_model(slot.name, replaced)
        replaced |= from_model
        if index in self.plan.cells and self._is_needed(index, replaced):
            self._take_from_student(index, replaced)
        # A slip in one draw from a generator changes all the later ones.
        generators = self.wanted.names & self.plan.generators if from_model else set()
        if generators and generators & self.model.needs_of(slot.name):
            self._take_from_model(slot.name, from_model)
        elif names := self.wanted.names & from_model:
            self._take_from_model(slot.name, names)

    def _names_from_model(self, cell: str, replaced: set[str]) -> set[str]:
        """A slip spoils a cell's unchecked names too. In the part's own cell, they are its work."""
        if cell not in self.failed_in:
            return set()
        names = replaced & self.model.defines[cell]
        return names if cell in self.own.cells else names | self.model.unchecked_names(cell)

    def _want(self, names: set[str]) -> None:
        new = self.wanted.add(names)
        data = (new & self.plan.variables) | (new & self.plan.generators)
        spread(self.alterable, data, self.plan.users)

    def _is_needed(self, index: int, replaced: set[str]) -> bool:
        slot, wanted = self.plan.slots[index], self.wanted.names
        if slot.names.sweeping or (slot.names.affects - replaced) & wanted:
            return True
        if slot.role == "given" and slot.names.binds & self.wanted_as_given:
            return True
        if slot.role == OWN:
            # Below the answer it may finish it, as `ax.legend()` does a figure.
            if index > self.start and slot.names.runs & self.beside_answer:
                return True
            # It may alter a variable unseen, inside a function that it calls.
            used = (slot.names.runs - replaced) & self.alterable
            return any(name in wanted or name in self.plan.functions for name in used)
        # Every draw from a generator changes what the next one gives.
        generators = (wanted & self.plan.generators) - replaced
        return bool(generators and generators & reach(slot.names.runs, self.plan.functions))

    def _take_from_student(self, index: int, replaced: set[str]) -> None:
        """Less the statements that would undo the model's answers."""
        slot, first_run = self.plan.slots[index], self.plan.cells[index]
        step = Step(first_run.request, first_run.uses, first_run.fallback)
        # A cell that hung by itself would only hang again.
        hung_alone = first_run.stopped and not reach(slot.names.runs, self.functions) & replaced
        if replaced & slot.names.affects:
            slot = replace(slot, source=self._without_undoing(index, replaced))
            step = cell_step(slot)
        if hung_alone:
            step.stopped = first_run.stopped
        if first_run.has_finished:
            self.wanted.meet(slot.names.binds - replaced)
        if slot.role == "given":
            self.wanted_as_given -= slot.names.binds
        self._want(slot.names.needs)
        self.steps.append(step)
        self.student_steps[index] = step

    def _without_undoing(self, index: int, replaced: set[str]) -> str:
        """A statement that also makes something else stays, but cannot touch the model's values."""
        checked, kept = self._checked_before(index), []
        for statement in statements_in(self.plan.slots[index].source):
            # Below an answer's checkpoint, `costs = np.array(costs)` is a use of it.
            undone = (statement.affects & replaced) - (checked & statement.names.needs)
            if not (undone and is_only_for(statement, replaced)):
                kept.append(protecting(statement, undone))
        return "\n".join(kept)

    def _parameters(self, names: set[str]) -> dict[str, str]:
        """Those that the student gave to the functions among ``names``."""
        return {
            name: parameters
            for name in names
            for index in self.plan.binders.get(name, [])
            if index < self.position
            if (parameters := self.plan.slots[index].names.parameters.get(name))
        }

    def _take_from_model(self, cell: str, names: set[str]) -> None:
        by_cell = self.model.statements_for(cell, names, self.own)
        code = "\n".join(each.code for statements in by_cell.values() for each in statements)
        needs = names_in(code).needs
        given = needs & self.model.fixed_data
        request = {"do": "take_model", "code": code, "names": sorted(names), "given": sorted(given)}
        self.steps.append(Step(request | {"parameters": self._parameters(names)}, set()))
        self.wanted_as_given |= given
        self.wanted.meet(names)
        self._want(needs - given)
        self.from_model |= {(cell, name) for name in names}
        for its_cell, statements in by_cell.items():
            self.from_model |= {
                (its_cell, name) for each in statements for name in each.names.binds
            }
        failed = self.failed_in[cell]
        self.rests_on.update([p for p in failed if self.model.answers[p].names & names] or failed)
