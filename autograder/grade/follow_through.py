"""One slip is paid for once: a failed part is tried again, with the model's earlier answers.

The round has a process of its own. That is sent the model's version only of earlier answers that
the part rests on, never of the part itself, and nothing but a verdict is kept of what it replies.
"""

from collections.abc import Iterable

from autograder.grade.model_answers import ModelAnswers
from autograder.grade.retrial import Retrial
from autograder.grade.shared_slips import shared_slips
from steepest.checks.verdicts import Outcome, Verdict
from steepest.examining.examination import Doubt, Examination
from steepest.examining.looks import Look, PartId
from steepest.examining.runner import Runner, Step

# What Python raises when a value is not of the kind that the code was written for.
_ERRORS_OF_FORM = ("TypeError", "AttributeError")


class FollowThrough:
    def __init__(self, examination: Examination, model: ModelAnswers) -> None:
        self.examination, self.model = examination, model
        self.plan, self.findings = examination.plan, examination.findings
        # The parts so far, and those of them whose answers are wrong or blank in themselves.
        self.earlier: list[PartId] = []
        self.failed: list[PartId] = []
        self.runner = self._new_runner()
        # The cells and names of the model's that the round's process has been sent.
        self.sent: set[tuple[str, str]] = set()

    def run(self) -> dict[PartId, list[str]]:
        """Mends the findings. Returns the parts that follow through, with what they rest on."""
        followed = {}
        try:
            for part_id in sorted(self.plan.looks, key=self._order):
                if labels := self._try_again(part_id):
                    followed[part_id] = labels
                elif self._has_failed(part_id):
                    self.failed.append(part_id)
                self.earlier.append(part_id)
        finally:
            self.runner.close()
        verdicts = {part_id: self._verdict(part_id) for part_id in self.failed}
        wrong = {at: each.part for at, each in verdicts.items() if each.outcome is Outcome.WRONG}
        for part_id, cause in shared_slips(self.plan, self.model, wrong):
            self.findings.doubts_by_part.setdefault(part_id, Doubt(cause))
        return followed

    def _order(self, part_id: PartId) -> tuple[tuple[int, int], int]:
        return self.model.answers[part_id].place, self.plan.checkpoints[part_id[0]]

    def _has_failed(self, part_id: PartId) -> bool:
        """An answer that is right only further down, or only once, is not there to build on."""
        return any(look.verdict.outcome is not Outcome.RIGHT for look in self.plan.looks[part_id])

    def _try_again(self, part_id: PartId) -> list[str]:
        """The labels of the answers whose model versions make this part right, if they do."""
        if not self._may_follow_through(part_id):
            return []
        first = self.examination.decisive[part_id]
        if not (retrial := Retrial(self.plan, self.model, first, self.failed)).is_worth_running:
            return []
        labels = sorted({self.plan.handout.key[name].label for name, _ in retrial.rests_on})
        second = self._look_again(retrial, first)
        is_better = self._gains(second)
        if not is_better and self._new_errors(retrial, first, second):
            # The model's code may be unable to use a right answer of theirs, such as a list.
            whole = Retrial(self.plan, self.model, first, self.earlier)
            if whole.is_worth_running and whole.from_model != retrial.from_model:
                is_better = self._gains(self._look_again(whole, first))
        if not is_better:
            self._explain(retrial, first, second, f"the model's answer to {' and '.join(labels)}")
        return labels if is_better else []

    def _may_follow_through(self, part_id: PartId) -> bool:
        doubt = self.findings.doubts_by_part.get(part_id)
        if not self.failed or (doubt and doubt.is_ambiguous):
            return False
        return self._verdict(part_id).outcome is not Outcome.RIGHT and self._is_attempted(part_id)

    def _is_attempted(self, part_id: PartId) -> bool:
        answer = self.model.answers[part_id]
        written = (self.plan.slots[index].names for index in self.plan.by_student)
        return answer.takes_work and any(answer.names & n.affects for n in written)

    def _gains(self, look: Look) -> bool:
        """Takes this look's verdict for the part's, if it earns more."""
        if look.verdict.earned <= self._verdict(look.part_id).earned:
            return False
        self._set_verdict(look.part_id, _only_the_outcome(look.verdict))
        self.findings.doubts_by_part.pop(look.part_id, None)
        return True

    def _explain(self, retrial: Retrial, first: Look, second: Look, models: str) -> None:
        """Say why the part still fails, or ask a person if it may be right after all."""
        verdict, again = self._verdict(first.part_id), second.verdict
        has_raised = bool(_errors(retrial.student_steps.values(), second))
        if self._may_need_their_form(retrial, first, second):
            cause = f"`{verdict.part}` raises an error only with {models}, whose form may differ"
            self.findings.doubts_by_part.setdefault(first.part_id, Doubt(cause))
        elif (again.outcome is Outcome.WRONG or has_raised) and not again.measure:
            message = f"It is not right even with {models}."
            mistake = _known_mistake(first, again) or verdict.mistake
            self._set_verdict(first.part_id, Verdict(verdict.part, Outcome.WRONG, message, mistake))

    def _may_need_their_form(self, retrial: Retrial, first: Look, second: Look) -> bool:
        """The part may be written for their own answer, such as an array where ours is a list."""
        new = self._new_errors(retrial, first, second)
        has_run = first.first_verdict.outcome is not Outcome.BLANK
        if has_run and not (first.errors or first.visible.stopped):
            return bool(new)
        # Code that has never run may as well have a slip of its own.
        return any(kind in _ERRORS_OF_FORM for kind, _ in new)

    def _new_errors(self, retrial: Retrial, first: Look, second: Look) -> set[tuple[str, str]]:
        """Those of a retrial that did not come with the student's own answers too."""
        first_runs = [self.examination.cells[index] for index in retrial.student_steps]
        return _errors(retrial.student_steps.values(), second) - _errors(first_runs, first)

    def _verdict(self, part_id: PartId) -> Verdict:
        return self.findings.verdicts[part_id[0]][part_id[1]]

    def _set_verdict(self, part_id: PartId, verdict: Verdict) -> None:
        self.findings.verdicts[part_id[0]][part_id[1]] = verdict

    def _look_again(self, retrial: Retrial, first: Look) -> Look:
        if self.sent & self.model.answers[first.part_id].definitions:
            self.runner.close()
            self.runner, self.sent = self._new_runner(), set()
        self.sent |= retrial.from_model
        look = self.plan.look(first.part_id, first.position)
        # After a crash, only this retrial is run again.
        self.runner.done.clear()
        self.runner.run([Step({"do": "start_again"}, set()), *retrial.steps, look.visible])
        self.runner.run(look.hidden_steps())
        self.findings.timed_out |= self.runner.hangs > 0
        return look

    def _new_runner(self) -> Runner:
        """It starts a process only once it has a step to run."""
        first = self.examination.runner
        runner = Runner(first.launch, first.seconds, first.functions, first.seed)
        runner.suspects = set(first.suspects)
        return runner


def _errors(cells: Iterable[Step], look: Look) -> set[tuple[str, str]]:
    """The kind and the message of each error that some cells, or a look after them, raised."""
    raised = [step.reply["error"] for step in cells if step.reply and step.reply["error"]]
    return {(each["error"], each["message"]) for each in raised + look.errors}


def _only_the_outcome(verdict: Verdict) -> Verdict:
    return Verdict(verdict.part, verdict.outcome, measure=verdict.measure, share=verdict.share)


def _known_mistake(look: Look, verdict: Verdict) -> str:
    """An author's own message is safe to keep. Any other might quote the model's code."""
    trials = filter(None, (look.part.visible, look.part.hidden))
    known = {message for trial in trials for message, _ in trial.mistakes}
    return verdict.mistake if verdict.mistake in known else ""
