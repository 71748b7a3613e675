"""The calibration curve and the decision curve, over all folds, with their bands."""

from collections.abc import Iterator

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics.scorer import Predictions
from skewbench.stats.one_dataset.design import Design
from skewbench.stats.one_dataset.estimates import Runs, estimate
from skewbench.stats.one_dataset.intervals import Spread
from skewbench.study.catalogue.metrics import METRICS
from skewbench.tables.one_dataset.dataset_tables import CalibrationRow, DecisionCurveRow

_FEWEST_BINS, _MOST_BINS, _MINORITY_ROWS_A_BIN = 4, 12, 5
_THRESHOLDS = (
    0.001,
    0.002,
    0.005,
    0.01,
    0.02,
    0.03,
    0.05,
    0.075,
    0.1,
    0.15,
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
    0.6,
    0.7,
    0.8,
)


def calibration_curve(runs: Runs, design: Design, level: float) -> Iterator[CalibrationRow]:
    minority, done = design.scoring.minority, [run for by_seed in runs for run in by_seed if run]
    events = int((design.y[design.tests[0]] == minority).sum())
    edges = _edges(_risk(done[0], design), events)

    def observed_shares(run: Predictions, repeat: int) -> Array:
        others, found = _weight_between(edges, run, design, repeat)
        # Each bin has an imagined row of either kind, as in Jeffreys' interval.
        of_minority, of_others = (
            side[minority] for side in design.weights(repeat).right_and_wrong()
        )
        with np.errstate(invalid="ignore"):
            shares = (found + of_minority) / (found + others + of_minority + of_others)
        return np.stack([shares, shares], axis=1)

    risks = np.concatenate([_risk(run, design) for run in done])
    bins = np.searchsorted(edges, risks, side="right")
    rows, expected = np.bincount(bins), np.bincount(bins, risks)
    for number, found in estimate(runs, observed_shares).items():
        low, high = Spread(METRICS["precision"], design, level, found).interval()
        yield {
            "bin": number,
            "predicted": float(expected[number] / rows[number]),
            "observed": found.mean,
            "low": low,
            "high": high,
            "rows": float(rows[number] / len(done)),
        }


def decision_curve(runs: Runs, design: Design, level: float) -> Iterator[DecisionCurveRow]:
    minority, metric = design.scoring.minority, METRICS["net_benefit"]
    share = float(np.mean([(design.y[rows] == minority).mean() for rows in design.tests]))
    useful = {threshold for threshold in _THRESHOLDS if threshold >= share / 10}
    thresholds = np.array(sorted(useful | {design.scoring.settings[metric.setting]}))
    harms = thresholds / (1 - thresholds)

    def net_benefits(run: Predictions, repeat: int) -> Array:
        weights, between = design.weights(repeat), _weight_between(thresholds, run, design, repeat)
        false, found = np.cumsum(between[:, :0:-1], axis=1)[:, ::-1]
        right, wrong = weights.right_and_wrong()
        false = false + wrong.sum(axis=0) - wrong[minority]
        benefit = (found + right[minority] - harms[:, None] * false) / weights.total
        return np.stack([benefit, benefit], axis=1)

    for number, found in estimate(runs, net_benefits).items():
        low, high = Spread(metric, design, level, found).interval()
        yield {
            "threshold": float(thresholds[number]),
            "net_benefit": found.mean,
            "low": low,
            "high": high,
            "flag_all": float(share - (1 - share) * harms[number]),
        }


def _risk(run: Predictions, design: Design) -> Array:
    assert run.scores is not None
    return run.scores[:, design.scoring.minority]


def _edges(risk: Array, events: int) -> Array:
    """Bins of equal rows would all lie near zero, so rows and expected events count alike."""
    bins = np.clip(events // _MINORITY_ROWS_A_BIN, _FEWEST_BINS, _MOST_BINS)
    ordered = np.sort(risk)
    mass = np.cumsum(np.maximum(ordered, 0) + max(ordered.mean(), 1e-12))
    return np.unique(ordered[np.searchsorted(mass, mass[-1] * np.arange(1, bins) / bins)])


def _weight_between(edges: Array, run: Predictions, design: Design, repeat: int) -> Array:
    """Of the other rows and of the minority: 2 x bins x draws. A bin starts at its edge."""
    is_minority, count = design.y[design.tests[repeat]] == design.scoring.minority, len(edges) + 1
    bins = np.searchsorted(edges, _risk(run, design), side="right") + count * is_minority
    return design.weights(repeat).by_bin(bins, 2 * count).reshape(2, count, -1)
