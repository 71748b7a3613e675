"""A study of 150 methods whose predictions are made up, so that no benchmark waits for fits."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

from skewbench.data.prepare import prepare
from skewbench.data.prepared import Prepared
from skewbench.fitting.records import Fit, FitFacts, Fits
from skewbench.metrics.scorer import Predictions
from skewbench.study.catalogue.methods import Key
from skewbench.study.schema import Study

MODELS = ["logistic_regression", "random_forest", "xgboost", "decision_tree", "knn"]


def study_of(datasets: int, detail: str, classes: int = 2, rows: int = 700) -> Study:
    family = {"rows": rows, "classes": classes, "ratio": 10 if classes == 2 else 3}
    weights = {"minority_weight": list(range(2, 30))}
    return Study.model_validate(
        {
            "name": "large",
            "seeds": 1,
            "detail": detail,
            "split": {"folds": 5},
            "baselines": ["tuned_threshold"],
            "datasets": [
                {"name": f"d{n:03}", "use": "gaussians", "params": family | {"seed": n}}
                for n in range(datasets)
            ],
            "models": MODELS,
            "techniques": ["tuned_threshold", {"name": "class_weight", "sweep": weights}],
        }
    )


def made_up_fits(study: Study) -> tuple[Prepared, dict[Key, Fits]]:
    """For the first dataset. The methods share most of their errors, as real ones do."""
    data, rng = prepare(study.datasets[0], Path()), np.random.default_rng(0)
    counts = np.bincount(data.y)
    signal = 3 * np.eye(len(counts))[data.y] + rng.normal(0, 1.5, (len(data.y), len(counts)))
    facts, fits = FitFacts("ok", class_rows=tuple(counts.tolist())), {}
    for technique in study.technique_variants():
        for model in MODELS:
            odds = signal + rng.normal(0, 0.7, signal.shape) + rng.random() * np.log(counts)
            scores = softmax(odds, axis=1)
            whole = Predictions(scores.argmax(axis=1).astype(np.int16), scores, True)
            fits[technique.name, model] = [[Fit(facts, whole.take(f.test))] for f in data.folds]
    return data, fits
