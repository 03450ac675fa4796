"""Grades every known mistake alone, and lists any that loses a point in another answer's check."""

import argparse
import json
import random
import sys
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.basics.files import write_if_changed
from autograder.build.pipeline import releases_of
from autograder.grade.grader import grade_each
from autograder.grade.options import Options
from autograder.model.course import BUNDLED, Course
from autograder.run.confine import unavailable
from autograder.simulate import submission, versions
from steepest.examining.handout import exercise, role


def stray_losses(sheet: str, sample: int | None = None) -> tuple[int, int, list[str]]:
    """How many slips were graded and how many marks followed through, with each stray loss.

    A slip is a known mistake, or one answer left blank. ``sample`` takes a seeded few of them.
    """
    (release,) = releases_of(Course(BUNDLED), [sheet])
    student, models, variants = versions(sheet, BUNDLED)
    answers = [c for c in student["cells"] if role(c) == "answer"]
    exercise_of = {cell["id"]: exercise(cell) for cell in answers}
    slips = [(cell["id"], cell["source"], "left blank") for cell in answers]
    for name, known in variants.items():
        slips += [(name, each.apply(models[name]), each.origin) for each in known if each.message]
    slips = list({slip[:2]: slip for slip in slips}.values())
    slips = random.Random(0).sample(slips, sample) if sample else slips
    followed, strays, right = 0, [], submission(sheet)
    with TemporaryDirectory() as top:
        folders = {str(number): Path(top, str(number)) for number in range(len(slips))}
        for folder, (name, code, _) in zip(folders.values(), slips, strict=True):
            notebook = deepcopy(right)
            next(cell for cell in notebook["cells"] if cell["id"] == name)["source"] = code
            write_if_changed(folder / f"{sheet}.ipynb", json.dumps(notebook))
        options = Options(cell_timeout=3, unconfined=bool(unavailable()))
        for number, result, _ in grade_each([release], folders, Path(top), options):
            name, _, origin = slips[int(number)]
            strays += [f"{name} ({origin}): {cause}" for cause in result.attention]
            for check, part in ((c, p) for c, parts in result.parts.items() for p in parts):
                followed += bool(part.follows)
                if part.outcome != "right" and check != exercise_of[name]:
                    strays.append(f"{name} ({origin}) also loses {check}: {part}")
    return len(slips), followed, strays


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheets", nargs="*", default=Course(BUNDLED).sheet_names())
    parser.add_argument("--sample", type=int, help="only this many slips of each sheet")
    arguments, total = parser.parse_args(), 0
    for sheet in arguments.sheets:
        slips, followed, strays = stray_losses(sheet, arguments.sample)
        print(f"{sheet}: {slips} slips, {followed} followed through, {len(strays)} stray losses")
        print(*(f"  {line}\n" for line in strays), sep="", end="", flush=True)
        total += len(strays)
    sys.exit(bool(total))
