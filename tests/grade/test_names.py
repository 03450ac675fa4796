"""What is read from a cell's text."""

import inspect

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from steepest.examining.magics import Transformer
from steepest.examining.names import names_in
from steepest.scopes import scope_of, symbols_in

MAGICS = ["%matplotlib inline", "!pip install a \\\n b", "files = !ls", "a, b = %pwd", "np.sum??"]
MAGICS += ["?w", "found[0] = !ls", "!echo (", "/print 1", "%time w = 5 % 2"]
# These only look as if they had a magic.
PYTHON = ["w = (1\n  % 2\n  != 3)", 'text = """\n%d of them\n!\n"""', "v = 1 \\\n % 2"]
PYTHON += ["# Why?", "", "print('what?')  # 5%", "if w != 1:\n    !ls\n    v = w"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(MAGICS + PYTHON), max_size=8))
def test_magics_are_read_as_ipython_reads_them(statements):
    code = "\n".join(statements)
    assert Transformer().transform_cell(code) == TransformerManager().transform_cell(code)


def test_a_cell_with_more_magics_than_ipython_takes_is_still_read():
    assert names_in("%matplotlib inline\n" * 600 + "w = 1").binds == {"w"}


@pytest.mark.parametrize("code", ["  %pwd\n  w = 1", ">>> w = 1", "%%time\n%pwd\nw = 1"])
def test_a_cell_that_only_ipython_can_run_is_read(code):
    assert names_in(code).binds == {"w"}


def test_symbols_are_those_of_python_s_own_table():
    def facts(symbols):
        asked = ("is_global", "is_declared_global", "is_referenced", "is_assigned", "is_imported")
        return [(s.get_name(), *(getattr(s, each)() for each in asked)) for s in symbols]

    scopes = [scope_of(f"{inspect.getsource(inspect)}\ndef f():\n    global sys\n    sys = 1")]
    for scope in scopes:
        assert facts(symbols_in(scope)) == facts(scope.get_symbols())
        scopes += scope.get_children()
