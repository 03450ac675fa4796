"""Decides whose notebook counts for each student."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.model.ids import fold, safe_id
from autograder.store.members import Members, everyone
from autograder.store.problems import Problem
from autograder.store.rulings import Rulings
from autograder.store.submissions import notebooks_digest
from autograder.store.term import Term

_SETTLE = "Settle it with `steepest group`"
# Mere wording, such as "2nd attempt" or "group 12", has neither three digits nor an @.
_LIKE_AN_ID = re.compile(r"\d{3}|@")


class Listed(NamedTuple):
    """What a notebook's header has."""

    ids: list[str]
    names: list[str]


@dataclass
class Group:
    submitter: str
    members: list[str]
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The instructor has said who is in it.
    is_ruled: bool = False
    # If it has room for one more: what its header has that may mean a partner who is not in it.
    may_lack_a_partner: str = ""


class Groups:
    def __init__(self, term: Term, sheet: str, members: Members) -> None:
        releases = term.releases(sheet)
        self.term, self.sheet, self.members = term, sheet, members
        self.limit = releases[-1].group
        self.ruled = Rulings.read(term, sheet).groups
        self.known = {} if members.roster.people else everyone(term)
        # Format 1 believed a header that no roster could check, and the marks it gave must stand.
        self.believes_headers = not (releases[0].can_grade or members.roster.people)

    def by_student(self, headers: dict[str, Listed]) -> dict[str, Group]:
        """``headers`` has what each submitter listed.

        A student who is claimed twice gets a group with no submitter, and the reason.
        """
        members = self.members
        claims: dict[str, list[Group]] = defaultdict(list)
        settled: dict[str, Group] = {}
        for submitter, entry in members.submitted.items():
            team = [members.ids[person] for person in entry.team(members.roster)]
            if submitter in self.ruled:
                others = [members.find(other) or other for other in self.ruled[submitter]]
                own = [] if team else [submitter]
                group = Group(submitter, list(dict.fromkeys(own + others)), is_ruled=True)
                settled |= dict.fromkeys(group.members, group)
            elif team:
                group = Group(submitter, team)
            else:
                group = self._from_header(submitter, headers[submitter])
            for student in group.members:
                claims[student].append(group)
        # Two folders may turn out to be one person's, by login and by number, say.
        for student, person in members.people.items():
            if (twin := members.ids[person]) != student:
                claims[student] = claims[twin] = claims[student] + claims[twin]
        return {s: settled.get(s) or self._one_of(s, groups) for s, groups in claims.items()}

    def _one_of(self, student: str, groups: list[Group]) -> Group:
        """Members who each hand in the very same notebook are still one group."""
        submitters = list(dict.fromkeys(group.submitter for group in groups))
        folders = (self.term.submitted(submitter, self.sheet) for submitter in submitters)
        if len(submitters) == 1 or len(set(map(notebooks_digest, folders))) == 1:
            return next((group for group in groups if group.submitter == student), groups[0])
        cause = f"claimed by the different notebooks of {' and '.join(submitters[:5])}. {_SETTLE}"
        return Group("", [student], [Problem("group", cause)])

    def _from_header(self, submitter: str, listed: Listed) -> Group:
        """Only an id that names a known student counts. Any other word is at most a note."""
        members = self.members
        texts = [text for each in listed.ids if (text := each.strip("()[]<>\"'/+"))]
        found = {text: members.in_header(text) or self.known.get(fold(text)) for text in texts}
        has_own_id = submitter in found.values()
        if self.believes_headers and has_own_id and not members.submitted[submitter].number:
            typed = (text for text in found if text.lower() not in ("none", "n/a"))
            found = {text: found[text] or safe_id(text) for text in typed}
        group = Group(submitter, list(dict.fromkeys([submitter, *filter(None, found.values())])))
        # Blackboard files a group's work under the group's own name, which is no student's.
        is_team = self.limit > 1 and members.is_unplaced(submitter) and not has_own_id
        if (size := len(group.members) - is_team) > self.limit:
            cause = f"the header makes a group of {size}, and the limit is {self.limit}"
            group.problems.append(Problem("group", f"{cause}. {_SETTLE}"))
        if self.limit == 1:
            # On individual work, a header cannot hold up anyone else's mark.
            group.members = [submitter]
            return group
        unknown = [text for text, student in found.items() if student is None]
        # A lone id that we do not know, such as a university number, is the submitter's own.
        if unknown and len(found) > 1:
            whom = ", ".join(f"'{text[:40]}'" for text in unknown[:5])
            why = "not on the roster" if members.roster.people else "unknown without a --roster"
            group.notes.append(
                f"the header lists {whom}, {why}. Add a partner with `steepest group`"
            )
        if size < self.limit:
            self._note_possible_partners(group, listed.names, unknown, has_own_id)
        return group

    def _note_possible_partners(
        self, group: Group, names: list[str], unknown: list[str], has_own_id: bool
    ) -> None:
        """They get no mark from it. But their missing work is no zero until a person has looked."""
        strange_ids = [text for text in unknown if _LIKE_AN_ID.search(text)]
        if len(strange_ids) > (0 if has_own_id else 1):
            group.may_lack_a_partner = "lists an id that is nobody's"
        for name in (name for line in names for name in re.split(r",|&|\band\b", line)):
            student = self.members.in_header(name.strip())
            if student and student not in group.members and student not in self.members.submitted:
                group.may_lack_a_partner = f"names {student}, but not under Student ids"
                group.notes.append(f"the header {group.may_lack_a_partner}. {_SETTLE}")
