"""One verdict on each pair of methods across sources, and the rows of effects.csv."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import cast

import numpy as np

from skewbench.arrays import Array
from skewbench.stats.across.pooling import Pooled
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.schema import Study
from skewbench.tables.across.across_tables import EffectRow
from skewbench.tables.across.focus import rival_pairs
from skewbench.tables.across.ranks import Ranking
from skewbench.tables.across.score_grid import ScoreGrid
from skewbench.tables.one_dataset.scoring import baseline_pairs

Columns = dict[str, Array]  # of effects.csv, with a value for each pair

MOST_FAILED = 0.25  # past this share of the sources, the rest could flatter a method
_PLANNED_SHARE = 0.8
_PAIRS_AT_ONCE = 4096


class Effects:
    """On one metric. Pairs are rows of two places in the grid: a method's and its baseline's.

    The chance of a false verdict is shared among all pairs that a table or a diagram shows. Most
    of it goes to the planned pairs: a method and its baseline, and the focus and a rival.
    """

    def __init__(self, study: Study, grid: ScoreGrid, rankings: Sequence[Ranking]) -> None:
        self.study, self.grid, self.metric = study, grid, METRICS[grid.metric]
        self.techniques = np.array([technique for technique, _ in grid.methods])
        self.planned = np.array(list(self._planned_pairs()), dtype=int).reshape(-1, 2)
        self.with_rivals = np.array(list(self._rival_pairs()), dtype=int).reshape(-1, 2)
        self.mean_ranks = np.full(len(grid.methods), np.nan)
        for ranking in rankings:
            self.mean_ranks[ranking.columns] = ranking.mean_ranks
        self.planned_family, self.other_family = self._families(rankings)
        self.against_baselines = self._compare(self.planned, self.planned_family)

    @cached_property
    def against_rivals(self) -> Columns:
        return self._compare(self.with_rivals, self.planned_family)

    def rows(self) -> Iterator[EffectRow]:
        methods = self.grid.methods
        columns = {name: values.tolist() for name, values in self.against_baselines.items()}
        for n, (ours, theirs) in enumerate(self.planned):
            yield cast(EffectRow, {name: values[n] for name, values in columns.items()}) | {
                "technique": methods[ours][0],
                "model": methods[ours][1],
                "metric": self.grid.metric,
                "baseline": methods[theirs][0],
                "baseline_model": methods[theirs][1],
                "among": self.grid.among[ours],
            }

    def verdicts_among(self, ranking: Ranking) -> Array:
        """A matrix of each ranked method against each."""
        verdicts = np.full((len(self.grid.methods),) * 2, "unclear", dtype="U10")
        pairs = np.array(list(combinations(ranking.columns, 2)))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            _enter(verdicts, some, self._compare(some, self.other_family)["verdict"])
        _enter(verdicts, self.with_rivals, self.against_rivals["verdict"])
        _enter(verdicts, self.planned, self.against_baselines["verdict"])
        return verdicts[np.ix_(ranking.columns, ranking.columns)]

    def _families(self, rankings: Sequence[Ranking]) -> tuple[float, float]:
        """Bonferroni's number of comparisons, for a planned pair and for any other."""
        # Methods with the same scores, such as one model at two thresholds, make one comparison.
        results = [scores.tobytes() for scores in self.grid.scores.round(12).T]

        def distinct(pairs: Iterable[Sequence[int]]) -> set[frozenset[bytes]]:
            return {
                frozenset((results[a], results[b])) for a, b in pairs if results[a] != results[b]
            }

        planned = distinct(self.planned.tolist() + self.with_rivals.tolist())
        ranked = (pair for each in rankings for pair in combinations(each.columns.tolist(), 2))
        few, others = max(len(planned), 1), len(distinct(ranked) - planned)
        share = max(_PLANNED_SHARE, few / (few + others))
        return few / share, others / (1 - share) if others else few

    def _planned_pairs(self) -> Iterator[tuple[int, int]]:
        grid, study = self.grid, self.study
        tuned = [each.name for each in study.technique_variants() if each.only_moves_threshold]
        place = {key: n for n, key in enumerate(grid.methods)}
        scored = ~np.isnan(grid.scores)
        for baseline in dict.fromkeys([*study.all_baselines, *tuned[:1]]):
            for method, other in baseline_pairs(study, grid.methods, baseline):
                ours, theirs = place[method], place[other]
                if (grid.tried[:, ours] & scored[:, theirs]).any():
                    yield ours, theirs

    def _rival_pairs(self) -> Iterator[list[int]]:
        for pair in rival_pairs(self.study, self.grid.methods):
            places = [self.grid.methods.index(key) for key in pair]
            if self.grid.tried[:, places].all(axis=1).any():
                yield places

    def _compare(self, pairs: Array, family: float) -> Columns:
        grid, (ours, theirs) = self.grid, pairs.T
        differences = grid.scores[:, ours] - grid.scores[:, theirs]
        both = ~np.isnan(differences)
        doubts = np.where(both, self.doubts(ours, theirs), np.nan)
        pooled = self.pooled(differences, doubts)
        gains = grid.by_source(differences).round(12) * self.metric.direction
        low, high = self.bounded(pooled.interval())
        found = {
            "difference": pooled.mean,
            "low": low,
            "high": high,
            "margin": np.full(len(pairs), self.study.margin),
            "datasets": both.sum(axis=0),
            "sources": pooled.sources,
            "wins": (gains > 0).sum(axis=0),
            "ties": (gains == 0).sum(axis=0),
            "losses": (gains < 0).sum(axis=0),
        }
        is_close = np.ones(len(pairs), dtype=bool)
        if self.metric.has_relative_margin:
            sizes = [np.where(both, np.abs(grid.scores[:, side]), np.nan) for side in pairs.T]
            usual = [self.pooled(size, doubts).mean for size in sizes]
            found["margin"] = self.study.relative_margin * np.minimum(*usual)
            # A dataset with small losses has little say in a mean, however much they grow there.
            scale = np.maximum((sizes[0] + sizes[1]) / 2, 1e-100)
            relative = self.pooled(differences / scale, np.minimum(doubts / scale, 2))
            is_close = np.abs(relative.interval(family)).max(axis=0) <= self.study.relative_margin
            if self.metric.direction < 0:
                found |= _as_shares_of_the_baseline(relative)
        return found | self._judge(pairs, pooled, family, found["margin"], is_close)

    def _judge(
        self, pairs: Array, pooled: Pooled, family: float, margin: Array, is_close: Array
    ) -> Columns:
        grid, (ours, theirs), direction = self.grid, pairs.T, self.metric.direction
        shared = grid.tried[:, ours] & grid.tried[:, theirs]
        ours_fails, theirs_fails = (self._fails_often(side, shared) for side in (ours, theirs))
        ahead = pooled.mean * direction > 0
        # Mean ranks are drawn beside the verdicts, which must not run against them.
        among = np.array(grid.among)
        behind_by = self.mean_ranks[ours] - self.mean_ranks[theirs]
        disputed = (among[ours] == among[theirs]) & (np.where(ahead, behind_by, -behind_by) >= 0)
        withheld = disputed | np.where(ahead, ours_fails, theirs_fails)
        low, high = self.bounded(pooled.interval(family))
        low = np.where(withheld, np.minimum(low, 0), low)
        high = np.where(withheld, np.maximum(high, 0), high)
        is_close = is_close & (np.maximum(-low, high) <= margin) & ~ours_fails & ~theirs_fails
        differs = (low > 0) | (high < 0)
        # The largest of the plain ends covers the largest true gain, so a bound is not adjusted.
        plain = pooled.interval()
        adjusted_gain, gain = (high, plain[1]) if direction > 0 else (0.0 - low, 0.0 - plain[0])
        return {
            "verdict": np.select(
                [differs & ahead, differs, is_close], ["better", "worse", "equivalent"], "unclear"
            ),
            "adjusted_low": low,
            "adjusted_high": high,
            "gain_at_most": np.minimum(adjusted_gain, np.maximum(gain, 0)),
            "p_value": np.maximum(pooled.p_value(family), withheld),
            "failed": (shared & grid.failed[:, pairs].any(axis=2)).sum(axis=0),
        }

    def _fails_often(self, methods: Array, shared: Array) -> Array:
        shares = self.grid.by_source(np.where(shared, self.grid.failed[:, methods], np.nan))
        return np.nansum(shares, axis=0) > MOST_FAILED * (~np.isnan(shares)).sum(axis=0)

    def pooled(self, values: Array, doubts: Array) -> Pooled:
        # The datasets of a source may share their test rows, so their doubts do not cancel.
        return Pooled.of(self.grid.by_source(values), self.grid.by_source(doubts), self.study.level)

    def doubts(self, ours: Array, theirs: Array) -> Array:
        """Where a dataset has no interval for a pair, that of two independent parts stands in."""
        grid = self.grid
        doubts = np.hypot(grid.score_doubts[:, ours], grid.score_doubts[:, theirs])
        if "none" in grid.doubts_against:
            from_none = np.where(self.techniques == "none", 0, grid.doubts_against["none"])
            first, second = from_none[:, ours], from_none[:, theirs]
            doubts = np.fmax(np.fmin(doubts, np.hypot(first, second)), np.abs(first - second))
        for baseline, measured in grid.doubts_against.items():
            for method, other in ((theirs, ours), (ours, theirs)):
                applies = (self.techniques[other] == baseline) & ~np.isnan(measured[:, method])
                doubts = np.where(applies, measured[:, method], doubts)
        return doubts

    def bounded(self, interval: tuple[Array, Array]) -> tuple[Array, Array]:
        widest = self.metric.bounds[1] - self.metric.bounds[0]
        return np.maximum(interval[0], -widest), np.minimum(interval[1], widest)


def _as_shares_of_the_baseline(relative: Pooled) -> Columns:
    """From shares of the two losses' mean, which stay finite when one of them is 0."""
    shares = np.maximum([relative.mean, *relative.interval()], -2)
    shares = 2 * shares / np.where(shares < 2, 2 - shares, np.nan)
    return dict(zip(("relative", "relative_low", "relative_high"), shares, strict=True))


def _enter(verdicts: Array, pairs: Array, found: Array) -> None:
    verdicts[pairs[:, 0], pairs[:, 1]] = found
    opposite = np.select([found == "better", found == "worse"], ["worse", "better"], found)
    verdicts[pairs[:, 1], pairs[:, 0]] = opposite
