"""Mean effects of many methods: overall.csv, and by kind of data and by model, bands.csv."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, nan

import numpy as np
import pandas as pd

from skewbench.arrays import Array
from skewbench.stats.across.pooling import PooledMean
from skewbench.stats.verdicts import including_zero, verdict
from skewbench.study.catalogue.methods import OWN_MODEL, family_of
from skewbench.study.entries import Technique
from skewbench.study.pairing import UNTREATED
from skewbench.table_rows import KeyText, Verdict
from skewbench.tables.across.pooled_pairs import Columns, PooledPairs, SourceCounts, by_row
from skewbench.tables.across.scored_study import ScoredStudy, StudyTable

ALL = "all"
REBALANCING = "rebalancing"  # the group of methods that rebalance, and do nothing after the fit
FEWEST_IN_A_STUDY, FEWEST_IN_A_BAND = 6, 5  # sources
# A group's means in different bands are comparable only if they cover nearly the same methods.
# So a dataset must have run this share of the group, and a method this share of the datasets.
_LEAST_SHARE_OF_METHODS = 0.5
_LEAST_SHARE_OF_DATASETS = 0.9


@dataclass(frozen=True)
class Band:
    """A kind of data that effects are pooled within. The limits are fixed in advance."""

    by: str  # a column of datasets.csv
    name: str
    title: str
    start: float = 0
    end: float = inf  # not included

    def holds(self, datasets: pd.DataFrame) -> Array:
        """For each row of datasets.csv, whether it is in this band."""
        if self.by == ALL:
            return np.ones(len(datasets), dtype=bool)
        return datasets[self.by].between(self.start, self.end, "left").to_numpy()

    def keys(self, group: str = REBALANCING, technique: str = "", model: str = "") -> list[str]:
        """The last key columns of its row for some methods."""
        return [self.by, self.name, "" if technique else group, technique, model]


LIMITS = (
    Band(ALL, ALL, "all datasets"),
    Band("imbalance_ratio", "under 3", "a ratio under 3", 0, 3),
    Band("imbalance_ratio", "3 to 10", "a ratio of 3 to 10", 3, 10),
    Band("imbalance_ratio", "10 to 30", "a ratio of 10 to 30", 10, 30),
    Band("imbalance_ratio", "30 or more", "a ratio of 30 or more", 30),
    Band("minority_rows", "under 30", "under 30 cases", 0, 30),
    Band("minority_rows", "30 to 100", "30 to 100 cases", 30, 100),
    Band("minority_rows", "100 to 300", "100 to 300 cases", 100, 300),
    Band("minority_rows", "300 or more", "300 cases or more", 300),
    Band("classes", "2", "two classes", 2, 3),
    Band("classes", "3 or more", "three classes or more", 3),
)


@dataclass
class MeanEffect:
    methods: float = nan
    difference: float = nan
    low: float = nan
    high: float = nan
    verdict: Verdict = ""


@dataclass
class _OverallKeys:
    metric: KeyText
    baseline: KeyText


@dataclass
class OverallRow(SourceCounts, MeanEffect, _OverallKeys):
    pass


@dataclass
class _BandKeys(_OverallKeys):
    by: KeyText
    band: KeyText
    group: KeyText
    technique: KeyText
    model: KeyText


@dataclass
class BandRow(SourceCounts, MeanEffect, _BandKeys):
    adjusted_low: float = nan
    adjusted_high: float = nan

    @property
    def is_known(self) -> bool:
        return self.verdict != "too_few"


@dataclass(frozen=True)
class _Selection:
    """Methods whose differences from their baselines are averaged on each dataset."""

    pairs: Array  # positions among the pairs of one baseline
    datasets: Array  # whether each one counts
    group: str = ""
    technique: str = ""
    model: str = ""


def overall_rows(scored: ScoredStudy) -> Iterator[OverallRow]:
    """Rebalancing as a whole. That is one comparison, so its interval is not adjusted."""
    for pairs, baseline, places, selections in _by_baseline(scored):
        everywhere = np.ones(len(pairs.grid.datasets), dtype=bool)
        for whole in (each for each in selections if each.group == REBALANCING and not each.model):
            columns, _, _ = _means(pairs, places, [whole], [everywhere])
            columns["verdict"] = verdict(columns["low"], columns["high"], pairs.metric.direction)
            yield from (OverallRow(pairs.grid.metric, baseline, **row) for row in by_row(columns))


def band_rows(scored: ScoredStudy) -> Iterator[BandRow]:
    if len({row.source for row in scored.sources}) < FEWEST_IN_A_STUDY:
        return
    for pairs, baseline, places, selections in _by_baseline(scored):
        facts = scored.frames["datasets"].set_index("dataset").reindex(pairs.grid.datasets)
        members = {band: inside for band in LIMITS if (inside := band.holds(facts)).any()}
        cells = [(band, selection) for band in members for selection in selections]
        columns, pooled, fails_often = _means(pairs, places, selections, list(members.values()))
        is_enough = pooled.sources >= FEWEST_IN_A_BAND
        # The few main rows are one Bonferroni family, and the many others another.
        is_main = np.array([_is_main(*cell) for cell in cells])
        main, others = (
            pairs.bounded(pooled.interval(max((family & is_enough).sum(), 1)))
            for family in (is_main, ~is_main)
        )
        low, high = np.where(is_main, main, others)
        is_ahead = pooled.mean * pairs.metric.direction > 0
        low, high = including_zero(low, high, is_ahead & fails_often)
        columns |= {"adjusted_low": low, "adjusted_high": high}
        for name in ("difference", "low", "high", "adjusted_low", "adjusted_high"):
            columns[name] = np.where(is_enough, columns[name], np.nan)
        verdicts = verdict(low, high, pairs.metric.direction)
        columns["verdict"] = np.where(is_enough, verdicts, "too_few")
        for (band, each), row in zip(cells, by_row(columns), strict=True):
            names = band.by, band.name, each.group, each.technique, each.model
            yield BandRow(pairs.grid.metric, baseline, *names, **row)


def _is_main(band: Band, selection: _Selection) -> bool:
    """Rebalancing as a whole, either in one band or for one model."""
    return selection.group == REBALANCING and (band.by == ALL or not selection.model)


def _by_baseline(scored: ScoredStudy) -> Iterator[tuple[PooledPairs, str, Array, list[_Selection]]]:
    """For each metric and baseline: the pairs' places in the grid, and what to average."""
    for pairs in scored.by_metric:
        baselines = pairs.techniques[pairs.planned[:, 1]]
        for baseline in dict.fromkeys(baselines.tolist()):
            places = pairs.planned[baselines == baseline]
            if selections := list(_selections(pairs, places[:, 0], baseline)):
                yield pairs, baseline, places, selections


def _groups_of(technique: Technique, model: str) -> list[str]:
    """Ensembles, thresholds and calibration stay out of `REBALANCING`: their effect is mixed with
    that of another model, or of the step after the fit.
    """
    family = family_of(technique.use)
    if family == "baseline":
        return []
    if technique.moves_threshold or technique.threshold:
        return ["thresholded"]
    if technique.calibrate:
        return ["calibrated"]
    return [family] if model == OWN_MODEL else [REBALANCING, family]


def _selections(pairs: PooledPairs, methods: Array, baseline: str) -> Iterator[_Selection]:
    """`methods` has the place in the grid of each pair's method."""
    grid, entries = pairs.grid, {each.name: each for each in pairs.study.technique_variants()}
    techniques, models = np.array(grid.methods)[methods].T
    groups = [_groups_of(entries[name], m) for name, m in zip(techniques, models, strict=True)]
    for group in sorted({name for names in groups for name in names}):
        chosen = np.flatnonzero([group in names for names in groups])
        tried = grid.tried[:, methods[chosen]]
        datasets = tried.sum(axis=1) >= _LEAST_SHARE_OF_METHODS * tried.sum(axis=1).max()
        shares = tried[datasets].mean(axis=0)
        chosen = chosen[shares >= _LEAST_SHARE_OF_DATASETS * shares.max()]
        yield _Selection(chosen, datasets, group)
        if group == REBALANCING:
            for model in dict.fromkeys(models[chosen].tolist()):
                yield _Selection(chosen[models[chosen] == model], datasets, group, model=model)
    if baseline == UNTREATED:
        everywhere = np.ones(len(grid.datasets), dtype=bool)
        for name in dict.fromkeys(techniques.tolist()):
            if not entries[name].is_floor:
                yield _Selection(np.flatnonzero(techniques == name), everywhere, technique=name)


def _means(
    pairs: PooledPairs, places: Array, selections: list[_Selection], bands: list[Array]
) -> tuple[Columns, PooledMean, Array]:
    """For each band (a mask of datasets) and selection: the columns that both tables have, the
    pooled mean difference, and whether the methods fail often.
    """
    grid, (ours, theirs) = pairs.grid, places.T
    counted = np.column_stack([band & each.datasets for band in bands for each in selections])

    def averaged(values: Array) -> Array:
        means = np.hstack([_mean_of_methods(values[:, each.pairs]) for each in selections])
        return np.where(counted, np.tile(means, len(bands)), np.nan)

    differences, half_widths = map(averaged, pairs.differences(ours, theirs))
    pooled, columns = pairs.summarised(differences, half_widths)
    failed = np.column_stack([grid.failed[:, ours[each.pairs]].sum(axis=1) for each in selections])
    columns["methods"] = np.tile([len(each.pairs) for each in selections], len(bands))
    columns["failed"] = (np.tile(failed, len(bands)) * counted).sum(axis=0)
    failures = averaged(np.where(grid.tried, grid.failed, np.nan)[:, ours])
    return columns, pooled, pairs.fails_often(failures)


def _mean_of_methods(values: Array) -> Array:
    """Datasets x 1, over the methods that have a value there."""
    counts = (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.nansum(values, axis=1, keepdims=True) / np.where(counts, counts, np.nan)


OVERALL = StudyTable("overall", OverallRow, overall_rows)
BANDS = StudyTable("bands", BandRow, band_rows)
