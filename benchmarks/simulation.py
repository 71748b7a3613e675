"""Measure how often the intervals hold a known truth, with the product's own statistics.

Run `python benchmarks/simulation.py`; it prints the tables of docs/statistics.md and exits 1 if a
promise made there is broken. The population is `blobs`: clouds at (0, 0) and (2, 2) with standard
deviation 1.5, and one row in 16 from the minority.
"""

import argparse
import os
import sys
from dataclasses import dataclass
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from skewbench.arrays import Array
from skewbench.data.splits import RandomSplit, Rows
from skewbench.fitting.predicting import predictions_of as predict
from skewbench.metrics.calibration import calibration
from skewbench.metrics.scorer import Predictions, Scorer, Scoring
from skewbench.metrics.weights import Weights
from skewbench.stats.comparing import Rules, compare
from skewbench.stats.estimates import Design, evaluate
from skewbench.stats.intervals import score_interval, seed_interval
from skewbench.study.metrics import METRICS
from skewbench.study.schema import Costs, Split

PREVALENCE, TEST_SHARE, SEEDS, REPEATS, EQUALS = 1 / 16, 0.3, 5, 5, 15
SAMPLERS = {"none": None, "smote": SMOTE}
SCORING = Scoring(2, 1, Costs(false_negative=10, false_positive=1))
NAMES = [name for name in METRICS if not name.startswith("macro_")]
DIRECTED = [name for name in NAMES if METRICS[name].direction]
Records = list[dict[str, Any]]


@dataclass(frozen=True)
class Effort:
    training_sets: int = 20
    draws_each: int = 30
    population: int = 80_000
    seed_pool: int = 20
    repeated: int = 500


def rows(rng: np.random.Generator, minority: int, majority: int) -> tuple[Array, Array]:
    y = np.repeat([1, 0], [minority, majority])
    return rng.normal(2 * (1 - y)[:, None], 1.5, (len(y), 2)), y


def majority_beside(rng: np.random.Generator, minority: int) -> int:
    """Rows arrive until there are enough of the minority, so the prevalence varies by chance."""
    return int(rng.negative_binomial(minority, PREVALENCE))


def fit(model: str, sampler: Any, X: Array, y: Array, seed: int) -> Any:
    if sampler:
        X, y = sampler(random_state=seed).fit_resample(X, y)
    if model == "linear":
        return LogisticRegression().fit(X, y)
    return RandomForestClassifier(30, random_state=seed).fit(X, y)


def observed(y: Array, predictions: Predictions) -> dict[str, float]:
    assert predictions.scores is not None
    found = Scorer(y, predictions, SCORING).metrics(Weights.observed(y, 2))
    fits = calibration(predictions.scores[:, 1], y == 1)
    return {k: float(v[0]) for k, v in found.items()} | {k: v.value for k, v in fits.items()}


def part(predictions: Predictions, chosen: Array) -> Predictions:
    assert predictions.scores is not None
    return Predictions(predictions.classes[chosen], predictions.scores[chosen], True)


def percentile_widths(
    y: Array, runs: list[Predictions], rng: np.random.Generator
) -> dict[str, float]:
    """The usual interval: test rows drawn with replacement in each class, 200 times."""
    picks = [
        np.concatenate([rng.choice(np.flatnonzero(y == c), (y == c).sum()) for c in (0, 1)])
        for _ in range(200)
    ]
    counts = np.array([np.bincount(pick, minlength=len(y)) for pick in picks], dtype=float).T
    totals = np.tile(np.bincount(y)[:, None], len(picks)).astype(float)
    weights, drawn = Weights(counts, totals, np.zeros((2, 4, len(picks)))), []
    for run in runs:
        assert run.scores is not None
        fits = [calibration(run.scores[pick, 1], y[pick] == 1) for pick in picks]
        slopes = pd.DataFrame([{name: fit.value for name, fit in each.items()} for each in fits])
        drawn.append(slopes.assign(**Scorer(y, run, SCORING).metrics(weights)))
    means = pd.concat(drawn).groupby(level=0).mean()
    return dict(means.quantile(0.975) - means.quantile(0.025))


def one_training_set(model: str, number: int, sizes: list[int], effort: Effort) -> Records:
    """Fit a pool of seeds once; each simulated study takes new test rows and five of the seeds."""
    rng = np.random.default_rng([1, number])
    positives = round(effort.population * PREVALENCE)
    X, y = rows(rng, positives, effort.population - positives)
    training = rows(rng, 70, 1050)
    fits, pools, truth = {}, {}, {}
    for name, sampler in SAMPLERS.items():
        seeds = 1 if (model, name) == ("linear", "none") else effort.seed_pool
        fits[name] = [fit(model, sampler, *training, seed) for seed in range(seeds)]
        pools[name] = [predict(each, X, 2) for each in fits[name]]
        truth[name] = pd.DataFrame([observed(y, run) for run in pools[name]]).mean()
    records: Records = []
    for size in sizes:
        for draw in range(effort.draws_each):
            majority = round(TEST_SHARE * majority_beside(rng, round(size / TEST_SHARE)))
            chosen = np.append(
                rng.integers(positives, size=size), rng.integers(positives, len(y), majority)
            )
            test, about = y[chosen], {"model": model, "rows": size}
            whole = round(len(test) / TEST_SHARE)
            design = Design([(test, np.arange(len(test)))], SCORING, whole, True)
            found = {}
            for name, pool in pools.items():
                runs = [part(pool[n], chosen) for n in rng.integers(len(pool), size=SEEDS)]
                found[name] = evaluate([runs], design)
                usual = percentile_widths(test, runs, rng) if draw == 0 else {}
                records += _scores(about, found[name], design, truth[name], usual)
            records += _differences(about, found, design, truth)
            records += _false_verdicts(about, fits["smote"][0], X[chosen], design, rng)
    return records


def _false_verdicts(
    about: dict[str, Any], model: Any, X: Array, design: Design, rng: np.random.Generator
) -> Records:
    """Each technique sees the rows through its own noise: they err differently, and are equal."""
    views = X + rng.normal(0, 0.5, (EQUALS, *X.shape))
    together = predict(model, np.concatenate(views), 2)
    each = np.arange(EQUALS * len(X)).reshape(EQUALS, -1)
    baseline, *others = (evaluate([[part(together, own)]], design) for own in each)
    records = []
    for metric in DIRECTED:
        verdicts = {
            compare(o, baseline, metric, design, Rules(), len(others)).verdict for o in others
        }
        hit = bool(verdicts & {"better", "worse"})
        records.append(about | {"what": "false", "metric": metric, "hit": hit})
    return records


def _scores(
    about: dict[str, Any], found: Any, design: Design, truth: Any, usual: dict[str, float]
) -> Records:
    records = []
    for metric in NAMES:
        if (estimate := found.metrics.get(metric)) and len(estimate.shifts):
            low, high = score_interval(metric, estimate, design, 0.95)
            _, seed_low, seed_high = seed_interval(estimate, 0.95)
            measured = {
                "hit": low <= truth[metric] <= high,
                "seed_hit": seed_low <= truth[metric] <= seed_high,
                "width": high - low if usual else np.nan,
                "usual": usual.get(metric, np.nan),
            }
            records.append(about | {"what": "score", "metric": metric} | measured)
    return records


def _differences(about: dict[str, Any], found: Any, design: Design, truth: Any) -> Records:
    records = []
    for metric in DIRECTED:
        gap = truth["smote"][metric] - truth["none"][metric]
        result = compare(found["smote"], found["none"], metric, design, Rules(), EQUALS - 1)
        right = "better" if gap * METRICS[metric].direction > 0 else "worse"
        measured = {
            "hit": result.low <= gap <= result.high,
            "found": result.verdict == right,
            "gap": gap,
        }
        records.append(about | {"what": "difference", "metric": metric} | measured)
    return records


def repeated_splits(model: str, repeats: int, effort: Effort) -> Records:
    """New datasets of 100 minority rows. The truth is the mean over new training sets."""
    rng = np.random.default_rng([2, repeats])
    positives = round(effort.population * PREVALENCE / 2)
    X_new, y_new = rows(rng, positives, 15 * positives)
    studies = []
    true_scores: dict[str, Records] = {name: [] for name in SAMPLERS}
    for number in range(effort.repeated):
        X, y = rows(rng, 100, majority_beside(rng, 100))
        units = np.arange(len(y))
        splits = [
            pair
            for (pair,) in RandomSplit(Split(seed=1000 * number, repeats=repeats)).pairs(
                Rows(y, units)
            )
        ]
        design = Design([(y[test], test) for _, test in splits], SCORING, len(y), True)
        found = {}
        for name, sampler in SAMPLERS.items():
            models = [
                [fit(model, sampler, X[train], y[train], 2 * number + seed) for seed in range(2)]
                for train, _ in splits
            ]
            runs = [
                [predict(m, X[test], 2) for m in ms]
                for ms, (_, test) in zip(models, splits, strict=True)
            ]
            found[name] = evaluate(runs, design)
            true_scores[name].append(observed(y_new, predict(models[0][0], X_new, 2)))
        studies.append((found, design))
        for bootstrap in design.bootstraps:
            vars(bootstrap).pop("_kept")  # the weights of all studies would fill the memory
    truth = {name: pd.DataFrame(scores).mean() for name, scores in true_scores.items()}
    about, records = {"model": model, "repeats": repeats}, []
    for found, design in studies:
        for name in SAMPLERS:
            records += _scores(about, found[name], design, truth[name], {})
        records += _differences(about, found, design, truth)
    return records


def simulate(effort: Effort, sizes: list[int], models: list[str], jobs: int = 1) -> pd.DataFrame:
    tasks = [delayed(repeated_splits)(m, REPEATS, effort) for m in models if effort.repeated]
    tasks += [
        delayed(one_training_set)(m, n, sizes, effort)
        for m in models
        for n in range(effort.training_sets)
    ]
    return pd.DataFrame([record for records in Parallel(jobs)(tasks) for record in records])


def tables(found: pd.DataFrame) -> dict[str, pd.DataFrame]:
    def table(what: str, value: str, by: str = "rows") -> pd.DataFrame:
        chosen = found[(found.what == what) & found[by].notna()].astype({value: float, by: int})
        means = chosen.pivot_table(value, "metric", ["model", by])
        return means.reindex([name for name in NAMES if name in means.index])

    made = {
        "Coverage of scores": table("score", "hit"),
        "Coverage of the interval across seeds": table("score", "seed_hit"),
        "Width against the percentile bootstrap": table("score", "width") / table("score", "usual"),
        "Coverage of differences": table("difference", "hit"),
        "Studies with a false verdict": table("false", "hit"),
        "Power": table("difference", "found"),
        "True difference": table("difference", "gap"),
    }
    if "repeats" in found:
        made["Coverage of scores, by repeats"] = table("score", "hit", "repeats")
        made["Coverage of differences, by repeats"] = table("difference", "hit", "repeats")
    return made


def broken_promises(made: dict[str, pd.DataFrame]) -> list[str]:
    differences, widths = (
        made["Coverage of differences"],
        made["Width against the percentile bootstrap"],
    )
    kept = {
        "scores cover 92%": made["Coverage of scores"].min().min() >= 0.92,
        "differences cover 90% (88% at 7 rows)": all(
            cells.min() >= (0.88 if size == 7 else 0.9) for (_, size), cells in differences.items()
        ),
        "mean width at most 1.4": all(
            cells.mean() <= 1.4 for (_, n), cells in widths.items() if n >= 30
        ),
        "false verdicts in at most 7%": made["Studies with a false verdict"].max().max() <= 0.07,
    }
    return [promise for promise, holds in kept.items() if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--records", help="a CSV file for the outcome of every draw")
    arguments = parser.parse_args()
    found = simulate(Effort(), [7, 30, 200], ["linear", "forest"], arguments.jobs)
    if arguments.records:
        found.to_csv(arguments.records, index=False)
    made = tables(found)
    for title, table in made.items():
        table = pd.concat([table, table.mean().to_frame("mean").T])
        print(f"\n{title}\n\n{table.to_string(float_format='{:.3f}'.format)}")
    if broken := broken_promises(made):
        sys.exit("Broken: " + "; ".join(broken))


if __name__ == "__main__":
    main()
