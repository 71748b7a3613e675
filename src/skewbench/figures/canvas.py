"""The look of every figure, and its bytes."""

import io
import itertools
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

COLUMN, PAGE = 3.4, 7.0  # inches
LINE = 0.125  # the height of a line of text
GREY = "#767676"
Legend = Sequence[tuple[str, dict[str, Any]]]  # labels, each with the style of its line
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


def export(figure: Figure) -> dict[str, bytes]:
    """By file suffix."""
    figure.dpi = 72
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)  # or each format would lay it out again
    svg, pdf = io.StringIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    figure.savefig(
        pdf, format="pdf", metadata=dict.fromkeys(("CreationDate", "Creator", "Producer"))
    )
    return {"svg": _compact(svg.getvalue()).encode(), "pdf": pdf.getvalue()}


def _compact(svg: str) -> str:
    """Smaller: tenths of a point, short names, one font, and one path for a group of markers."""
    numbers = itertools.count()

    def rounded(attribute: re.Match[str]) -> str:
        text = " ".join(re.sub(r"(\.\d)\d+", r"\1", attribute[0]).split())
        # A line goes on from point to point with no letter between them.
        return " " + (text if " C " in text else text.replace(" L ", " "))

    def shared(group: re.Match[str]) -> str:
        name = f"k{next(numbers)}"
        places = " ".join(map(" ".join, re.findall(r' x="([^"]*)" y="([^"]*)"', group[0])))
        return (
            f'<marker id="{name}" markerUnits="userSpaceOnUse" overflow="visible">'
            f"<use {group[1]}{group[2]}/></marker>"
            f'<path d="M{places}" style="fill: none; marker: url(#{name})"/>'
        )

    svg = re.sub(
        r"<(use|text|path d)[^>]+>", lambda tag: re.sub(r' (d|x|y)="[^"]*"', rounded, tag[0]), svg
    )
    svg = re.sub(r">\n\s*<", "><", svg)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg).replace("<g/>", "")
    svg = re.sub(r"<g>(<(?:use|path) [^>]*/>|<text [^>]*>[^<]*</text>)</g>", r"\1", svg)
    svg = re.sub(r'(<text [^>]*?) transform="rotate\(-0 [^"]*"', r"\1", svg)
    if font := re.search(r"<text [^>]*?(font-family: [^;\">]*); ", svg):
        svg = re.sub(f"(<text [^>]*?){re.escape(font[1])}; ", r"\1", svg)
        svg = svg.replace("<svg ", f'<svg style="{font[1]}" ', 1)
    for number, name in enumerate(re.findall(r'<path id="(m\w{10})"', svg)):
        svg = svg.replace(f'id="{name}"', f'id="m{number}"').replace(f'"#{name}"', f'"#m{number}"')
    place = r' x="[^"]*" y="[^"]*"'
    markers = rf'<use (xlink:href="[^"]*"){place}( style="[^"]*")/>(?:<use \1{place}\2/>){{8,}}'
    return re.sub(markers, shared, svg)
