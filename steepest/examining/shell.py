"""Runs notebook cells in this process, as a Jupyter kernel would, and collects their outputs."""

import builtins
import getpass
import io
import os
import re
import sys
import warnings
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from steepest.checks.probes import describe
from steepest.examining.magics import Transformer

MAX_CELL_TEXT = 20_000
MAX_CELL_OUTPUTS = 50
# These set up an editor or an environment, and say nothing about the student's answers.
IGNORED_MAGICS = {
    *("aimport", "autoreload", "cd", "conda", "config", "debug", "gui", "load_ext", "mamba"),
    *("matplotlib", "micromamba", "pdb", "pinfo", "pinfo2", "pip", "reload_ext", "uv"),
}


class _Stream(io.TextIOBase):
    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.stream = shell, name

    def write(self, text: str) -> int:
        self.shell.add_text(self.stream, text)
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:  # type: ignore[override]
        self.shell.add_display(data)  # type: ignore[union-attr]

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear()  # type: ignore[union-attr]


class _Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.add_display(format_dict)  # type: ignore[union-attr]


class Shell(InteractiveShell):
    """An IPython shell with no terminal, no commands and no one to answer `input`."""

    outputs: list[dict[str, Any]]
    # How the cell ended, after any that it ran in turn, as `%%capture` does; and whether well.
    endings: list[tuple[Any, bool]]
    # Makes a PNG of a figure. Without it, figures are not drawn.
    draw: Callable[[Figure], bytes] | None = None

    @classmethod
    def start(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=_Publisher, displayhook_class=_Hook)
        shell.outputs, shell.text_left = [], MAX_CELL_TEXT
        shell.input_transformer_manager = Transformer()
        shell.events.register("post_run_cell", shell.note_ending)
        formatters: Any = shell.display_formatter
        formatters.active_types = ["text/plain", "text/html", "image/png"]
        formatters.formatters["image/png"].for_type(Figure, shell.picture)
        plt.switch_backend("agg")
        matplotlib.use = plt.switch_backend = plt.pause = _ignore
        plt.show = shell.show_figures
        builtins.input = getpass.getpass = _no_answer
        sys.breakpointhook = _ignore
        return shell

    def run(self, code: str) -> dict[str, Any]:
        """Run one cell. Returns its outputs, and its error as a probe would describe it."""
        self.outputs, self.endings, self.text_left = [], [], MAX_CELL_TEXT
        streams, folder = (sys.stdout, sys.stderr), os.getcwd()  # noqa: PTH109
        sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
        # Warnings cost no mark, even if an earlier cell turned them into errors.
        np.seterr(all="warn", under="ignore")
        try:
            with warnings.catch_warnings(action="default"):
                self.run_cell(code)
                self.show_figures()
        finally:
            sys.stdout, sys.stderr = streams
            os.chdir(folder)
        errors = [result.error_before_exec or result.error_in_exec for result, _ in self.endings]
        errors = [error for error in errors if error is not None]
        return {
            "outputs": self.outputs,
            "error": describe(errors[0], self.user_ns) if errors else None,
            "finished": all(well for _, well in self.endings),
        }

    def note_ending(self, result: Any) -> None:
        """Runs before `BlankHandler` forgives a cell that stopped at a blank."""
        if result is not None:
            self.endings.append((result, result.success))

    def add_text(self, stream: str, text: str) -> None:
        if self.text_left <= 0:
            return
        cut = "\n[output cut]\n" if len(text) >= self.text_left else ""
        text, self.text_left = text[: self.text_left] + cut, self.text_left - len(text)
        if self.outputs and self.outputs[-1].get("stream") == stream:
            self.outputs[-1]["text"] += text
        elif len(self.outputs) < MAX_CELL_OUTPUTS:
            self.outputs.append({"stream": stream, "text": text})

    def add_display(self, data: dict[str, Any]) -> None:
        kept = {
            kind: b64encode(value).decode() if isinstance(value, bytes) else value
            for kind, value in data.items()
            if isinstance(value, str | bytes)
            and (kind == "image/png" or len(value) < MAX_CELL_TEXT)
        }
        if len(self.outputs) < MAX_CELL_OUTPUTS:
            self.outputs.append({"data": kept or {"text/plain": "[output cut]"}})

    def picture(self, figure: Figure) -> bytes | None:
        is_wanted = figure.axes and len(self.outputs) < MAX_CELL_OUTPUTS
        return self.draw(figure) if self.draw and is_wanted else None

    def show_figures(self, *_: Any, **__: Any) -> None:
        for number in plt.get_fignums():
            try:
                if picture := self.picture(plt.figure(number)):
                    self.add_display({"image/png": picture, "text/plain": "A figure"})
            except Exception as error:
                self.add_text("stderr", f"This figure could not be drawn: {error}\n")
        plt.close("all")

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the whole cell to tell, in quadratic time if its functions are alike."""
        may_wait = "await" in raw_cell or "async" in raw_cell
        return may_wait and super().should_run_async(raw_cell, **options)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in IGNORED_MAGICS or not self.find_line_magic(magic_name):
            return None
        return super().run_line_magic(magic_name, _once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "cmd", "script", "sh", "sx", "system", "!"):
            return self.system(cell)
        if not self.find_cell_magic(magic_name):  # An extension's, such as a profiler.
            self.run_cell(cell)
            return None
        return super().run_cell_magic(magic_name, _once(magic_name, line), cell)

    def system(self, command: str) -> None:  # type: ignore[override]
        print("Shell commands are not run in grading.")

    def getoutput(self, *_: Any, **__: Any) -> list[str]:
        return []

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """For `%pylab`, whose imports are wanted."""
        return None, "agg"

    def ask_exit(self) -> None:
        raise SystemExit

    # `run` reports the error. Formatting IPython's traceback takes longer than most cells.
    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass

    showsyntaxerror = showindentationerror = showtraceback


def _ignore(*_: Any, **__: Any) -> Any:
    pass


def _no_answer(*_: Any, **__: Any) -> Any:
    return ""


def _once(magic: str, line: str) -> str:
    return f"-n1 -r1 {re.sub(r'(^| )-[nr] *[0-9]+', '', line)}" if magic == "timeit" else line
