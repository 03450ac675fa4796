"""The command that looks for shared work."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.basics.errors import UserError
from autograder.basics.files import write_if_changed
from autograder.basics.words import count
from autograder.cli.options import DEFAULT_COURSE, CourseFolder, Sheet, say

app = typer.Typer()
PAIRS_PRINTED = 20


@app.command()
def similar(
    sheet: Sheet,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write the pairs to this CSV file.")
    ] = None,
    earlier: Annotated[
        list[Path] | None,
        typer.Option(help="An earlier term's folder, which is only read. May be repeated."),
    ] = None,
    student: Annotated[
        str | None, typer.Option(help="Only this submitter's pairs, on a page of their own.")
    ] = None,
    course: CourseFolder = DEFAULT_COURSE,
) -> None:
    """List the pairs of submissions that share unusual work. It changes no mark."""
    from autograder.similar.cohort import read_cohort
    from autograder.similar.likeness import Likeness
    from autograder.similar.report import evidence_page, pairs_table, what_is_shared
    from autograder.store.members import Members
    from autograder.store.term import Term

    term = Term(course)
    cohort = read_cohort(term, sheet, earlier or [])
    student = student and (Members.read(term, sheet).find(student) or student)
    if student and student not in (work.id for work in cohort.this_term):
        cause = cohort.unread.get(student, "no submission has that id")
        raise UserError(f"{student} cannot be compared: {cause}.")
    likeness = Likeness(cohort)
    pairs = [p for p in likeness.pairs() if not student or student in (p.first.id, p.second.id)]

    page = course / "reports" / f"{sheet}-similar{f'-{student}' if student else ''}.html"
    title = term.release(sheet).title
    write_if_changed(page, evidence_page(title, cohort, likeness, pairs, student))
    if output:
        write_if_changed(output, pairs_table(pairs))

    say(f"Compared {count(len(cohort.works), 'submission')}: {count(len(pairs), 'pair')} to read.")
    for pair in pairs[:PAIRS_PRINTED]:
        say(f"{pair.score:6.0f}  {pair.first.id} and {pair.second.id}: {what_is_shared(pair)}")
    if len(pairs) > PAIRS_PRINTED:
        say(f"        and {len(pairs) - PAIRS_PRINTED} more")
    for whose, cause in cohort.unread.items():
        say(f"Not compared: {whose}: {cause}.")
    say(f"Likeness is not proof of copying. The evidence is in {page}")
