"""Figures of rows as points: decision boundaries, samplers' output and SMOTE's steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from skewbench.arrays import Array
from skewbench.figures.canvas import GREY, add_legend, fitted, new_figure, panels
from skewbench.stats.smote_steps import Steps

Legend = list[tuple[str, dict[str, Any]]]
_NEW: dict[str, Any] = {"marker": "+", "ms": 2.8, "mew": 0.5, "ls": ""}
_REMOVED: dict[str, Any] = {"marker": "x", "ms": 2.4, "mew": 0.4, "ls": "", "alpha": 0.35}


@dataclass(frozen=True)
class Plane:
    """What the panels of one dataset share."""

    axes: list[str]
    extent: Array  # axis x (low, high)
    labels: list[str]
    styles: list[tuple[str, str]]
    minority: int
    points: Array
    classes: Array

    def marker(self, label: int) -> dict[str, Any]:
        colour, marker = self.styles[label]
        size = 2 if marker == "o" else 3.2
        return {"color": colour, "marker": marker, "ms": size, "mew": 0, "ls": ""}

    def drawing_order(self) -> list[int]:
        return sorted(
            range(len(self.labels)), key=lambda c: (self.styles[c][1] != "o", c == self.minority)
        )

    def legend(self) -> Legend:
        return [
            (
                f"{name} (minority)" if label == self.minority else f"class {name}",
                self.marker(label),
            )
            for label, name in enumerate(self.labels)
        ]


@dataclass(frozen=True)
class Panel:
    name: str
    remark: str
    sketch: dict[str, Array]


def draw_points(axes: Axes, plane: Plane) -> None:
    for label in plane.drawing_order():
        axes.plot(*plane.points[plane.classes == label].T, **plane.marker(label))
    axes.set(xlim=plane.extent[0], ylim=plane.extent[1])


def _side_by_side(title: str, plane: Plane, shown: Sequence[Panel]) -> tuple[Figure, list[Axes]]:
    headings = [f"{fitted(panel.name, 24)}\n{panel.remark}" for panel in shown]
    rows = (len(shown) + 1) // 2
    lines = max(heading.count("\n") + 1 for heading in headings)
    figure = new_figure(title, 0.35 + rows * (1.35 + 0.12 * lines) + 1.1 * (len(shown) == 1))
    each = panels(figure, len(shown))
    for position, (axes, heading) in enumerate(zip(each, headings, strict=True)):
        axes.set(title=heading, xlim=plane.extent[0], ylim=plane.extent[1])
        axes.spines[:].set_visible(True)
        axes.locator_params(nbins=3)
        if position % 2:
            axes.set_yticks([])
        if position < len(shown) - 2:
            axes.set_xticks([])
        else:
            axes.set_xlabel(fitted(plane.axes[0], 24, 1))
    figure.supylabel(fitted(plane.axes[1], 24, 1))
    return figure, each


def boundaries(title: str, plane: Plane, shown: Sequence[Panel]) -> Figure:
    figure, each = _side_by_side(title, plane, shown)
    tints = np.array(
        [1 - (0.1 if m == "o" else 0.25) * (1 - np.array(to_rgb(c))) for c, m in plane.styles]
    )
    extent: Any = tuple(plane.extent.ravel())
    for axes, panel in zip(each, shown, strict=True):
        grid = panel.sketch["grid"]
        axes.imshow(tints[grid], extent=extent, origin="lower", aspect="auto", interpolation="none")
        for label in np.unique(grid)[1:]:
            axes.contour(grid == label, [0.5], colors="black", linewidths=0.5, extent=extent)
        draw_points(axes, plane)
    add_legend(figure, plane.legend())
    return figure


def samples(title: str, plane: Plane, shown: Sequence[Panel]) -> Figure:
    figure, each = _side_by_side(title, plane, shown)
    for axes, panel in zip(each, shown, strict=True):
        points, before, after = (panel.sketch[name] for name in ("points", "before", "after"))
        for label in plane.drawing_order():
            own, style = panel.sketch["point_class"] == label, plane.marker(label)
            axes.plot(*points[own & (after == 0)].T, color=style["color"], **_REMOVED)
            axes.plot(*points[own & (before == 0)].T, color=style["color"], **_NEW)
            kept = own & (before > 0) & (after > 0)
            for copies in np.unique(after[kept & (after > before)]):
                ring = _ring(style["color"], copies)
                axes.plot(*points[kept & (after > before) & (after == copies)].T, **ring)
            axes.plot(*points[kept].T, **style)
    kinds: Legend = [
        ("removed", {**_REMOVED, "color": "black", "ms": 4}),
        ("synthetic", {**_NEW, "color": "black", "ms": 4}),
        ("copied; area is copies", _ring("black", 6)),
    ]
    add_legend(figure, [(f"kept: {name}", style) for name, style in plane.legend()] + kinds)
    return figure


def _ring(colour: str, copies: int) -> dict[str, Any]:
    size = 2.4 * min(copies, 100) ** 0.5
    return {"color": colour, "marker": "o", "ms": size, "mfc": "none", "mew": 0.4, "ls": ""}


def smote_step(title: str, plane: Plane, real: Array, new: Array, steps: Steps) -> Figure:
    figure, axes = _whole_plane(title, plane)
    point, ring = real[steps.point], {"marker": "o", "mfc": "none", "color": "black", "ls": ""}
    for neighbour in real[steps.neighbours]:
        axes.plot(*np.column_stack([point, neighbour]), color=GREY, lw=0.6, ls=":")
    axes.plot(*np.column_stack([point, real[steps.chosen]]), color="black", lw=0.9)
    marks: list[tuple[str, Array, dict[str, Any]]] = [
        ("the point", point, {**ring, "marker": "s", "ms": 8}),
        (
            f"its {len(steps.neighbours)} neighbours",
            real[steps.neighbours].T,
            {**ring, "ms": 7, "mew": 0.6},
        ),
        ("the chosen one", real[steps.chosen], {**ring, "ms": 11, "mew": 1.2}),
        ("the new point", new[steps.new], {"marker": "*", "ms": 10, "color": "#D55E00", "ls": ""}),
    ]
    for _, where, style in marks:
        axes.plot(*where, **style)
    near = real[[steps.point, *steps.neighbours]]
    margin = 0.3 * np.ptp(near, axis=0) + 0.02 * np.ptp(plane.extent, axis=1)
    view = np.column_stack([near.min(axis=0) - margin, near.max(axis=0) + margin])
    axes.set(xlim=view[0], ylim=view[1])
    add_legend(
        figure,
        [(name, style | {"ms": 0.75 * style["ms"]}) for name, _, style in marks] + plane.legend(),
    )
    return figure


def smote_trail(title: str, plane: Plane, real: Array, new: Array, steps: Steps) -> Figure:
    figure, axes = _whole_plane(title, plane)
    marks: list[tuple[str, Array, dict[str, Any]]] = [
        (
            "other new points",
            np.delete(new, steps.trail, axis=0),
            {**_NEW, "color": plane.styles[plane.minority][0], "alpha": 0.35},
        ),
        (
            "the outlier's trail",
            new[steps.trail],
            {"marker": "x", "ms": 3.5, "color": "#D55E00", "ls": ""},
        ),
        (
            "the outlier",
            real[steps.outlier],
            {"marker": "s", "ms": 8, "mfc": "none", "color": "black", "ls": ""},
        ),
    ]
    for _, where, style in marks:
        axes.plot(*where.T, **style)
    add_legend(figure, [(name, style) for name, _, style in marks] + plane.legend())
    return figure


def _whole_plane(title: str, plane: Plane) -> tuple[Figure, Axes]:
    figure = new_figure(title, 2.8)
    axes = figure.add_subplot(
        xlabel=fitted(plane.axes[0], 45, 1), ylabel=fitted(plane.axes[1], 40, 1)
    )
    draw_points(axes, plane)
    return figure, axes
