"""A checkpoint in the notebook: the verdicts, and what only the live kernel can add to them."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from steepest.checks.diagnoses.errors import SYNTAX, cause_of
from steepest.checks.diagnoses.repairs import (
    AMPLE_EVIDENCE,
    UNSEEDED,
    changed_by,
    find_agreement,
    find_lost_result,
    find_slip,
    find_way_out,
    needed,
    unused_name,
)
from steepest.checks.diagnoses.results import evidence
from steepest.checks.diagnoses.trying import TooSlow, interrupted_after
from steepest.checks.display import Result
from steepest.checks.keys import Key, Part
from steepest.checks.probes import Work, describe, observe
from steepest.checks.verdicts import Outcome, Verdict, examine, explain
from steepest.examining.limits import CELL_SECONDS
from steepest.history import Ran, defines, last_to_define
from steepest.scopes import bound_names

FAILED = (Outcome.WRONG, Outcome.BLANK)
ENDLESS = "It was stopped after"
SAME_SLIP = "The change that is shown above mends this too."


@dataclass
class Checkpoints:
    key: Key
    # The notebook's cells as they were handed out.
    originals: list[dict[str, Any]]
    namespace: dict[str, Any]
    history: list[Ran]

    def results(self, exercise: str) -> list[Result]:
        results: list[Result] = []
        for part in self.key[exercise].parts:
            results.append(self._result(exercise, part, results))
        return results

    def _result(self, exercise: str, part: Part, above: list[Result]) -> Result:
        result = Result(self._examine(part), part)
        if result.verdict.outcome is Outcome.RIGHT and (stale := self._stale(part, exercise)):
            result.verdict = stale
        names = {sibling.name for sibling in self._siblings(part, exercise)}
        is_mended = any(each.mends_siblings and each.verdict.part in names for each in above)
        if result.verdict.outcome is Outcome.WRONG and is_mended:
            result.slip = SAME_SLIP
        elif result.verdict.outcome in FAILED:
            # Whatever the student has run, the verdict is shown.
            with suppress(Exception, TooSlow):
                self._explain(result, part, exercise)
        elif part.cross_check and result.verdict.outcome is Outcome.RIGHT:
            work = Work(self.namespace)
            try:
                with interrupted_after(CELL_SECONDS):
                    seen = observe(part.cross_check, work, {})
            except TooSlow as stop:
                seen = {"objection": self._endless(stop)}
            result.disagrees = bool(seen.get("value"))
            if "value" in seen:
                result.comparison = seen["value"] or "It agrees with your other answers."
            elif "blank" not in seen:
                cause = seen.get("objection") or explain(seen)
                result.comparison = f"It could not be compared with your other answers. {cause}"
            if result.disagrees:
                with suppress(Exception, TooSlow):
                    result.slip = self._disagreement(part, work.read)
        return result

    def _siblings(self, part: Part, exercise: str) -> list[Part]:
        """The checkpoint's other parts that try the same function, and show what they expect."""
        alike = [
            each
            for each in self.key[exercise].parts
            if each.tells == "expected" and any(each.visible.cases) and each.reads == part.reads
        ]
        if not any(each is part for each in alike):
            return []
        names = self._own_names(part, exercise)
        return [e for e in alike if e is not part and self._own_names(e, exercise) == names]

    def _examine(self, part: Part) -> Verdict:
        try:
            with interrupted_after(CELL_SECONDS):
                return examine(part, Work(self.namespace))
        except TooSlow as stop:
            return Verdict(part.name, Outcome.WRONG, self._endless(stop))

    def _endless(self, stop: TooSlow) -> str:
        where = describe(stop, self.namespace)["where"]
        return (
            f"{ENDLESS} {CELL_SECONDS:g} seconds{f', at {where}' if where else ''}. "
            "Look for a loop that never ends: does each pass bring it nearer to stopping?"
        )

    def _stale(self, part: Part, exercise: str) -> Verdict | None:
        """An answer keeps its old value when its cell, run again, stops before it is set."""
        names = self._own_names(part, exercise)
        run = last_to_define(self.history, names)
        if not run or not (_syntax_error(run.code) or _never_set(run) & names):
            return None
        if run.stopped_at and not run.error:
            return Verdict(part.name, Outcome.BLANK, "Its cell stopped at a blank.")
        return Verdict(part.name, Outcome.WRONG, "Its cell stopped before the end.")

    def _code(self, run: Ran | None, part: Part, names: set[str]) -> str:
        """What other parts check is not this one's to mend, least of all a paper answer."""
        others = {each.name for check in self.key.values() for each in check.parts} - names
        return needed(run.code, set(part.reads), others) if run else ""

    def _disagreement(self, part: Part, compared: set[str]) -> str:
        """Only functions are mended: an edit to a typed number would hand over the other side."""
        if not any(part.visible.cases):
            return ""
        given = self._given_lines(compared)
        functions = {name for name in compared if callable(self.namespace.get(name))}
        others = {each.name for check in self.key.values() for each in check.parts} | compared
        codes = {}
        for name in sorted(functions):
            run = last_to_define(self.history, {name})
            code = needed(run.code, {name}, others - {name}) if run else ""
            if not {line.strip() for line in code.split("\n")} <= given | {""}:
                codes[name] = code
        return find_agreement(part, Work(self.namespace), codes, given)

    def _explain(self, result: Result, part: Part, exercise: str) -> None:
        """Looks for the cause in order: the cell did not run, has a blank, rests on a failure."""
        names = self._own_names(part, exercise)
        run, verdict = last_to_define(self.history, names), result.verdict
        given = self._given_lines(names)
        if run and (broken := _syntax_error(run.code)):
            result.verdict = Verdict(
                part.name, Outcome.WRONG, "So none of its cell has run.", broken
            )
            return
        code = self._code(run, part, names)
        if verdict.outcome is Outcome.BLANK:
            result.slip = self._misspelling(names, run)
            lines = dict(enumerate(map(str.strip, code.split("\n")), 1))
            blanks = [n for n, line in lines.items() if _BLANK.search(line.partition("#")[0])]
            if blanks and not set(lines.values()) <= given | {""}:
                result.slip = _left_over(blanks[0], lines[blanks[0]])
            if blanks or result.slip or not run:
                return
        earlier = self._earlier(part)
        result.mend_first = [self._described(*place) for place in self._first_failures(earlier)]
        if result.mend_first:
            return
        result.unchecked = [self._described(*at) for at, p in earlier.items() if p.tells == "form"]
        if verdict.message.startswith(ENDLESS):
            result.slip = find_way_out(part, Work(self.namespace), code, given)
            return
        if run and run.error and _stopped_in(run, code):
            cause = cause_of(run.error)
            said = f"Its cell stopped before the end. {explain(run.error)}"
            result.verdict = verdict = Verdict(part.name, Outcome.WRONG, said, cause)
        # A known mistake's own words are best, unless other slips could give the same result.
        is_known = verdict.mistake in dict(part.visible.mistakes)
        if verdict.outcome is Outcome.BLANK:
            return
        work, siblings = Work(self.namespace), self._siblings(part, exercise)
        if is_known and evidence(verdict.got) >= AMPLE_EVIDENCE:
            if part.tells != "form":
                result.slip = find_lost_result(part, work, code)
            if not result.slip and part.tells == "expected" and any(part.visible.cases):
                result.repair = find_slip(part, work, code, given, siblings, quickly=True)
                result.mends_siblings = result.repair not in ("", UNSEEDED)
            return
        # An earlier run's values would let a try pass that merely skips the line that stopped.
        with self._without(_never_set(run) if run else set()):
            result.slip = find_slip(part, work, code, given, siblings)
        result.mends_siblings = result.slip not in ("", UNSEEDED)
        if not (result.slip or verdict.mistake) and verdict.got is not None:
            result.slip = unused_name(code) if part.tells == "expected" else ""

    @contextmanager
    def _without(self, names: set[str]) -> Iterator[None]:
        hidden = {name: self.namespace.pop(name) for name in names & self.namespace.keys()}
        try:
            yield
        finally:
            self.namespace.update(hidden)

    def _own_names(self, part: Part, exercise: str) -> set[str]:
        """The names that ``part`` is about. Its probe may read others too."""
        if part.name in part.reads:
            return {part.name}
        cell = next((cell["source"] for cell in self.originals if cell["id"] == exercise), "")
        forms = {each.name for each in self.key[exercise].parts if each.tells == "form"}
        return {name for name in part.reads if defines("".join(cell), name)} - forms

    def _given_lines(self, names: set[str]) -> set[str]:
        sources = [
            "".join(cell["source"]) for cell in self.originals if cell["cell_type"] == "code"
        ]
        sources = [source for source in sources if any(defines(source, name) for name in names)]
        return {line.strip() for source in sources for line in source.split("\n")}

    def _misspelling(self, names: set[str], run: Ran | None) -> str:
        """A name that the student has defined since, and that the sheet never mentions."""
        since = self.history[self.history.index(run) + 1 :] if run else self.history
        theirs = {name for each in since for name in bound_names(each.code)}
        theirs -= set(re.findall(r"\w+", "\n".join("".join(c["source"]) for c in self.originals)))
        lowered = {name.lower(): name for name in theirs}
        for name in sorted(names):
            for near in get_close_matches(name.lower(), lowered, n=1, cutoff=0.75):
                return f"You have defined `{lowered[near]}`, but the name must be `{name}`."
        return ""

    def _earlier(self, part: Part) -> dict[tuple[str, str], Part]:
        """The answers that the model's rests on, less those that the student's does not use."""
        used, waiting = set(), set(part.reads)
        while waiting:
            used.add(name := waiting.pop())
            if run := last_to_define(self.history, {name}):
                code = run.code if _syntax_error(run.code) else needed(run.code, {name}, set())
                waiting |= set(re.findall(r"\w+", code)) & self.namespace.keys() - used
                used |= set(re.findall(r"\w+", code)) - self.namespace.keys()
        return {
            (exercise, name): earlier
            for exercise, name in part.rests_on
            for earlier in self.key[exercise].parts
            if earlier.name == name and self._own_names(earlier, exercise) & used
        }

    def _first_failures(self, earlier: dict[tuple[str, str], Part]) -> list[tuple[str, str]]:
        """Those that fail, and not because one before them does."""
        failed = [place for place, part in earlier.items() if self._examine(part).outcome in FAILED]
        return [
            place
            for place in failed
            if not any(tuple(before) in failed for before in earlier[place].rests_on)
        ]

    def _described(self, exercise: str, name: str) -> str:
        return f"`{name}` in {self.key[exercise].label}"


_BLANK = re.compile(r"\b____\b|^raise NotImplementedError")


def _left_over(number: int, line: str) -> str:
    if line.startswith("raise"):
        return f"Line {number} of its cell still says `{line}`. Delete it once your code is there."
    return f"Line {number} of its cell still has a blank: `{line}`"


def _syntax_error(code: str) -> str:
    try:
        compile(code, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError as error:
        line = (error.text or "").strip()[:80]
        advice = SYNTAX.get(error.msg.split(" '")[0], "")
        return f"Python cannot read line {error.lineno}, `{line}`: {error.msg}. {advice}".strip()
    return ""


def _never_set(run: Ran) -> set[str]:
    """The names that the cell would have set, had no error stopped it first."""
    statements = ast.parse(run.code).body
    skipped = (each for each in statements if 0 < run.stopped_at <= (each.end_lineno or 0))
    return {name for each in skipped for name in changed_by(each)}


def _stopped_in(run: Ran, code: str) -> bool:
    """Whether the error came before the end of ``code``, and not in scratch work below it."""
    return 0 < run.stopped_at <= len(code.rstrip().split("\n"))
