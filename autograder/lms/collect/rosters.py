"""Stores the roster that is given for one sheet, without moving a mark on any other."""

from autograder.store.ledger import submissions
from autograder.store.roster import Roster
from autograder.store.rulings import Rulings
from autograder.store.scores import Scores
from autograder.store.term import Term


def store_roster(term: Term, sheet: str, roster: Roster) -> None:
    """It becomes the latest too, unless it is only this sheet's roster given again."""
    is_repeated = Roster.is_given_for(term, sheet) and Roster.read(term, sheet).has_class_of(roster)
    roster.write(term, sheet)
    if is_repeated:
        return
    old = Roster.latest(term)
    for other in term.sheets() if old.people and not old.has_class_of(roster) else ():
        if not Roster.is_given_for(term, other) and _would_lose_someone(term, other, old, roster):
            old.write(term, other)
    roster.make_latest(term)


def _would_lose_someone(term: Term, sheet: str, old: Roster, new: Roster) -> bool:
    """Whether the new roster lacks one of the sheet's submitters, or one of their partners."""
    entries = submissions(term, sheet)
    if any(entry.person(old) and not entry.person(new) for entry in entries.values()):
        return True
    partners = [each for group in Rulings.read(term, sheet).groups.values() for each in group]
    if entries and (release := term.release(sheet)).group > 1:
        results = filter(None, map(Scores(term, release).result, entries))
        partners += [each for result in results for each in result.ids]
    return any(old.find(each) and not new.find(each) for each in partners)
