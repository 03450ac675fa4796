"""One slip is paid for once: a failed part is tried again, with the model's earlier answers.

The round has a process of its own. That is sent the model's version only of earlier answers that
failed, never of the part that is being tried, and nothing but a verdict is kept of what it replies.
"""

from autograder.grade.model_answers import ModelAnswers
from autograder.grade.retrial import Retrial
from steepest.checks.verdicts import Outcome, Verdict
from steepest.examining.examination import Doubt, Examination
from steepest.examining.looks import Look, PartId
from steepest.examining.runner import Runner, Step


class FollowThrough:
    def __init__(self, examination: Examination, model: ModelAnswers) -> None:
        self.examination, self.model = examination, model
        self.plan, self.findings = examination.plan, examination.findings
        # The parts so far whose answers are wrong or blank in themselves.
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
        finally:
            self.runner.close()
        return followed

    def _order(self, part_id: PartId) -> tuple[tuple[int, int], int]:
        return self.model.answers[part_id].place, self.plan.checkpoints[part_id[0]]

    def _has_failed(self, part_id: PartId) -> bool:
        """An answer that is right only further down, or only once, is not there to build on."""
        return any(look.verdict.outcome is not Outcome.RIGHT for look in self.plan.looks[part_id])

    def _try_again(self, part_id: PartId) -> list[str]:
        """The labels of the answers whose model versions make this part right, if they do."""
        exercise, index = part_id
        first = self.findings.verdicts[exercise][index]
        doubt = self.findings.doubts_by_part.get(part_id)
        if first.outcome is Outcome.RIGHT or (doubt and doubt.is_ambiguous) or not self.failed:
            return []
        look = self.examination.decisive[part_id]
        if not self._is_attempted(part_id):
            return []
        if not (retrial := Retrial(self.plan, self.model, look, self.failed)).is_worth_running:
            return []
        second_look = self._look_again(retrial, look)
        verdict = second_look.verdict
        labels = sorted({self.plan.handout.key[name].label for name, _ in retrial.rests_on})
        if verdict.earned > first.earned:
            self.findings.verdicts[exercise][index] = _only_the_outcome(verdict)
            self.findings.doubts_by_part.pop(part_id, None)
            return labels
        models = f"the model's answer to {' and '.join(labels)}"
        if self._raises_only_now(retrial, look, second_look):
            cause = (
                f"`{first.part}` runs with the student's own earlier work, but not with {models}"
            )
            self.findings.doubts_by_part.setdefault(part_id, Doubt(cause))
        elif verdict.outcome is Outcome.WRONG and not verdict.measure:
            message = f"It is not right even with {models}."
            mistake = _known_mistake(look, verdict) or first.mistake
            self.findings.verdicts[exercise][index] = Verdict(
                first.part, Outcome.WRONG, message, mistake
            )
        return []

    def _is_attempted(self, part_id: PartId) -> bool:
        answer = self.model.answers[part_id]
        written = (self.plan.slots[index].names for index in self.plan.by_student)
        return answer.takes_work and any(answer.names & (n.binds | n.changes) for n in written)

    def _raises_only_now(self, retrial: Retrial, first: Look, second: Look) -> bool:
        """The part may be right, but need their answer's form, such as an array for a list."""
        if first.first_verdict.outcome is Outcome.BLANK or first.errors or first.visible.stopped:
            return False
        return bool(second.errors) or any(
            _has_raised(step) and self.examination.cells[index].has_finished
            for index, step in retrial.student_steps.items()
        )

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


def _has_raised(step: Step) -> bool:
    return bool(step.reply and step.reply["error"])


def _only_the_outcome(verdict: Verdict) -> Verdict:
    return Verdict(verdict.part, verdict.outcome, measure=verdict.measure, share=verdict.share)


def _known_mistake(look: Look, verdict: Verdict) -> str:
    """An author's own message is safe to keep. Any other might quote the model's code."""
    trials = filter(None, (look.part.visible, look.part.hidden))
    known = {message for trial in trials for message, _ in trial.mistakes}
    return verdict.mistake if verdict.mistake in known else ""
