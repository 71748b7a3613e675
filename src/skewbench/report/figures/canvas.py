"""The look of every figure."""

import textwrap
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from skewbench.report.figures.palette import IN_FOCUS, Style

COLUMN, PAGE = 3.4, 7.0  # inches
LINE = 0.125  # the height of a line of text
Legend = Sequence[tuple[str, Style]]  # labels, each with the style of its line
_STYLE = {
    "font.size": 7,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "axes.titlesize": 7,
    "axes.titlepad": 3,
    "axes.titley": 1.0,
    "axes.labelpad": 2,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.titlesize": 8,
    "figure.labelsize": 7,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.1,
    **{f"{axis}tick.major.{key}": size for axis in "xy" for key, size in (("size", 2), ("pad", 2))},
    "svg.hashsalt": "skewbench",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3
}


@contextmanager
def styled() -> Iterator[None]:
    """Starts from Matplotlib's defaults, so that a stray matplotlibrc changes nothing."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield


def fitted(text: str, width: int, lines: int = 2) -> str:
    """Users' text on at most so many lines, with the middle of a longer one left out."""
    text = "".join(c if c.isprintable() else " " for c in text)
    if len(text) <= width:
        return text
    if len(wrapped := textwrap.wrap(text, width)) <= lines:
        return "\n".join(wrapped)
    room = width * lines - 1
    if len(text) > room:
        text = f"{text[: room // 2]}…{text[-(room - room // 2) :]}"
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


def new_figure(title: str, height: float, width: float = COLUMN) -> Figure:
    """`height` is without the title."""
    title = fitted(title, int(width * 13), 3)
    figure = Figure((width, height + 0.14 * (title.count("\n") + 1.5)), layout="constrained")
    FigureCanvasSVG(figure)
    figure.suptitle(title, x=0.01, ha="left")
    return figure


def panels(figure: Figure, count: int, columns: int = 2) -> list[Axes]:
    grid = figure.add_gridspec(-(-count // columns), min(count, columns))
    return [figure.add_subplot(grid[position]) for position in range(count)]


def add_legend(figure: Figure, entries: Legend, columns: int = 2) -> None:
    """Below the axes, in added height."""
    labels = [fitted(label, int(14.5 * figure.get_figwidth()) // columns) for label, _ in entries]
    rows = -(-len(labels) // columns)
    lines = max(
        sum(label.count("\n") + 1.15 for label in labels[start : start + rows])
        for start in range(0, len(labels), rows)
    )
    figure.set_figheight(figure.get_figheight() + LINE * lines + 0.05)
    handles = [Line2D([], [], **style) for _, style in entries]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)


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
