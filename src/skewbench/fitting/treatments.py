"""The kinds of technique. Each can change the rows, the way that the model learns, or both."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from imblearn.ensemble import RUSBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from skewbench.arrays import Array
from skewbench.errors import UserError
from skewbench.fitting.building import is_classifier, required_arguments
from skewbench.fitting.failures import NotApplicable
from skewbench.fitting.libraries import ignored, last_step, library_of
from skewbench.fitting.losses import FocalLoss, ForMinority, Objective, base_score
from skewbench.fitting.notes import Note
from skewbench.fitting.weighting import class_weights, own_parameter, weight_errors

_XGBOOST_DEFAULTS = ("binary:logistic", "multi:softprob")


@dataclass
class Setup:
    """A model about to be fitted, with the labels as it will see them."""

    model: Any
    y: Array
    minority: int
    fit_arguments: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def take_scale_pos_weight(self) -> Array:
        """As class weights, for where the library itself would pass over it."""
        weight = own_parameter(self.model, "scale_pos_weight")
        if weight is not None:
            last_step(self.model)[0].set_params(scale_pos_weight=None)
        return class_weights(self.y, self.minority, 1 if weight is None else weight)

    def weight_errors(self, weights: Array) -> None:
        self.fit_arguments |= weight_errors(self.model, weights, self.y)

    @property
    def has_unheeded_weight(self) -> bool:
        """With more than two classes, libraries ignore scale_pos_weight."""
        return self.y.max() > 1 and own_parameter(self.model, "scale_pos_weight") is not None


class Treatment:
    """The base leaves the rows and the model as they are."""

    sampler: Any = None
    own_model: Any = None

    def configure(self, setup: Setup) -> None:
        if setup.has_unheeded_weight:
            setup.weight_errors(setup.take_scale_pos_weight())


@dataclass
class Resampling(Treatment):
    sampler: Any


@dataclass
class OwnModel(Treatment):
    own_model: Any


@dataclass
class ClassWeights(Treatment):
    minority_weight: float | None = None

    def __post_init__(self) -> None:
        _require_number("minority_weight", self.minority_weight)

    def configure(self, setup: Setup) -> None:
        weights = class_weights(setup.y, setup.minority, self.minority_weight)
        if setup.has_unheeded_weight:
            weights = weights * setup.take_scale_pos_weight()
        if own_parameter(setup.model, "class_weight") is not None:
            setup.notes.append(ignored("The model's class_weight", "the technique's replace it"))
        setup.weight_errors(weights)


@dataclass
class LogitAdjustment(Treatment):
    """Its fit is the untreated one. `Tuner` moves the threshold afterwards."""

    tau: float

    def __post_init__(self) -> None:
        _require_number("tau", self.tau)


@dataclass
class CustomObjective(Treatment):
    objective: Objective

    def configure(self, setup: Setup) -> None:
        _set_objective(setup, self.objective, np.ones(setup.y.max() + 1))


@dataclass
class WeightedLoss(Treatment):
    minority_weight: float | None = None

    def __post_init__(self) -> None:
        _require_number("minority_weight", self.minority_weight)

    def configure(self, setup: Setup) -> None:
        self._set_loss(setup, gamma=0)

    def _set_loss(self, setup: Setup, gamma: float) -> None:
        weights = class_weights(setup.y, setup.minority, self.minority_weight)
        if self.minority_weight is None:
            weights /= weights.min()  # the majority keeps weight 1, as with scale_pos_weight
        oriented = weights[::-1] if len(weights) == 2 and setup.minority == 0 else weights
        _set_objective(setup, FocalLoss(oriented, gamma), weights)


@dataclass
class Focal(WeightedLoss):
    minority_weight: float | None = 1
    gamma: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gamma != 0:
            _require_number("gamma", self.gamma)

    def configure(self, setup: Setup) -> None:
        self._set_loss(setup, self.gamma)


def rus_boost(
    max_depth: int | None,
    learning_rate: float,
    n_estimators: int = 50,
    sampling_strategy: Any = "auto",
    replacement: bool = False,
) -> RUSBoostClassifier:
    return RUSBoostClassifier(
        DecisionTreeClassifier(max_depth=max_depth),
        n_estimators=n_estimators,
        learning_rate=learning_rate,
        sampling_strategy=sampling_strategy,
        replacement=replacement,
    )


def treatment_of(thing: Any, use: str) -> Treatment:
    if isinstance(thing, Treatment):
        return thing
    if is_classifier(thing):
        return OwnModel(thing)
    if hasattr(thing, "fit_resample"):
        return Resampling(thing)
    if callable(thing) and len(required_arguments(thing)) == 2:
        return CustomObjective(thing)
    raise UserError(
        f"{use} is not a sampler (fit_resample), a classifier (fit and predict) or an "
        "objective (a function of labels and margins)."
    )


def _set_objective(setup: Setup, objective: Objective, weights: Array) -> None:
    model = last_step(setup.model)[0]
    if library_of(model) != "xgboost":
        raise NotApplicable("A custom loss needs XGBoost: use class_weight with this model.")
    if model.objective not in _XGBOOST_DEFAULTS:
        setup.notes.append(ignored("The model's objective", "the technique's replaces it"))
    scale = setup.take_scale_pos_weight()
    oriented = ForMinority(objective, setup.minority, scale)
    model.set_params(objective=oriented)
    if model.get_params()["base_score"] is None:
        model.set_params(base_score=base_score(oriented, setup.y, weights * scale))


def _require_number(name: str, value: Any) -> None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if value is not None and (not is_number or value <= 0):
        raise UserError(f"params: {name} must be a positive number, not {value!r}.")
