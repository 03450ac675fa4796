"""What to run, from top to bottom, and when to look at each part of each check."""

import builtins
from collections import defaultdict

from steepest.examining.handout import Handout, exercise
from steepest.examining.looks import Look, PartId
from steepest.examining.names import constants_in, names_in
from steepest.examining.runner import Step
from steepest.examining.slots import OWN, Slot
from steepest.examining.uses import reach, users_in

# Of an answer that is given very many times, this many are looked at from each end.
LOOKS_FROM_EACH_END = 25


class Plan:
    """Each part is looked at where its checkpoint is, and around any second answer to it."""

    def __init__(self, handout: Handout, slots: list[Slot]) -> None:
        self.handout, self.slots = handout, slots
        # By slot: the step of each cell that runs, and which of those cells the student wrote.
        self.cells = self._cell_steps()
        self.by_student = [index for index in self.cells if slots[index].edited_by_student]
        # The globals that each of the student's functions uses.
        self.functions = {
            name: used for i in self.by_student for name, used in slots[i].names.functions.items()
        }
        # By name, the functions that use it.
        self.users = users_in(self.functions)
        self.generators = {name for i in self.cells for name in slots[i].names.generators}
        # By name, the student's cells that bind it.
        self.binders: dict[str, list[int]] = defaultdict(list)
        for index in self.by_student:
            for name in slots[index].names.binds:
                self.binders[name].append(index)
        # By name, the last of those cells that binds it without being asked to.
        self.last_unasked = {name: i for i in self.by_student for name in self.unasked_names(i)}
        # The names that the student binds to data, rather than to a function or a module.
        self.variables = {
            name
            for index in self.by_student
            for name in slots[index].names.binds - slots[index].names.definitions.keys()
        }
        self.answer_slots = {s.name: index for index, s in enumerate(slots) if s.role == "answer"}
        # The answers that the student typed out, such as `order = ["A", "C"]`.
        self.typed = {
            name
            for index in self.cells.keys() & self.answer_slots.values()
            for name in self.cells[index].request["definitions"]
            if name not in slots[index].names.definitions
        }
        self.checkpoints = {
            exercise(slot.cell): index
            for index, slot in enumerate(slots)
            if slot.role == "check" and slot.cell
        }
        self.looks = {
            (name, index): [self.look((name, index), at) for at in self._positions((name, index))]
            for name in self.checkpoints
            for index in range(len(handout.key[name].parts))
        }

    def steps(self) -> list[Step]:
        looks = defaultdict(list)
        for look in (look for each in self.looks.values() for look in each):
            looks[look.position].append(look.visible)
        steps = []
        for index in range(len(self.slots) + 1):
            steps += looks[index] + ([self.cells[index]] if index in self.cells else [])
        return steps

    def look(self, part_id: PartId, position: int, moment: str = "") -> Look:
        uses = reach(self.reads_of(part_id), self.functions)
        return Look(self.handout, part_id, position, moment or str(position), uses)

    def helpers_of(self, part_id: PartId) -> set[str]:
        """The student's functions that it calls. What another check's function calls is its own."""
        reads = self.reads_of(part_id)
        others = self.handout.checked_names - reads
        own = {name: used for name, used in self.functions.items() if name not in others}
        return reach(reads, own) & own.keys()

    def is_given_after(self, position: int, names: set[str]) -> bool:
        """Whether a cell of the student's from ``position`` on binds one of ``names`` unasked."""
        return any(self.last_unasked.get(name, -1) >= position for name in names)

    def is_defined_after(self, position: int, names: set[str]) -> bool:
        """The same, or one of ``names`` is a function that a later exercise asks for."""
        functions = (self.binders[name] for name in names if name in self.functions)
        return self.is_given_after(position, names) or any(at[-1] >= position for at in functions)

    def unasked_names(self, index: int) -> set[str]:
        """What the student binds in this cell, besides the answer that it asks for."""
        slot = self.slots[index]
        return slot.names.binds - self._expected_names(index) if slot.edited_by_student else set()

    def reads_of(self, part_id: PartId) -> set[str]:
        return set(self.handout.key[part_id[0]].parts[part_id[1]].reads)

    def _expected_names(self, index: int) -> set[str]:
        """The names that this answer cell is expected to define."""
        slot = self.slots[index]
        if slot.role != "answer" or not slot.cell:
            return set()
        return self.handout.answer_names[slot.name] | names_in(slot.cell["source"]).binds

    def _positions(self, part_id: PartId) -> list[int]:
        checkpoint, checked = self.checkpoints[part_id[0]], self.handout.checked_names
        names = (self.reads_of(part_id) & checked) | self.helpers_of(part_id)
        above, below = self._replaced_above(checkpoint, names), self._given_below(checkpoint, names)
        moments = sorted({*above, *below})
        # Each look saves all the notebook's variables, so their number has a bound.
        del moments[LOOKS_FROM_EACH_END:-LOOKS_FROM_EACH_END]
        return sorted({*moments, checkpoint})

    def _replaced_above(self, checkpoint: int, names: set[str]) -> list[int]:
        """The cells above a checkpoint that replace an answer which the student has just given.

        A cell that builds on the earlier value, as `w = w - step` does, replaces nothing.
        """
        section = max((at for at in self.checkpoints.values() if at < checkpoint), default=-1)
        found = []
        for name in names:
            # All before the last exercise that used this name for its own answer is that one's.
            asked_at = [at for at in self._cells_asking_for(name) if at < checkpoint]
            start = asked_at[-2] if len(asked_at) > 1 else -1
            is_answered = False
            for index in self.binders.get(name, []):
                cell = self.slots[index].names
                if start < index < checkpoint and (index > section or index in asked_at):
                    if is_answered and (name in cell.gives or name not in cell.needs):
                        found.append(index)
                    is_answered |= name in cell.gives
        return found

    def _cells_asking_for(self, name: str) -> list[int]:
        return [at for at in self.answer_slots.values() if name in self._expected_names(at)]

    def _given_below(self, checkpoint: int, names: set[str]) -> list[int]:
        """Where each answer that is given below its checkpoint ends. It may take several cells."""
        ends: list[int] = []
        names = set(names)
        for index in range(checkpoint, len(self.slots)):
            slot = self.slots[index]
            # Once another exercise asks for a name, that name is its answer.
            names -= self._expected_names(index)
            if not (slot.edited_by_student and index in self.cells):
                continue
            affected = names & slot.names.affects
            # However a function's name is bound again, the function is gone.
            replaced = slot.names.gives | (slot.names.binds & self.functions.keys())
            # To edit a list that was typed out, as `choices.append("a")` does, is to answer anew.
            retyped = slot.names.changes & self.typed if slot.role == OWN else set()
            if affected & (replaced | retyped):
                ends.append(index + 1)
            elif ends and slot.role == OWN and affected & slot.names.needs:
                ends[-1] = index + 1
        return ends

    def _cell_steps(self) -> dict[int, Step]:
        steps, illustrations = {}, self._needed_illustrations()
        answer_names = self.handout.answer_names
        answers = set[str]().union(*map(self._expected_names, range(len(self.slots))))
        bound_by_student: set[str] = set()
        # Of those, the names that were not bound as some exercise's answer.
        unasked: set[str] = set()
        ours = set(vars(builtins))
        for index, slot in enumerate(self.slots):
            if not slot.is_code or not (
                slot.role in ("given", "answer", OWN) or index in illustrations
            ):
                continue
            checked = answer_names.get(slot.name, set())
            if slot.role == "given":
                reused = (slot.names.mentions & bound_by_student & ours) - answers
                steps[index] = cell_step(slot, given=slot.names.binds, reused=reused)
                ours |= slot.names.binds
            elif slot.edited_by_student:
                steps[index] = cell_step(slot, checked)
                bound_by_student |= slot.names.binds
                unasked |= slot.names.binds
                unasked -= self._expected_names(index)
            elif not unasked & checked:  # Or this blank would undo an answer above it.
                steps[index] = cell_step(slot, checked)
        return steps

    def _needed_illustrations(self) -> set[int]:
        """An illustration is the same for everyone, and runs only if their code needs its names.

        So does an optional cell, and then only if they have written in it.
        """
        needed: set[int] = set()
        wanted: set[str] = set()
        for index, slot in reversed(list(enumerate(self.slots))):
            if not slot.is_code:
                continue
            is_wanted = bool(wanted & slot.names.binds)
            if slot.role == "demo" and (slot.edited_by_student or is_wanted):
                needed.add(index)
            if slot.role == "optional" and slot.edited_by_student and is_wanted:
                needed.add(index)
            if slot.role in ("given", "answer", OWN) or index in needed:
                wanted -= slot.names.binds
                wanted |= slot.names.needs if slot.edited_by_student or index in needed else set()
        return needed


def cell_step(
    slot: Slot,
    checked: set[str] | None = None,
    given: set[str] | None = None,
    reused: set[str] | None = None,
) -> Step:
    """If the cell fails it keeps its definitions and, unless it hangs, its constant answers.

    ``checked`` are the names by which it is checked. A given cell has the names that it gives,
    and those of ours that it uses and the student has ``reused`` for something else.
    """
    code, names = slot.source, slot.names
    constants = constants_in(code, (checked or set()) - names.definitions.keys())
    request = {
        "do": "run",
        "code": code,
        "definitions": names.definitions | constants,
        "given": sorted(given or ()),
        "reused": sorted(reused or ()),
    }
    return Step(request, names.runs, request | {"code": "\n".join(names.definitions.values())})
