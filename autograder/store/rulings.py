"""What the instructor has decided: a sheet's own late policy, extensions and groups."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from autograder.basics.times import show_time
from autograder.basics.words import count
from autograder.model.settings import LatePolicy
from autograder.store.records import read_record, write_record
from autograder.store.term import Term

RULINGS = "rulings.json"
STANDING = "records/standing-extensions.json"


class Extension(Struct, frozen=True, omit_defaults=True):
    """Just one of these is set."""

    days: float = 0
    until: datetime | None = None
    waived: bool = False

    def describe(self, zone: str) -> str:
        if self.until:
            return f"extended until {show_time(self.until, zone)}"
        if self.days:
            return f"extended by {count(int(self.days), 'day')}"
        return "no penalty" if self.waived else "no extension"


class Rulings(Struct, omit_defaults=True):
    # Each part of the late policy that is set here overrides the timetable's.
    flat: float | None = None
    per_day: float | None = None
    grace_minutes: float | None = None
    extensions: dict[str, Extension] = {}
    # By submitter: the others who get the mark, in place of those that the header lists.
    groups: dict[str, list[str]] = {}
    # Of the times in the sheet's downloads, if it is not the course's.
    download_zone: str = ""

    @classmethod
    def read(cls, term: Term, sheet: str) -> "Rulings":
        return read_record(term.records(sheet) / RULINGS, cls) or cls()

    def write(self, term: Term, sheet: str) -> None:
        write_record(term.records(sheet) / RULINGS, self)

    @property
    def overrides(self) -> dict[str, float]:
        parts = {name: getattr(self, name) for name in LatePolicy.__struct_fields__}
        return {name: value for name, value in parts.items() if value is not None}

    def policy(self, timetabled: LatePolicy) -> LatePolicy:
        return replace(timetabled, **self.overrides)


def read_standing(term: Term) -> dict[str, Extension]:
    """The extensions that hold for every sheet, by student."""
    return read_record(term.root / STANDING, dict[str, Extension]) or {}


def write_standing(term: Term, standing: dict[str, Extension]) -> None:
    write_record(term.root / STANDING, standing)
