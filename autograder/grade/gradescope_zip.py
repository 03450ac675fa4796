"""Writes the autograder zip: the grader, one sheet, and the two scripts that Gradescope runs."""

import json
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.basics.archive import write_zip
from autograder.basics.errors import UserError
from autograder.basics.requirements import all_needed
from autograder.grade.batch import require_key
from autograder.grade.gradescope import failure
from autograder.model.course import BUNDLED, INSTALLED, PACKAGE, STUDENT_PACKAGE
from autograder.model.release import Release

# uv fetches this version of Python if the base image has another.
_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
python3 -m pip install --target ../uv uv
../uv/bin/uv venv --python '{python}' ../venv
../uv/bin/uv pip install --no-cache --compile-bytecode --python ../venv/bin/python \\
    --requirement requirements.txt
../venv/bin/python -m autograder.grade.gradescope try-model
"""
# Gradescope copies this script up from source/, and runs it there.
_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/source"
# These results stand if the grader is killed, or cannot start.
mkdir -p ../results
cp unfinished.json ../results/results.json
../venv/bin/python -m autograder.grade.gradescope {mode} || echo "The grader ended with status $?."
"""
_UNFINISHED = (
    "The grader ended without a result. It may have run out of memory: allow it more in the"
    " assignment's settings. The autograder's output has the details."
)
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}


def write_bundle(releases: list[Release], output: Path, unconfined: bool) -> None:
    """Work is graded against the last of the releases."""
    require_key(releases[-1])
    files = {f"releases/{number:04}": each.encode() for number, each in enumerate(releases)}
    for path in [*PACKAGE.rglob("*.py"), *STUDENT_PACKAGE.rglob("*.py")]:
        if not (INSTALLED and path.is_relative_to(BUNDLED)):
            files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    # A pinned library may need this very patch of Python, or a later one.
    major, minor, patch = sys.version_info[:3]
    scripts = {
        "setup.sh": _SETUP.format(python=f">={major}.{minor}.{patch},<{major}.{minor + 1}"),
        "run_autograder": _RUN.format(mode="unconfined" if unconfined else "confined"),
    }
    texts = scripts | {
        "requirements.txt": _requirements(releases[-1]),
        "unfinished.json": json.dumps(failure(_UNFINISHED)),
    }
    files |= {name: text.encode() for name, text in texts.items()}
    write_zip(files, output, executable=scripts)


def _requirements(release: Release) -> str:
    """Each library and all that it needs, as installed here, so that the marks are the same."""
    packages = release.course.packages
    of_course = {canonicalize_name(Requirement(each).name) for each in packages}
    needed = all_needed([*(metadata.requires("steepest") or []), *packages], _LINUX)
    lines = []
    for name, (requirement, version) in sorted(needed.items()):
        if version is None and name in of_course:
            raise UserError(f"The course needs {name}. Install it here first.")
        if requirement.url:
            lines.append(f"{name} @ {requirement.url}")
        elif version is None:  # Linux needs it, and this system does not.
            lines.append(f"{name}{requirement.specifier}")
        else:  # A label such as +cpu names a build that the public index does not have.
            lines.append(f"{name}=={version.partition('+')[0]}")
    return "".join(f"{line}\n" for line in lines)
