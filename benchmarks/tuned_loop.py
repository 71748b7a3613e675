"""Thresholds, calibration and tuning under 5 folds with scikit-learn alone. speed.py runs it."""

import sys
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from joblib import Parallel, delayed
from loop import MODELS
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, TunedThresholdClassifierCV
from sklearn.preprocessing import StandardScaler

DATASETS = ("page_blocks", "yeast_me2")
KEYS = ["dataset", "technique", "model", "seed", "fold"]
INNER = 4  # as many as skewbench uses under 5 folds
TECHNIQUES: dict[str, dict[str, Any]] = {
    "none": {},
    "tuned_threshold": {},
    "smote": {},
    "smote_threshold": {"use": "smote", "tune_threshold": True},
    "smote_calibrated": {"use": "smote", "calibrate": True},
    "smote_tuned": {"use": "smote", "tune": {"k_neighbors": [3, 5, 9]}},
}


def scores(dataset: str, technique: str, model: str, seed: int, fold: int) -> dict[str, float]:
    data, keys = np.load(f"{dataset}.npz"), TECHNIQUES[technique]
    X, y = data["X"], data["y"]
    train, test = list(StratifiedKFold(5, shuffle=True, random_state=42).split(X, y))[fold]
    classifier, params = MODELS[model]
    sampler = [SMOTE(random_state=seed)] if "smote" in technique else []
    method = make_pipeline(StandardScaler(), *sampler, classifier(random_state=seed, **params))
    if "threshold" in technique:
        method = TunedThresholdClassifierCV(method, cv=INNER)
    elif "calibrate" in keys:
        method = CalibratedClassifierCV(method, cv=INNER, ensemble=False)
    elif "tune" in keys:
        grid = {f"smote__{name}": values for name, values in keys["tune"].items()}
        method = GridSearchCV(method, grid, scoring="average_precision", cv=INNER)
    rare = np.bincount(y).argmin()
    risk = method.fit(X[train], y[train]).predict_proba(X[test])[:, rare]
    # These two are timed only: scikit-learn draws other inner folds, and calibrates on another
    # scale, which ties extreme scores.
    is_alike = not keys.keys() & {"tune", "calibrate"}
    found = average_precision_score(y[test] == rare, risk) if is_alike else np.nan
    return {"average_precision": found}


if __name__ == "__main__":
    cores, seeds = map(int, sys.argv[1:])
    grid = list(product(DATASETS, TECHNIQUES, MODELS, range(seeds), range(5)))
    found = Parallel(cores)(delayed(scores)(*cell) for cell in grid)
    pd.DataFrame(grid, columns=KEYS).join(pd.DataFrame(found)).to_csv("loop.csv", index=False)
