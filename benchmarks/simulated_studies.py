"""Made-up studies whose true scores are known, for simulation.py.

The splits are the product's. The learners are stand-ins that fit in a millisecond: a logistic
regression, and an average of random grids, which gives ties and exact zeros as a forest does.
Their blend has the product's weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import qmc

from skewbench.arrays import Array
from skewbench.data.splits.protocols import Fold, Protocol, Rows, inner_folds
from skewbench.fitting.tuning.blending import blend_weights
from skewbench.metrics.costs import RowCosts
from skewbench.metrics.scorer import Predictions, Scorer, Scoring
from skewbench.stats.one_dataset.design import Design
from skewbench.stats.one_dataset.estimates import Runs
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import metrics_for
from skewbench.study.entries import Split
from skewbench.study.schema import Costs

MINORITY, NOISY_METHODS = 1, 8
_CLASS_SHARES = {2: np.array([15, 1]) / 16, 3: np.array([13, 1, 2]) / 16}
_SITE_SHARES = np.array([[0.3, 0.3, 0.2, 0.2], [0.1, 0.2, 0.3, 0.4]])  # of each class
_GRIDS, _GRID_SIDE, _CELL_WIDTH = 8, 24, 1.0
_COSTS = Costs(false_negative="amount", false_positive=1, true_positive=1)
_SEEDS_FOR_THE_TRUTH = 12
Model = Callable[[Array], Array]


@dataclass(frozen=True)
class Cell:
    name: str
    minority_rows: int  # in the whole dataset, on average
    split: Split = field(default_factory=lambda: Split(folds=5))
    seeds: int = 1
    classes: int = 2
    group_rows: int = 1
    clustered: bool = False  # a group's rows share half of their variance, and often their class
    in_time: bool = False
    with_noisy_methods: bool = False
    has_signal: bool = True  # without, all methods are equal, and as good as a constant answer


@dataclass(frozen=True)
class Sample:
    X: Array
    y: Array
    site: Array
    amount: Array  # what a missed row costs

    @classmethod
    def of(cls, y: Array, normal: Array) -> "Sample":
        """From five normal numbers a row. A fifth of the minority lies in its own cloud."""
        X = normal[:, :2] + np.array([[0, 0], [1.5, 1.5], [1, -1.5]])[y]
        X[(y == MINORITY) & (normal[:, 2] > ndtri(0.8)), 0] -= 3.5
        edges = ndtri(np.cumsum(_SITE_SHARES, axis=1)[:, :-1])[np.minimum(y, 1)]
        return cls(X, y, (normal[:, 3:4] > edges).sum(axis=1), np.exp(2.3 + 0.6 * normal[:, 4]))

    def scoring(self, classes: int) -> Scoring:
        costs = RowCosts.of(_COSTS, self.y == MINORITY, {"amount": self.amount})
        return Scoring(classes, MINORITY, costs)


@dataclass(frozen=True)
class Trial:
    design: Design
    runs: dict[Key, Runs]
    truth: dict[Key, dict[str, float]]
    # One method seen through independent noise: equally strong noise, and of random strengths.
    equal: list[Runs]
    equal_truth: float
    unequal: list[Runs]
    unequal_truth: list[float]


@cache
def population(classes: int, rows: int) -> tuple[Sample, Array]:
    """Sobol points, which give a true score far more exactly than random rows; and their noise."""
    sizes = (_CLASS_SHARES[classes] * rows).astype(int)
    points = [qmc.Sobol(7, rng=label).random(rows)[:size] for label, size in enumerate(sizes)]
    normal = ndtri(np.concatenate(points))
    return Sample.of(np.repeat(np.arange(classes), sizes), normal), normal[:, 5:]


def draw_dataset(cell: Cell, rng: np.random.Generator) -> tuple[Sample, Array]:
    rows, shares = 16 * cell.minority_rows, _CLASS_SHARES[cell.classes]
    units = np.arange(rows) // cell.group_rows
    normal = rng.normal(size=(rows, 5))
    y = rng.choice(cell.classes, rows, p=shares)
    if cell.clustered:
        normal = (normal + rng.normal(size=(rows, 5))[units]) / np.sqrt(2)
        y = np.where(rng.random(rows) < 0.5, y, rng.choice(cell.classes, rows, p=shares)[units])
    sample = Sample.of(y, normal)
    return sample if cell.has_signal else replace(sample, X=normal[:, :2]), units


def fit_linear(X: Array, y: Array, weight: Array, rng: np.random.Generator) -> Model:
    """Each class against the rest, with scikit-learn's default penalty."""
    design, classes = np.column_stack([X, np.ones(len(X))]), int(y.max()) + 1
    penalty, betas = np.diag([1.0, 1.0, 1e-6]), []
    for label in range(classes) if classes > 2 else [MINORITY]:
        beta = np.zeros(3)
        for _ in range(7):
            risk = expit(design @ beta)
            slope = design.T @ (weight * ((y == label) - risk)) - penalty @ beta
            beta += np.linalg.solve(
                (design.T * weight * risk * (1 - risk)) @ design + penalty, slope
            )
        betas.append(beta)
    coefficients = np.transpose(betas)

    def probabilities(rows: Array) -> Array:
        risks = expit(rows @ coefficients[:2] + coefficients[2])
        return risks / risks.sum(axis=1)[:, None] if classes > 2 else np.hstack([1 - risks, risks])

    return probabilities


def fit_grids(X: Array, y: Array, weight: Array, rng: np.random.Generator) -> Model:
    classes, turns = int(y.max()) + 1, rng.uniform(0, np.pi / 2, _GRIDS)
    axes = np.array([[np.cos(turns), np.sin(turns)], [-np.sin(turns), np.cos(turns)]]) / _CELL_WIDTH
    offsets = rng.random((2, _GRIDS, 1)) + _GRID_SIDE / 2

    def cells(rows: Array) -> Array:
        across, down = (axes.transpose(0, 2, 1) @ rows.T + offsets).astype(np.intp)
        return (np.arange(_GRIDS)[:, None] * _GRID_SIDE + across) * _GRID_SIDE + down

    size = _GRIDS * _GRID_SIDE**2 * classes
    counts = np.bincount((cells(X) * classes + y).ravel(), np.tile(weight, _GRIDS), size)
    counts = counts.reshape(-1, classes)
    counts[counts.sum(axis=1) == 0] = np.bincount(y, weight)
    shares = counts / counts.sum(axis=1)[:, None]
    return lambda rows: np.take(shares, cells(rows), axis=0).mean(axis=0)


def fit_blend(X: Array, y: Array, weight: Array, rng: np.random.Generator) -> Model:
    members, folds = (fit_linear, fit_grids), inner_folds(Rows(y, np.arange(len(y))), 0)
    held_out = [
        np.concatenate(
            [each(X[f.train], y[f.train], weight[f.train], rng)(X[f.held]) for f in folds]
        )
        for each in members
    ]
    shares = blend_weights(held_out, y[np.concatenate([fold.held for fold in folds])], None)
    models = [each(X, y, weight, rng) for each in members]
    return lambda rows: np.average([model(rows) for model in models], axis=0, weights=shares)


LEARNERS = {"linear": fit_linear, "grids": fit_grids, "blend": fit_blend}
METHODS = [
    ("none", "linear"),
    ("class_weight", "linear"),
    ("random_under", "linear"),
    ("none", "grids"),
    ("random_under", "grids"),
    ("none", "blend"),
]


def fit(key: Key, data: Sample, rows: Array, rng: np.random.Generator) -> Model:
    counts = np.bincount(data.y[rows])
    if key[0] == "random_under":
        kept = (
            rng.permutation(rows[data.y[rows] == label])[: counts.min()]
            for label in range(len(counts))
        )
        rows = np.concatenate(list(kept))
    weights = counts.mean() / counts if key[0] == "class_weight" else np.ones(len(counts))
    if key[0] == "tuned_weight":  # chosen at random, as by a search that finds no difference
        weights[MINORITY] = 30 ** rng.random()
    return LEARNERS[key[1]](data.X[rows], data.y[rows], weights[data.y[rows]], rng)


def predictions(probabilities: Array) -> Predictions:
    return Predictions(probabilities.argmax(axis=1), probabilities, True)


def with_moved_threshold(runs: Runs, design: Design) -> Runs:
    """At the class shares, which is where tuning for balanced accuracy aims."""
    counts = np.bincount(design.y)

    def moved(run: Predictions | None) -> Predictions:
        assert run
        assert run.scores is not None
        return replace(run, classes=(run.scores / counts).argmax(axis=1))

    return [[moved(run) for run in by_seed] for by_seed in runs]


def true_scores(cell: Cell, models: list[Model], metrics: list[str], noise: float = 0) -> Array:
    """The mean of the models' scores; with sites, each site's rows meet the model without it."""
    new, blur = population(cell.classes, 8192 if cell.minority_rows < 500 else 65536)
    scores = [model(new.X + noise * blur) for model in models]
    if cell.split.by:
        scores = [np.array(scores)[new.site, np.arange(len(new.y))]]
    scoring = new.scoring(cell.classes)
    return np.mean(
        [Scorer(new.y, predictions(s), scoring).observed(metrics) for s in scores], axis=0
    )


def run_trial(cell: Cell, rng: np.random.Generator, methods: Sequence[Key] = METHODS) -> Trial:
    data, units = draw_dataset(cell, rng)
    time = np.arange(len(units)) if cell.in_time else None
    rows = Rows(data.y, units, time, data.site if cell.split.by else None)
    protocol = Protocol.choose(
        cell.split.model_copy(update={"seed": int(rng.integers(2**31))}), rows
    )
    folds = protocol.folds(rows)
    if any(len(np.unique(data.y[fold.train])) < cell.classes for fold in folds):
        return run_trial(cell, rng, methods)
    repeats = [list(each) for _, each in groupby(folds, lambda fold: fold.repeat)]
    design = Design(
        data.X,
        data.y,
        units,
        [[fold.test for fold in repeat] for repeat in repeats],
        data.scoring(cell.classes),
        protocol.stratified,
        protocol.widening,
    )

    def fitted(key: Key, seeds: int) -> dict[int, list[Model]]:
        distinct = seeds if key[0] == "random_under" or key[1] != "linear" else 1
        return {id(f): [fit(key, data, f.train, rng) for _ in range(distinct)] for f in folds}

    def tested(models: dict[int, list[Model]], X: Array) -> Runs:
        def pooled(repeat: list[Fold], seed: int) -> Predictions:
            chosen = ((models[id(f)][seed % len(models[id(f)])], f.test) for f in repeat)
            return predictions(np.concatenate([model(X[test]) for model, test in chosen]))

        return [[pooled(repeat, seed) for seed in range(cell.seeds)] for repeat in repeats]

    def every(models: dict[int, list[Model]]) -> list[Model]:
        return [model for by_seed in models.values() for model in by_seed]

    metrics, runs, truth = metrics_for(cell.classes, has_costs=True), {}, {}
    for key in methods:
        models = fitted(key, cell.seeds)
        runs[key] = tested(models, data.X)
        if not cell.has_signal:
            continue
        if cell.seeds > 1:  # the interval is for the mean over all seeds, so other seeds judge it
            models = fitted(key, _SEEDS_FOR_THE_TRUTH)
        truth[key] = dict(zip(metrics, true_scores(cell, every(models), metrics), strict=True))
    if not cell.with_noisy_methods:
        return Trial(design, runs, truth, [], np.nan, [], [])

    models = fitted(("class_weight", "linear"), 1)
    levels = [0.5] * NOISY_METHODS + rng.choice([0.3, 0.5, 0.7], NOISY_METHODS).tolist()
    noisy = [tested(models, data.X + rng.normal(0, level, data.X.shape)) for level in levels]
    lead = ["average_precision" if cell.classes == 2 else "macro_average_precision"]
    true = {level: float(true_scores(cell, every(models), lead, level)[0]) for level in set(levels)}
    unequal_truth = [true[level] for level in levels[NOISY_METHODS:]]
    return Trial(
        design, runs, truth, noisy[:NOISY_METHODS], true[0.5], noisy[NOISY_METHODS:], unequal_truth
    )
