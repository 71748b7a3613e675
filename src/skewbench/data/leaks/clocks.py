"""Columns whose form lets them be the time. drift.py measures them."""

import re
from enum import IntEnum

import numpy as np

from skewbench.arrays import Array
from skewbench.data.parsing import names, shapes
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.roles import MOST_UNDATED, PERIOD, as_times

_YEAR = 365  # dates are days since 1970
_FIRST_YEAR, _END_YEAR = 1800, 2070  # of a column that is named as a year
_RECENT_YEAR, _MOST_YEARS = 1990, 15  # without such a name, years must be recent and few
_FIRST_SERIAL_DAY, _END_SERIAL_DAY = 36_526, 55_000  # 2000 to 2050, as spreadsheets count days
_MANY_VALUES = 10  # fewer have no distribution to judge
_NEAR_ZERO, _LONG_AGO = 0.05, 100  # where a clock starts: as a share of its range, and as a value
_LONGEST_TAIL = 0.12  # the share of a clock's range that its last tenth of rows may take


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
    if len(dated) < (1 - MOST_UNDATED) * len(times) or len(np.unique(_thinned(dated))) < 3:
        return None
    if is_calendar(column):
        return Clock.CALENDAR
    in_order = shapes.is_sorted(dated)
    if names.is_time(column.name):
        # Unless the file is sorted by it, it may be a day of the month, or a (skewed) duration.
        is_cycle = dated.max() <= 31 and names.words(column.name)[0] in ("day", "month", "quarter")
        if in_order or (not is_cycle and _is_even(dated)):
            return Clock.NAMED
    if not in_order or names.is_quantity(column.name) or names.is_row_numbers(column.name):
        return None
    if not _runs_like_a_clock(dated):
        return None
    is_counter = column.kind == "identifier" or names.is_numbering(column.name)
    return Clock.COUNTER if is_counter else Clock.FILE_ORDER


def is_calendar(column: Column) -> bool:
    """Dates, periods such as 2024Q1, years, and numbers that spell a date."""
    if column.kind == "date":
        return True
    if column.reading and column.reading.levels:
        return all(map(PERIOD.fullmatch, column.reading.levels))
    values = column.values[~np.isnan(column.values)]
    low, high = values.min(), values.max()
    if _FIRST_YEAR <= low < high < _END_YEAR and shapes.is_whole(values):
        are_recent = low >= _RECENT_YEAR and high - low <= _MOST_YEARS
        return bool(re.search("year|yr", column.name.lower()) or are_recent)
    if names.is_quantity(column.name) or names.is_numbering(column.name):
        return False
    are_serial_days = _FIRST_SERIAL_DAY <= low < _END_SERIAL_DAY and high - low < 10 * _YEAR
    return bool(are_serial_days and _is_even(values)) or shapes.is_calendar_number(values)


def are_births(column: Column) -> bool:
    """Dates of birth are no clock. Unnamed ones are unsorted, start by 1974 and span 30 years."""
    if names.is_birth(column.name):
        return True
    if column.kind != "date":
        return False
    first, last = np.nanmin(column.values), np.nanmax(column.values)
    is_a_lifetime = last - first > 30 * _YEAR and first < 5 * _YEAR
    return bool(is_a_lifetime) and not shapes.is_sorted(column.values)


def _thinned(values: Array) -> Array:
    return values[:: 1 + len(values) // 10_000]  # enough to judge a shape by


def _is_even(values: Array) -> bool:
    """Few values, such as the waves of a survey, are even if none has twice its share."""
    values = _thinned(values)
    sizes = np.unique(values, return_counts=True)[1]
    if len(sizes) < _MANY_VALUES:
        return bool(sizes.max() < 2 * sizes.mean())
    return shapes.is_evenly_spread(values)


def _runs_like_a_clock(values: Array) -> bool:
    """A clock counts from about zero or from long ago, and its rows do not thin out at the end."""
    if len(np.unique(_thinned(values))) < _MANY_VALUES:
        return False
    first, late, last = np.quantile(values, [0, 0.9, 1])
    if _NEAR_ZERO * (last - first) < abs(first) < _LONG_AGO and first != 1:
        return False
    return bool(last - late < _LONGEST_TAIL * (last - first)) or shapes.is_evenly_spread(values)
