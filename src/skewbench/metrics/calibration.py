"""The logistic regression behind the calibration slope and intercept."""

from dataclasses import dataclass, replace

import numpy as np

from skewbench.arrays import Array
from skewbench.metrics.weights import Weights


@dataclass(frozen=True)
class Coefficient:
    value: float
    influence: Array  # how far each row moves the value, allowing for its leverage
    model_variance: float

    def weighted(self, weights: Weights, as_baseline: bool = False) -> Array:
        """To first order, which saves a regression for each draw."""
        return self.value + weights.sum(self.influence) - self.influence.sum()

    def among(self, used: Array) -> "Coefficient":
        """For all rows, where only those `used` were in the regression."""
        influence = np.zeros(len(used))
        influence[used] = self.influence
        return replace(self, influence=influence)

    def as_slope(self) -> "Slope":
        """From a few minority rows, the influences understate the variance more often."""
        stretch = np.sqrt(max(1, self.model_variance / (self.influence @ self.influence)))
        return Slope(self.value, self.influence * stretch, self.model_variance)


class Slope(Coefficient):
    def weighted(self, weights: Weights, as_baseline: bool = False) -> Array:
        """A steeper slope is less sure, so it rises faster than the first order says."""
        shift = super().weighted(weights) - self.value
        scale = max(abs(self.value) / 2, 2 * float(np.linalg.norm(self.influence)))
        return self.value + np.where(shift > 0, scale * np.expm1(shift / scale), shift)


def last_coefficient(
    design: Array, positive: Array, offset: Array | float, start: Array
) -> Coefficient | None:
    """By Newton's method. `design` is coefficients x rows."""

    def fit_and_loss(beta: Array) -> tuple[Array, float]:
        margin = beta @ design + offset
        odds = np.exp(-np.abs(margin))  # of the less likely outcome, which cannot overflow
        loss = np.log1p(odds).sum() + np.maximum(margin, 0).sum() - margin @ outcome
        return np.where(margin > 0, 1, odds) / (1 + odds), float(loss)

    beta, outcome, reach = start, positive.astype(float), np.abs(design).max(axis=1)
    fitted, loss = fit_and_loss(beta)
    for _ in range(200):
        spread = fitted * (1 - fitted)
        try:
            inverse = np.linalg.inv((design * spread) @ design.T)
        except np.linalg.LinAlgError:
            return None
        step = inverse @ (design @ (outcome - fitted))
        if not np.isfinite(step).all():
            return None
        # Each step squares the error, so this last one leaves next to none.
        if np.abs(step) @ reach < 1e-5:
            pulls = inverse @ design
            leverage = np.minimum(spread * np.einsum("cr,cr->r", pulls, design), 0.75)
            influence = pulls[-1] * (outcome - fitted) / (1 - leverage)
            return Coefficient(float(beta[-1] + step[-1]), influence, float(inverse[-1, -1]))
        fitted, new_loss = fit_and_loss(beta + step)
        # A step that moves no log odds by more than 1 cannot raise the loss.
        while new_loss > loss and np.abs(step) @ reach > 1:
            step /= 2
            fitted, new_loss = fit_and_loss(beta + step)
        beta, loss = beta + step, new_loss
    return None
