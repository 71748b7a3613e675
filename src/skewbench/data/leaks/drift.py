"""Clocks and counters along which the labels cluster or drift."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc
from scipy.stats import rankdata

from skewbench.arrays import Array
from skewbench.data import shapes
from skewbench.data.columns import FEATURE_KINDS, Column
from skewbench.data.leaks.clocks import clock_rank, is_counter, periods_of
from skewbench.data.leaks.findings import Finding
from skewbench.data.table import row_codes

_FALSE_ALARMS = 0.001
_MOST_ROWS_A_SIDE = 20_000
_MOST_CLOCKS = 10
_MOST_FEATURES = 30


def find_drift(
    suspects: list[Column], columns: list[Column], y: Array, groups: Array | None
) -> list[Finding]:
    """The best clock comes first."""
    rare = y != np.bincount(y).argmax()
    if rare.sum() < 10:
        return []
    rows = _sample(rare)
    clocks = [(rank, c) for c in suspects if (rank := clock_rank(c, rare, rows)) is not None]
    clocks = sorted(clocks, key=lambda pair: pair[0])[:_MOST_CLOCKS]
    findings = []
    for _, clock in clocks:
        dated = rows[~np.isnan(clock.values[rows])]
        order = dated[np.argsort(clock.values[dated], kind="stable")]
        features = [c for c in columns if c.kind in FEATURE_KINDS and c is not clock]
        if said := _evidence(clock, order, y, groups, features, _FALSE_ALARMS / len(clocks)):
            findings.append(Finding(clock.name, "time", "time", said))
    return findings


def _sample(rare: Array) -> Array:
    rng = np.random.default_rng(0)
    sides = [rng.permutation(np.flatnonzero(side))[:_MOST_ROWS_A_SIDE] for side in (rare, ~rare)]
    return np.sort(np.concatenate(sides))


def _evidence(
    clock: Column,
    order: Array,
    y: Array,
    groups: Array | None,
    features: list[Column],
    level: float,
) -> str:
    times, counts = clock.values[order], np.bincount(y)
    classes = np.argsort(counts, kind="stable")[:-1][:5]
    # Numbered rows may be merely sorted by label, perhaps in two joined files.
    most_changes = len(counts) - 1 if clock.kind == "date" else 2 * len(counts) - 1
    if np.count_nonzero(np.diff(y[order])) <= most_changes:
        return ""
    units = np.arange(len(order)) if groups is None else pd.factorize(groups[order])[0]
    strata = np.zeros(len(order), dtype=int)
    if clock.kind != "date" and is_counter(clock.values):
        if units.max() < len(units) / 1.5 and (np.diff(units) >= 0).all():
            return ""  # sorted by person
        strata = _sorted_by(features, order)
    level /= 2 * len(classes)
    for label in classes:
        rare = y[order] == label
        if rare.sum() < 10:
            continue
        if _labels_cluster(times, _centred(rare, strata), int(rare.sum()), units, level):
            rates = _rates(clock, y == label)
            return f"orders the rows, and the labels cluster or drift along it ({rates})"
        if strata.any():
            continue
        if name := _changing_feature(order, times, rare, units, features, level):
            return f"orders the rows, and what {name!r} says about the label changes along it"
    return ""


def _sorted_by(features: list[Column], order: Array) -> Array:
    """Strata of the features that the file was sorted by before its rows were numbered."""
    strata = [np.zeros(len(order), dtype=int)]
    for feature in features[:300]:
        values = np.nan_to_num(feature.values[order], nan=-1e300)
        changes = np.count_nonzero(np.diff(values))
        if feature.kind == "categorical" and 0 < changes < len(pd.unique(values)):
            strata.append(pd.factorize(values)[0])
        if feature.kind == "numeric" and shapes.is_sorted(values):
            strata.append(rankdata(values, method="min") * 30 // len(values))
    return row_codes(strata)


def _centred(values: Array, strata: Array) -> Array:
    means = np.bincount(strata, values) / np.maximum(np.bincount(strata), 1)
    return np.asarray(values - means[strata])


def _labels_cluster(
    times: Array, excess: Array, rare_rows: int, units: Array, level: float
) -> bool:
    counts = [count for count in (3, 10, 30, 100, 300) if count <= max(3, rare_rows / 2)]
    # Across groups, and then within them: one person's run of like labels is not drift.
    views = [(excess, units)]
    if units.max() + 1 < len(units):
        views.append((_centred(excess, units), np.arange(len(units))))
    return any(
        _p_value(values, periods_of(times, count), independent) < level / (len(counts) * len(views))
        for values, independent in views
        for count in counts
    )


def _changing_feature(
    order: Array, times: Array, rare: Array, units: Array, features: list[Column], level: float
) -> str:
    """A feature in which the rare rows differ from their period's others in changing ways."""
    if rare.sum() < 30 or rare.all():
        return ""
    signals = []
    for feature in features[:_MOST_FEATURES]:
        values = np.nan_to_num(feature.values[order], nan=-np.inf)
        if feature.kind == "categorical":
            common = pd.Series(values[rare]).value_counts().head(5)
            signals += [(feature.name, values == value) for value in common.index[common >= 10]]
        else:
            signals.append((feature.name, rankdata(values)))
    for count in (3, 8):
        periods = periods_of(times, count)
        others = np.maximum(np.bincount(periods, ~rare), 1)
        weight = np.bincount(periods, rare) / others
        for name, signal in signals:
            gap = signal - (np.bincount(periods, signal * ~rare) / others)[periods]
            change = np.where(rare, gap - gap[rare].mean(), 0)
            # The other rows carry the error of their own mean into the test.
            noise = np.where(rare, 0, gap * weight[periods])
            is_real = _p_value(change - noise, periods, units) < level / (2 * len(signals))
            if is_real and _is_large(change[rare], periods[rare], signal):
                return name
    return ""


def _is_large(change: Array, periods: Array, signal: Array) -> bool:
    """With enough rows, a change too small to matter is significant too."""
    return bool((change - _centred(change, periods)).std() > 0.2 * signal.std())


def _p_value(excess: Array, periods: Array, units: Array) -> float:
    """The chance of period totals this uneven, if units are independent and average zero.

    The sum of squared totals is matched to a scaled chi-squared by its mean and its variance.
    """
    totals = sparse.csr_array((excess, (units, periods)))
    own = totals.power(2).sum(axis=1)
    variance = 2 * ((totals.T @ totals).power(2).sum() - own @ own)
    if variance <= 1e-9 * own.sum() ** 2 or own.sum() < 1e-9:
        return 1.0
    scale = variance / (2 * own.sum())
    return float(chdtrc(own.sum() / scale, (totals.sum(axis=0) ** 2).sum() / scale))


def _rates(clock: Column, rare: Array) -> str:
    dated = np.flatnonzero(~np.isnan(clock.values))
    order = dated[np.argsort(clock.values[dated], kind="stable")]
    periods = periods_of(clock.values[order], 10)
    rows = np.bincount(periods)
    rates = np.bincount(periods, rare[order])[rows > 0] / rows[rows > 0]
    return f"a rare class holds from {rates.min():.1%} to {rates.max():.1%} of a tenth of the rows"
