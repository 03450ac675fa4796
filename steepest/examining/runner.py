"""Runs steps in a submission's process, starting it again without any step that stops it."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from steepest.examining.process import CRASHED, Launch, Process, Stopped
from steepest.examining.uses import Links, reach, users_in

# A function that has hung once gets this share of the limit, so an endless loop is paid for once.
SECOND_CHANCE = 0.05
MIN_SECONDS = 0.25
MAX_HANGS = 10
MAX_STOPS = 100


@dataclass
class Step:
    request: dict[str, Any]
    uses: set[str]
    # What is run in its place once it has stopped the process.
    fallback: dict[str, Any] | None = None
    reply: Any = None
    stopped: str = ""
    crashed_once: bool = False

    @property
    def has_finished(self) -> bool:
        """Whether a cell ran to its end."""
        return bool(self.reply and self.reply["finished"])


class Runner:
    """``functions`` maps each function that the student defines to the names that it uses."""

    def __init__(self, launch: Launch, seconds: float, functions: Links, seed: int) -> None:
        self.launch, self.seconds, self.functions = launch, seconds, functions
        self.seed = seed
        self.done: list[Step] = []
        self.suspects: set[str] = set()
        self.hangs = self.stops = 0
        self.stack = ExitStack()
        self.process: Process | None = None

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, steps: list[Step]) -> None:
        """Fill in each step's `reply`, or its `stopped`."""
        self.done += steps
        while steps:
            if self.process is None:
                self.process = self.stack.enter_context(self.launch())
                steps = [Step({"do": "seed", "seed": self.seed}, set()), *self.done]
            if self._attempt(self.process, steps):
                return
            self.close()
            if self.stops > MAX_STOPS or self.hangs > MAX_HANGS:
                raise TimeoutError("its code hangs or crashes in too many places to be graded")

    def close(self) -> None:
        self.stack.close()
        self.process = None

    def _attempt(self, process: Process, steps: list[Step]) -> bool:
        live = [step for step in steps if not step.stopped or step.fallback]
        process.send([(step.fallback if step.stopped else step.request) or {} for step in live])
        may_hang = reach(self.suspects, users_in(self.functions)) if self.suspects else set()
        for step in live:
            brief = step.reply is None and bool(step.stopped or step.uses & may_hang)
            seconds = max(MIN_SECONDS, self.seconds * SECOND_CHANCE) if brief else self.seconds
            try:
                reply = process.receive(seconds)
                if not _well_formed(step, reply):
                    raise Stopped(CRASHED)
            except Stopped as stop:
                # The system may have ended the process, so a step is blamed only if it recurs.
                if str(stop) == CRASHED and not step.crashed_once:
                    step.crashed_once = True
                    return False
                self.stops += 1
                if step.stopped:
                    step.fallback = None
                step.stopped = step.stopped or str(stop)
                if stop.timed_out and not brief:
                    self.hangs += 1
                    self.suspects |= reach(step.uses, self.functions) & self.functions.keys()
                return False
            # A replay may be sent with hidden inputs, so only the first reply is ever used.
            step.reply = reply if step.reply is None else step.reply
        return True


def _well_formed(step: Step, reply: Any) -> bool:
    """The student's code shares the process that replies, so nothing is taken on trust."""
    if step.request["do"] == "probe":
        return isinstance(reply, list) and all(map(_is_observation, reply))
    if step.request["do"] != "run":
        return reply is None
    return (
        isinstance(reply, dict)
        and reply.keys() == {"outputs", "error", "finished"}
        and isinstance(reply["outputs"], list)
        and (
            reply["error"] is None
            or (_is_observation(reply["error"]) and "error" in reply["error"])
        )
    )


def _is_observation(seen: Any) -> bool:
    if not isinstance(seen, dict):
        return False
    forms = ({"blank"}, {"objection"}, {"error", "message", "where"})
    texts = all(isinstance(value, str) for value in seen.values())
    return seen.keys() == {"value"} or (texts and set(seen) in forms)
