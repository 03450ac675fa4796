"""A legend must name each curve rightly, however the two are drawn."""

import matplotlib.pyplot as plt
import pytest

from steepest.checks.figures import read_axes, same_curves

TRAINING, HELD_OUT = [3.0, 2.0, 1.0], [4.0, 3.0, 3.5]
NAMES = ["training", "held-out"]


def read(figure):
    plt.close(figure)
    return [read_axes(ax) for ax in figure.axes]


def two_panels(left, right=None):
    figure, panels = plt.subplots(1, 2)
    for scale, (ax, names) in enumerate(zip(panels, (left, right), strict=True), 1):
        ax.plot([scale * each for each in TRAINING])
        ax.plot([scale * each for each in HELD_OUT])
        if names:
            ax.legend(names)
    return read(figure)


def dots_and_line(names):
    figure, ax = plt.subplots()
    ax.scatter(range(3), TRAINING)
    ax.plot(HELD_OUT)
    ax.legend(names)
    return read(figure)


@pytest.mark.parametrize(
    ("draw", "right", "wrong"),
    [
        (two_panels, [["train loss", "held out"]], [["held out", "train loss"]]),
        (two_panels, [NAMES, NAMES], [NAMES, NAMES[::-1]]),
        (dots_and_line, [NAMES], [NAMES[::-1]]),
        (dots_and_line, [["the fit", "not for training"]], [["test", "train"]]),
    ],
)
def test_swapped_names_are_found(draw, right, wrong):
    model = draw(NAMES)
    assert same_curves(draw(*right), model, {}) is None
    assert "names the wrong curves" in same_curves(draw(*wrong), model, {})
