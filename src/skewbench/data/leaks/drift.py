"""Labels that cluster or drift in time, so that a random split learns from the future."""

from dataclasses import replace
from itertools import product

import numpy as np

from skewbench.arrays import Array
from skewbench.data.leaks.clocks import Clock, clock_of
from skewbench.data.leaks.clustering import SIGNIFICANCE, clustering_p_value
from skewbench.data.leaks.findings import Finding
from skewbench.data.leaks.quick_model import FOLDS, Gap, QuickModel
from skewbench.data.parsing import names, shapes
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.roles import as_times
from skewbench.data.splits.units import random_places

_MOST_MEASURED = 3  # candidates, as each takes several fits
# How far a random split must raise the ROC AUC. A file's order may follow other things than time.
_LEAST_GAP = {Clock.CALENDAR: 0.02, Clock.NAMED: 0.02, Clock.FILE_ORDER: 0.03, Clock.COUNTER: 0.12}
# A gap this large, and significant, counts even if labels do not cluster in time: a feature may
# have changed its meaning.
_LARGE_GAP, _LEAST_STANDARD_ERRORS = 0.06, 2
_LATER = "on rows later than it learned from"
_PERIOD_COUNTS = (3, 10, 30, 100, 300)  # from a slow trend to short bursts


def clock_candidates(
    suspects: list[Column], columns: list[Column], y: Array
) -> list[tuple[Column, Clock]]:
    """The surest first."""
    found = [(column, clock) for column in suspects if (clock := clock_of(column)) is not None]
    if by_order := {column.name for column, clock in found if clock >= Clock.FILE_ORDER}:
        others = (c.values for c in columns if c.kind != "identifier" and c.name not in by_order)
        if _orders_the_file(y) or any(map(_orders_the_file, others)):
            found = [pair for pair in found if pair[0].name not in by_order]
    return sorted(found, key=lambda pair: pair[1])


def _orders_the_file(values: Array) -> bool:
    """Whether the file is sorted by these values, so that row order tells nothing of time."""
    present = values[~np.isnan(values)]
    return len(present) > len(values) / 2 and (
        shapes.is_in_blocks(present) or shapes.is_sorted(present)
    )


def find_drift(
    clocks: list[tuple[Column, Clock]], features: list[Column], y: Array, groups: Array | None
) -> list[Finding]:
    """One time settles the split, so only the surest that matters is asked about."""
    for column, clock in clocks[:_MOST_MEASURED]:
        if measured := _evidence(QuickModel(y, groups), column, clock, features):
            return [Finding(column.name, "time", "time", f"looks like the time. {measured}")]
    return []


def _evidence(model: QuickModel, column: Column, clock: Clock, features: list[Column]) -> str:
    times = as_times(column)
    assert times is not None
    column = replace(column, values=times)
    p_value, count = _clustering(model, times[model.rows])
    if clock == Clock.COUNTER and names.is_numbering(column.name):
        count = 0  # an id may follow a site as well as time, so only other columns can tell
    gap = _forward_gap(model, column, features, count)
    is_large = gap.size > max(_LARGE_GAP, _LEAST_STANDARD_ERRORS * gap.standard_error)
    if (p_value < SIGNIFICANCE or is_large) and gap.size >= _LEAST_GAP[clock]:
        return gap.describe("under a random split", _LATER)
    if p_value < SIGNIFICANCE and clock != Clock.COUNTER:
        # Strong features hide a changing share of cases, which still moves precision and costs.
        alone = _forward_gap(model, column, [], count)
        if alone.size >= _LARGE_GAP:
            return alone.describe("from this column alone under a random split", _LATER)
    return ""


def _forward_gap(model: QuickModel, clock: Column, features: list[Column], count: int) -> Gap:
    """A random split against a forward one, with the same test rows and training size.

    The random split's model also gets the time and the class rates in `count` periods, if any.
    """
    rng, times = np.random.default_rng(0), clock.values[model.rows]
    periods = _periods(times, FOLDS + 1)
    shuffled, later = periods.copy(), periods > 0
    shuffled[later] = rng.permutation(periods[later])
    sides = [(periods >= 0, periods >= 0)]
    if model.groups is not None:  # each half of the groups trains for the other half
        half = random_places(model.groups, model.y, seed=0) < 0.5
        sides = [(half, ~half), (~half, half)]
    forward, random = [], []
    for period, (train, test) in product(range(1, periods.max() + 1), sides):
        earlier = np.flatnonzero(train & (periods < period))
        drawn = rng.permutation(np.flatnonzero(train & (shuffled != period)))[: len(earlier)]
        forward.append((earlier, np.flatnonzero(test & (periods == period))))
        random.append((drawn, np.flatnonzero(test & (shuffled == period))))
    others = [c for c in features if c.name != clock.name]
    seen, key = ([*others, clock], _periods(times, count)) if count else (others, None)
    return Gap(model.score(seen, random, key), model.score(others, forward))


def _periods(times: Array, count: int) -> Array:
    """Quantile bins of the times, which keep ties together. Missing times are in the first."""
    times = np.nan_to_num(times, nan=-np.inf)
    periods = np.searchsorted(np.sort(times), times) * count // len(times)
    return np.unique(periods, return_inverse=True)[1]


def _clustering(model: QuickModel, times: Array) -> tuple[float, int]:
    """The adjusted p-value of clustering in time, and the number of periods that shows it best."""
    rare_rows = len(model.y) - np.bincount(model.y).max()
    # A period needs about two rare rows.
    counts = [count for count in _PERIOD_COUNTS if count <= max(3, rare_rows / 2)]
    p_value, count = min(
        (clustering_p_value(model.y, _periods(times, count), model.groups), count)
        for count in counts
    )
    return p_value * len(counts), count
