"""Figures of rows as points: decision boundaries, samplers' output and SMOTE's steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from skewbench.arrays import Array
from skewbench.report.figures.canvas import COLUMN, PAGE, add_legend, fitted, new_figure, panels
from skewbench.report.figures.palette import GREY, Style
from skewbench.stats.one_dataset.smote_steps import Steps

_NEW: Style = {"marker": "+", "ms": 2.8, "mew": 0.5, "ls": ""}
_REMOVED: Style = {"marker": "x", "ms": 2.2, "mew": 0.35, "ls": "", "alpha": 0.55}
_RING: Style = {"marker": "o", "mfc": "none", "color": "black", "ls": ""}
_TRACED: Style = {"color": "#D55E00", "ls": ""}


@dataclass(frozen=True)
class Plane:
    """What the panels of one dataset share."""

    axes: list[str]
    extent: Array  # axis x (low, high)
    labels: list[str]
    styles: list[tuple[str, str]]
    minority: int

    def marker(self, label: int) -> Style:
        colour, marker = self.styles[label]
        size = 2 if marker == "o" else 3.4
        return {"color": colour, "marker": marker, "ms": size, "mew": 0, "ls": ""}

    def tint(self, label: int) -> Array:
        colour, marker = self.styles[label]
        return np.asarray(1 - (0 if marker == "o" else 0.2) * (1 - np.array(to_rgb(colour))))

    def drawing_order(self) -> list[int]:
        return sorted(
            range(len(self.labels)), key=lambda c: (self.styles[c][1] != "o", c == self.minority)
        )

    def legend(self) -> list[tuple[str, Style]]:
        return [
            (f"class {name} (cases)" if n == self.minority else f"class {name}", self.marker(n))
            for n, name in enumerate(self.labels)
        ]


@dataclass(frozen=True)
class Dots:
    """Distinct rows, with how often each is there before and after a sampler."""

    points: Array
    classes: Array
    before: Array
    after: Array


@dataclass(frozen=True)
class Panel:
    name: str
    remark: str
    dots: Dots
    grid: Array | None = None  # the class that the model gives each place


def side_by_side(title: str, plane: Plane, shown: Sequence[Panel]) -> Figure:
    columns, letters = 2 if len(shown) <= 6 else 4, 50 if len(shown) == 1 else 26
    headings = [f"{fitted(panel.name, letters, 3)}\n{panel.remark}" for panel in shown]
    lines = max(heading.count("\n") + 1 for heading in headings)
    side = 2.2 if len(shown) == 1 else 1.35
    height = 0.3 + -(-len(shown) // columns) * (side + 0.12 * lines)
    figure = new_figure(title, height, COLUMN if columns == 2 else PAGE)
    legend = dict(plane.legend())
    for n, (axes, panel) in enumerate(zip(panels(figure, len(shown), columns), shown, strict=True)):
        legend |= _draw_dots(axes, plane, panel.dots)
        if panel.grid is not None:
            legend |= _draw_regions(axes, plane, panel.grid)
        axes.set(title=headings[n], xlim=plane.extent[0], ylim=plane.extent[1])
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color=GREY)
        if n % columns == 0:
            axes.set_ylabel(fitted(plane.axes[1], 24, 1))
        if n >= len(shown) - columns:
            axes.set_xlabel(fitted(plane.axes[0], 24, 1))
    add_legend(figure, list(legend.items()), 2 if columns == 2 else 4)
    return figure


def _draw_regions(axes: Axes, plane: Plane, grid: Array) -> dict[str, Style]:
    extent: Any = tuple(plane.extent.ravel())
    tints = np.array([plane.tint(label) for label in range(len(plane.labels))])
    axes.imshow(tints[grid], extent=extent, origin="lower", aspect="auto", interpolation="none")
    for label in np.unique(grid)[1:]:
        axes.contour(grid == label, [0.5], colors="black", linewidths=0.5, extent=extent)
    patch = {"marker": "s", "ms": 6, "mec": "black", "mew": 0.5, "ls": ""}
    return {
        "flagged as a case" if label == plane.minority else f"called class {name}": patch
        | {"mfc": tuple(tints[label])}
        for label, name in enumerate(plane.labels)
        if label == plane.minority or len(plane.labels) > 2
    }


def _draw_dots(axes: Axes, plane: Plane, dots: Dots) -> dict[str, Style]:
    """Returns legend entries for the changes that are there."""
    removed, made = dots.after == 0, dots.before == 0
    copied = ~made & (dots.after > dots.before)
    for label in plane.drawing_order():
        own, style = dots.classes == label, plane.marker(label)
        for rows, look in ((removed, _REMOVED), (made, _NEW)):
            if (own & rows).any():
                axes.plot(*dots.points[own & rows].T, color=style["color"], **look)
        for copies in np.unique(dots.after[own & copied]):
            rows = own & copied & (dots.after == copies)
            axes.plot(*dots.points[rows].T, **_ring(style["color"], copies))
        axes.plot(*dots.points[own & ~removed & ~made].T, **style)
    colour = plane.styles[plane.minority][0]
    changes = {
        "removed": (removed, _REMOVED | {"color": "black", "ms": 4}),
        "made up": (made, _NEW | {"color": colour, "ms": 4}),
        "copied (area: copies)": (copied, _ring(colour, 6)),
    }
    return {name: style for name, (rows, style) in changes.items() if rows.any()}


def _ring(colour: str, copies: int) -> Style:
    size = 2.4 * min(copies, 100) ** 0.5
    return {"color": colour, "marker": "o", "ms": size, "mfc": "none", "mew": 0.4, "ls": ""}


def smote_step(
    title: str, plane: Plane, dots: Dots, real: Array, new: Array, steps: Steps
) -> Figure:
    figure, axes = _whole_plane(title, plane, dots)
    point, neighbours = real[steps.point], real[steps.neighbours]
    for neighbour in neighbours:
        axes.plot(*np.column_stack([point, neighbour]), color=GREY, lw=0.6, ls=":")
    axes.plot(*np.column_stack([point, real[steps.chosen]]), color="black", lw=0.9)
    marks: list[tuple[str, Array, Style]] = [
        ("the point", point, _RING | {"marker": "s", "ms": 8}),
        (f"its {len(neighbours)} neighbours", neighbours.T, _RING | {"ms": 7, "mew": 0.6}),
        ("the chosen one", real[steps.chosen], _RING | {"ms": 11, "mew": 1.2}),
        ("the new point", new[steps.new], _TRACED | {"marker": "*", "ms": 10}),
    ]
    for _, where, style in marks:
        axes.plot(*where, **style)
    near = real[[steps.point, *steps.neighbours]]
    margin = 0.3 * np.ptp(near, axis=0) + 0.02 * np.ptp(plane.extent, axis=1)
    view = np.column_stack([near.min(axis=0) - margin, near.max(axis=0) + margin])
    axes.set(xlim=view[0], ylim=view[1])
    legend = [(name, style | {"ms": 0.75 * style["ms"]}) for name, _, style in marks]
    add_legend(figure, legend + plane.legend())
    return figure


def smote_trail(
    title: str, plane: Plane, dots: Dots, real: Array, new: Array, steps: Steps
) -> Figure:
    figure, axes = _whole_plane(title, plane, dots)
    faint = _NEW | {"color": plane.styles[plane.minority][0], "alpha": 0.35}
    marks: list[tuple[str, Array, Style]] = [
        ("other new points", np.delete(new, steps.trail, axis=0), faint),
        ("the outlier's trail", new[steps.trail], _TRACED | {"marker": "x", "ms": 3.5}),
        ("the outlier", real[steps.outlier], _RING | {"marker": "s", "ms": 8}),
    ]
    for _, where, style in marks:
        axes.plot(*where.T, **style)
    add_legend(figure, [(name, style) for name, _, style in marks] + plane.legend())
    return figure


def _whole_plane(title: str, plane: Plane, dots: Dots) -> tuple[Figure, Axes]:
    figure = new_figure(title, 2.1)
    axes = figure.add_subplot(xlim=plane.extent[0], ylim=plane.extent[1])
    axes.set(xlabel=fitted(plane.axes[0], 45, 1), ylabel=fitted(plane.axes[1], 40, 1))
    _draw_dots(axes, plane, dots)
    return figure, axes
