"""Proves a handout before it is released: unzipped alone, it starts."""

import ast
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import InvalidRequirement
from packaging.utils import canonicalize_name

from autograder.basics.errors import UserError
from autograder.basics.files import write_files
from autograder.basics.requirements import all_needed
from autograder.model.course import STUDENT_PACKAGE
from autograder.model.release import Release
from steepest.examining.handout import role
from steepest.examining.names import as_python

# It runs where the handout is, as on a laptop that has no autograder.
_START = """
import sys
sys.modules.update(autograder=None, nbgrader=None)
sys.path.insert(0, "")
from IPython.core.interactiveshell import InteractiveShell
from steepest.checks.keys import read_key

InteractiveShell.instance().run_cell(sys.stdin.read()).raise_error()
read_key(sys.argv[1])
"""


def prove_handout(release: Release) -> None:
    cells = release.student["cells"]
    first = next(c["source"] for c in cells if role(c) == "given")
    with TemporaryDirectory() as folder:
        write_files(Path(folder), release.handout_files)
        command = [sys.executable, "-I", "-X", "utf8", "-c", _START, release.sheet]
        ran = subprocess.run(command, input=first.encode(), cwd=folder, capture_output=True)
    if ran.returncode:
        cause = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"{release.sheet} is not released: its handout does not start ({cause}).")
    if missing := _imported(release) - _provided(release):
        raise UserError(
            f"{release.sheet} is not released: it imports {', '.join(sorted(missing))}, which"
            " students would not have. Add the package to `packages` in course.toml."
        )


def _imported(release: Release) -> set[str]:
    """By the model solution and the code that is handed out. An optional cell asks for its own."""
    cells = [cell for cell in release.solution["cells"] if cell["cell_type"] == "code"]
    required = [as_python(cell["source"]) for cell in cells if role(cell) != "optional"]
    optional = " ".join(cell["source"] for cell in cells if role(cell) == "optional")
    # The rest of the handout's modules are Steepest's own.
    given = [
        content
        for name, content in release.handout_files.items()
        if name.endswith(".py") and not (STUDENT_PACKAGE.parent / name).exists()
    ]
    found = _packages_in(required) | (_packages_in(given) - set(re.findall(r"\w+", optional)))
    return found - {*sys.stdlib_module_names, "steepest"}


def _packages_in(sources: Sequence[str | bytes]) -> set[str]:
    found = set()
    for code in sources:
        with suppress(SyntaxError):  # Such code imports nothing.
            for node in ast.walk(ast.parse(code)):
                if isinstance(node, ast.Import):
                    found |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    found.add(node.module)
    return {name.partition(".")[0] for name in found}


def _provided(release: Release) -> set[str]:
    """The packages that installing the handout's requirements makes importable."""
    try:
        installed = all_needed(release.handout_files["requirements.txt"].decode().splitlines(), {})
    except InvalidRequirement as error:
        raise UserError(f"course.toml: in `packages`: {error}") from None
    return {
        package
        for package, distributions in metadata.packages_distributions().items()
        if installed.keys() & map(canonicalize_name, distributions)
    }
