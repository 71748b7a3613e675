"""Figures of scores against a threshold or a parameter, and of confusion counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skewbench.arrays import Array
from skewbench.report.figures.canvas import GREY, PAGE, add_legend, fitted, new_figure, panels
from skewbench.report.figures.palette import ACCENT, FAMILY_COLOURS, FAMILY_DASHES, series_style
from skewbench.stats.one_dataset.curves import Curve

_BAND_STYLES: tuple[dict[str, Any], ...] = (
    {"color": ACCENT, "ls": "-"},
    {"color": "#D55E00", "ls": "--"},
    {"color": "#009E73", "ls": "-."},
)
_REFERENCE: dict[str, Any] = {"color": GREY, "lw": 0.9, "ls": ":"}


@dataclass(frozen=True)
class NamedCurve:
    name: str
    family: str
    curve: Curve
    calibration: Array  # a predicted and an observed risk for each bin; none without probabilities


@dataclass(frozen=True)
class NamedBand:
    name: str
    x: Array
    y: Array
    low: Array
    high: Array


def _unit_square(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])


def ranking_curves(title: str, methods: Sequence[NamedCurve], prevalence: float) -> Figure:
    figure = new_figure(title, 2.1, PAGE)
    precision, roc, risks = panels(figure, 3, 3)
    _unit_square(risks, "predicted risk", "observed share of cases")
    risks.plot([0, 1], [0, 1], **_REFERENCE)
    _unit_square(precision, "recall", "precision")
    _unit_square(roc, "false alarm rate", "recall")
    precision.plot([0, 1], [prevalence] * 2, **_REFERENCE)
    roc.plot([0, 1], [0, 1], **_REFERENCE)
    legend = []
    for method in methods:
        style: dict[str, Any] = {"color": FAMILY_COLOURS[method.family], "lw": 0.9}
        style["dashes"] = FAMILY_DASHES[method.family]
        curve = method.curve
        recall = np.append(0, curve.recall)
        steps = np.append(curve.precision[0], curve.precision)
        precision.plot(recall, steps, drawstyle="steps-pre", **style)
        roc.plot(np.append(0, curve.false_alarm_rate), recall, **style)
        if len(method.calibration):
            risks.plot(*method.calibration.T, marker="o", ms=1.5, **style)
        legend.append((method.name, style))
    add_legend(figure, legend, 3)
    return figure


def _draw_bands(axes: Axes, bands: Sequence[NamedBand], **marks: Any) -> list[tuple[str, Any]]:
    legend = []
    for band, style in zip(bands, _BAND_STYLES, strict=False):
        axes.fill_between(band.x, band.low, band.high, color=style["color"], alpha=0.15, lw=0)
        axes.plot(band.x, band.y, **style, **marks)
        legend.append((band.name, style | marks))
    return legend


def calibration(title: str, band: NamedBand) -> Figure:
    figure = new_figure(title, 2.3)
    axes = figure.add_subplot(xlabel="predicted risk", ylabel="observed share of cases")
    top = 1.04 * max(band.x.max(), band.high.max())
    axes.plot([0, top], [0, top], **_REFERENCE)
    legend = _draw_bands(axes, [band], marker="o", ms=2.2)
    axes.set(xlim=(-0.02 * top, top), ylim=(-0.02 * top, top))
    add_legend(figure, [*legend, ("perfect calibration", _REFERENCE)], 1)
    return figure


def decision_curve(title: str, bands: Sequence[NamedBand], flag_all: Array) -> Figure:
    figure = new_figure(title, 2.3)
    axes = figure.add_subplot(xlabel="risk at which one would act", ylabel="net benefit")
    nobody: dict[str, Any] = {"color": "black", "lw": 0.6}
    axes.plot(bands[0].x, flag_all, zorder=3, **_REFERENCE)
    axes.axhline(0, **nobody)
    legend = _draw_bands(axes, bands)
    top = max(flag_all.max(), *(band.high.max() for band in bands), 1e-6)
    # The axis ends soon after the last risk at which a model is of some use.
    useful = max(band.x[band.y > 0.03 * top].max(initial=0.05) for band in bands)
    axes.set(ylim=(-0.25 * top, 1.05 * top), xlim=(0, min(1.3 * useful, bands[0].x.max())))
    add_legend(figure, [*legend, ("flag every row", _REFERENCE), ("flag none", nobody)], 1)
    return figure


def dial(title: str, parameter: str, values: list[str], series: Mapping[str, Array]) -> Figure:
    """Each series is mean, low and high x values."""
    is_crowded = max(map(len, values)) * len(values) > 40
    figure = new_figure(title, 2.5 if is_crowded else 1.6)
    axes, x = figure.add_subplot(), np.arange(len(values))
    legend = []
    for n, (name, (mean, low, high)) in enumerate(series.items()):
        style = series_style(n)
        axes.plot(x + 0.07 * (n - 1), mean, **style)
        axes.vlines(x + 0.07 * (n - 1), low, high, style["color"], lw=0.6)
        legend.append((name, style))
    step = -(-len(values) // 20)
    labels = [fitted(value, 16, 1) for value in values[::step]]
    axes.set_xticks(x[::step], labels, rotation=90 if is_crowded else 0)
    axes.set(xlabel=fitted(parameter, 45), ylim=(-0.03, 1.03))
    add_legend(figure, legend, 3)
    return figure


def confusion(title: str, labels: list[str], rows: Array) -> Figure:
    names = [fitted(label, 12, 1) for label in labels]
    figure = new_figure(title, 1.8 + 0.08 * len(labels))
    axes = figure.add_subplot()
    shares = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-9)
    axes.imshow(shares, "Greys", vmin=0, vmax=1.15, aspect="auto", interpolation="none")
    if len(labels) <= 10:
        for (actual, called), count in np.ndenumerate(rows):
            text = f"{count:.0f}" if count >= 10 else f"{round(count, 1):g}"
            ink = "white" if shares[actual, called] > 0.6 else "black"
            axes.text(called, actual, text, color=ink, ha="center", va="center")
    is_crowded = max(map(len, names)) * len(names) > 24
    axes.set_xticks(range(len(names)), names, rotation=90 if is_crowded else 0)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="true")
    return figure
