"""Telling a column that gives the time from one that is an ordinary quantity."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from skewbench.arrays import Array
from skewbench.data import shapes
from skewbench.data.columns import Column
from skewbench.data.roles import MOST_UNDATED, PERIOD

_YEAR = 365  # dates are days since 1970
# A name tells where the data cannot: in a shuffled file, a day number is like any quantity.
TIME_NAME = re.compile(
    r"(t|ts|time|timestamp|date|day|week|month|period|step)[\W_]*(index|idx|no|nr|num|number)?",
    re.IGNORECASE,
)
# R and pandas number the rows as they save them, however the table happened to be sorted.
_ROW_NAMES = re.compile(r"row[\W_]?names|unnamed\W*\d+|column[\W_]?0", re.IGNORECASE)


class Clock(IntEnum):
    """From the surest sign of a time to the weakest."""

    SORTED_DATES = 0
    DATES = 1
    CALENDAR_NUMBERS = 2
    SORTED_NUMBERS = 3
    COUNTER = 4
    SHUFFLED_NUMBERS = 5


def clock_rank(column: Column, rare: Array, rows: Array) -> Clock | None:
    """How the column tells the time, judged on a sample of rows in the file's order."""
    dated = rows[~np.isnan(column.values[rows])]
    values, rare = column.values[dated], rare[dated]
    distinct = len(pd.unique(values))
    if len(dated) < (1 - MOST_UNDATED) * len(rows) or distinct < 4:
        return None
    in_order = shapes.is_sorted(values)
    if column.kind == "date":
        if in_order:
            return Clock.SORTED_DATES
        return None if are_births(values) and not _has_bursts(values, rare) else Clock.DATES
    if shapes.is_calendar_number(values) or _are_recent_years(values) or _are_periods(column):
        return Clock.CALENDAR_NUMBERS
    if distinct < 10:
        return None
    if distinct > 0.95 * len(values) and is_counter(column.values):
        return None if _ROW_NAMES.fullmatch(column.name) else Clock.COUNTER
    is_named = bool(TIME_NAME.fullmatch(column.name)) or _are_serial_days(values)
    if in_order:
        is_clock = is_named or _runs_like_a_clock(values) or _has_bursts(values, rare)
        return Clock.SORTED_NUMBERS if is_clock else None
    # Up to 31 values may be the days of a month, which come round again.
    if column.kind == "numeric" and distinct > 31 and (is_named or distinct >= 100):
        is_clock = shapes.is_evenly_spread(values) and (is_named or _has_bursts(values, rare))
        return Clock.SHUFFLED_NUMBERS if is_clock else None
    return None


def are_births(days: Array) -> bool:
    """Dates spread over a lifetime, which tell an age and not when a row was recorded."""
    return bool(np.ptp(days) > 30 * _YEAR and days.min() < 5 * _YEAR)


def is_counter(values: Array) -> bool:
    if not shapes.is_whole(values) or not np.ptp(values) < 1.5 * len(values):
        return False
    return bool(len(pd.unique(values)) > 0.95 * len(values))


def periods_of(times: Array, count: int) -> Array:
    """For sorted times, periods of about equal rows that never part a tie."""
    return np.searchsorted(times, times) * count // len(times)


def _are_recent_years(values: Array) -> bool:
    return bool(1990 <= values.min() < 2070 and np.ptp(values) <= 15 and shapes.is_whole(values))


def _are_serial_days(values: Array) -> bool:
    """A spreadsheet's numbers for up to ten years of this century."""
    return bool(36_526 <= values.min() < 55_000 and np.ptp(values) < 10 * _YEAR)


def _are_periods(column: Column) -> bool:
    levels = column.reading.levels if column.reading else ()
    return bool(levels) and all(map(PERIOD.fullmatch, levels))


def _runs_like_a_clock(values: Array) -> bool:
    """A clock counts from about zero or from long ago, and its rows do not thin out at the end."""
    first, late, last = np.quantile(values, [0, 0.9, 1])
    if 0.05 * (last - first) < abs(first) < 100 and first != 1:
        return False
    return bool(last - late < 0.12 * (last - first)) or shapes.is_evenly_spread(values)


def _has_bursts(values: Array, rare: Array) -> bool:
    """Whether the rare rows peak in three or more separate stretches."""
    order = np.argsort(values, kind="stable")
    for count in (15, 40, 120):
        # A stretch spans several values; the peaks of single ones are a category's.
        if count > len(pd.unique(values)) / 5:
            break
        periods = periods_of(values[order], count)
        rows, hits = np.bincount(periods), np.bincount(periods, rare[order]).astype(int)
        rows, hits = rows[rows > 0], hits[rows > 0]
        is_peak = bdtrc(hits - 1, rows, rare.mean()) < 0.1 / count
        stretch = np.cumsum(hits < rare.mean() * rows)
        if len(np.unique(stretch[is_peak])) >= 3:
            return True
    return False
