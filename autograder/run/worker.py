"""The grader's worker, which also draws figures and can take in a model answer."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from inspect import isfunction, signature
from typing import Any

from autograder.run.drawing import draw
from steepest.examining.shell import Shell
from steepest.examining.worker import Worker, copied, start_shell


def drawing_shell() -> Shell:
    shell = start_shell()
    shell.draw = draw
    return shell


class _ModelGlobals(dict[str, Any]):
    """A model answer has its own helpers and temporary names, and the student's for the rest."""

    def __init__(self, student: dict[str, Any]) -> None:
        super().__init__(__name__="__main__")
        self.student = student

    def __missing__(self, name: str) -> Any:
        return self.student[name]


class GradingWorker(Worker):
    """Its two further steps are those of the follow-through round."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.empty = dict(self.namespace)

    def start_again(self) -> None:
        """Forget every cell. Nobody will see what the next ones draw."""
        self._restore(self.empty)
        self.given, self.saved, self.shell.draw = {}, {}, None
        self.namespace["_steepest_protecting"] = self._protecting

    @contextmanager
    def _protecting(self, *names: str) -> Iterator[None]:
        """Whatever a statement of the student's does to these names, it does to copies."""
        before = {name: self.namespace[name] for name in names if name in self.namespace}
        self.namespace.update(copied(before, list(before)))
        try:
            yield
        finally:
            self.namespace.update(before)

    def take_model(
        self, code: str, names: list[str], parameters: dict[str, str], given: list[str]
    ) -> None:
        """Give ``names`` the values that the model's ``code`` gives them.

        ``parameters`` has those of the student's own versions of the functions among them.
        ``given`` are taken as Python or the sheet gave them, whatever they now hold.
        """
        model = _ModelGlobals(self.namespace)
        ours = vars(builtins) | self.given
        model.update({name: ours[name] for name in given if name in ours})
        with suppress(Exception):  # The student has spoilt something that it needs.
            exec(code, model)
        self.namespace.update({name: model[name] for name in names if name in model})
        for name, theirs in parameters.items():
            if isfunction(function := model.get(name)):
                self.namespace[name] = _also_called_as(function, theirs, self.namespace)


def _also_called_as(
    function: Callable[..., Any], parameters: str, namespace: dict[str, Any]
) -> Callable[..., Any]:
    """A model's function that also takes calls written for the student's own ``parameters``.

    Those stand for the model's in order, as they do when a check passes its cases by position.
    """
    ours = signature(function)

    @wraps(function)
    def either(*args: Any, **kwargs: Any) -> Any:
        try:
            ours.bind(*args, **kwargs)
        except TypeError:
            call = signature(eval(f"lambda {parameters}: None", namespace)).bind(*args, **kwargs)
            passed = set(call.arguments)
            call.apply_defaults()
            pairs = zip(ours.parameters.values(), call.arguments.items(), strict=False)
            args, kwargs = (), {}
            for our, (their, value) in pairs:
                if their in passed or our.default is our.empty:
                    kwargs[our.name] = value
        return function(*args, **kwargs)

    return either
