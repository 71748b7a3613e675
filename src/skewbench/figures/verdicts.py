"""Figures of differences and ranks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skewbench.arrays import Array
from skewbench.figures.canvas import COLUMN, GREY, LINE, PAGE, add_legend, fitted, new_figure
from skewbench.figures.palette import FAMILY_COLOURS, VERDICT_SIGNS

Named = tuple[str, str]  # a technique and its family
_MARKERS = {"better": "^", "worse": "v", "equivalent": "s", "unclear": "o"}


def _row_labels(names: Sequence[Named]) -> tuple[list[str], float]:
    """With the height of a row."""
    labels = [fitted(name, 24) for name, _ in names]
    return labels, 0.025 + LINE * max(label.count("\n") + 1 for label in labels)


def _name_rows(axes: Axes, labels: list[str]) -> None:
    # Plain text, as a tick for each row would take most of the drawing time.
    axes.set(yticks=[], ylim=(len(labels) - 0.5, -0.5))
    for row, label in enumerate(labels):
        axes.text(-0.02, row, label, transform=axes.get_yaxis_transform(), ha="right", va="center")


def _marker(verdict: str, colour: str) -> dict[str, Any]:
    face = "white" if verdict == "unclear" else colour
    return {
        "marker": _MARKERS[verdict],
        "ms": 4,
        "mfc": face,
        "mew": 0.8,
        "color": colour,
        "ls": "",
    }


def differences(title: str, axis: str, names: Sequence[Named], gaps: Sequence[Any]) -> Figure:
    labels, row_height = _row_labels(names)
    figure = new_figure(title, 0.55 + row_height * len(names))
    axes = figure.add_subplot()
    colours, rows = [FAMILY_COLOURS[family] for _, family in names], range(len(names))
    axes.axvline(0, color=GREY, lw=0.6)
    axes.hlines(
        rows, [g.adjusted_low for g in gaps], [g.adjusted_high for g in gaps], colours, lw=0.6
    )
    axes.hlines(rows, [g.low for g in gaps], [g.high for g in gaps], colours, lw=2)
    for row, gap in enumerate(gaps):
        axes.plot(gap.difference, row, **_marker(gap.verdict, colours[row]))
    _name_rows(axes, labels)
    axes.spines.left.set_visible(False)
    axes.locator_params("x", nbins=4)
    axes.set_xlabel(fitted(axis, 30, 3))
    add_legend(figure, [(verdict, _marker(verdict, "black")) for verdict in _MARKERS], 4)
    return figure


def heatmap(
    title: str, names: Sequence[Named], datasets: list[str], gains: Array, verdicts: Array
) -> Figure:
    """`gains` are techniques x datasets, positive where the technique did better."""
    labels, row_height = _row_labels(names)
    columns = [fitted(name, 20, 1) for name in datasets]
    width = COLUMN if len(datasets) <= 10 else max(PAGE, 1.8 + 0.14 * len(datasets))
    figure = new_figure(title, 0.6 + row_height * len(names) + 0.06 * max(map(len, columns)), width)
    axes = figure.add_subplot()
    # One ruinous technique must not wash out all other differences.
    reach = max(float(np.nanquantile(np.abs(gains), 0.85)), 0.01)
    image = axes.imshow(gains, "PRGn", vmin=-reach, vmax=reach, aspect="auto", interpolation="none")
    for (row, column), verdict in np.ndenumerate(verdicts):
        if verdict != "unclear":
            ink = "white" if abs(gains[row, column]) > 0.6 * reach else "black"
            axes.text(
                column, row, VERDICT_SIGNS.get(verdict, "×"), color=ink, ha="center", va="center"
            )
    axes.set_xticks(range(len(columns)), columns, rotation=90)
    axes.spines[:].set_visible(True)
    _name_rows(axes, labels)
    scale = figure.colorbar(image, ax=axes, location="top", extend="both", aspect=25, fraction=0.3)
    scale.ax.set_xticks([-reach, 0, reach], [f"{-reach:.2f}", "0", f"+{reach:.2f}"])
    figure.supxlabel("▲ better   ▼ worse   = equivalent   × no verdict")
    return figure


def cliques(ranks: Sequence[float], distance: float) -> list[tuple[int, int]]:
    """The first and last of each longest run of sorted ranks that lie within `distance`."""
    found: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = max(n for n, other in enumerate(ranks) if other - rank < distance)
        if last > first and (not found or last > found[-1][1]):
            found.append((first, last))
    return found


def critical_difference(
    title: str, names: Sequence[Named], ranks: Sequence[float], distance: float
) -> Figure:
    """`ranks` are sorted, best first."""
    labels, row_height = _row_labels(names)
    bars = cliques(ranks, distance)
    head = 0.3 + 0.06 * len(bars)  # inches, as the whole vertical axis is
    height = head + row_height * len(names)
    figure = new_figure(title, height + 0.4)
    axes = figure.add_subplot()
    worst = max(len(names), 1 + distance)
    axes.set(xlim=(worst + 0.2, 0.8), ylim=(height, 0), yticks=[], xlabel="mean rank (1 is best)")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.set_xticks(range(1, len(names) + 1, -(-len(names) // 7)))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines.top.set_visible(True)
    for row, (label, (_, family), rank) in enumerate(zip(labels, names, ranks, strict=True)):
        y = head + row_height * (row + 0.5)
        axes.plot([rank, rank, 0.8], [0, y, y], color=FAMILY_COLOURS[family], lw=0.7)
        axes.text(1.02, y, f"{rank:.1f} {label}", transform=axes.get_yaxis_transform(), va="center")
    for position, (first, last) in enumerate(bars):
        axes.plot([ranks[first], ranks[last]], [0.26 + 0.06 * position] * 2, color="black", lw=2.2)
    axes.plot([1, 1 + distance], [0.11, 0.11], color="black", lw=0.8, marker="|", ms=4)
    note = f"critical difference {distance:.2f}"
    axes.text(1.02, 0.11, note, transform=axes.get_yaxis_transform(), va="center")
    return figure
