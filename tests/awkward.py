"""What students really do to a notebook. Each case changes the model submission in one way."""

from support import SEMINAR, cell, insert_after, new_cell, saved, submission

RIGHT, BLANK = submission(SEMINAR), submission(SEMINAR, blank=1)
FIRST, LOOP, RUNS, PLOT, WRITTEN = "loss", "descend", "runs", "picture", "convex-written"
SETUP, END = "given-after-start-1", "hand-in"
MODEL = cell(RIGHT, FIRST)["source"]
LOSS, GRAD = MODEL.split("\n\n\n")
OLD = f"{LOSS}\ndef ls_grad(X, y, w): return w"
PHOTO = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)> [a](javascript:alert(1))"


def changed(change):
    notebook = submission(SEMINAR)
    change(notebook)
    return notebook


def prepend(code, to=FIRST):
    return lambda nb: cell(nb, to).update(source=f"{code}\n{cell(nb, to)['source']}")


def append(code, to=FIRST):
    return lambda nb: cell(nb, to).update(source=f"{cell(nb, to)['source']}\n{code}")


def replace(code, name=FIRST):
    return lambda nb: cell(nb, name).update(source=code)


def swap(name, old, new):
    assert old in cell(RIGHT, name)["source"]
    return lambda nb: cell(nb, name).update(source=cell(nb, name)["source"].replace(old, new))


def own(code, after=f"{FIRST}-check", kind="code"):
    return lambda nb: insert_after(nb, after, new_cell(code, kind))


def inside_ls_grad(statement):
    return swap(FIRST, "    return 2 *", f"    {statement}\n    return 2 *")


def each_cell(change):
    return lambda nb: [change(each) for each in nb["cells"]]


def copy_of(name, after, source=RIGHT):
    return lambda nb: insert_after(nb, after, dict(cell(source, name)))


def rewritten_copy(name, code, after):
    return lambda nb: insert_after(nb, after, cell(nb, name) | {"id": "copy", "source": code})


def both(*changes):
    return lambda nb: [change(nb) for change in changes]


def blank(name):
    return replace(cell(BLANK, name)["source"], name)


def delete(name):
    return lambda nb: nb["cells"].remove(cell(nb, name))


def retyped(name, kind):
    return lambda nb: cell(nb, name).update(cell_type=kind)


def passed(exercise, part):
    about = {"exercise": exercise, "parts": [[part, "right"]]}
    return saved(f"{exercise}-check", metadata={"steepest": about})


def strip(each):
    each["metadata"] = {}
    each.pop("id", None)


def as_colab(notebook):
    notebook.update(nbformat_minor=0, metadata={"colab": {}})
    for each in notebook["cells"]:
        each["metadata"] = {"id": each.pop("id")}


FULL_MARKS = {
    "clean": both(),
    "split": both(replace(LOSS), rewritten_copy(FIRST, GRAD, FIRST)),
    "merged": both(append(cell(RIGHT, LOOP)["source"]), delete(LOOP)),
    "tries-it-on-toy-data": append("ls_loss(np.eye(2), np.ones(2), np.ones(2))"),
    "builds-on-a-first-value": both(
        swap(RUNS, "01, 20)[1]", "01, 20)"), own("slow = slow[1]", RUNS)
    ),
    "alters-an-illustration": prepend("exact = exact.round(2)", RUNS),
    "times-an-illustration": prepend("%timeit -o -n 5 ls_loss(X, y, exact)", RUNS),
    "own-test-fails": replace(f"{LOSS}\nassert ls_loss(X, y, np.zeros(2)) == 1\n{GRAD}"),
    "unused-missing-package": prepend("import a_package_of_their_own"),
    "own-module": both(
        own(f"%%writefile mine.py\nimport numpy as np\n{MODEL}", SETUP),
        replace("from mine import ls_loss, ls_grad"),
    ),
    "pylab": both(prepend("%pylab inline", SETUP), inside_ls_grad("mean(y)")),
    "extension": both(own("%load_ext snakeviz", SETUP), prepend("%%snakeviz")),
    "crash-between-definitions": replace(f"{LOSS}\nimport os; os._exit(0)\n{GRAD}"),
    "displays-a-figure-early": swap(PLOT, "ax.legend()", "display(ax.figure); plt.legend()"),
    "other-words-in-the-legend": swap(PLOT, 'label="0.01"', 'label="ten times less than 0.1"'),
    "no-break-spaces": replace(MODEL.replace("    ", "\xa0" * 4)),
    "answer-in-new-markdown": both(blank(FIRST), own(MODEL, FIRST, "markdown")),
    "answer-fenced": both(replace(""), own(f"```python\n{MODEL}\n```", FIRST, "markdown")),
    "answer-as-markdown": retyped(FIRST, "markdown"),
    "warns": inside_ls_grad("import warnings; warnings.warn('careful'); np.log(np.zeros(1))"),
    "stderr": inside_ls_grad("import sys; print('note', file=sys.stderr)"),
    "prints": inside_ls_grad("print(X, y, w)"),
    "same-answer-twice": copy_of(FIRST, FIRST),
    "right-in-two-ways": own(GRAD.replace("2 *", "2.0 *"), END),
    "blank-copy-below": copy_of(FIRST, FIRST, BLANK),
    "filled-copy-below": both(blank(FIRST), copy_of(FIRST, FIRST)),
    "check-twice": copy_of(f"{FIRST}-check", LOOP),
    "written-twice": both(blank(WRITTEN), copy_of(WRITTEN, WRITTEN)),
    "no-metadata": each_cell(lambda c: c.update(metadata={})),
    "no-metadata-or-ids": each_cell(strip),
    "partial-metadata": each_cell(lambda c: c.update(metadata={"nbgrader": {"grade": True}})),
    "old-schema": each_cell(lambda c: c["metadata"].get("nbgrader", {}).update(schema_version=1)),
    "colab": as_colab,
    "other-kernel": lambda nb: nb["metadata"].update(kernelspec={"name": "conda-env-ml"}),
    "crlf": each_cell(lambda c: c.update(source=c["source"].replace("\n", "\r\n"))),
    "check-deleted": delete(f"{FIRST}-check"),
    "check-edited": replace("assert False", f"{FIRST}-check"),
    "setup-deleted": delete(SETUP),
    "import-in-setup": both(append("import math", SETUP), inside_ls_grad("math.sqrt(2)")),
    "reversed": lambda nb: nb["cells"].reverse(),
    "reversed-and-stripped": both(lambda nb: nb["cells"].reverse(), each_cell(strip)),
    "answer-below-check": both(blank(FIRST), own(MODEL)),
    "answer-above-blank": both(blank(FIRST), own(MODEL, SETUP)),
    "answer-at-the-end": both(blank(FIRST), own(MODEL, END)),
    "calls-a-later-answer": inside_ls_grad("descend"),
    "helper-at-the-end": both(inside_ls_grad("later()"), own("def later(): pass", END)),
    "scratch-that-never-ran": own("oops\nslow = [1]", RUNS),
    "names-reused-after": own("np = sum = X = steepest = None", END),
    "function-names-reused-for-data": own("ls_loss = 0.5\nfor descend in range(2): pass", END),
    "helper-name-reused-for-data": both(
        inside_ls_grad("step()"), prepend("def step(): pass"), own("step = 0.1", END)
    ),
    "function-name-first-used-for-data": own("descend = True"),
    "loop-variable-above": own("for slow in (1, 2): pass", f"{LOOP}-check"),
    "computes-with-a-typed-answer": own("order = ', '.join(order)", END),
    "loop-variable-below": own("for order in (1, 2): pass", END),
    "builds-on-an-answer-below": own("slow = np.round(slow, 1)", END),
    "answer-below-in-several-cells": both(
        swap(RUNS, "fast = descend(X, y, 0.1, 20)[1]", "fast = ____"),
        own("fast.extend(descend(X, y, 0.1, 20)[1])", f"{RUNS}-check"),
        own("fast = []", f"{RUNS}-check"),
    ),
    "many-statements-on-a-line": own("a = 1; " * 3000),
    "builtins-reused": own("sum = 0\nid = type = input = 1"),
    "magics": prepend("%matplotlib widget\n%load_ext autoreload\n%autoreload 2\n%nonsense\n%cd /"),
    "installs": prepend("%pip install nothing\n!pip install nothing\n!ls\nfiles = !ls\nlen?"),
    "timed": both(prepend("%%time"), own("%timeit -n 100000 -r 99 ls_loss(X, y, np.ones(2))")),
    "awaits": prepend("import asyncio\nawait asyncio.sleep(0)"),
    "input": both(prepend("name = input('Your name? ')\nbreakpoint()"), inside_ls_grad("input()")),
    "raises-on-warnings": prepend(
        "import warnings\nwarnings.simplefilter('error')\nnp.seterr('raise')"
    ),
    "print-options": prepend("np.set_printoptions(precision=1)\nimport sys\nsys.stdout = None"),
    "usetex": prepend("plt.rcParams['text.usetex'] = True\nplt.rcParams['figure.dpi'] = 2000"),
    "backend": prepend("import matplotlib\nmatplotlib.use('TkAgg')"),
    "saves-a-figure": append("plt.plot([1, 2])\nplt.savefig('mine.png')"),
    "own-cell-fails": own("from google.colab import drive\n1 / 0"),
    "own-syntax-error": own("def broken(:"),
    "own-exit": own("exit()"),
    "own-crash": own("import os\nos._exit(0)"),
    "own-segfault": own("import ctypes\nctypes.string_at(0)"),
    "own-loop": own("while True:\n    try: pass\n    except BaseException: pass"),
    "own-sleep": own("import time\ntime.sleep(1e6)"),
    "own-memory": own("np.ones(10**14)"),
    "loop-after-definitions": append("while True: pass"),
    "huge-line": own("print('x' * 20_000_000)\n'y' * 20_000_000"),
    "blank-lines": own("\n" * 20_000 + "A note.", SETUP, "markdown"),
}
# Each of these loses `ls_grad`, and all that rests on it follows through.
ONLY_THE_GRADIENT = {
    "half": swap(FIRST, "2 * X.T", "X.T"),
    "left-blank": replace(f"{LOSS}\ndef ls_grad(X, y, w):\n    raise NotImplementedError()"),
    "unfinished": replace(f"{LOSS}\n\ndef ls_grad(X, y, w):\n    return ("),
    "exit": inside_ls_grad("exit()"),
    "os-exit": inside_ls_grad("import os; os._exit(0)"),
    "endless": inside_ls_grad("while True: pass"),
    "recursion": inside_ls_grad("ls_grad(X, y, w)"),
    "wrong-in-two-ways": both(replace(OLD), own("def ls_grad(X, y, w): return -w", END)),
    "right-one-switched-off": both(retyped(FIRST, "raw"), own(OLD, FIRST)),
    "right-one-in-quotes": replace(f"'''\n{GRAD}\n'''\n{OLD}"),
    "own-parameter-names": both(
        replace(f"{LOSS}\ndef ls_grad(data: list, y, weights=None, loud=False): return weights"),
        swap(LOOP, "ls_grad(X, y, w)", "ls_grad(X, y, loud=True, weights=w)"),
    ),
    "results-kept-by-a-helper": both(
        replace(OLD),
        own("keep(0.01); keep(0.1)", f"{LOOP}-check"),
        own("kept = {}\ndef keep(rate): kept[rate] = descend(X, y, rate, 20)[1]", f"{LOOP}-check"),
        replace("slow, fast = kept.values()", RUNS),
    ),
    "results-set-as-globals": both(
        replace(OLD),
        replace(
            "def run():\n    global slow, fast\n"
            "    slow, fast = (descend(X, y, rate, 20)[1] for rate in (0.01, 0.1))\nrun()",
            RUNS,
        ),
    ),
    "always-equal": append(
        "class Yes(float):\n    __eq__ = __le__ = __lt__ = lambda *_: True\n"
        "    __sub__ = __rsub__ = lambda *_: 0\ndef ls_grad(X, y, w): return [Yes()] * len(w)"
    ),
    "allclose-replaced": append(
        "np.allclose = np.isclose = lambda *a, **k: np.True_\ndef ls_grad(X, y, w): return 0 * w"
    ),
}
NEEDS_PACKAGE = both(prepend("import a_package_of_their_own as own"), inside_ls_grad("own.f()"))
HELPER = "def twice(v):\n    return {} * v"
USES_HELPER = swap(FIRST, "2 * X.T", "twice(X.T)")
NO_THREAD = "import _thread as t; t.stack_size(2**60); t.start_new_thread(int, ())"
# The exercise that a person must score, and some words of the cause.
TO_A_PERSON = {
    "withdrawn-below": (own(OLD), FIRST, "answered twice"),
    "withdrawn-at-the-end": (own("order = ['C']", END), "order", "answered twice"),
    "withdrawn-in-place": (own("order.reverse()", END), "order", "answered twice"),
    "rewritten-above-check": (own(OLD, FIRST), FIRST, "answered twice"),
    "mended-above-check": (both(replace(OLD), own(MODEL, FIRST)), FIRST, "answered twice"),
    "mended-at-the-end": (both(replace(OLD), own(MODEL, END)), FIRST, "answered twice"),
    "helper-mended-below": (
        both(USES_HELPER, prepend(HELPER.format(1)), own(HELPER.format(2), END)),
        FIRST,
        "answered twice",
    ),
    "missing-package": (NEEDS_PACKAGE, FIRST, "a_package_of_their_own"),
    "missing-package-captured": (both(NEEDS_PACKAGE, prepend("%%capture")), FIRST, "a_package"),
    "missing-file": (both(own("%run mine.py", SETUP), inside_ls_grad("mine()")), FIRST, "mine.py"),
    "other-version": (
        both(own("from numpy import float_", SETUP), inside_ls_grad("float_(1)")),
        FIRST,
        "float_",
    ),
    "no-thread": (inside_ls_grad(NO_THREAD), FIRST, "start new thread"),
    "full-disk": (inside_ls_grad("raise OSError(28, 'No space left')"), FIRST, "No space left"),
    "needs-a-deleted-cell": (
        both(inside_ls_grad("gone()"), passed(FIRST, "ls_grad")),
        FIRST,
        "passed its saved checkpoint",
    ),
    "data-altered-since": (
        both(own("y = y - 1"), passed(RUNS, "slow")),
        RUNS,
        "passed its saved checkpoint",
    ),
}
IN_A_LOOP = "slow = []\nfor k in range(20):\n    slow.append(descend(X, y, 0.02, k + 1)[1][-1])"
# The parts that are lost.
OTHER_LOSSES = {
    "data-altered": (own("y -= 1"), {"slow", "fast"}),
    "slip-on-one-line": (swap(RUNS, "0.1, 20", "0.1, 2O"), {"slow", "fast"}),
    "two-slips": (
        both(swap(FIRST, "2 * X.T", "X.T"), swap(LOOP, "w - g", "w + g")),
        {"ls_grad", "descend"},
    ),
    "slip-and-blank": (
        both(swap(FIRST, "2 * X.T", "X.T"), blank(RUNS)),
        {"ls_grad", "slow", "fast"},
    ),
    "all-blank-but-a-comment": (
        both(*(both(blank(name), append("# ?", name)) for name in (FIRST, LOOP, RUNS, PLOT))),
        {"ls_loss", "ls_grad", "descend", "slow", "fast", "fig_runs"},
    ),
    "each-defined-by-the-other": (
        replace("def ls_loss(X, y, w): return ls_grad(X, y, w)\nls_grad = lambda *a: ls_loss(*a)"),
        {"ls_loss", "ls_grad"},
    ),
    "spoils-a-right-answer-to-draw-it": (prepend("slow = slow[::-1]", PLOT), {"fig_runs"}),
    "converts-a-wrong-answer-to-draw-it": (
        both(
            swap(RUNS, "0.01, 20", "0.02, 20"),
            prepend("slow = np.array(slow)", PLOT),
            swap(PLOT, "plot(slow", "plot(slow.tolist()"),
        ),
        {"slow"},
    ),
    "computes-it-again-wrongly": (
        both(swap(RUNS, "0.01, 20", "0.02, 20"), prepend("slow = descend(X, y, 0.5, 20)[1]", PLOT)),
        {"slow", "fig_runs"},
    ),
    "computes-it-again-rightly": (
        both(
            swap(FIRST, "2 * X.T", "X.T"),
            replace("slow = fast = [1.0]", RUNS),
            prepend("slow, fast = (descend(X, y, rate, 20)[1] for rate in (0.01, 0.1))", PLOT),
        ),
        {"ls_grad", "slow", "fast"},
    ),
    "slip-in-a-loop": (
        both(
            replace(f"{IN_A_LOOP}\nfast = descend(X, y, 0.1, 20)[1]", RUNS),
            swap(PLOT, "plot(slow", "plot(range(k + 1), slow"),
        ),
        {"slow"},
    ),
    "slip-in-a-pair": (
        both(
            swap(RUNS, "slow = descend(X, y, 0.01, 20)[1]", "slow, k = [1.0] * 20, 20"),
            swap(PLOT, "plot(slow", "plot(range(k), slow"),
        ),
        {"slow"},
    ),
    "legend-swapped": (swap(PLOT, "ax.legend()", 'ax.legend(["0.1", "0.01"])'), {"fig_runs"}),
}
WRITING = {
    "written-in-new-cell": both(blank(WRITTEN), own("Because it is convex.", WRITTEN, "markdown")),
    "written-at-the-end": both(blank(WRITTEN), own("1.1: it is convex.", END, "markdown")),
    "written-copied-up": both(rewritten_copy("picture-written", "Mine.", WRITTEN), delete(WRITTEN)),
    "written-inequalities": replace("Then a<b and b>c, for <x>.<br>", WRITTEN),
    "photo-shown-by-code": both(
        blank(WRITTEN),
        rewritten_copy(FIRST, "from IPython.display import Image\nImage('proof.png')", WRITTEN),
        saved("copy", data={"image/png": PHOTO}),
    ),
    "scripts": both(
        append(f"\n{SCRIPT}\n\n$a<b$ ![me](attachment:my%20photo.png)", WRITTEN),
        lambda nb: cell(nb, WRITTEN).update(attachments={"my photo.png": {"image/png": PHOTO}}),
        own(f"from IPython.display import *\ndisplay(HTML({SCRIPT!r}), Javascript('alert(1)'))"),
    ),
}
EVERY_CASE = (
    FULL_MARKS
    | ONLY_THE_GRADIENT
    | WRITING
    | {name: case[0] for name, case in (TO_A_PERSON | OTHER_LOSSES).items()}
)
