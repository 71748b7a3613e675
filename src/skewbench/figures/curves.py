"""Figures of scores against a threshold or a parameter, and of confusion counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skewbench.arrays import Array
from skewbench.figures.canvas import GREY, add_legend, fitted, new_figure, panels
from skewbench.figures.palette import FAMILY_COLOURS, FAMILY_DASHES
from skewbench.figures.points import Plane, draw_points
from skewbench.stats.curves import Sweep

_SERIES = (
    {"color": "#332288", "ls": "-", "marker": "o"},
    {"color": "#882255", "ls": "--", "marker": "s"},
    {"color": "#999933", "ls": ":", "marker": "D"},
)


@dataclass(frozen=True)
class Curves:
    name: str
    family: str
    sweep: Sweep
    reliability: tuple[Array, Array] | None


def _unit_square(axes: Axes, title: str, x: str, y: str) -> None:
    axes.set(title=title, xlabel=x, ylabel=y, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])


def curves(title: str, methods: Sequence[Curves], prevalence: float) -> Figure:
    """The threshold panel is of the first method."""
    figure = new_figure(title, 3.4)
    precision, roc, reliability, threshold = panels(figure, 4)
    _unit_square(precision, "Precision-recall", "recall", "precision")
    _unit_square(roc, "ROC", "false alarm rate", "recall")
    _unit_square(reliability, "Reliability", "predicted risk", "observed share")
    for axes, chance in ((precision, [prevalence] * 2), (roc, [0, 1]), (reliability, [0, 1])):
        axes.plot([0, 1], chance, color=GREY, lw=0.4)
    legend = []
    for method in methods:
        style: dict[str, Any] = {"color": FAMILY_COLOURS[method.family], "lw": 0.9}
        style["dashes"] = FAMILY_DASHES[method.family]
        sweep = method.sweep
        recall = np.append(0, sweep.recall)
        steps = np.append(sweep.precision[0], sweep.precision)
        precision.plot(recall, steps, drawstyle="steps-pre", **style)
        roc.plot(np.append(0, sweep.false_alarm_rate), recall, **style)
        if method.reliability:
            reliability.plot(*method.reliability, marker="o", ms=1.5, **style)
        legend.append((method.name, style))
    if not any(method.reliability for method in methods):
        reliability.text(0.03, 0.9, "no probabilities")
    add_legend(figure, legend + _against_threshold(threshold, methods[0]))
    return figure


def _against_threshold(axes: Axes, method: Curves) -> list[tuple[str, dict[str, Any]]]:
    sweep = method.sweep
    _unit_square(axes, f"Threshold: {fitted(method.name, 11, 1)}", "threshold", "")
    if not method.reliability:
        ends = [sweep.threshold[-1], sweep.threshold[0]]
        axes.set_xticks(ends, [f"{end:.2g}" for end in ends])
        axes.set_xlim(ends[0] - 0.03, ends[1] + 0.03)
    series = {"recall": sweep.recall, "precision": sweep.precision, "cost": sweep.relative_cost}
    legend = []
    for (name, values), style in zip(series.items(), _SERIES, strict=True):
        if values is not None:
            marked: dict[str, Any] = {**style, "ms": 2.5, "lw": 0.9}
            axes.plot(sweep.threshold, values, drawstyle="steps-post", markevery=0.25, **marked)
            legend.append((f"{name} at threshold", marked))
    return legend


def dial(
    title: str,
    parameter: str,
    values: list[str],
    series: Mapping[str, Array],
    boundaries: tuple[Plane, list[Array]] | None,
) -> Figure:
    """Each series is mean, low and high x values. Boundaries say where the minority is called."""
    upright = max(map(len, values)) * len(values) > 40
    figure = new_figure(title, 1.8 + 0.9 * upright + (2.5 if boundaries else 0))
    grid = figure.add_gridspec(2, height_ratios=[1.5, 2.2]) if boundaries else figure.add_gridspec()
    axes, x = figure.add_subplot(grid[0]), np.arange(len(values))
    legend: list[tuple[str, dict[str, Any]]] = []
    for position, (name, (mean, low, high)) in enumerate(series.items()):
        style: dict[str, Any] = {**_SERIES[position], "ms": 3}
        axes.plot(x + 0.07 * (position - 1), mean, **style)
        axes.vlines(x + 0.07 * (position - 1), low, high, style["color"], lw=0.6)
        legend.append((name, style))
    step = -(-len(values) // 20)
    axes.set_xticks(x[::step], [fitted(v, 16, 1) for v in values[::step]], rotation=90 * upright)
    axes.set(xlabel=fitted(parameter, 45), ylim=(-0.03, 1.03))
    if boundaries:
        plane, called = boundaries
        below = figure.add_subplot(grid[1])
        draw_points(below, plane)
        below.set(xlabel=fitted(plane.axes[0], 45, 1), ylabel=fitted(plane.axes[1], 30, 1))
        shown = np.unique(np.linspace(0, len(values) - 1, 6).round().astype(int))
        for position, n in enumerate(shown):
            colour = colormaps["copper"](0.85 * position / max(len(shown) - 1, 1))
            dashes = list(FAMILY_DASHES.values())[position]
            if called[n].any() and not called[n].all():
                pattern: Any = [(0, dashes)]
                extent = tuple(plane.extent.ravel())
                below.contour(called[n], [0.5], colors=[colour], linestyles=pattern, extent=extent)
            label = (
                f"boundary at {values[n]}" if called[n].any() else f"nothing flagged at {values[n]}"
            )
            legend.append(
                (label, {"color": colour, "dashes": dashes, "lw": float(called[n].any())})
            )
    add_legend(figure, legend)
    return figure


def confusion(title: str, labels: list[str], rows: Array) -> Figure:
    names = [fitted(label, 12, 1) for label in labels]
    figure = new_figure(title, 2.4 + 0.05 * max(len(labels), 12))
    axes = figure.add_subplot()
    shares = rows / rows.sum(axis=1, keepdims=True)
    axes.imshow(shares, "Greys", vmin=0, vmax=1.15, aspect="auto", interpolation="none")
    if len(labels) <= 10:
        for (actual, called), count in np.ndenumerate(rows):
            text = f"{count:.0f}" if count >= 10 else f"{round(count, 1):g}"
            ink = "white" if shares[actual, called] > 0.6 else "black"
            axes.text(called, actual, text, color=ink, ha="center", va="center")
    axes.set_xticks(
        range(len(names)), names, rotation=90 * (max(map(len, names)) * len(names) > 24)
    )
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="true")
    return figure
