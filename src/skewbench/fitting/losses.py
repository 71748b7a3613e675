"""The techniques that weight a model's errors, and their custom XGBoost objectives.

An objective takes labels and margins, and gives gradients and Hessians. With two classes the
minority is label 1 and the margin is its log odds. With more, margins are rows x classes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from packaging.version import Version
from scipy.optimize import least_squares
from scipy.special import expit, softmax

from skewbench.arrays import Array
from skewbench.fitting.failures import Unusable
from skewbench.fitting.records import ignored
from skewbench.fitting.treatments import Setup, Treatment, require_positive

Objective = Callable[[Array, Array], tuple[Array, Array]]


@dataclass
class ClassWeights(Treatment):
    minority_weight: float | None = None

    def __post_init__(self) -> None:
        if self.minority_weight is not None:
            require_positive("minority_weight", self.minority_weight)

    def configure(self, setup: Setup) -> None:
        weights = setup.class_weights(self.minority_weight)
        if setup.has_unheeded_weight:
            weights = weights * setup.take_scale_pos_weight()
        if setup.parameter("class_weight") is not None:
            setup.notes.append(ignored("The model's class_weight", "the technique's replace it"))
        setup.weight_errors(weights)


class WeightedLoss(ClassWeights):
    gamma: float = 0  # no parameter here, as this is no dataclass of its own

    def configure(self, setup: Setup) -> None:
        weights = setup.class_weights(self.minority_weight)
        if self.minority_weight is None:
            weights /= weights.min()  # the majority keeps weight 1, as with scale_pos_weight
        oriented = weights[::-1] if len(weights) == 2 and setup.minority == 0 else weights
        setup.quirks.set_objective(setup, FocalLoss(oriented, self.gamma), weights)


@dataclass
class Focal(WeightedLoss):
    minority_weight: float | None = 1
    gamma: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gamma not in (0, None):
            require_positive("gamma", self.gamma)


@dataclass(frozen=True)
class FocalLoss:
    """-weight * (1 - p) ** gamma * log(p), for the true class's p. At gamma 0, the log loss."""

    class_weights: Array
    gamma: float

    def derivatives(self, y: Array, margin: Array) -> tuple[Array, Array]:
        if margin.ndim == 1:
            gradient, hessian = self.derivatives(y, np.column_stack([0 * margin, margin]))
            return gradient[:, 1], hessian[:, 1]
        probabilities = softmax(margin.astype(float), axis=1)
        is_true = y[:, None] == np.arange(margin.shape[1])
        p = np.clip(probabilities[is_true], 1e-15, 1 - 1e-15)[:, None]
        gamma, miss, log_p = self.gamma, 1 - p, np.log(p)
        # The first and second derivative of the loss with respect to log(p).
        first = gamma * p * miss ** (gamma - 1) * log_p - miss**gamma
        second = gamma * p * miss ** (gamma - 2) * (2 * miss + log_p * (1 - gamma * p))
        error = is_true - probabilities
        weight = self.class_weights[y][:, None]
        curvature = second * error**2 - first * probabilities * (1 - probabilities)
        return weight * first * error, weight * curvature

    def __call__(self, y: Array, margin: Array) -> tuple[Array, Array]:
        gradient, hessian = self.derivatives(y, margin)
        if margin.ndim > 1:
            # As XGBoost's own softmax does, so that the baseline takes the same steps.
            hessian = np.abs(gradient) if _xgboost_release() >= (3, 5) else 2 * hessian
        # The focal loss is not convex everywhere, and a negative Hessian would step uphill.
        return gradient, np.maximum(hessian, 1e-16)


@cache
def _xgboost_release() -> tuple[int, ...]:
    import xgboost  # other models fit without it

    return Version(xgboost.__version__).release


@dataclass(frozen=True)
class ForMinority:
    """Turns an objective that expects the minority as label 1 into one for the true labels."""

    objective: Objective
    minority: int
    class_weights: Array  # the model's own scale_pos_weight, which XGBoost would pass over

    def __call__(self, y: Array, margin: Array) -> tuple[Array, Array]:
        y, flip = y.astype(np.int64), margin.ndim == 1 and self.minority == 0
        found = self.objective(1 - y, -margin) if flip else self.objective(y, margin.copy())
        gradient, hessian = (np.asarray(part, dtype=float) for part in found)
        for part in (gradient, hessian):
            if part.shape != margin.shape or not np.isfinite(part).all():
                raise Unusable("The objective must give a finite gradient and Hessian a margin.")
        weight = self.class_weights[y] if margin.ndim == 1 else self.class_weights[y, None]
        return weight * (-gradient if flip else gradient), weight * hessian


def base_score(objective: Objective, y: Array, class_weights: Array) -> float | list[float]:
    """The best constant prediction, which XGBoost does not fit for a custom objective.

    For a log loss it is the weighted class shares. From there a focal loss has so little
    curvature that XGBoost would grow no tree at all.
    """
    log_mass = np.log(class_weights * np.bincount(y))
    is_binary = len(log_mass) == 2
    margin = np.diff(log_mass) if is_binary else log_mass - log_mass.mean()

    def slope(constant: Array) -> Array:
        margins = np.tile(constant, (len(y), 1))
        return np.atleast_1d(objective(y, margins[:, 0] if is_binary else margins)[0].mean(axis=0))

    if np.abs(slope(margin)).max() > 1e-9:
        found = least_squares(slope, margin / 2, bounds=(-15, 15), xtol=1e-12, gtol=1e-14).x
        margin = np.round(found if is_binary else found - found.mean(), 5)
    return float(expit(margin[0])) if is_binary else margin.tolist()
