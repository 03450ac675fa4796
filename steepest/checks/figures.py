"""Figures are judged by their data, scales and labels, never by their pixels."""

import re
from itertools import zip_longest
from typing import Any

import numpy as np

from steepest.checks.keys import Inputs
from steepest.checks.probes import Objection, Work
from steepest.checks.rules import close, numbers


def read_figure(name: str, work: Work, /) -> list[dict[str, Any]]:
    """Each of the figure's axes that has something drawn on it."""
    from matplotlib.figure import Figure

    figure = work[name]
    if not isinstance(figure, Figure):
        raise Objection(f"`{name}` should be the figure that `plt.subplots` returns.")
    drawn = [read_axes(ax) for ax in figure.axes]
    if not (drawn := [axes for axes in drawn if axes["curves"] or axes["ellipses"]]):
        raise NotImplementedError(f"nothing is drawn on `{name}` yet")
    return drawn


def read_axes(ax: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection
    from matplotlib.patches import Ellipse

    artists = [*ax.lines, *(each for each in ax.collections if isinstance(each, PathCollection))]
    curves = [_curve(artist, _legend_entry(artist, ax)) for artist in artists]
    # A label or legend may be shared by all the axes of a figure.
    figure = ax.figure
    entries = {text.get_text() for legend in _legends(figure) for text in legend.get_texts()}
    return {
        # The grid's rows and columns, and the first and last of its cells that these axes take.
        "place": list(spec.get_geometry()) if (spec := ax.get_subplotspec()) else [1, 1, 0, 0],
        "curves": curves,
        "ellipses": [read_ellipse(p) for p in ax.patches if isinstance(p, Ellipse)],
        "xscale": ax.get_xscale(),
        "yscale": ax.get_yscale(),
        "xlabel": figure.get_supxlabel() or _shared_label(ax, "x"),
        "ylabel": figure.get_supylabel() or _shared_label(ax, "y"),
        "legend": len(entries),
    }


def read_ellipse(patch: Any) -> dict[str, Any]:
    """The centre c and the matrix M of (z − c)ᵀ M⁻¹ (z − c) = 1, however the axes were named."""
    from matplotlib.colors import to_hex

    half_axes = patch.get_patch_transform().get_matrix()[:2, :2]
    edge = patch.get_edgecolor()
    return {
        "centre": np.asarray(patch.center, dtype=float),
        "shape": half_axes @ half_axes.T,
        "colour": to_hex(edge if edge[3] else patch.get_facecolor()),
    }


def _curve(artist: Any, legend_entry: str) -> dict[str, Any]:
    """Of a line, or of the dots of a scatter plot."""
    colour, marker, _ = _style(artist)
    points = np.ma.getdata(artist.get_offsets()) if marker == "scatter" else artist.get_xydata()
    label = "" if (text := str(artist.get_label())).startswith("_") else text
    return {
        "x": points[:, 0],
        "y": points[:, 1],
        "colour": colour,
        "marker": marker,
        "label": legend_entry or label,
    }


def _style(artist: Any) -> tuple[str, str, str]:
    """Its colour, marker and kind of line. They are empty for what is neither line nor dots."""
    from matplotlib.collections import PathCollection
    from matplotlib.colors import to_hex
    from matplotlib.lines import Line2D

    if isinstance(artist, Line2D):
        return to_hex(artist.get_color()), str(artist.get_marker()), str(artist.get_linestyle())
    if isinstance(artist, PathCollection):
        colours: Any = [*artist.get_edgecolor(), *artist.get_facecolor(), "black"]
        return to_hex(colours[0]), "scatter", ""
    return "", "", ""


def _legends(figure: Any) -> list[Any]:
    return [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]


def _legend_entry(artist: Any, ax: Any) -> str:
    """What a reader would take it to be: the one legend entry that is drawn like it."""
    style = _style(artist)
    entries = {
        text.get_text()
        for legend in ([ax.get_legend()] if ax.get_legend() else _legends(ax.figure))
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if _style(handle) == style
    }
    return entries.pop() if len(entries) == 1 else ""


def _shared_label(ax: Any, axis: str) -> str:
    siblings = getattr(ax, f"get_shared_{axis}_axes")().get_siblings(ax)
    return max(getattr(sibling, f"get_{axis}label")().strip() for sibling in siblings)


def same_curves(
    got: Any, expected: Any, inputs: Inputs, scales: str = "", x: bool = False, rtol: float = 1e-4
) -> str | None:
    """Each of the model's panels has a counterpart with its curves, labelled.

    ``scales`` names the axes ("x", "y" or "xy") whose scale the question prescribes. Unless ``x``
    is set, steps may be counted from 0 or 1, and a curve may begin with one extra point, its start.
    Extra curves are free, and the model's own marks of under three points are not demanded.
    """
    if not _is_list_of_panels(got):
        return "Expected a figure."
    for number, model in enumerate(expected, 1):
        panel = f"Panel {number}: " if len(expected) > 1 else ""
        curves = _demanded(model)
        panels = [reading for axes in got for reading in _readings(axes, model)]
        found = [[_counterpart(curve, axes, x, rtol) for curve in curves] for axes in panels]
        complaints = [
            _misplaced(axes, model)
            or _presentation(axes, model, scales, len(curves))
            or _misnamed(counterparts, curves)
            for axes, counterparts in zip(panels, found, strict=True)
            if all(counterparts)
        ]
        if not complaints:
            hits = [list(map(bool, counterparts)) for counterparts in found]
            return f"{panel}{_lacking(curves, max(hits, key=sum))}"
        if all(complaints):
            return f"{panel}{complaints[0]}"
    return None


def _counterpart(model: Any, axes: Any, x: bool, rtol: float) -> Any:
    """The student's curve with the values of this one of the model's, if there is one."""
    return next((curve for curve in axes["curves"] if _same(curve, model, x, rtol)), None)


def _readings(axes: Any, model: Any) -> list[Any]:
    """Logarithms on a linear axis, labelled as such, show what a logarithmic axis shows."""
    is_labelled = re.search(r"log|\bln\b", axes["ylabel"], re.I)
    if not (is_labelled and model["yscale"] == "log" and axes["yscale"] == "linear"):
        return [axes]
    readings = [axes]
    for base in (10.0, np.e, 2.0):
        with np.errstate(all="ignore"):
            curves = [c | {"y": (base ** np.array(c["y"], float)).tolist()} for c in axes["curves"]]
        readings.append(axes | {"yscale": "log", "curves": curves})
    return readings


def _misplaced(axes: Any, model: Any) -> str | None:
    """A figure with the model's rows and columns of axes has the same curves on each."""
    ours, theirs = (each.get("place", []) for each in (model, axes))
    if ours[:2] == theirs[:2] and ours != theirs and _demanded(model):
        return "The right curves are drawn, but on the wrong axes."
    return None


def _misnamed(counterparts: list[Any], models: list[Any]) -> str | None:
    """Any wording will do that does not name another of the model's curves.

    One label may mention another curve, as "without momentum" does. But it must say more than that
    curve's name, and two such labels are swapped ones.
    """
    names = [_words(model) for model in models]
    # The words that are in one of the model's labels and in no other.
    marks = [own.difference(*(other for other in names if other is not own)) for own in names]
    wrong, is_plain = [], False
    for curve, own in zip(counterparts, marks, strict=True):
        words = _words(curve)
        named = [name for name, mark in zip(names, marks, strict=True) if mark and mark <= words]
        if own and not own & words and named:
            wrong.append(f"“{curve['label']}”")
            is_plain |= any(words <= name for name in named)
    if is_plain or len(wrong) > 1:
        return f"The legend names the wrong curves: look at {' and '.join(wrong[:2])}."
    return None


def _words(curve: Any) -> set[str]:
    """Of its label. "train" and "training" are one word, and so are "1" and "1.0"."""
    found = re.findall(r"(\d+(?:\.\d+)?)|([^\W\d]+)", curve.get("label", "").lower())
    return {repr(float(number)) if number else word[:5] for number, word in found}


def outline(figure: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """How a figure is presented, without what it shows."""
    shown = ("xscale", "yscale", "xlabel", "ylabel", "legend")
    return [
        {name: axes[name] for name in shown} | {"curves": [], "count": len(_demanded(axes))}
        for axes in figure
    ]


def same_outline(got: Any, expected: Any, inputs: Inputs, scales: str = "") -> str | None:
    """What `same_curves` asks of a figure's labels, legend and scales."""
    if not _is_list_of_panels(got):
        return "Expected a figure."
    for model in expected:
        panels = [reading for axes in got for reading in _readings(axes, model)]
        complaints = [_presentation(axes, model, scales, model["count"]) for axes in panels]
        if all(complaints):
            return complaints[0]
    return None


def _is_list_of_panels(value: Any) -> bool:
    panels = value if isinstance(value, list) else []
    return bool(panels) and all(isinstance(axes, dict) and "curves" in axes for axes in panels)


def _demanded(axes: dict[str, Any]) -> list[dict[str, Any]]:
    return [curve for curve in axes["curves"] if len(curve["y"]) > 2]


def _lacking(curves: list[dict[str, Any]], hits: list[bool]) -> str:
    labels = [curve.get("label", "") for curve, hit in zip_longest(curves, hits) if not hit]
    if len(curves) == 1:
        return "No curve has the right values."
    which = f" Look at: {', '.join(labels)}." if all(labels) else ""
    return f"{sum(hits)} of the {len(curves)} expected curves have the right values.{which}"


def _same(curve: dict[str, Any], model: dict[str, Any], x: bool, rtol: float) -> bool:
    if x:
        return not close([curve["x"], curve["y"]], [model["x"], model["y"]], {}, rtol)
    y = numbers(curve["y"])
    return y is not None and any(not close(v, model["y"], {}, rtol) for v in (y, y[1:]))


def _presentation(axes: Any, model: Any, scales: str, curves: int) -> str | None:
    for axis, direction in (("x", "horizontal"), ("y", "vertical")):
        scale = model[f"{axis}scale"]
        if axis in scales and axes[f"{axis}scale"] != scale:
            return f"The {direction} axis should have a {scale} scale."
        if model[f"{axis}label"] and not axes[f"{axis}label"]:
            return f"The {direction} axis needs a label."
    # "legend" counts the different entries.
    if curves > 1 and axes["legend"] < min(curves, model["legend"]):
        return "The curves need a legend, with a different entry for each."
    return None
