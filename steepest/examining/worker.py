"""The process of one submission: it takes batches of steps, and answers each in a line of JSON."""

import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy.random

# Loaded now, so that no notebook waits for it at `steepest.begin`.
import steepest.session
from steepest.checks.keys import loads
from steepest.checks.probes import Work, observe
from steepest.examining.shell import Shell


def start_shell() -> Shell:
    # We run our own probes, so a student's calls of these have nothing to do.
    for name in ("check", "progress", "hand_in", "restore"):
        setattr(steepest, name, lambda *_, **__: None)
    return Shell.start()


class Worker:
    """A step's `do` names one of the public methods."""

    def __init__(self, shell: Shell) -> None:
        self.shell, self.namespace = shell, shell.user_ns
        self.given: dict[str, Any] = {}
        self.saved: dict[str, dict[str, Any]] = {}

    def seed(self, seed: int) -> None:
        """As in a new kernel, the global generators start in a state that no code can foresee."""
        random.seed(seed)
        numpy.random.seed(seed)

    def run(
        self, code: str, definitions: dict[str, str], given: list[str], reused: list[str]
    ) -> Any:
        """Run a cell, and then any definitions that it stopped short of."""
        before = {name: self.namespace.get(name) for name in definitions}
        with self._with_our_meaning_of(reused, given):
            ran = self.shell.run(code)
        for name, definition in () if ran["finished"] else definitions.items():
            if self.namespace.get(name) is before[name]:
                self.shell.run(definition)
        self.given |= {name: self.namespace[name] for name in given if name in self.namespace}
        return ran

    def probe(self, trial: str, moment: str, keep: list[str]) -> Any:
        """Observe the namespace as it was when ``moment`` was first named.

        ``keep`` names the data that a later probe of this moment will need unaltered.
        """
        now = dict(self.namespace)
        self._restore(self.saved.get(moment, now))
        self.saved[moment] = copied(self.namespace, keep)
        probe, cases = loads(trial)
        draw, self.shell.draw = self.shell.draw, None
        observations = [observe(probe, Work(self.namespace), case) for case in cases]
        self.shell.draw = draw
        plt.close("all")
        self._restore(now)
        return observations

    @contextmanager
    def _with_our_meaning_of(self, names: list[str], given: list[str]) -> Iterator[None]:
        """Show a given cell its own meaning of some names that the student has reused."""
        theirs = {name: self.namespace.pop(name) for name in names if name in self.namespace}
        self.namespace.update({name: self.given[name] for name in names if name in self.given})
        yield
        self.namespace.update({name: theirs[name] for name in theirs if name not in given})

    def _restore(self, names: dict[str, Any]) -> None:
        self.namespace.clear()
        self.namespace.update(names)


def copied(namespace: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """``namespace``, with copies of the arrays, tables and containers among ``names``."""
    copies, memo = dict(namespace), dict[int, Any]()
    for name in names:
        value = namespace.get(name)
        if isinstance(value, list | tuple | dict) or hasattr(type(value), "__array__"):
            with suppress(Exception):
                copies[name] = deepcopy(value, memo)
    return copies


def serve(worker: Worker, requests: IO[bytes], replies: IO[bytes]) -> None:
    quiet = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(quiet, standard)
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(Path.cwd())
    sys.path.append(tempfile.tempdir)  # A notebook can import a module that it has written.
    pid, decode, encode = os.getpid(), json.JSONDecoder().decode, json.JSONEncoder().encode

    def reply(value: Any) -> None:
        if os.getpid() != pid:
            os._exit(0)  # The student's code forked.
        replies.write(encode(value).encode() + b"\n")
        replies.flush()

    reply("ready")
    for batch in requests:
        for step in decode(batch.decode()):
            reply(getattr(worker, step.pop("do"))(**step))


def serve_standard_streams(worker: Worker) -> None:
    """For a process of its own, in an empty folder, which gets a copy of the sheet's data."""
    if (data := steepest.locations.root() / "data").is_dir():
        shutil.copytree(data, "data")
    serve(worker, os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))


def main(handout: str) -> None:
    steepest.locations.use(Path(handout))
    serve_standard_streams(Worker(start_shell()))
