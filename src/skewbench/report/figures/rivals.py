"""The figure of the focus against each rival."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from skewbench.arrays import Array
from skewbench.report.figures import interval_plots
from skewbench.report.figures.canvas import (
    COLUMN,
    GREY,
    PAGE,
    add_legend,
    fitted,
    new_figure,
    panels,
)
from skewbench.report.figures.palette import FOCUS

_REGIONS = {"better": FOCUS, "about the same": "#D9D9D9", "worse": "#4D4D4D"}


def against_rivals(
    title: str, axis: str, shown: Sequence[interval_plots.Interval], chances: Array
) -> Figure:
    """`chances` is rivals x (better, the same, worse), NaN where there was no Bayesian test."""
    has_chances = not np.isnan(chances).all()
    labels, row_height = interval_plots.row_labels(
        [each.row for each in shown], 36 if has_chances else 26
    )
    figure = new_figure(title, 0.55 + row_height * len(shown), PAGE if has_chances else COLUMN)
    differences, *others = panels(figure, 2 if has_chances else 1)
    differences.axvline(0, color=GREY, lw=0.6)
    style = {"color": FOCUS, "marker": "o", "ms": 3, "mew": 0.7, "ls": ""}
    interval_plots.draw_intervals(differences, shown, np.arange(len(shown)), style)
    interval_plots.cut_off_outliers(differences, shown, np.arange(len(shown)))
    differences.set_xlabel(fitted(axis, 44 if has_chances else 28, 3))
    differences.locator_params("x", nbins=5 if has_chances else 4)
    for axes in (differences, *others):
        interval_plots.as_rows(axes, len(shown))
    interval_plots.name_rows(differences, labels)
    if has_chances:
        _stacked(others[0], np.nan_to_num(chances))
        squares = [(name, {"color": c, "marker": "s", "ls": ""}) for name, c in _REGIONS.items()]
        add_legend(figure, squares, 3)
    return figure


def _stacked(axes: Axes, chances: Array) -> None:
    starts = chances.cumsum(axis=1) - chances
    for n, colour in enumerate(_REGIONS.values()):
        axes.barh(range(len(chances)), chances[:, n], 0.7, starts[:, n], color=colour)
    axes.set(xlim=(0, 1), xlabel="probability, by the Bayesian signed-rank test")
