"""The logistic regression behind the calibration slope and intercept."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit, logit

from skewbench.arrays import Array
from skewbench.metrics.weights import Weights

CLIP = 1e-6  # forests give exact zeros, which have no log odds


@dataclass(frozen=True)
class Coefficient:
    value: float
    influence: Array  # how far each row moves the value, allowing for its leverage
    model_variance: float

    def weighted(self, weights: Weights, as_baseline: bool = False) -> Array:
        """To first order, which saves a regression for each draw."""
        return self.value + weights.sum(self.influence) - self.influence.sum()

    def no_surer_than_the_model(self) -> "Coefficient":
        """From a few minority rows, the influences understate the variance more often."""
        stretch = np.sqrt(max(1, self.model_variance / (self.influence @ self.influence)))
        return replace(self, influence=self.influence * stretch)


def last_coefficient(design: Array, positive: Array, offset: Array) -> Coefficient | None:
    """By Newton's method. `design` is coefficients x rows."""

    def loss(beta: Array) -> float:
        margin = beta @ design + offset
        return -float(log_expit(np.where(positive, margin, -margin)).sum())

    beta, reach = np.zeros(len(design)), np.abs(design).max(axis=1)
    beta[0] = logit(positive.mean()) - offset.mean()
    for _ in range(200):
        fitted = expit(beta @ design + offset)
        spread = fitted * (1 - fitted)
        try:
            inverse = np.linalg.inv((design * spread) @ design.T)
        except np.linalg.LinAlgError:
            return None
        step = inverse @ (design @ (positive - fitted))
        if (np.abs(step) < 1e-10 * (1 + np.abs(beta))).all():
            leverage = np.minimum(spread * (inverse @ design * design).sum(axis=0), 0.75)
            influence = inverse[-1] @ design * (positive - fitted) / (1 - leverage)
            return Coefficient(float(beta[-1]), influence, float(inverse[-1, -1]))
        # A step that moves no log odds by more than 1 cannot raise the loss.
        if np.abs(step) @ reach > 1:
            current = loss(beta)
            while np.abs(step) @ reach > 1 and loss(beta + step) > current:
                step /= 2
        beta = beta + step
    return None
