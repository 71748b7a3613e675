"""Calibration slope and intercept: logistic regressions of the outcome on predicted log odds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from skewbench.arrays import Array

CLIP = 1e-6  # forests give exact zeros, which have no log odds


@dataclass(frozen=True)
class Coefficient:
    value: float
    influence: Array  # how far each row moves the value, allowing for its leverage
    model_variance: float


def calibration(risk: Array, positive: Array) -> dict[str, Coefficient]:
    odds = logit(np.clip(risk, CLIP, 1 - CLIP))
    ones = np.ones(len(odds))
    found = {"calibration_intercept": _last_coefficient(ones[None], positive, odds)}
    # Where the classes' scores do not overlap, the slope is infinite or undefined.
    if (
        odds[positive].min() < odds[~positive].max()
        and odds[~positive].min() < odds[positive].max()
    ):
        design = np.array([ones, odds - odds.mean()])
        found["calibration_slope"] = _last_coefficient(design, positive, 0 * odds)
    return {name: fit for name, fit in found.items() if fit}


def _last_coefficient(design: Array, positive: Array, offset: Array) -> Coefficient | None:
    """By Newton's method. `design` is coefficients x rows."""

    def loss(beta: Array) -> float:
        margin = beta @ design + offset
        return float((np.logaddexp(0, margin) - positive * margin).sum())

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
