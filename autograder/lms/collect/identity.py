"""Gives each student an id that lasts from one download, and one sheet, to the next."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from autograder.basics.errors import UserError
from autograder.lms.class_list import ClassList
from autograder.lms.collect.sorting import Bundle
from autograder.model.ids import fold, safe_id, words
from autograder.store.ledger import Entry
from autograder.store.roster import Person, Roster


def roster_from(listed: ClassList, earlier: Roster, collected: dict[str, Entry]) -> Roster:
    """People keep the logins and numbers that an earlier roster gave them."""
    known = {key: person for person in earlier.people for key in _lasting_keys(person)}
    before = {}
    for person in listed.people:
        same = next(filter(None, map(known.get, _lasting_keys(person))), None)
        if same := same or earlier.participants.get(person.participant):
            person.keys, before[person] = same.keys | person.keys, same.id
            # A translated worksheet says nothing that we can read of teams or drafts.
            if person.participant == same.participant and not person.status:
                person.team, person.is_draft = person.team or same.team, same.is_draft
    if listed.system.name == "moodle":
        _name_participants(listed.people, before, earlier, collected)
    return Roster(listed.people)


def _lasting_keys(person: Person) -> list[tuple[bool, str]]:
    kinds = (kind for kind in ("canvas", "email", "login") if kind in person.keys)
    return [(kind == "canvas", fold(person.keys[kind])) for kind in kinds]


def _name_participants(
    people: list[Person], before: dict[Person, str], earlier: Roster, collected: dict[str, Entry]
) -> None:
    """Moodle numbers its participants afresh for each assignment, so the name must serve."""
    roster = Roster(people)
    from_moodle = {s: entry for s, entry in collected.items() if entry.layout == "moodle"}
    ids = {p: student for student, entry in from_moodle.items() if (p := entry.person(roster))}
    taken = set(from_moodle)
    for person, student in before.items():
        if person not in ids and student not in taken:
            ids[person] = student
            taken.add(student)
    taken |= {person.id for person in earlier.people if _lasting_keys(person)}
    namesakes = Counter(_slug(person.name) for person in people)
    for person in people:
        slug = _slug(person.name)
        alone = namesakes[slug] == 1 and slug not in taken and slug != "participant"
        person.id = ids.get(person) or (slug if alone else f"{slug}-{person.participant}")


def _slug(name: str) -> str:
    return safe_id("-".join(words(name)) or "participant")


def require_same_class(listed: ClassList, roster: Roster, entries: Iterable[Entry]) -> None:
    """Another assignment's worksheet would give this sheet's marks to that assignment."""
    named = [entry for entry in entries if not entry.is_anonymous]
    own = [entry for entry in named if entry.layout == listed.system.name != "plain"]
    if own and not any(entry.person(roster) or entry.team(roster) for entry in own):
        other = "assignment" if listed.system.name == "moodle" else "course"
        raise UserError(
            f"Nobody who handed in this sheet is in {listed.table.path}. Is it another {other}'s?"
        )


def require_no_clash(roster: Roster, entries: Iterable[Entry]) -> None:
    """A class list's ids may be Canvas's numbers, or others that look the same."""
    for entry in entries if not roster.canvas else ():
        other = roster.find(entry.number) if entry.layout == "canvas" else None
        if other and not entry.person(roster):
            raise UserError(
                f"{entry.number} is Canvas's number for '{entry.name}', but on the class list it is"
                f" the id of {other.name}. Give Canvas's own gradebook as --roster."
            )


def unmask(bundles: list[Bundle], collected: dict[str, Entry]) -> None:
    """Canvas's number for a file is the same whether or not it hides the student's name."""
    by_attachment = {
        attempt.attachment: entry
        for entry in collected.values()
        for attempt in entry.attempts
        if attempt.attachment
    }
    sources = {entry.source for entry in collected.values()}
    for bundle in bundles:
        new = bundle.owner
        for old in filter(None, (by_attachment.get(u.sent.attachment) for u in bundle.uploads)):
            if old.is_anonymous != new.is_anonymous and new.source not in sources:
                hidden, named = (old, new) if old.is_anonymous else (new, old)
                hidden.name, hidden.number = named.name, named.number


def student_ids(entries: list[Entry], collected: dict[str, Entry], roster: Roster) -> list[str]:
    """The id for each entry of a download. No two entries get the same."""
    by_source = {entry.source: student for student, entry in collected.items()}
    by_person = {p: student for student, entry in collected.items() if (p := entry.person(roster))}
    namesakes = Counter(_slug(entry.name) for entry in entries)
    owners = {fold(student): (student, entry.layout) for student, entry in collected.items()}
    used = {by_source[entry.source] for entry in entries if entry.source in by_source}
    ids = []
    for entry in entries:
        if (student := by_source.get(entry.source)) is None:
            person = entry.person(roster)
            student = _own_id(entry, person, namesakes)
            if entry.layout == "plain" and person and student in collected:
                _require_same_person(student, person, collected[student].person(roster))
            # Work that comes a second way, by mail say, belongs with what came the first way.
            alone = len(entries) == 1 and entry.layout == "plain"
            earlier = by_person.get(person) if person else None
            joins = earlier and (alone or collected[earlier].layout != entry.layout)
            student = earlier if earlier and joins else student
            # Ids that differ only in case would be one folder on macOS and Windows.
            owner = owners.get(fold(student))
            taken = owner and not joins and (owner[0] != student or owner[1] == entry.layout)
            if student in used or taken:
                digest = sha256(ascii(entry.source).encode()).hexdigest()[:6]
                student = f"{student}-{entry.number or digest}"
            owners[fold(student)] = student, entry.layout
            used.add(student)
        ids.append(student)
    return ids


def _require_same_person(name: str, on_roster: Person, collected: Person | None) -> None:
    if collected not in (None, on_roster):
        raise UserError(
            f"'{name}' is the id of {on_roster.name or on_roster.id} on the roster, and of another"
            " student's collected work. Name the file by a login or an email address."
        )


def _own_id(entry: Entry, person: Person | None, namesakes: Counter[str]) -> str:
    if entry.layout != "moodle":
        return safe_id(entry.number or entry.name)
    slug = _slug(entry.name)
    if person and (person.participant or namesakes[slug] == 1):
        return person.id
    alone = namesakes[slug] == 1 and slug != "participant"
    return slug if alone or not entry.number else f"{slug}-{entry.number}"
