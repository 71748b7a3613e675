"""What a column's values look like, whatever the labels are."""

import numpy as np
import pandas as pd

from skewbench.arrays import Array


def is_whole(values: Array) -> bool:
    # The first rows settle it for most measurements, without a pass over millions.
    return not ((values[:200] % 1 > 0).any() or (values % 1 > 0).any())


def is_sorted(values: Array) -> bool:
    """Rising or falling, but for a few steps, as where two exports were joined."""
    steps = np.diff(values)
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    return min(rises, falls) < 0.03 * max(rises, falls)


def is_in_blocks(values: Array) -> bool:
    """Whether the values repeat, and the rows of each stand together."""
    runs = np.count_nonzero(np.diff(values)) + 1
    return bool(1 < runs < 0.75 * len(values) and runs <= 1.1 * len(pd.unique(values)))


def is_evenly_spread(values: Array) -> bool:
    """Clocks and drawn numbers fill their range evenly; measurements pile up somewhere in it."""
    shares = np.linspace(0, 1, 21)
    marks = np.quantile(values, shares)
    return bool(np.abs(marks - marks[0] - shares * np.ptp(marks)).max() < 0.14 * np.ptp(marks))


def is_long_code(values: Array, digits: int) -> bool:
    """Whole numbers as long as account numbers, which share a prefix or are drawn evenly."""
    if values.min() < 0 or np.median(values) < 10 ** (digits - 1) or (values % 10 == 0).all():
        return False
    return bool(values.max() < 1.5 * values.min()) or is_evenly_spread(values)


def is_calendar_number(values: Array) -> bool:
    """Seconds or finer since 1970, or dates written as 202401, 20240131 or 20240131235959."""
    low, high = values.min(), values.max()
    for unit in (1, 1e3, 1e6, 1e9):
        # From 2001 to 2033, so that most numbers of nine or ten digits are no time.
        if 1e9 * unit < low and high < 2e9 * unit and 3600 < (high - low) / unit < 8e8:
            return True
    for unit in (1, 1e2, 1e4, 1e6, 1e8):
        if 1970_00 * unit < low and high < 2070_00 * unit:
            month, day = values // unit % 100, values % unit * 100 // unit
            return bool(((month >= 1) & (month <= 12) & (day <= 31)).all())
    return False
