"""Mean effects of many methods: overall.csv, and by kind of data and model, bands.csv."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.stats.across.pooling import Pooled
from skewbench.tables.across.band_limits import ALL, BANDS, FEWEST_IN_A_BAND, REBALANCING
from skewbench.tables.across.effects import MOST_FAILED, Effects
from skewbench.tables.across.mixes import groups_of, steady_mix
from skewbench.tables.titles import UNTREATED

Row = dict[str, Any]
Members = dict[tuple[str, str], Array]  # for each band, whether each dataset is in it


@dataclass(frozen=True)
class _Selection:
    """Methods whose differences from their baselines are averaged on each dataset."""

    names: dict[str, str]  # its model, group and technique in the table
    pairs: Array  # positions among the pairs of one baseline
    datasets: Array  # whether each one counts


@dataclass(frozen=True)
class _Means:
    """The arrays have an entry for each band and selection."""

    pooled: Pooled
    fails_often: Array
    columns: dict[str, Array]


def overall_rows(effects: Effects) -> Iterator[Row]:
    """Rebalancing as a whole. That is one comparison, so few sources can settle it."""
    everywhere = {(ALL, ALL): np.ones(len(effects.grid.datasets), dtype=bool)}
    for named, pairs, selections in _by_baseline(effects):
        for whole in (each for each in selections if each.names == {"group": REBALANCING}):
            means = _means(effects, pairs, [whole], everywhere)
            row = {name: values.item() for name, values in means.columns.items()}
            verdict = "better" if row["difference"] * effects.metric.direction > 0 else "worse"
            is_shown = row["low"] > 0 or row["high"] < 0
            yield named | row | {"verdict": verdict if is_shown else "unclear"}


def band_rows(effects: Effects, datasets: pd.DataFrame) -> Iterator[Row]:
    """`datasets` is the table of that name."""
    members = dict(_members(datasets.set_index("dataset").reindex(effects.grid.datasets)))
    for named, pairs, selections in _by_baseline(effects):
        yield from (named | row for row in _rows(effects, pairs, selections, members))


def _by_baseline(effects: Effects) -> Iterator[tuple[Row, Array, list[_Selection]]]:
    baselines = effects.techniques[effects.planned[:, 1]]
    for baseline in dict.fromkeys(baselines.tolist()):
        pairs = effects.planned[baselines == baseline]
        if selections := list(_selections(effects, pairs[:, 0], baseline)):
            yield {"metric": effects.grid.metric, "baseline": baseline}, pairs, selections


def _members(datasets: pd.DataFrame) -> Iterator[tuple[tuple[str, str], Array]]:
    """For each band that has any, which datasets are in it."""
    for band in BANDS:
        inside = np.ones(len(datasets), dtype=bool)
        if band.by != ALL:
            inside = datasets[band.by].between(band.start, band.end, "left").to_numpy()
        if inside.any():
            yield (band.by, band.name), inside


def _selections(effects: Effects, methods: Array, baseline: str) -> Iterator[_Selection]:
    """`methods` has the place in the grid of each pair's method."""
    grid, entries = effects.grid, {each.name: each for each in effects.study.technique_variants()}
    techniques, models = np.array(grid.methods)[methods].T
    groups = [groups_of(entries[name], m) for name, m in zip(techniques, models, strict=True)]
    for group in sorted({name for names in groups for name in names}):
        pairs = np.flatnonzero([group in names for names in groups])
        datasets, usual = steady_mix(grid.tried[:, methods[pairs]])
        pairs = pairs[usual]
        yield _Selection({"group": group}, pairs, datasets)
        if group == REBALANCING:
            for model in dict.fromkeys(models[pairs].tolist()):
                own = pairs[models[pairs] == model]
                yield _Selection({"group": group, "model": model}, own, datasets)
    if baseline == UNTREATED:
        everywhere = np.ones(len(grid.datasets), dtype=bool)
        for name in dict.fromkeys(techniques.tolist()):
            if not entries[name].is_floor:
                yield _Selection(
                    {"technique": name}, np.flatnonzero(techniques == name), everywhere
                )


def _means(
    effects: Effects, pairs: Array, selections: list[_Selection], members: Members
) -> _Means:
    grid, (ours, theirs) = effects.grid, pairs.T
    counts = np.column_stack([m & each.datasets for m in members.values() for each in selections])

    def averaged(values: Array) -> Array:
        means = np.hstack([_mean_of_methods(values[:, each.pairs]) for each in selections])
        return np.where(counts, np.tile(means, len(members)), np.nan)

    of_pairs = grid.scores[:, ours] - grid.scores[:, theirs]
    differences = averaged(of_pairs)
    doubts = averaged(np.where(np.isnan(of_pairs), np.nan, effects.doubts(ours, theirs)))
    pooled = effects.pooled(differences, doubts)
    low, high = effects.bounded(pooled.interval())
    failures = grid.by_source(averaged(np.where(grid.tried, grid.failed, np.nan)[:, ours]))
    fails_often = np.nansum(failures, axis=0) > MOST_FAILED * (~np.isnan(failures)).sum(axis=0)
    gains = grid.by_source(differences).round(12) * effects.metric.direction
    failed = np.column_stack([grid.failed[:, ours[each.pairs]].sum(axis=1) for each in selections])
    columns = {
        "methods": np.tile([len(each.pairs) for each in selections], len(members)),
        "difference": pooled.mean,
        "low": low,
        "high": high,
        "datasets": (~np.isnan(differences)).sum(axis=0),
        "sources": pooled.sources,
        "wins": (gains > 0).sum(axis=0),
        "ties": (gains == 0).sum(axis=0),
        "losses": (gains < 0).sum(axis=0),
        "failed": (np.tile(failed, len(members)) * counts).sum(axis=0),
    }
    return _Means(pooled, fails_often, columns)


def _mean_of_methods(values: Array) -> Array:
    """Datasets x 1, over the methods that have a value there."""
    counts = (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.nansum(values, axis=1, keepdims=True) / np.where(counts, counts, np.nan)


def _rows(
    effects: Effects, pairs: Array, selections: list[_Selection], members: Members
) -> Iterator[Row]:
    cells = [(band, selection) for band in members for selection in selections]
    means = _means(effects, pairs, selections, members)
    pooled, is_enough = means.pooled, means.pooled.sources >= FEWEST_IN_A_BAND
    # The few rows of rebalancing as a whole are not made to pay for the many others.
    is_main = np.array([_is_main(band[0], each.names) for band, each in cells])
    main, others = (
        effects.bounded(pooled.interval(max((kind & is_enough).sum(), 1)))
        for kind in (is_main, ~is_main)
    )
    low, high = np.where(is_main, main, others)
    ahead = pooled.mean * effects.metric.direction > 0
    low = np.where(ahead & means.fails_often, np.minimum(low, 0), low)
    high = np.where(ahead & means.fails_often, np.maximum(high, 0), high)
    differs = (low > 0) | (high < 0)
    columns = means.columns | {"adjusted_low": low, "adjusted_high": high}
    for name in ("difference", "low", "high", "adjusted_low", "adjusted_high"):
        columns[name] = np.where(is_enough, columns[name], np.nan)
    columns["verdict"] = np.select(
        [~is_enough, differs & ahead, differs], ["too_few", "better", "worse"], "unclear"
    )
    listed = {name: values.tolist() for name, values in columns.items()}
    for n, ((by, band), selection) in enumerate(cells):
        named = {"by": by, "band": band, **selection.names}
        yield named | {name: values[n] for name, values in listed.items()}


def _is_main(by: str, names: dict[str, str]) -> bool:
    """Rebalancing as a whole, either in one band or for one model."""
    return names.get("group") == REBALANCING and (by == ALL or "model" not in names)
