"""The model's answers, name by name, for the follow-through round."""

import builtins
from collections import Counter
from dataclasses import dataclass

from autograder.grade.statements import Statement, making, statements_in
from autograder.model.release import Release
from steepest.examining.handout import Handout, role
from steepest.examining.looks import PartId
from steepest.examining.names import names_in


@dataclass
class Answer:
    """What the student writes for one part of a check."""

    # Of the names that the part reads, those that it is a check of, each after its answer cell.
    definitions: set[tuple[str, str]]
    # False if those names come from given lines, so that the part only checks an earlier answer.
    takes_work: bool
    # Where the model finishes it: a cell's position in the sheet, and a statement's in that cell.
    place: tuple[int, int]

    @property
    def cells(self) -> set[str]:
        return {cell for cell, _ in self.definitions}

    @property
    def names(self) -> set[str]:
        return {name for _, name in self.definitions}


class ModelAnswers:
    def __init__(self, release: Release, handout: Handout) -> None:
        self.handout = handout
        self.statements = {
            cell["id"]: statements_in(cell["source"])
            for cell in release.solution["cells"]
            if cell["id"] in handout.answer_names
        }
        read = {name for check in handout.key.values() for p in check.parts for name in p.reads}
        given = [names_in(c["source"]) for c in release.solution["cells"] if role(c) == "given"]
        # A call such as `given.show(w)` does not alter the module.
        modules = {name for names in given for name in names.definitions} - handout.checked_names
        # By answer cell, the names that it binds or alters, and those of them that a check reads.
        self.affects = {
            cell: {name for each in statements for name in each.affects} - modules
            for cell, statements in self.statements.items()
        }
        self.defines = {cell: names & read for cell, names in self.affects.items()}
        self.checked_names = set[str]().union(*self.defines.values())
        self.functions = self._functions_by_cell(release)
        self.handed_out_names = {
            name for cell in self.statements for name in names_in(self._handed_out(cell)).binds
        }
        # What Python or given cells define, and no answer defines again or alters.
        self.fixed_data = set(vars(builtins)).union(*(names.binds for names in given))
        self.fixed_data.difference_update(*self.affects.values())
        self.answers: dict[PartId, Answer] = {}
        checked: set[str] = set()
        for exercise, check in handout.key.items():
            above = self._cells_above(f"{exercise}-check")
            for index, part in enumerate(check.parts):
                reads = set(part.reads) & self.checked_names
                self.answers[exercise, index] = self._answer(reads - checked or reads, above)
                checked |= reads

    def statements_for(self, cell: str, names: set[str], own: Answer) -> dict[str, list[Statement]]:
        """As little of the model as makes ``names``, by cell, and nothing that makes ``own``.

        It calls the model's earlier functions. A student's may be right and yet not serve, as when
        theirs takes one point, which is all that was asked, and the model passes it a batch.
        """
        taken = {name for its_cell, name in own.definitions if its_cell == cell}
        found = {cell: making(self.statements[cell], names, taken)}
        for earlier in reversed(self._cells_above(cell)):
            needed = {n for chosen in found.values() for each in chosen for n in each.names.needs}
            if functions := (needed & self.functions[earlier]) - own.names:
                found[earlier] = self._defining(earlier, functions, own.names)
        return dict(reversed(found.items()))

    def _functions_by_cell(self, release: Release) -> dict[str, set[str]]:
        """Those that each answer defines, and whose names the sheet uses for nothing else."""
        code = (c["source"] for c in release.solution["cells"] if c["cell_type"] == "code")
        bindings = Counter(n for names in map(names_in, code) for n in names.affects)
        return {
            cell: {name for each in found for name in each.names.parameters if bindings[name] == 1}
            for cell, found in self.statements.items()
        }

    def _defining(self, cell: str, functions: set[str], taken: set[str]) -> list[Statement]:
        """With the constants that only the model has. All other data is the student's."""
        handed_out = names_in(self._handed_out(cell)).binds
        data = (self.checked_names | handed_out) - self.functions[cell]
        definitions = [each for each in self.statements[cell] if each.only_binds]
        return making(definitions, functions, data | taken)

    def unchecked_names(self, cell: str) -> set[str]:
        """What else the cell defines or alters for later cells. A temporary name is not that."""
        answers = (each.definitions for each in self.answers.values())
        checked = {name for each in answers for its_cell, name in each if its_cell == cell}
        model = names_in("\n".join(each.code for each in self.statements[cell]))
        temporary = model.binds - model.needs - names_in(self._handed_out(cell)).gives
        return self.affects[cell] - checked - temporary

    def needs_of(self, cell: str) -> set[str]:
        return {name for each in self.statements[cell] for name in each.names.needs}

    def _handed_out(self, cell: str) -> str:
        return self.handout.cells[self.handout.position[cell]]["source"]

    def _cells_above(self, cell: str) -> list[str]:
        position = self.handout.position
        return [name for name in self.statements if position[name] < position[cell]]

    def _answer(self, names: set[str], above: list[str]) -> Answer:
        last = {name: cell for cell in above for name in self.defines[cell] & names}
        cells = set(last.values())
        if not cells:
            return Answer(set(), False, (-1, -1))
        lowest = max(cells, key=self.handout.position.__getitem__)
        # What a given line of an earlier cell defines is data that the probe reads, and no answer.
        last = {
            n: cell for n, cell in last.items() if cell == lowest or self._takes_work(cell, {n})
        }
        names, cells = set(last), set(last.values())
        ends = [n for n, each in enumerate(self.statements[lowest]) if each.affects & names]
        takes_work = any(self._takes_work(cell, names) for cell in cells)
        definitions = {(cell, name) for name, cell in last.items()}
        return Answer(definitions, takes_work, (self.handout.position[lowest], max(ends)))

    def _takes_work(self, cell: str, names: set[str]) -> bool:
        model = self.statements[cell]
        others = self.checked_names - names
        # A bare call, such as `plt.plot(...)`, may alter a name that it does not mention.
        own: list[Statement] = making(model, names, others) + [s for s in model if s.is_expression]
        handed_out = statements_in(self._handed_out(cell))
        return any(each not in handed_out for each in own)
