"""What one would write without skewbench: a joblib loop over pipelines. speed.py runs it."""

import sys
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from imblearn import combine, over_sampling, under_sampling
from imblearn.pipeline import make_pipeline
from joblib import Parallel, delayed
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

DATASETS = ("page_blocks", "satimage", "yeast_me2")
SAMPLERS = {
    "none": None,
    "random_under": under_sampling.RandomUnderSampler,
    "near_miss": under_sampling.NearMiss,
    "tomek_links": under_sampling.TomekLinks,
    "enn": under_sampling.EditedNearestNeighbours,
    "random_over": over_sampling.RandomOverSampler,
    "smote": over_sampling.SMOTE,
    "borderline_smote": over_sampling.BorderlineSMOTE,
    "adasyn": over_sampling.ADASYN,
    "smote_tomek": combine.SMOTETomek,
    "smote_enn": combine.SMOTEENN,
}
MODELS: dict[str, tuple[Any, dict[str, int]]] = {
    "logistic_regression": (LogisticRegression, {"max_iter": 1000}),
    "random_forest": (RandomForestClassifier, {}),
    "xgboost": (XGBClassifier, {"n_jobs": 1}),
}
KEYS = ["dataset", "technique", "model", "seed"]


def scores(dataset: str, technique: str, model: str, seed: int) -> dict[str, float]:
    data = np.load(f"{dataset}.npz")
    X, y = data["X"], data["y"]
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, random_state=42, stratify=y
    )
    steps = [StandardScaler()]
    if sampler := SAMPLERS[technique]:
        steps.append(sampler())
        if "random_state" in steps[-1].get_params():
            steps[-1].set_params(random_state=seed)
    classifier, params = MODELS[model]
    fitted = make_pipeline(*steps, classifier(random_state=seed, **params)).fit(X_train, y_train)
    rare = np.bincount(y).argmin()
    truth, called = y_test == rare, fitted.predict(X_test) == rare
    risk = fitted.predict_proba(X_test)[:, rare]
    return {
        "f1": metrics.f1_score(truth, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
        "roc_auc": metrics.roc_auc_score(truth, risk),
        "average_precision": metrics.average_precision_score(truth, risk),
    }


if __name__ == "__main__":
    cores, seeds = map(int, sys.argv[1:])
    grid = list(product(DATASETS, SAMPLERS, MODELS, range(seeds)))
    found = Parallel(cores)(delayed(scores)(*cell) for cell in grid)
    pd.DataFrame(grid, columns=KEYS).join(pd.DataFrame(found)).to_csv("loop.csv", index=False)
