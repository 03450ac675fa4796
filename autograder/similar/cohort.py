"""Reads all that is compared: this term's submissions, earlier terms', and the model answers."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.basics.errors import UserError
from autograder.model.ids import printable
from autograder.model.release import Notebook
from autograder.similar.work import Given, Work
from autograder.store.members import Members
from autograder.store.rulings import Rulings
from autograder.store.submissions import attempts_beside, notebooks_in
from autograder.store.term import Term
from steepest.examining.notebook_file import Cell, Unusable, read_notebook

MODEL = "(model answer)"


@dataclass
class Cohort:
    given: Given
    model: Work
    works: list[Work] = field(default_factory=list)
    # Why each submission that could not be read was left out.
    unread: dict[str, str] = field(default_factory=dict)

    @property
    def this_term(self) -> list[Work]:
        return [work for work in self.works if work.is_from_this_term]

    def add(self, whose: str, folder: Path, is_from_this_term: bool = True) -> None:
        """Every notebook in the folder counts, whichever of them is graded."""
        try:
            # Until a person has chosen among a student's notebooks, they all lie aside.
            paths = notebooks_in(folder) or sorted(attempts_beside(folder).glob("*.ipynb"))
            cells = [cell for path in paths for cell in read_notebook(path).cells]
            if not cells:
                raise Unusable("no notebook was handed in")
            work = self.given.work_in(cells, whose)
        except (Unusable, OSError) as cause:
            self.unread[whose] = str(cause)
        else:
            work.is_from_this_term = is_from_this_term
            self.works.append(work)


def read_cohort(term: Term, sheet: str, earlier: list[Path]) -> Cohort:
    """An earlier term is read as plain files, since opening it as a `Term` might migrate it."""
    release, releases = term.release(sheet), term.releases(sheet)
    members = Members.read(term, sheet)
    if not members.submitted:
        raise UserError(f"Nothing is collected yet. Run `steepest collect {sheet} PATH` first.")
    earlier = list({folder.resolve(): folder for folder in earlier}.values())
    earlier_work = _earlier_submissions(term, sheet, earlier)

    handouts = [cell for each in releases[:-1] for cell in _cells(each.student)]
    given = Given(release.student["cells"], handouts + _kept_cells(earlier, "release", sheet))
    # A release that was migrated from format 1 has its model answers only in its source.
    solutions = [each.solution if each.solution_json else each.source for each in releases[::-1]]
    models = [cell for solution in solutions for cell in _cells(solution)]
    cohort = Cohort(given, given.work_in(models + _kept_cells(earlier, "source", sheet), MODEL))

    for student in members.submitted:
        cohort.add(student, term.submitted(student, sheet))
    _name_authors(cohort.works, members, release.group, Rulings.read(term, sheet))
    for whose, folder in earlier_work.items():
        cohort.add(whose, folder, is_from_this_term=False)
    return cohort


def _name_authors(works: list[Work], members: Members, limit: int, rulings: Rulings) -> None:
    """A group is as the instructor has set it, or else as in the header, within the limit."""
    ruled: dict[str, set[str]] = {}
    for submitter, others in rulings.groups.items():
        group = {submitter, *(members.find(other) or other for other in others)}
        ruled |= dict.fromkeys(group, group)
    for work in works:
        listed = {work.id, *filter(None, map(members.in_header, work.about.ids))}
        work.group = ruled.get(work.id, listed if len(listed) <= limit else set())
        work.name = members.name(work.id)


def _earlier_submissions(term: Term, sheet: str, earlier: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for root in earlier:
        if root.resolve() == term.root:
            raise UserError(f"{root} is this term's folder. Give --earlier another term's.")
        if not (root / "submitted").is_dir():
            raise UserError(f"{root} is not a term's folder: it has no submitted/ in it.")
        folders = sorted(path / sheet for path in root.glob("submitted/*"))
        if not (folders := [folder for folder in folders if folder.is_dir()]):
            raise UserError(f"{root} has no submissions of {sheet}.")
        found |= {printable(f"{folder.parent.name} ({root})"): folder for folder in folders}
    return found


def _kept_cells(earlier: list[Path], step: str, sheet: str) -> list[Cell]:
    """Of the earlier terms' handouts ("release") or model solutions ("source")."""
    cells = []
    for path in (path for root in earlier for path in (root / step / sheet).glob("*.ipynb")):
        try:
            cells += read_notebook(path).cells
        except Unusable as cause:
            raise UserError(f"{path} cannot be read: {cause}.") from None
    return cells


def _cells(notebook: Notebook) -> list[Cell]:
    return [Cell(c["source"], c["cell_type"] == "code", [c["id"]]) for c in notebook["cells"]]
