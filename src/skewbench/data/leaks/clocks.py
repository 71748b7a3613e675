"""Columns whose form lets them be the time. drift.py measures them."""

import re
from enum import IntEnum

import numpy as np

from skewbench.arrays import Array
from skewbench.data.parsing import shapes
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.names import (
    names_a_birth,
    names_a_numbering,
    names_a_quantity,
    names_a_time,
    names_row_numbers,
    words,
)
from skewbench.data.parsing.roles import MOST_UNDATED, PERIOD, as_times

_YEAR = 365  # dates are days since 1970


class Clock(IntEnum):
    """From the surest sign of a time to the weakest."""

    CALENDAR = 0
    NAMED = 1
    FILE_ORDER = 2  # a number by which the file is sorted
    COUNTER = 3  # likewise, but it only numbers the rows


def clock_of(column: Column) -> Clock | None:
    if (times := as_times(column)) is None or are_births(column):
        return None
    dated = times[~np.isnan(times)]
    if len(dated) < (1 - MOST_UNDATED) * len(times) or len(np.unique(dated[:: _step(dated)])) < 3:
        return None
    if is_calendar(column):
        return Clock.CALENDAR
    in_order = shapes.is_sorted(dated)
    if names_a_time(column.name):
        # In a shuffled file, the days of a month come round again, and a duration piles up.
        is_cycle = dated.max() <= 31 and words(column.name)[0] in ("day", "month", "quarter")
        if in_order or (not is_cycle and _is_even(dated)):
            return Clock.NAMED
    if not in_order or names_a_quantity(column.name) or names_row_numbers(column.name):
        return None
    if not _runs_like_a_clock(dated):
        return None
    is_counter = column.kind == "identifier" or names_a_numbering(column.name)
    return Clock.COUNTER if is_counter else Clock.FILE_ORDER


def is_calendar(column: Column) -> bool:
    """Dates, periods such as 2024Q1, years, and numbers that spell a date."""
    if column.kind == "date":
        return True
    if column.reading and column.reading.levels:
        return all(map(PERIOD.fullmatch, column.reading.levels))
    values = column.values[~np.isnan(column.values)]
    low, high = values.min(), values.max()
    if 1800 <= low < high < 2070 and shapes.is_whole(values):
        return bool(re.search("year|yr", column.name.lower()) or (low >= 1990 and high - low <= 15))
    if names_a_quantity(column.name) or names_a_numbering(column.name):
        return False
    are_serial_days = 36_526 <= low < 55_000 and high - low < 10 * _YEAR  # as spreadsheets count
    return bool(are_serial_days and _is_even(values)) or shapes.is_calendar_number(values)


def are_births(column: Column) -> bool:
    """They tell an age, and not when a row was recorded."""
    if names_a_birth(column.name):
        return True
    if column.kind != "date":
        return False
    first, last = np.nanmin(column.values), np.nanmax(column.values)
    is_a_lifetime = last - first > 30 * _YEAR and first < 5 * _YEAR
    return bool(is_a_lifetime) and not shapes.is_sorted(column.values)


def _step(values: Array) -> int:
    return 1 + len(values) // 10_000


def _is_even(values: Array) -> bool:
    """Few values, such as the waves of a survey, are even if none has far more than its share."""
    values = values[:: _step(values)]
    sizes = np.unique(values, return_counts=True)[1]
    if len(sizes) < 10:
        return bool(sizes.max() < 2 * sizes.mean())
    return shapes.is_evenly_spread(values)


def _runs_like_a_clock(values: Array) -> bool:
    """A clock counts from about zero or from long ago, and its rows do not thin out at the end."""
    if len(np.unique(values[:: _step(values)])) < 10:
        return False
    first, late, last = np.quantile(values, [0, 0.9, 1])
    if 0.05 * (last - first) < abs(first) < 100 and first != 1:
        return False
    return bool(last - late < 0.12 * (last - first)) or shapes.is_evenly_spread(values)
