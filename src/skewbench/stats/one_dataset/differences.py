"""Paired differences between methods, and the one verdict on each pair."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.stats import irwinhall

from skewbench.arrays import Array
from skewbench.stats import verdicts
from skewbench.stats.one_dataset.design import Design
from skewbench.stats.one_dataset.estimates import Evaluation
from skewbench.stats.one_dataset.intervals import Spread
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS, Metric, leading
from skewbench.study.schema import Study

_HARD_ROWS = 6  # measured: they lie where two methods differ more than they do on most rows
_NEARLY_NORMAL = 200  # uniform numbers in a sum


@dataclass(frozen=True)
class Rules:
    level: float = 0.95
    margin: float = 0.01
    relative_margin: float = 0.05

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(study.level, study.margin, study.relative_margin)


@dataclass(frozen=True)
class Comparison:
    difference: float = np.nan
    low: float = np.nan
    high: float = np.nan
    verdict: str = "unclear"
    adjusted_low: float = np.nan
    adjusted_high: float = np.nan
    margin: float = np.nan
    gain_at_most: float = np.nan

    def reversed(self, direction: int) -> "Comparison":
        return replace(
            self,
            difference=0.0 - self.difference,
            low=0.0 - self.high,
            high=0.0 - self.low,
            verdict=str(verdicts.opposite(self.verdict)),
            adjusted_low=0.0 - self.adjusted_high,
            adjusted_high=0.0 - self.adjusted_low,
        ).with_bound(direction)

    def with_bound(self, direction: int) -> "Comparison":
        plain, adjusted = (self.low, self.high), (self.adjusted_low, self.adjusted_high)
        return replace(self, gain_at_most=float(verdicts.gain_at_most(plain, adjusted, direction)))


def comparable(method: Evaluation, metric: str) -> bool:
    """A mean over only the seeds that succeeded could flatter, so it gets no verdict."""
    return method.complete and metric in method.metrics


def difference_of(
    method: Evaluation, baseline: Evaluation, metric: str, design: Design, level: float
) -> Spread:
    about, ours, theirs = METRICS[metric], method.metrics[metric], baseline.metrics[metric]
    same_scores = method.scores_digest and method.scores_digest == baseline.scores_digest
    reads_decisions = about.kind in ("decision", "own")
    if same_scores and (
        not reads_decisions or method.decisions_digest == baseline.decisions_digest
    ):
        # One model twice: even the imagined rows would meet both alike.
        return Spread(
            about, design, level, ours, replace(ours, shifts=ours.shifts[::-1], seed_noise=0)
        )
    unseen = _unseen_variance(method, baseline, about, design) if about.kind == "ranking" else 0.0
    gap = method.gaps_within_folds.get(metric, 0) - baseline.gaps_within_folds.get(metric, 0)
    return Spread(about, design, level, ours, theirs, unseen, round(gap, 12))


def _unseen_variance(
    method: Evaluation, baseline: Evaluation, about: Metric, design: Design
) -> float:
    """A few easy minority rows would hide how differently two methods place the hard ones.

    So one more is imagined, which they place as differently as they do the rows that were seen.
    """
    if method.is_constant or baseline.is_constant:
        return 0.0  # the other's own imagined rows are then in the difference
    (ours, our_ties), (theirs, their_ties) = method.places, baseline.places
    distance = float(np.mean((ours - theirs) ** 2 + (our_ties**2 + their_ties**2) / 12))
    variance = about.weight_of_top * np.sqrt(distance) or _HARD_ROWS * distance
    classes = design.scoring.classes if about.mean_of else 1
    return float(variance * (design.share_of_an_imagined_row / classes) ** 2)


def compare(
    method: Evaluation, baseline: Evaluation, metric: str, design: Design, rules: Rules, family: int
) -> Comparison:
    """`family` is the number of comparisons that the verdict must allow for."""
    if not comparable(method, metric) or not comparable(baseline, metric):
        return Comparison()
    about, spread = METRICS[metric], difference_of(method, baseline, metric, design, rules.level)
    low, high = spread.interval()
    wider = spread.interval(family)
    margin = rules.margin
    if about.has_relative_margin:
        margin = rules.relative_margin * abs(baseline.metrics[metric].mean)
    adjusted = min(wider[0], low), max(wider[1], high)
    return judged(spread.mean, (low, high), adjusted, margin, about.direction)


def ranks_above_chance(method: Evaluation, design: Design, level: float, family: int) -> bool:
    """Mann and Whitney's test of its ROC AUC, as one of `family` tests.

    Scores that say nothing have a known spread, so this needs far fewer rows than an interval.
    Their AUC is a mean of one uniform place for each rare row. A normal distribution in its stead
    reaches so far past 1 that five perfectly ranked rows could not pass.
    """
    metric, units = leading("roc_auc", design.scoring.classes), design.class_units
    if not comparable(method, metric) or len(units) < 2:
        return False
    spread = design.widening * math.sqrt(_variance_by_chance(units))
    places = min(math.ceil(units.sum() - units.max()), _NEARLY_NORMAL)
    half_a_step = 0.5 / (units.min() * (units.sum() - units.min()))  # an AUC counts pairs
    excess = (method.metrics[metric].mean - half_a_step - 0.5) / spread * math.sqrt(places / 12)
    return bool(
        irwinhall.cdf(places / 2 - excess, places) < verdicts.bonferroni_tail(level, family)
    )


def _variance_by_chance(units: Array) -> float:
    """Of the mean of each class's ROC AUC, from the classes' independent rows.

    Two classes' AUCs are taken to be as correlated as belonging to them is, which is the most that
    they can be. With two classes in all, they are one AUC.
    """
    others = units.sum() - units
    spreads, odds = np.sqrt((units.sum() + 1) / (12 * units * others)), np.sqrt(units / others)
    correlations = np.outer(odds, odds)
    np.fill_diagonal(correlations, 1)
    return float(spreads @ correlations @ spreads) / len(units) ** 2


def judged(
    difference: float,
    plain: tuple[float, float],
    adjusted: tuple[float, float],
    margin: float,
    direction: int,
) -> Comparison:
    """The adjusted interval decides."""
    verdict = str(verdicts.verdict(*adjusted, direction, margin))
    return Comparison(difference, *plain, verdict, *adjusted, margin).with_bound(direction)


class Pairs:
    """Every pair of a dataset's methods has one comparison, whichever table asks for it.

    The chance of a false verdict on a metric is shared among all pairs, because the best method is
    picked after seeing them all. Half of it goes to the few `planned` pairs of a method and its
    baseline, which keeps those intervals narrow. On metrics of the top scores, whose far tails are
    cautious, a pair with a constant answer is judged as those are; a mean over classes has no
    such tails.
    """

    def __init__(
        self,
        methods: Mapping[Key, Evaluation],
        planned: Sequence[tuple[Key, Key]],
        design: Design,
        rules: Rules,
        others: int = 0,
    ) -> None:
        """`others` counts the published methods, which have no predictions but are compared too."""
        self.methods, self.design, self.rules = methods, design, rules
        self._planned: set[tuple[Key, Key]] = set()
        for method, baseline in planned:
            if (baseline, method) not in self._planned:
                self._planned.add((method, baseline))
        every, few = math.comb(len(methods) + others, 2), len(self._planned)
        self.planned_family = min(2 * few, every)
        self.other_family = max(2 * (every - few), every) if few else every
        self._known: dict[tuple[Key, Key, str], Comparison] = {}

    def compare(self, method: Key, baseline: Key, metric: str) -> Comparison:
        is_planned = (method, baseline) in self._planned
        if not is_planned and ((baseline, method) in self._planned or baseline > method):
            return self.compare(baseline, method, metric).reversed(METRICS[metric].direction)
        if (method, baseline, metric) not in self._known:
            with_floor = self.methods[method].is_constant or self.methods[baseline].is_constant
            about = METRICS[metric]
            is_spared = with_floor and about.weight_of_top > 0 and not about.mean_of
            family = self.planned_family if is_planned or is_spared else self.other_family
            self._known[method, baseline, metric] = compare(
                self.methods[method],
                self.methods[baseline],
                metric,
                self.design,
                self.rules,
                family,
            )
        return self._known[method, baseline, metric]
