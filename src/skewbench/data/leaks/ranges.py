"""Ranges of a number that give a class away.

An honest, strong predictor has a pure tail too, but the class thins out gradually below it.
A range counts only where it ends abruptly, or is narrow and holds nearly all of the class.
"""

import numpy as np

from skewbench.data.leaks.tally import Tally

_PARTS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.15, 0.1)  # of the class
_WIDEST = 0.1  # of the other rows' interquartile range
_SURROUNDINGS = 3  # widths on either side


def narrow_range(tally: Tally, two_classes: bool) -> str:
    """A spike of the class, such as a balance that is near zero once an account is closed."""
    hits, rows = np.append(0, tally.hits.cumsum()), np.append(0, tally.rows.cumsum())
    values, others = tally.values, (rows - hits)[1:]
    low, high = values[np.searchsorted(others, np.array([0.25, 0.75]) * others[-1])]
    starts = np.flatnonzero(tally.hits)
    for part in _PARTS:
        wanted = max(part * tally.class_rows, 15)
        ends = np.searchsorted(hits, hits[starts] + wanted)
        first, end = starts[ends < len(hits)], ends[ends < len(hits)]
        width = values[end - 1] - values[first]
        narrow = (width > 0) & (width <= _WIDEST * (high - low))
        if not narrow.any():
            continue
        first, end, width = first[narrow], end[narrow], width[narrow]
        inside = rows[end] - rows[first]
        below = np.searchsorted(values, values[first] - _SURROUNDINGS * width)
        above = np.searchsorted(values, values[end - 1] + _SURROUNDINGS * width, side="right")
        around = (rows[above] - rows[below] - inside) / inside
        at = (around - (hits[end] - hits[first]) / inside).argmin()
        counts = int(hits[end[at]] - hits[first[at]]), int(inside[at])
        stands_out = around[at] < 0.5 and not tally.leans_beside(below[at], above[at], counts[1])
        stands_out = stands_out or (two_classes and part == _PARTS[0])
        if stands_out and (tally.gives_away(*counts) or tally.nearly_separates(*counts)):
            mark = f"is between {values[first[at]]:.6g} and {values[end[at] - 1]:.6g}"
            return tally.describe(mark, *counts)
    return ""


def cut_off_tail(tally: Tally) -> str:
    """Values that only the class reaches, such as 90 days overdue where that defines default."""
    base = tally.class_rows / tally.all_rows
    for step, word in ((-1, "more"), (1, "less")):
        hits, rows, values = tally.hits[::step], tally.rows[::step], tally.values[::step]
        edge = int((hits < rows).argmax())
        count = int(hits[:edge].sum())
        if not tally.gives_away(count, count):
            continue
        past = edge + 1 + np.searchsorted(rows[edge:].cumsum(), max(15, count // 4))
        if hits[edge:past].sum() <= (base + 0.1) * rows[edge:past].sum():
            return tally.describe(f"is {values[edge - 1]:.6g} or {word}", count, count)
    return ""
