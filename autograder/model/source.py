"""One sheet's source: its text, and the files that the text names."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NoReturn

import msgspec
import yaml

from autograder.basics.errors import UserError
from autograder.basics.files import digest, read_text
from autograder.model.course import STUDENT_PACKAGE, Course

MAX_DATA_MB = 100
Kind = Literal["seminar", "homework"]


class FrontMatter(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """The settings at the top of `sheet.md`."""

    kind: Kind
    group: Annotated[int, msgspec.Meta(ge=1)] = 1
    needs: list[str] = []
    # The modules of sheets/common/, and the data files, that are handed out with it.
    common: list[str] = []
    data: list[str] = []


@dataclass(frozen=True)
class Source:
    course: Course
    name: str

    @cached_property
    def path(self) -> Path:
        return self.course.sheet_path(self.name)

    @property
    def checks_path(self) -> Path:
        return self.path.with_name("checks.py")

    @property
    def given_module(self) -> str:
        """What notebooks import `given.py` as."""
        return f"steepest.sheets.{self.name.replace('-', '_')}"

    @cached_property
    def lines(self) -> list[str]:
        return read_text(self.path).split("\n")

    @property
    def body_start(self) -> int:
        """The index of the first line after the settings."""
        if self.lines[0] != "---" or "---" not in self.lines[1:]:
            self.refuse(1, "a sheet opens with its settings, between two lines of ---")
        return self.lines.index("---", 1) + 1

    @cached_property
    def settings(self) -> FrontMatter:
        try:
            text = "\n".join(self.lines[1 : self.body_start - 1])
            return msgspec.convert(yaml.safe_load(text) or {}, FrontMatter)
        except (yaml.YAMLError, msgspec.ValidationError) as error:
            names = ", ".join(FrontMatter.__struct_fields__)
            self.refuse(2, f"bad setting: {str(error).replace('$.', '')}. A sheet has {names}")

    def refuse(self, line: int, problem: str) -> NoReturn:
        raise UserError(f"{self.path}:{line}: {problem}")

    def files_to_hand_out(self) -> dict[str, Path]:
        """Its given code, shared code and data, by the paths that they have in the handout."""
        files = {f"steepest/{name}.py": self._common(name) for name in self.settings.common}
        if (given := self.path.with_name("given.py")).exists():
            files[f"{self.given_module.replace('.', '/')}.py"] = given
        data = {f"data/{name}": self._data(name) for name in self.settings.data}
        if sum(path.stat().st_size for path in data.values()) > MAX_DATA_MB << 20:
            self.refuse(2, f"its data come to more than {MAX_DATA_MB} MB")
        # A table's licence and credit go wherever it goes.
        readmes = sorted({path.with_name("README.md") for path in data.values()})
        for number, path in enumerate(filter(Path.exists, readmes)):
            data[f"data/README{f'-{number + 1}' if number else ''}.md"] = path
        return files | data

    def digest(self) -> str:
        """A fingerprint of all that the author wrote for this sheet, whatever its line endings."""
        paths = [self.path, self.checks_path, *self.files_to_hand_out().values()]
        contents = [path.read_bytes().replace(b"\r\n", b"\n") for path in paths if path.exists()]
        settings = self.course.settings.identity, self.course.settings_of(self.name).show_answers
        return digest([*contents, msgspec.json.encode(settings)])

    def _common(self, name: str) -> Path:
        path = self.course.root / "sheets" / "common" / f"{name}.py"
        if not (name.isidentifier() and path.is_file()):
            self.refuse(2, f"`common` names {name}, but there is no {path}")
        if (STUDENT_PACKAGE / name).is_dir() or (STUDENT_PACKAGE / path.name).exists():
            self.refuse(2, f"rename {path}: steepest.{name} is part of Steepest itself")
        return path

    def _data(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w. -]*(/\w[\w. -]*)*", name):
            self.refuse(2, f"`data` takes the names of files inside data/, and not {name}")
        places = [self.path.parent / "data" / name, self.course.root / "data" / name]
        found = [path for path in places if path.is_file()]
        if len(found) != 1:
            self.refuse(2, f"`data` names {name}, which must be either {places[0]} or {places[1]}")
        # The built notebooks of all the sheets share one data/ folder.
        for other in self.course.root.glob(f"sheets/*/data/{name}"):
            if other != found[0] and other.read_bytes() != found[0].read_bytes():
                self.refuse(2, f"{found[0]} and {other} differ, so one needs another name")
        return found[0]
