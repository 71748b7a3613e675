"""Ranges of a number that give a class away.

An honest, strong predictor has a pure tail too, but the class thins out gradually below it.
A range counts only where it ends abruptly, or is narrow and holds nearly all of the class.
"""

import numpy as np

from skewbench.data.leaks.tally import ENOUGH_ROWS, ValueCounts

_PARTS = (0.9, 0.7, 0.5, 0.3, 0.2, 0.15, 0.1)  # shares of the class that a range is tried with
_WIDEST = 0.1  # of a narrow range, as a share of the other rows' interquartile range
# A spike is isolated: within this many of its widths lie fewer rows than this share of its own.
_SURROUNDINGS, _MOST_AROUND = 3, 0.5
_ABRUPT = 0.1  # past an abrupt end, the class's rate is at most this far above its prevalence


def narrow_range(tally: ValueCounts, two_classes: bool) -> str:
    """A spike of the class, such as a balance that is near zero once an account is closed."""
    hits, rows = np.append(0, tally.hits.cumsum()), np.append(0, tally.rows.cumsum())
    values, others = tally.values, (rows - hits)[1:]
    low, high = values[np.searchsorted(others, np.array([0.25, 0.75]) * others[-1])]
    starts = np.flatnonzero(tally.hits)
    for part in _PARTS:
        wanted = max(part * tally.class_rows, ENOUGH_ROWS)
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
        is_isolated = around[at] < _MOST_AROUND
        stands_out = is_isolated and not tally.is_common_beside(below[at], above[at], counts[1])
        stands_out = stands_out or (two_classes and part == _PARTS[0])
        if stands_out and (tally.gives_away(*counts) or tally.nearly_separates(*counts)):
            mark = f"is between {values[first[at]]:.6g} and {values[end[at] - 1]:.6g}"
            return tally.describe(mark, *counts)
    return ""


def cut_off_tail(tally: ValueCounts) -> str:
    """Values that only the class reaches, such as 90 days overdue where that defines default."""
    for step, word in ((-1, "more"), (1, "less")):
        hits, rows, values = tally.hits[::step], tally.rows[::step], tally.values[::step]
        edge = int((hits < rows).argmax())
        count = int(hits[:edge].sum())
        if not tally.gives_away(count, count):
            continue
        past = edge + 1 + np.searchsorted(rows[edge:].cumsum(), max(ENOUGH_ROWS, count // 4))
        if hits[edge:past].sum() <= (tally.prevalence + _ABRUPT) * rows[edge:past].sum():
            return tally.describe(f"is {values[edge - 1]:.6g} or {word}", count, count)
    return ""
