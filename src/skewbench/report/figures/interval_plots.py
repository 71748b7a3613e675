"""Forest plots of intervals, and the heatmap of gains."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path

from skewbench.arrays import Array
from skewbench.report.figures.canvas import (
    COLUMN,
    GREY,
    LINE,
    PAGE,
    add_legend,
    fitted,
    new_figure,
    panels,
)
from skewbench.report.figures.palette import ACCENT, FOCUS, series_style
from skewbench.study.catalogue.metrics import METRICS
from skewbench.table_rows import Difference
from skewbench.tables.across.bands import BandRow

IN_FOCUS: dict[str, Any] = {"color": FOCUS, "fontweight": "bold"}
_FAR_WIDER = 2.5  # times the width that four intervals in five stay under
_FEWEST_TO_CUT = 10  # intervals; among fewer, none stands out
_EQUALS = Path([(-1, 0.4), (1, 0.4), (-1, -0.4), (1, -0.4)], [Path.MOVETO, Path.LINETO] * 2)
# As markers, since text in each of thousands of cells would take most of the drawing time.
_SIGNS: dict[str, dict[str, Any]] = {
    "better": {"marker": "^", "mew": 0},
    "worse": {"marker": "v", "mew": 0},
    "equivalent": {"marker": _EQUALS, "mew": 0.5, "mfc": "none"},
    "": {"marker": "x", "mew": 0.5},
}


@dataclass(frozen=True)
class Interval:
    row: str
    value: float
    low: float
    high: float
    series: str = ""
    is_marked: bool = False  # it is drawn filled
    inner: tuple[float, float] | None = None  # a narrower interval, which is drawn thick

    @classmethod
    def of_gap(cls, row: str, gap: Difference | BandRow, series: str = "") -> Self:
        """The adjusted interval decides the verdict, and the plain one lies inside it."""
        is_shown, plain = gap.verdict in ("better", "worse"), (gap.low, gap.high)
        return cls(
            row, gap.difference, gap.adjusted_low, gap.adjusted_high, series, is_shown, plain
        )


def direction_note(metric: str) -> str:
    return " (lower is better)" if METRICS[metric].direction < 0 else ""


def as_rows(axes: Axes, count: int) -> None:
    """The y axis becomes so many rows, the first on top."""
    axes.set(yticks=[], ylim=(count - 0.5, -0.5))
    axes.spines.left.set_visible(False)


def row_labels(names: Sequence[str], width: int = 26) -> tuple[list[str], float]:
    """With the height of a row."""
    labels = [fitted(name, width, 3) for name in names]
    return labels, 0.025 + LINE * max(label.count("\n") + 1 for label in labels)


def name_rows(axes: Axes, labels: list[str], in_focus: Collection[int] = ()) -> None:
    # Plain text, as a tick for each row would take most of the drawing time.
    for row, label in enumerate(labels):
        look = IN_FOCUS if row in in_focus else {}
        across = axes.get_yaxis_transform()
        axes.text(-0.02, row, label, transform=across, ha="right", va="center", **look)


def draw_intervals(axes: Axes, shown: Sequence[Interval], y: Array, style: dict[str, Any]) -> None:
    axes.hlines(y, [e.low for e in shown], [e.high for e in shown], style["color"], lw=0.5)
    thick = np.array([e.inner or (e.low, e.high) for e in shown]).reshape(-1, 2)
    axes.hlines(y, thick[:, 0], thick[:, 1], style["color"], lw=1.3)
    x, marked = np.array([e.value for e in shown]), np.array([e.is_marked for e in shown], bool)
    axes.plot(x[marked], y[marked], **style)
    axes.plot(x[~marked], y[~marked], mfc="white", **style)


def cut_off_outliers(axes: Axes, shown: Sequence[Interval], y: Array) -> None:
    """An interval that is far wider than the others ends in arrows, or it would squeeze them."""
    lows, highs = np.array([(each.low, each.high) for each in shown]).reshape(-1, 2).T
    widths = highs - lows
    if np.isfinite(widths).sum() < _FEWEST_TO_CUT:
        return
    is_far = widths > _FAR_WIDER * np.nanquantile(widths, 0.8)
    kept = [0, *lows[~is_far], *highs[~is_far], *(each.value for each in shown)]
    spare = 0.06 * (np.nanmax(kept) - np.nanmin(kept))
    if is_far.any() and spare:
        left, right = np.nanmin(kept) - spare, np.nanmax(kept) + spare
        for edge, beyond, arrow in ((left, lows < left, "<"), (right, highs > right, ">")):
            axes.plot([edge] * beyond.sum(), y[beyond], arrow, color=GREY, ms=3, clip_on=False)
        axes.set_xlim(left, right)


def intervals(
    title: str,
    rows: Sequence[str],
    by_axis: Mapping[str, Sequence[Interval]],
    line_at: float | None = 0,
    focus: Collection[str] = (),
) -> Figure:
    """A panel for each axis. A row holds an interval for each series. `focus` names rows."""
    in_focus = [n for n, row in enumerate(rows) if row in focus]
    series = list(dict.fromkeys(each.series for shown in by_axis.values() for each in shown))
    labels, row_height = row_labels(rows)
    row_height = max(row_height, 0.06 * len(series) + 0.04)
    figure = new_figure(title, 0.5 + row_height * len(rows), PAGE if len(by_axis) > 1 else COLUMN)
    styles = {
        name: series_style(n) | {"mew": 0.7, "ls": ""} | ({} if name else {"color": ACCENT})
        for n, name in enumerate(series)
    }
    each_axes = panels(figure, len(by_axis), len(by_axis))
    for axes, (axis, shown) in zip(each_axes, by_axis.items(), strict=True):
        if line_at is not None:
            axes.axvline(line_at, color=GREY, lw=0.6)
        if len(series) > 1:
            across = axes.get_yaxis_transform()
            axes.hlines(np.arange(0.5, len(rows) - 1), 0, 1, "#dddddd", lw=0.4, transform=across)
        places = np.array([series.index(each.series) for each in shown])
        y = np.array([rows.index(each.row) for each in shown])
        y = y + 0.75 * ((places + 0.5) / max(len(series), 1) - 0.5)
        for n, (name, style) in enumerate(styles.items()):
            own = [each for each in shown if each.series == name]
            draw_intervals(axes, own, y[places == n], style)
        if line_at == 0:
            cut_off_outliers(axes, shown, y)
        for row in in_focus:
            axes.axhspan(row - 0.5, row + 0.5, color=FOCUS, alpha=0.1, lw=0)
        as_rows(axes, len(rows))
        axes.set_xlabel(fitted(axis, 28, 3))
        axes.locator_params("x", nbins=4)
    name_rows(each_axes[0], labels, in_focus)
    if any(series):
        add_legend(figure, list(styles.items()), min(len(series), 2 * len(by_axis)))
    return figure


def heatmap(
    title: str,
    techniques: Sequence[str],
    datasets: list[str],
    gains: Array,
    verdicts: Array,
    focus: str = "",
) -> Figure:
    """`gains` are datasets x techniques, positive where the technique did better."""
    labels, row_height = row_labels(datasets, 24)
    columns = [fitted(name, 24, 1) for name in techniques]
    width = COLUMN if len(columns) <= 12 else max(PAGE, 1.8 + 0.14 * len(columns))
    height = 0.7 + row_height * len(labels) + 0.06 * max(map(len, columns))
    figure = new_figure(title, height, width)
    axes = figure.add_subplot()
    # One ruinous technique must not wash out all other differences.
    reach = max(float(np.nanquantile(np.abs(gains), 0.85)), 0.01)
    image = axes.imshow(gains, "PRGn", vmin=-reach, vmax=reach, aspect="auto", interpolation="none")
    axes.set_facecolor("#d9d9d9")
    is_dark = np.abs(gains) > 0.6 * reach
    for verdict, style in _SIGNS.items():
        for ink, shade in (("white", is_dark), ("black", ~is_dark)):
            rows, places = np.nonzero((verdicts == verdict) & shade)
            axes.plot(places, rows, color=ink, ls="", ms=4, scalex=False, scaley=False, **style)
    axes.set_xticks(range(len(columns)), columns, rotation=90)
    if focus in techniques:
        axes.get_xticklabels()[techniques.index(focus)].set(**IN_FOCUS)
    axes.set_yticks([])
    axes.spines[:].set_visible(True)
    name_rows(axes, labels)
    scale = figure.colorbar(image, ax=axes, location="top", extend="both", aspect=25, pad=0.01)
    scale.ax.set_xticks([-reach, 0, reach], [f"{-reach:.2f}", "0", f"+{reach:.2f}"])
    figure.supxlabel("▲ better   ▼ worse   = equivalent   × no verdict\ngrey with no sign: not run")
    return figure
