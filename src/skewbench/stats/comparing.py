"""Paired differences between methods, and the verdicts on them."""

from dataclasses import dataclass

import numpy as np

from skewbench.metrics.scorer import Predictions
from skewbench.stats.estimates import Design, Evaluation, Runs
from skewbench.stats.intervals import Spread
from skewbench.study.metrics import METRICS
from skewbench.study.schema import Study

_FEWEST_DECISION_UNITS = 20


@dataclass(frozen=True)
class Rules:
    level: float = 0.95
    margin: float = 0.01
    relative_margin: float = 0.05

    @classmethod
    def of(cls, study: Study) -> "Rules":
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


def comparable(method: Evaluation, metric: str) -> bool:
    """A mean over only the seeds that succeeded could flatter, so it gets no verdict."""
    return method.complete and metric in method.metrics and len(method.metrics[metric].shifts) > 0


def compare(
    method: Evaluation, baseline: Evaluation, metric: str, design: Design, rules: Rules, family: int
) -> Comparison:
    """`family` is the number of comparisons that the verdict must allow for."""
    if not comparable(method, metric) or not comparable(baseline, metric):
        return Comparison()
    ours, theirs, about = method.metrics[metric], baseline.metrics[metric], METRICS[metric]
    shifts = ours.shifts - theirs.baseline_shifts
    if about.kind == "ranking" and method.ordering == baseline.ordering and not about.mean_of:
        shifts = np.zeros_like(shifts)
    elif (
        about.kind == "ranking" and np.ptp(shifts) < 1e-12 and method.ordering != baseline.ordering
    ):
        # Both are perfect on these rows, which does not make them equal: take them as unpaired.
        shifts = ours.shifts - np.roll(theirs.shifts, 1)
    if metric == "roc_auc":
        # A few easy minority rows would hide how differently two methods place the hard ones.
        shifts = shifts + method.stand_ins - baseline.stand_ins
    # In a smaller class, imagined rows that may disagree already widen a difference of decisions.
    units = max(design.units.min(), _FEWEST_DECISION_UNITS if about.kind == "decision" else 0)
    gaps = np.round(ours.scores - theirs.scores, 12) + 0.0
    spread = Spread.of(gaps, np.round(shifts, 12), design, units, rules.level)
    reach = about.bounds[1] - about.bounds[0]
    low, high, adjusted_low, adjusted_high = np.clip(
        [*spread.interval(), *spread.interval(family)], -reach, reach
    ).tolist()
    # Losses have no natural scale: a Brier score of 0.01 is large at a prevalence of 0.2%.
    margin = rules.margin if about.direction > 0 else rules.relative_margin * abs(theirs.mean)
    if adjusted_low > 0 or adjusted_high < 0:
        verdict = "better" if spread.mean * about.direction > 0 else "worse"
    else:
        verdict = "equivalent" if max(-adjusted_low, adjusted_high) <= margin else "unclear"
    return Comparison(spread.mean, low, high, verdict, adjusted_low, adjusted_high, margin)


def at_same_alerts(method: Runs, baseline: Runs, minority: int) -> Runs:
    """The two-class baseline with its threshold moved until it flags as many rows as the method."""

    def matched(ours: Predictions | None, theirs: Predictions | None) -> Predictions | None:
        if ours is None or theirs is None or theirs.scores is None:
            return None
        tie_break = np.random.default_rng(0).permutation(len(ours.classes))
        order = np.lexsort([tie_break, -theirs.scores[:, minority]])
        classes = np.full(len(order), 1 - minority, dtype=np.int16)
        classes[order[: (ours.classes == minority).sum()]] = minority
        return Predictions(classes)

    return [list(map(matched, *pair)) for pair in zip(method, baseline, strict=True)]
