"""Rebuilds a submission on the notebook that was handed out: our cells in our order, their work.

Nothing that the student wrote is dropped. What is not an answer cell's text becomes a cell of
their own, which stays behind the cell that it followed.
"""

import re
from collections import defaultdict
from itertools import pairwise

from steepest import header
from steepest.examining.handout import Handout, OriginalCell, role, squeezed
from steepest.examining.names import names_in
from steepest.examining.notebook_file import Cell, Unusable
from steepest.examining.slots import OWN, Slot
from steepest.scopes import bound_names

# The roles of the cells that a student fills in, and of those that they may adapt.
_TO_FILL = ("answer", "written", "header")
_TO_ADAPT = ("demo", "optional")
# For each submitted cell, the id of the cell of ours that it is, if it is one.
Identities = list[str | None]


def rebuild(handout: Handout, cells: list[Cell], claimed: str) -> tuple[list[Slot], list[str]]:
    """The notebook to run, and a note of each repair. ``claimed`` is the sheet it says it is."""
    cells = [cell for cell in cells if cell.source.strip() or cell.labels]
    ids = [_identify(handout, cell) for cell in cells]
    _refuse_other_sheets(handout, ids, claimed)
    _adopt_answers(handout, cells, ids)
    repairs = _disorder(handout, cells, ids)
    chosen = _choose_copies(handout, cells, ids, repairs)
    own = _own_cells(handout, cells, ids, chosen)
    slots = [*own[None]]
    for original in handout.cells:
        slots += _fill(handout, original, chosen.get(original["id"]), cells, repairs)
        slots += own[original["id"]]
    return _join_continued_answers(slots, repairs), repairs


def _is_answered_in_code(handout: Handout, cells: list[Cell], answer: str) -> bool:
    """Whether any code that the student wrote defines a name of this answer's."""
    names = handout.answer_names.get(answer, set())
    live = (cell for cell in cells if cell.is_code and not handout.is_ours(cell.source))
    return any(names & names_in(cell.source).binds for cell in live)


def _fill(
    handout: Handout,
    original: OriginalCell,
    found: Cell | None,
    cells: list[Cell],
    repairs: list[str],
) -> list[Slot]:
    """The slot for one of our cells, with any edited version of it that cannot take its place."""
    slot = Slot(
        role(original), original["source"], original["cell_type"] == "code", original, found
    )
    if found is None:
        if slot.role in ("answer", "written", "check", "given"):
            repairs.append(f"{slot.name} was missing, and was put back")
        return [slot]
    if handout.is_ours(found.source):
        return [slot]
    if slot.role not in _TO_FILL + _TO_ADAPT:
        repairs.append(f"{slot.name} was edited: ours was put back after the student's")
        return [*_as_own(handout, found, slot.is_code), slot]
    if slot.is_code and not found.is_code:
        # Code that is turned into text is switched off if live code answers in its place.
        if _is_answered_in_code(handout, cells, slot.name):
            return [slot, *_as_own(handout, found, is_code=False)]
        repairs.append(f"{slot.name} was a text cell, and was run as code")
    slot.source = _unfenced(found.source) if slot.is_code else found.source
    slot.attachments, slot.edited_by_student = found.attachments, True
    return [slot]


def _identify(handout: Handout, cell: Cell) -> str | None:
    # An unchanged text outranks a label, which an earlier version may have used for another cell.
    same_text = handout.texts.get(squeezed(cell.source), set()) & handout.position.keys()
    labels = [label for label in cell.labels if label in handout.position]
    if len(same_text) == 1 and not (labels and labels[0] in handout.answer_names):
        return same_text.pop()
    if labels:
        return labels[0]
    is_header = "header" in handout.position and not cell.is_code and header.parse(cell.source)
    return "header" if is_header else None


def _refuse_other_sheets(handout: Handout, ids: Identities, claimed: str) -> None:
    """Sheets share their opening and closing cells, so only an exercise's cells tell them apart."""
    found = [handout.cells[handout.position[name]] for name in ids if name]
    if any("exercise" in cell["metadata"]["steepest"] for cell in found):
        return
    if claimed not in ("", handout.sheet):
        raise Unusable(f"this is another sheet's notebook ({claimed})")
    if len(found) < max(8, len(handout.cells) // 5):
        raise Unusable("the notebook has none of this sheet's exercises: is it another sheet's?")


def _places(handout: Handout, ids: Identities) -> list[int]:
    """For each cell, the position in the sheet of the one that belongs where it stands."""
    places = [0]
    for name in ids:
        places.append(handout.position[name] + 1 if name else places[-1])
    return places


def _adopt_answers(handout: Handout, cells: list[Cell], ids: Identities) -> None:
    """An answer that lost its labels, or was typed as text, is known by the names it defines."""
    places = _places(handout, ids)
    filled = {name for c, name in zip(cells, ids, strict=True) if not handout.is_ours(c.source)}
    unfilled = {a: wanted for a, wanted in handout.answer_names.items() if a not in filled}
    unknown = {n: _binds(cell) for n, cell in enumerate(cells) if unfilled and ids[n] is None}
    for answer, wanted in unfilled.items():
        # If its blank cell is there, code elsewhere is run where it stands.
        is_present = answer in ids
        candidates = [
            (not cells[index].is_code, abs(places[index] - handout.position[answer]), index)
            for index, binds in unknown.items()
            if ids[index] is None and not (is_present and cells[index].is_code) and wanted & binds
        ]
        if candidates:
            ids[min(candidates)[-1]] = answer


def _binds(cell: Cell) -> set[str]:
    """Text counts only if it is code throughout."""
    return names_in(cell.source).binds if cell.is_code else bound_names(_unfenced(cell.source))


def _unfenced(text: str) -> str:
    found = re.fullmatch(r"```\w*\n(.*)```", text.strip(), re.S)
    return found[1] if found else text


def _disorder(handout: Handout, cells: list[Cell], ids: Identities) -> list[str]:
    repairs = []
    known = (cell for cell, name in zip(cells, ids, strict=True) if name)
    if lost := sum(handout.labels.isdisjoint(cell.labels) for cell in known):
        repairs.append(f"{lost} of the cells had no label, and had to be known by content")
    order = [handout.position[name] for name in dict.fromkeys(ids) if name]
    if any(first > second for first, second in pairwise(order)):
        repairs.append("cells were out of order, and were run in the sheet's order")
    return repairs


def _choose_copies(
    handout: Handout, cells: list[Cell], ids: Identities, repairs: list[str]
) -> dict[str, Cell]:
    """For each of our cells, the copy that takes its place: the nearest that is as it should be."""
    places = _places(handout, ids)
    copies = defaultdict(list)
    for index, (cell, name) in enumerate(zip(cells, ids, strict=True)):
        if name:
            position = handout.position[name]
            # An answer's filled-in copies come first, and any other cell's unchanged ones.
            unwanted = handout.is_ours(cell.source) == (role(handout.cells[position]) in _TO_FILL)
            copies[name].append((unwanted, abs(places[index] - position), index))
    repairs += [f"{name} was duplicated" for name, found in copies.items() if len(found) > 1]
    return {name: cells[min(found)[-1]] for name, found in copies.items()}


def _own_cells(
    handout: Handout, cells: list[Cell], ids: Identities, chosen: dict[str, Cell]
) -> dict[str | None, list[Slot]]:
    """The student's other cells, by the id of the cell that they follow."""
    own: dict[str | None, list[Slot]] = defaultdict(list)
    above = None
    for cell, name in zip(cells, ids, strict=True):
        if name and chosen[name] is cell:
            above = name
        elif not handout.is_ours(cell.source):
            own[above] += _as_own(handout, cell, cell.is_code)
    return own


def _as_own(handout: Handout, cell: Cell, is_code: bool) -> list[Slot]:
    source = cell.source
    if not is_code and any(label in handout.position for label in cell.labels):
        source = handout.added_lines(source)
    return [Slot(OWN, source, is_code, None, cell, True, cell.attachments)] if source else []


def _join_continued_answers(slots: list[Slot], repairs: list[str]) -> list[Slot]:
    """Text below a written answer continues it, and text in the place of a lost one is that one."""
    kept: list[Slot] = []
    more_of: dict[Slot, list[Slot]] = defaultdict(list)
    written = None
    for slot in slots:
        if slot.role not in (OWN, "hint"):
            written = slot if slot.role == "written" else None
        if slot is written and not slot.found and kept and _is_own_text(kept[-1]):
            slot.found = kept[-1].found
            more_of[slot].append(kept.pop())
        if written and _is_own_text(slot):
            more_of[written].append(slot)
            repairs.append(f"text in a new cell was joined to {written.name}")
        else:
            kept.append(slot)
    for answer, more in more_of.items():
        _append(answer, more)
    return kept


def _is_own_text(slot: Slot) -> bool:
    return slot.role == OWN and not slot.is_code


def _append(written: Slot, more: list[Slot]) -> None:
    texts = [written.source] if written.edited_by_student else []
    written.attachments = dict(written.attachments)
    for slot in more:
        # Editors call every pasted picture image.png, so each cell's get a prefix of their own.
        prefix = f"{len(written.attachments)}-" if slot.attachments else ""
        texts.append(re.sub(r"attachment:(?=\S)", f"attachment:{prefix}", slot.source))
        written.attachments |= {prefix + name: each for name, each in slot.attachments.items()}
    written.source, written.edited_by_student = "\n\n".join(texts), True
