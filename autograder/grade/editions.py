"""Which release a student was handed, and so which parts of an amended sheet were set for them."""

from dataclasses import dataclass, field

from autograder.grade.model_answers import ModelAnswers
from autograder.model.release import Release
from steepest.examining.handout import squeezed
from steepest.examining.looks import PartId
from steepest.examining.names import names_in
from steepest.examining.notebook_file import Cell


@dataclass
class Lacking:
    """What the current release asks, and a student's handout did not."""

    parts: set[PartId] = field(default_factory=set)
    written_cells: set[str] = field(default_factory=set)


class Editions:
    def __init__(self, releases: list[Release], model: ModelAnswers) -> None:
        self.marks = [
            {
                mark
                for cell in each.student["cells"]
                for mark in (cell["id"], squeezed(cell["source"]))
            }
            for each in releases
        ]
        self.lacking = [_lacking(each, releases[-1], model) for each in releases[:-1]] + [Lacking()]

    def lacking_in(self, cells: list[Cell]) -> Lacking:
        """By the earliest release that has most of the notebook's ids and texts."""
        if len(self.marks) == 1:
            return Lacking()
        found = {mark for cell in cells for mark in (*cell.labels, squeezed(cell.source))}
        shared = [len(found & marks) for marks in self.marks]
        return self.lacking[shared.index(max(shared))]


def _lacking(held: Release, current: Release, model: ModelAnswers) -> Lacking:
    sources = {cell["id"]: cell["source"] for cell in held.source["cells"]}

    def asked_for(cells: set[str]) -> set[str]:
        found = (names_in(sources[cell]) for cell in cells & sources.keys())
        return {name for names in found for name in names.affects}

    return Lacking(
        {part for part, answer in model.answers.items() if answer.names - asked_for(answer.cells)},
        {e.written_cell for e in current.exercises if e.written and e.written_cell not in sources},
    )
