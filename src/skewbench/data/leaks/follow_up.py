"""Follow-up times, which the outcome cuts short.

In the data, one looks like any strong predictor, or like a clock. Only its name tells it apart.
"""

import re

import numpy as np

from skewbench.arrays import Array
from skewbench.data.columns import Column
from skewbench.data.leaks.tally import ranked_auc, tally_sides
from skewbench.data.shapes import is_evenly_spread, is_sorted

_ALSO_CLOCKS = ("time", "days")
_SPAN = "(time|days|weeks|months|years)"
_NAME = re.compile(
    rf"{'|'.join(_ALSO_CLOCKS)}|(fu|follow(up)?|surv(ival)?){_SPAN}?|(os|dfs|pfs|rfs|event|obs){_SPAN}"
    rf"|{_SPAN}(of)?(follow(up)?|to(event|death|failure))|tte"
)
_LEAST_AUC = 0.58
_LEAST_AUC_OF_A_CLOCK = 0.8  # short of this, it is left to the check of drift
# In a rarer class, a falling rate is more likely drift. A commoner one is no event.
_LEAST_SHARE, _MOST_SHARE = 0.03, 0.75


def cut_short(column: Column, y: Array, names: list[str]) -> str:
    """The evidence that one class has the short times, or nothing."""
    letters = re.sub(r"[\W_]", "", column.name).lower()
    if column.kind != "numeric" or not _NAME.fullmatch(letters):
        return ""
    times, least = column.values[~np.isnan(column.values)], _LEAST_AUC
    if letters in _ALSO_CLOCKS and (is_sorted(times) or is_evenly_spread(times)):
        least = _LEAST_AUC_OF_A_CLOCK
    for label, name in enumerate(names):
        side = y == label
        (tally,) = tally_sides(column.values, {name: side})
        hits, others = tally.hits, tally.rows - tally.hits
        if min(hits.sum(), others.sum()) < 10 or not _LEAST_SHARE < side.mean() < _MOST_SHARE:
            continue
        by_chance = 0.5 + 3 * np.sqrt((1 / hits.sum() + 1 / others.sum()) / 12)
        if ranked_auc(others, hits) >= max(least, by_chance):
            inside, outside = (np.nanmedian(column.values[rows]) for rows in (side, ~side))
            return (
                "looks like a follow-up time, which the outcome cuts short (its median is "
                f"{inside:.4g} in the rows of {name!r}, and {outside:.4g} in the others)"
            )
    return ""
