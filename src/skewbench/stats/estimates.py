"""A method's scores, and how they move when the test rows are drawn again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skewbench.arrays import Array
from skewbench.files import digest
from skewbench.metrics.calibration import calibration
from skewbench.metrics.decisions import minority_counts
from skewbench.metrics.probabilities import RowMean
from skewbench.metrics.scorer import Predictions, Scorer, Scoring
from skewbench.metrics.weights import Weights
from skewbench.stats.bootstrap import DRAWS, RowBootstrap
from skewbench.study.metrics import METRICS

Runs = Sequence[Sequence[Predictions | None]]  # by repeat, then seed; None where a fit failed
_AT_A_CUT = [name for name, metric in METRICS.items() if metric.at_a_cut]


@dataclass(frozen=True)
class Design:
    """A dataset's test sets."""

    tests: list[tuple[Array, Array]]  # labels and units, for each repeat
    scoring: Scoring
    rows: int
    stratified: bool
    draws: int = DRAWS

    @cached_property
    def bootstraps(self) -> list[RowBootstrap]:
        # The repeats share the draws, so that their number does not multiply time and memory.
        draws = max(self.draws // len(self.tests), 50)
        # Stratified repeats all copy the same class shares, so these must not shrink with them.
        whole = self.rows * self.variance_kept(len(self.tests))
        return [
            RowBootstrap(
                y, units, self.scoring.classes, whole if self.stratified else len(y), draws, n
            )
            for n, (y, units) in enumerate(self.tests)
        ]

    @property
    def test_share(self) -> float:
        return float(np.mean([len(y) for y, _ in self.tests])) / self.rows

    def variance_kept(self, repeats: int) -> float:
        """Repeated test sets overlap, so their mean is less sure than independence implies."""
        return self.test_share + (1 - self.test_share) / repeats

    @cached_property
    def units(self) -> Array:
        """Independent test units of each class."""
        return np.mean([bootstrap.effective for bootstrap in self.bootstraps], axis=0)


@dataclass(frozen=True)
class Estimate:
    scores: Array  # repeats x seeds
    shifts: Array  # for each draw, the mean over seeds less its observed value
    baseline_shifts: Array  # the same, with the imagined rows as a baseline meets them

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.scores))


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, Estimate]
    confusions: dict[tuple[int, int], Array]
    ordering: str  # the same for methods that put the test rows in the same order
    complete: bool
    # For each draw, the ROC AUC earned by an imagined minority row that resembles some test row.
    stand_ins: Array


class _Run:
    def __init__(self, y: Array, predictions: Predictions, scoring: Scoring) -> None:
        self.scorer = Scorer(y, predictions, scoring)
        weights = Weights.observed(y, scoring.classes)
        self.confusion = self.scorer.errors.confusion(weights)[:, :, 0]
        self.values = {name: float(v[0]) for name, v in self.scorer.metrics(weights).items()}
        self.coefficients, self.ordering, self.places = {}, "", np.zeros(len(y))
        if predictions.scores is not None:
            risk = predictions.scores[:, scoring.minority]
            _, levels, ties = np.unique(risk, return_inverse=True, return_counts=True)
            self.ordering = digest(levels.tobytes())
            self.places = (np.cumsum(ties) - ties / 2)[levels] / len(y)
            if predictions.are_probabilities:
                self.coefficients = calibration(risk, y == scoring.minority)
        self.values |= {name: fit.value for name, fit in self.coefficients.items()}


def evaluate(runs: Runs, design: Design) -> Evaluation:
    shape = len(runs), len(runs[0])
    scores: dict[str, Array] = defaultdict(lambda: np.full(shape, np.nan))
    shifts: dict[str, list[Array]] = defaultdict(list)
    confusions, ordering, stand_ins = {}, "", [np.empty(0)]
    for repeat, (by_seed, (y, _)) in enumerate(zip(runs, design.tests, strict=True)):
        distinct: dict[str, _Run] = {}
        done = []
        for seed, predictions in enumerate(by_seed):
            if predictions is None:
                continue
            key = "".join(
                digest(a.tobytes())
                for a in (predictions.classes, predictions.scores)
                if a is not None
            )
            if key not in distinct:
                distinct[key] = _Run(y, predictions, design.scoring)
            done.append(run := distinct[key])
            confusions[repeat, seed], ordering = run.confusion, ordering + run.ordering
            for name, value in run.values.items():
                scores[name][repeat, seed] = value
        if done:
            shares = {run: done.count(run) / len(done) for run in distinct.values()}
            for name, shift in _shifts(shares, design.bootstraps[repeat]).items():
                shifts[name].append(shift)
            rows, weight = design.bootstraps[repeat].stand_ins(design.scoring.minority)
            stand_ins.append(weight * np.mean([run.places[rows] for run in done], axis=0))
    repeats = len({repeat for repeat, _ in confusions})
    metrics = {
        name: Estimate(
            scores[name], *np.concatenate(shifts.get(name) or [np.empty((2, 0))], axis=1)
        )
        if len(shifts.get(name, [])) == repeats
        else Estimate(scores[name], np.empty(0), np.empty(0))
        for name in scores
    }
    complete = len(confusions) == shape[0] * shape[1]
    return Evaluation(metrics, confusions, ordering, complete, np.concatenate(stand_ins))


def _shifts(shares: dict[_Run, float], bootstrap: RowBootstrap) -> dict[str, Array]:
    """For each metric that every run has: 2 x draws, as a method and as a baseline."""
    runs, portion = list(shares), np.array(list(shares.values()))
    names = [name for name in runs[0].values if all(name in run.values for run in runs)]
    scorer, minority = runs[0].scorer, runs[0].scorer.scoring.minority
    # These are linear in the rows, so the seeds are averaged before the draws, not in each.
    means = {
        name: RowMean(
            *(
                portion @ [getattr(run.scorer.means[name], part) for run in runs]
                for part in ("rows", "right", "wrong")
            )
        )
        for name in scorer.means
        if name in names
    }
    influences = {
        name: portion @ [run.coefficients[name].influence for run in runs]
        for name in runs[0].coefficients
        if name in names
    }
    parts: dict[str, list[Array]] = defaultdict(list)
    for weights in bootstrap.chunks():
        # The seeds' confusions lie side by side, so that the metrics are worked out in one go.
        confusion = np.concatenate([run.scorer.errors.confusion(weights) for run in runs], axis=2)
        tiled = Weights(weights.rows, weights.totals, np.tile(weights.imagined, len(runs)))
        sides = [scorer.decisions(confusion, tiled, as_baseline) for as_baseline in (False, True)]
        for name in sides[0]:
            parts[name].append(
                np.array([portion @ side[name].reshape(len(runs), -1) for side in sides])
            )
        ranks = [run.scorer.ranks(weights) for run in runs]
        smooth = {
            name: portion @ [found[name] for found in ranks] for name in ranks[0] if name in names
        }
        smooth |= {name: mean.value(weights) for name, mean in means.items()}
        smooth |= {name: rows @ weights.rows - rows.sum() for name, rows in influences.items()}
        # Two methods can agree on every row seen and yet differ on a recall at a cut.
        found, found_by_baseline = (
            weights.right_and_wrong(side)[0][minority] for side in (False, True)
        )
        positives = weights.totals[minority] + weights.imagined[minority].sum(axis=0)
        for name, values in smooth.items():
            disagreement = (found_by_baseline - found) / positives if name in _AT_A_CUT else 0
            parts[name].append(np.array([values, values + disagreement]))
    shifts = {name: np.concatenate(chunks, axis=1) for name, chunks in parts.items()}
    for name in shifts.keys() - influences.keys():
        shifts[name] -= portion @ [run.values[name] for run in runs]
    if (slope := shifts.get("calibration_slope")) is not None:
        # From a few minority rows the sandwich variance is too small more often than the model's.
        variance = portion @ [run.coefficients["calibration_slope"].model_variance for run in runs]
        slope *= max(1, np.sqrt(variance / slope[0].var()))
    return shifts


def counts_of(confusion: Array, minority: int) -> dict[str, int]:
    return {name: int(count) for name, count in minority_counts(confusion, minority).items()}
