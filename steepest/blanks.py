"""Blanks, and how a notebook runs past the ones that are still empty."""

from importlib.util import find_spec
from types import TracebackType
from typing import Any, NoReturn

from steepest.scopes import bound_names


class Skipped(Exception):
    """Ends a cell with one line of explanation, and lets Run All go on."""


def _unfilled(*_: object, **__: object) -> NoReturn:
    raise NotImplementedError("a blank ____ is still to be filled in")


class Blank:
    """The value of ``____``. It can be assigned, so one empty part does not stop the next."""

    def __repr__(self) -> str:
        return "____"

    def __getattr__(self, name: str) -> Any:
        # IPython and copy look for underscored hooks, and must find none.
        if name.startswith("_"):
            raise AttributeError(name)
        _unfilled()

    __call__ = __getitem__ = __iter__ = __len__ = __bool__ = __array__ = __format__ = _unfilled
    __setitem__ = __float__ = __index__ = __round__ = __neg__ = __abs__ = _unfilled
    __lt__ = __le__ = __gt__ = __ge__ = _unfilled
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __matmul__ = __pow__ = _unfilled
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = _unfilled
    __rmatmul__ = __rpow__ = _unfilled


____: Any = Blank()


def require(package: str) -> None:
    """Skip the rest of an optional cell unless ``package`` is installed."""
    if find_spec(package) is None:
        raise Skipped(f"Skipped: this optional cell needs `pip install {package}`.")


class BlankHandler:
    """Turns the errors that empty blanks cause into one line, and the cell into a success."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.waiting: set[str] = set()
        shell.set_custom_exc((NotImplementedError, NameError, Skipped), self.show)
        shell.events.register("post_run_cell", self.forgive)

    def excuse(self, error: BaseException | None) -> str | None:
        if isinstance(error, Skipped):
            return str(error)
        if isinstance(error, NotImplementedError):
            return "Not attempted yet: this cell, or one that it uses, has a blank to fill in."
        if isinstance(error, NameError) and error.name in self.waiting:
            return f"Waiting for `{error.name}`, which comes from an earlier exercise."
        return None

    def show(
        self,
        shell: Any,
        kind: type[BaseException],
        error: BaseException,
        traceback: TracebackType,
        tb_offset: int | None = None,
    ) -> None:
        if excuse := self.excuse(error):
            import matplotlib.pyplot as plt

            plt.close("all")  # Or the cell would end with a pair of empty axes.
            print(excuse)
        else:
            shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)

    def forgive(self, result: Any) -> None:
        if result is not None and self.excuse(result.error_in_exec):
            self.waiting |= bound_names(self.shell.transform_cell(result.info.raw_cell))
            result.error_in_exec = None
