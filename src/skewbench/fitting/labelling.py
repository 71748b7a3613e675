"""Making parameters that name a class mean the user's label, however the labels sort."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from skewbench.arrays import Array
from skewbench.data.parsing.labels import find_label
from skewbench.errors import UserError, suggest
from skewbench.fitting.building import parts_of

_NAME_CLASSES = ("sampling_strategy", "class_weight", "class_weights")
# Libraries read these as being about label 1.
_ABOUT_LABEL_1 = ("scale_pos_weight", "base_score", "monotone_constraints", "monotonic_cst")


def use_class_numbers(thing: Any, labels: list[str], typed: dict[str, Any]) -> None:
    """Turn labels in mappings and lists into 0 to k-1. `typed` are the study's own `params`."""
    for part in parts_of(thing):
        for key, value in part.get_params(deep=False).items():
            is_list_of_labels = key == "sampling_strategy" and isinstance(value, list)
            if key not in _NAME_CLASSES or not (isinstance(value, dict) or is_list_of_labels):
                continue
            # A study's labels are read as its `minority` is. In code, 1 may be a class number.
            is_typed = value in typed.values()
            numbers = [find_label(label, labels, or_synonym=is_typed) for label in value]
            if None not in numbers:
                renamed = (
                    numbers if is_list_of_labels else zip(numbers, value.values(), strict=True)
                )
                part.set_params(**{key: type(value)(renamed)})
            elif is_typed or not set(value) <= set(range(len(labels))):
                label = list(value)[numbers.index(None)]
                raise UserError(f"{key}: there is no label {label!r}. {suggest(label, labels)}")


def takes_label_1_as_minority(model: Any) -> bool:
    return any(
        part.get_params(deep=False).get(key) is not None
        for part in parts_of(model)
        for key in _ABOUT_LABEL_1
    )


class Reversed(ClassifierMixin, BaseEstimator):
    """A two-class model that sees class 0 as 1, and 1 as 0."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Array, **extra: Any) -> Self:
        self.estimator.fit(X, 1 - y, **extra)
        self.classes_ = np.arange(2)
        return self

    def predict(self, X: Any) -> Array:
        return 1 - np.asarray(self.estimator.predict(X))

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        return np.asarray(self.estimator.predict_proba(X))[:, ::-1]

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> Array:
        return -np.asarray(self.estimator.decision_function(X))
