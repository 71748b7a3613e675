"""Fitting one classifier, with weights or an objective, and reading its predictions."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBClassifier

from skewbench.arrays import Array
from skewbench.data.prepared import Layout
from skewbench.fitting.building import Built
from skewbench.fitting.losses import FocalLoss, ForMinority, base_score
from skewbench.fitting.outcomes import NotApplicable, Unusable
from skewbench.fitting.resampling import Sample
from skewbench.metrics.scorer import Predictions


def train(model: Any, technique: Built, sample: Sample, layout: Layout) -> None:
    extra = {}
    if technique.kind == "weights":
        weights = class_weights(sample.y, layout, technique.thing["minority_weight"])
        if "class_weight" in getattr(model, "get_params", dict)():
            model.set_params(class_weight=dict(enumerate(weights.tolist())))
        elif has_fit_parameter(model, "sample_weight"):
            extra["sample_weight"] = weights[sample.y]
        else:
            raise NotApplicable(
                f"{type(model).__name__} takes no weights: use random_over or tuned_threshold."
            )
    elif technique.kind in ("loss", "objective"):
        _set_objective(model, technique, sample.y, layout)
    model.fit(sample.X.copy(), sample.y.copy(), **extra)


def class_weights(y: Array, layout: Layout, minority_weight: float | None) -> Array:
    if minority_weight is None:
        return len(y) / (layout.classes * np.bincount(y))
    return np.where(np.arange(layout.classes) == layout.minority, float(minority_weight), 1.0)


def _set_objective(model: Any, technique: Built, y: Array, layout: Layout) -> None:
    if not isinstance(model, XGBClassifier):
        raise NotApplicable("A custom loss needs XGBoost: use class_weight with this model.")
    weights, objective = np.ones(layout.classes), technique.thing
    if technique.kind == "loss":
        given = technique.thing["minority_weight"]
        weights = class_weights(y, layout, given)
        if given is None:
            weights /= weights.min()  # the majority keeps weight 1, as with scale_pos_weight
        oriented = weights[::-1] if layout.classes == 2 and layout.minority == 0 else weights
        objective = FocalLoss(oriented, technique.thing.get("gamma", 0))
    objective = ForMinority(objective, layout.minority)
    model.set_params(objective=objective)
    if model.get_params()["base_score"] is None:
        model.set_params(base_score=base_score(objective, y, weights))


def predict(model: Any, X: Array, classes: int) -> Predictions:
    scores, are_probabilities = None, hasattr(model, "predict_proba")
    if are_probabilities:
        scores = np.array(model.predict_proba(X.copy()), dtype=float)
    elif hasattr(model, "decision_function"):
        scores = np.array(model.decision_function(X.copy()), dtype=float)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    if scores is not None:
        _check_scores(scores, (len(X), classes), are_probabilities)
        scores = scores[:, np.argsort(getattr(model, "classes_", range(classes)))]
    if type(model) is RandomForestClassifier and scores is not None:
        decided = scores.argmax(axis=1)  # what its predict does, without walking the trees again
    else:
        decided = np.asarray(model.predict(X.copy()))
    decided = decided[:, 0] if decided.shape == (len(X), 1) else decided
    if decided.shape != (len(X),) or not np.isin(decided, range(classes)).all():
        raise Unusable(f"predict must give one class from 0 to {classes - 1} for each row.")
    return Predictions(decided.astype(np.int16), scores, are_probabilities)


def _check_scores(scores: Array, shape: tuple[int, int], are_probabilities: bool) -> None:
    if scores.shape != shape or not np.isfinite(scores).all():
        raise Unusable("The model must give a finite score for each row and class.")
    if are_probabilities and (scores.min() < -1e-6 or np.abs(scores.sum(axis=1) - 1).max() > 1e-4):
        raise Unusable("predict_proba must give probabilities that add up to 1 in each row.")
