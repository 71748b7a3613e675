"""How often a learning curve's intervals hold the truth, which plain scikit-learn measures."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skewbench.arrays import Array
from skewbench.data.prepare import prepare
from skewbench.study.schema import Study
from skewbench.workflow.in_memory import run_in_memory

STUDIES, STEP, RATIO, COLUMNS = 150, 15, 9, 5
METRICS = ("average_precision", "balanced_accuracy")
rng = np.random.default_rng(0)


def study_of(seeds: int) -> Study:
    shape = {"rows": 2000, "ratio": RATIO, "features": COLUMNS}
    return Study.model_validate(
        {
            "name": "curve",
            "seeds": seeds,
            "detail": "compact",
            "datasets": [{"name": "d", "use": "gaussians", "params": shape}],
            "models": ["logistic_regression"],
            "techniques": ["class_weight"],
            "learning_curve": {"minority_rows": [STEP]},
        }
    )


def features(y: Array) -> Array:
    return rng.normal(0.6 * y[:, None], size=(len(y), COLUMNS))


def true_scores(minority_rows: int) -> Array:
    """Plain and weighted x metrics, averaged over new training and test rows."""
    y, test_y = (np.repeat([0, 1], [RATIO * rows, rows]) for rows in (minority_rows, 500))
    found = []
    for _ in range(400):
        X, test_X = features(y), features(test_y)
        for weights in (None, "balanced"):
            model = make_pipeline(StandardScaler(), LogisticRegression(class_weight=weights))
            risks = model.fit(X, y).predict_proba(test_X)[:, 1]
            decided = balanced_accuracy_score(test_y, risks > 0.5)
            found.append([average_precision_score(test_y, risks), decided])
    return np.reshape(found, (-1, 2, 2)).mean(axis=0)


def main() -> None:
    data = prepare(study_of(2).datasets[0], Path())
    few, every = true_scores(STEP), true_scores(int(data.y[data.folds[0].train].sum()))
    truths = {
        ("class_weight", "difference"): few[1] - few[0],
        ("none", "to_all_rows"): every[0] - few[0],
    }
    for seeds in (2, 5):
        held = {(key, metric): 0 for key in truths for metric in METRICS}
        for _ in range(STUDIES):
            given = {"d": replace(data, X=features(data.y))}
            table = run_in_memory(study_of(seeds), Path(), given).tables["learning_curve"]
            rows = table[table.step == STEP].set_index(["technique", "metric"])
            for key, metric in held:
                low, high = rows.loc[(key[0], metric), [f"{key[1]}_low", f"{key[1]}_high"]]
                held[key, metric] += low <= truths[key][METRICS.index(metric)] <= high
        for (key, metric), count in held.items():
            print(f"{seeds} seeds, {key[1]}, {metric}: {count / STUDIES:.0%}")


if __name__ == "__main__":
    main()
