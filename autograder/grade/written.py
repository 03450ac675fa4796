"""Finds written answers that are not in their cells. Only a true blank is scored unseen."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import quote

from autograder.grade.slots import OWN, Slot
from autograder.grade.template import Template

# Up to these lengths, comments are a note to oneself, and text at the top is names and thanks.
COMMENT_WORDS, HEADING_WORDS = 8, 40
_TEXT_IN_CODE = re.compile(
    r"""\A%%(markdown|latex|html)(?s:.*)|#.*|("{3}|'{3})(?s:.*?)\2|"[^"\n]*"|'[^'\n]*'"""
)
_POINTS_ELSEWHERE = re.compile(
    r"!\[|<img|\b(pdf|paper|scan|photo|attach|upload|hand-?written|by hand|separate)", re.I
)


def _holds_prose(template: Template, slot: Slot) -> bool:
    """Whether their code may argue something: in comments, in strings or under a text magic."""
    found = (each[0] for each in _TEXT_IN_CODE.finditer(slot.source))
    texts = [text for text in found if text not in template.code]
    comments = " ".join(text for text in texts if text[0] == "#")
    return any(len(re.findall(r"\S*\w\S*", text)) > COMMENT_WORDS for text in (comments, *texts))


def _is_more_than_a_heading(template: Template, slot: Slot) -> bool:
    text = template.their_lines(slot.source)
    return not slot.is_code and bool(
        slot.attachments or _POINTS_ELSEWHERE.search(text) or len(text.split()) > HEADING_WORDS
    )


def _near_prose_in_code(template: Template, slots: list[Slot]) -> Iterator[Slot]:
    """The written answers in the same section as such code, and the first one below it."""
    sections, section, waiting = set(), "", False
    for slot in slots:
        section = _section(slot) or section
        if slot.is_code and slot.theirs and _holds_prose(template, slot):
            sections.add(section)
            waiting = True
        elif waiting and slot.role == "written":
            waiting = False
            yield slot
    yield from (slot for slot in slots if slot.role == "written" and _section(slot) in sections)


def _section(slot: Slot) -> str:
    return slot.cell["metadata"]["steepest"].get("section", "") if slot.cell else ""


def gather_written_answers(template: Template, slots: list[Slot], repairs: list[str]) -> list[Slot]:
    """Join text beside a written answer to it. Text elsewhere sends every blank to the marker."""
    ours = [index for index, slot in enumerate(slots) if slot.role not in (OWN, "hint")]
    start = next((index for index in ours if slots[index].is_code), 0)
    joined = set()
    top = (slot for slot in slots[:start] if slot.theirs and slot.role != "written")
    elsewhere = any(_is_more_than_a_heading(template, slot) for slot in top)
    explained = set(_near_prose_in_code(template, slots))
    for before, after in pairwise([*ours, len(slots)]):
        beside = [
            slots[i] for i in (before, after) if i < len(slots) and slots[i].role == "written"
        ]
        for index in range(before + 1, after):
            if (slot := slots[index]).role != OWN:
                continue
            for written in beside[1:] if not slot.is_code else beside:
                written.theirs = True
            if slot.is_code:
                continue
            if beside:
                _append(beside[0], slot)
                joined.add(index)
                repairs.append(f"text in a new cell was joined to {beside[0].name}")
            elsewhere |= not beside and index > start
    if elsewhere:
        repairs.append("there is text outside the answer cells, so blanks go to the marker too")
    for slot in slots:
        if slot.role == "written":
            slot.theirs |= elsewhere or slot in explained
    return [slot for index, slot in enumerate(slots) if index not in joined]


def _append(written: Slot, more: Slot) -> None:
    assert written.cell
    source = more.source
    for name, picture in more.attachments.items():
        # Editors call every pasted picture image.png.
        unique = f"{len(written.attachments)}-{name}"
        source = source.replace(f"attachment:{quote(name)}", f"attachment:{quote(unique)}")
        source = source.replace(f"attachment:{name}", f"attachment:{unique}")
        written.attachments = written.attachments | {unique: picture}
    first = "" if written.source == written.cell["source"] else f"{written.source}\n\n"
    written.source, written.theirs = first + source, True
