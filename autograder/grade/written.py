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
    r"""(?P<note>\A%%(markdown|latex|html)(?s:.*)|\#.*|(?P<quotes>"{3}|'{3})(?s:.*?)(?P=quotes)
        |^\w+(,?\ [\w']+){7}.*)  # Or a sentence that was typed as code.
    |(?P<printed>print\(f?)?("[^"\n]*"|'[^'\n]*')""",
    re.M | re.X,
)
# Chinese and Japanese have no spaces, and about two characters a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]+")
_POINTS_ELSEWHERE = re.compile(
    r"!\[|<img|https?://|\b(pdf|docx?|paper|scan(s|ned)?|photos?|attach\w*|hand-?written)\b", re.I
)
_SHOWS_A_FILE = re.compile(r"\b(FileLink|IFrame|Image|imread)\(")
_PART_LABEL = re.compile(r"^[*# ]*(\(?[a-h]\)|\d\.\d\b)", re.M)


def _prose(template: Template, slot: Slot) -> str:
    """Their text or, of code, comments, printed text and any string too long for a label."""
    if not slot.is_code:
        return template.their_lines(slot.source)
    return " ".join(
        found[0]
        for found in _TEXT_IN_CODE.finditer(slot.source)
        if found["note"] or found["printed"] or _words(found[0]) > COMMENT_WORDS
        if found[0] not in template.code
    )


def _words(text: str) -> int:
    return len(_WORD.findall(text))


def _may_answer_anything(template: Template, slot: Slot, text: str, at_the_top: bool) -> bool:
    """Whether a cell of theirs shows or points to a file, or holds more than its place is for."""
    if slot.attachments or _POINTS_ELSEWHERE.search(text) or _SHOWS_A_FILE.search(slot.source):
        return True
    if slot.role == "written":
        theirs, ours = (set(_PART_LABEL.findall(t)) for t in (text, template.models[slot.name]))
        return len(theirs) > max(1, len(ours))
    return (at_the_top or (slot.is_code and slot.role == OWN)) and _words(text) > HEADING_WORDS


def _answered_nearby(slots: list[Slot], prose: dict[Slot, str]) -> Iterator[Slot]:
    """The written answers in the section of code that holds prose, and the first one below it."""
    sections, section, waiting = set(), "", False
    for slot in slots:
        section = _section(slot) or section
        if waiting and slot.role == "written":
            waiting = False
            yield slot
        if slot.theirs and slot.is_code and _words(prose[slot]) > COMMENT_WORDS:
            sections.add(section)
            waiting = True
    # With no question below it, a closing cell may answer any.
    yield from (s for s in slots if s.role == "written" and (waiting or _section(s) in sections))


def _section(slot: Slot) -> str:
    return slot.cell["metadata"]["steepest"].get("section", "") if slot.cell else ""


def gather_written_answers(template: Template, slots: list[Slot], repairs: list[str]) -> list[Slot]:
    """Join text beside a written answer to it. Text elsewhere sends every blank to the marker."""
    ours = [index for index, slot in enumerate(slots) if slot.role not in (OWN, "hint")]
    start = next((index for index in ours if slots[index].is_code), 0)
    joined = set()
    prose = {slot: _prose(template, slot) for slot in slots if slot.theirs}
    elsewhere = any(
        slot.theirs and _may_answer_anything(template, slot, prose[slot], index < start)
        for index, slot in enumerate(slots)
    )
    explained = set(_answered_nearby(slots, prose))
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
    blanks = [slot for slot in slots if slot.role == "written" and not slot.theirs]
    if elsewhere and blanks:
        repairs.append("answers may lie outside their cells, so blanks go to the marker too")
    for slot in blanks:
        slot.theirs = elsewhere or slot in explained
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
