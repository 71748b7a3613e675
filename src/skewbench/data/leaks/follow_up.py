"""Columns with the shape of a follow-up time, which the outcome cuts short."""

import numpy as np

from skewbench.arrays import Array
from skewbench.data.leaks.tally import is_rare, ranked_auc, tally_sides
from skewbench.data.parsing import names
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.labels import Labels
from skewbench.data.parsing.shapes import is_evenly_spread, is_sorted

_FEWEST_ROWS = 10  # on each side, to compare their quantiles
_LEAST_AUC_IF_NAMED, _LEAST_AUC = 0.58, 0.7  # of short times as a predictor of the class
_LEAST_AUC_OF_A_CLOCK = 0.8  # short of this, a falling rate is left to the check of drift
_LEAST_STANDARD_ERRORS = 2.5  # of that AUC above 0.5, by the Mann-Whitney null variance
_MOST_EVENTS = 0.8  # a commoner class is no event
# Under censoring, the events' first decile and median are below these shares of the others'
# median, and the others' 99th percentile is below this multiple of their upper quartile.
_EARLY, _MIDDLE, _LONGEST_TAIL = 0.2, 0.7, 2.5
_LEAST_SHARE_OF_A_FLAG = 0.1  # of the common class, at each of a flag's two values


def cut_short(column: Column, labels: Labels) -> str:
    """The evidence that one class has the short times, or nothing."""
    if column.kind != "numeric" or np.nanmin(column.values) < 0 or names.is_quantity(column.name):
        return ""
    is_named, present = names.is_follow_up(column.name), ~np.isnan(column.values)
    times, least = column.values[present], _LEAST_AUC_IF_NAMED if is_named else _LEAST_AUC
    if names.is_time(column.name) and (is_sorted(times) or is_evenly_spread(times)):
        least = _LEAST_AUC_OF_A_CLOCK
    for label, name in enumerate(labels.names):
        side = labels.y == label
        events, others = column.values[side & present], column.values[~side & present]
        if min(len(events), len(others)) < _FEWEST_ROWS or side.mean() > _MOST_EVENTS:
            continue
        if not is_named and not _is_censored(events, others):
            continue
        standard_error = np.sqrt((1 / len(events) + 1 / len(others)) / 12)
        significant = 0.5 + _LEAST_STANDARD_ERRORS * standard_error
        if _shorter(column.values, side) >= max(least, significant):
            return (
                "looks like a follow-up time, which the outcome cuts short (its median is "
                f"{np.median(events):.4g} in the rows of {name!r}, and {np.median(others):.4g} "
                "in the others)"
            )
    return ""


def _is_censored(events: Array, others: Array) -> bool:
    """Events begin soon after time zero, and the other rows stop where the study does."""
    usual, late, last = np.quantile(others, [0.5, 0.75, 0.99])
    early, middle = np.quantile(events, [0.1, 0.5])
    is_a_share = any(0.95 * top < others.max() <= top and events.max() <= top for top in (1, 100))
    is_a_scale = is_a_share or len(np.unique(events)) < _FEWEST_ROWS
    are_early = early < _EARLY * usual and middle < _MIDDLE * usual
    return bool(are_early and last < _LONGEST_TAIL * late) and not is_a_scale


def _shorter(times: Array, side: Array) -> float:
    """The chance that a row of this side has a shorter time than another row."""
    (tally,) = tally_sides(times, {"": side})
    return ranked_auc(tally.others, tally.hits)


def records_the_end(flag: Column, times: Column, y: Array) -> str:
    """The evidence that a flag tells how the follow-up ended, as `died` does for `died_early`."""
    rare = is_rare(y)
    values = np.unique(flag.values[rare])
    if len(values) > 1 or flag.distinct != 2:
        return ""
    ended = flag.values[~rare] == values[0]
    if min(ended.sum(), (~ended).sum()) < _LEAST_SHARE_OF_A_FLAG * len(ended):
        return ""
    if not _shorter(times.values[~rare], ended) >= _LEAST_AUC:
        return ""
    return f"has one value in every rare row, and seems to tell how {times.name!r} ended"
