"""Making a model weight its errors by class, whichever way its library offers."""

from typing import Any

import numpy as np
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import has_fit_parameter

from skewbench.arrays import Array
from skewbench.fitting.building import parts_of
from skewbench.fitting.failures import NotApplicable
from skewbench.fitting.libraries import last_step


def class_weights(y: Array, minority: int, minority_weight: float | None) -> Array:
    """Balanced, unless the minority's weight is given."""
    counts = np.bincount(y)
    if minority_weight is None:
        return len(y) / (len(counts) * counts)
    return np.where(np.arange(len(counts)) == minority, float(minority_weight), 1.0)


def own_parameter(model: Any, name: str) -> Any:
    classifier = last_step(model)[0]
    return classifier.get_params().get(name) if parts_of(classifier) else None


def weight_errors(model: Any, weights: Array, y: Array) -> dict[str, Array]:
    """Returns what `fit` needs besides the rows."""
    classifier, prefix = last_step(model)
    if isinstance(classifier, BaggingClassifier):
        # Bagging would take the weights as chances of being drawn, which is resampling.
        if classifier.estimator is None:
            classifier.set_params(estimator=DecisionTreeClassifier())
        classifier = classifier.estimator
    elif not _has_class_weight(classifier) and has_fit_parameter(classifier, "sample_weight"):
        return {f"{prefix}sample_weight": weights[y]}
    if not _has_class_weight(classifier):
        raise NotApplicable(
            f"{type(classifier).__name__} takes no weights: use random_over or tuned_threshold."
        )
    classifier.set_params(class_weight=dict(enumerate(weights.tolist())))
    return {}


def move_weights_to_trees(model: Any, y: Array) -> None:
    """A forest draws its rows by its class weights. Its trees weight their errors by theirs."""
    forest = last_step(model)[0]
    if type(forest) not in (RandomForestClassifier, ExtraTreesClassifier) or not forest.bootstrap:
        return
    weights = forest.class_weight
    if weights == "balanced":
        weights = dict(enumerate(class_weights(y, 0, None).tolist()))
    if isinstance(weights, dict):
        forest.set_params(class_weight=None)
        forest.estimator.set_params(class_weight=weights)


def _has_class_weight(classifier: Any) -> bool:
    return bool(parts_of(classifier)) and "class_weight" in classifier.get_params()
