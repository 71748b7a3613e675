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
    found = {"calibration_intercept": _last_coefficient(ones[:, None], positive, odds)}
    # Where the classes' scores do not overlap, the slope is infinite or undefined.
    if (
        odds[positive].min() < odds[~positive].max()
        and odds[~positive].min() < odds[positive].max()
    ):
        design = np.column_stack([ones, odds - odds.mean()])
        found["calibration_slope"] = _last_coefficient(design, positive, 0 * odds)
    return {name: fit for name, fit in found.items() if fit}


def _last_coefficient(design: Array, positive: Array, offset: Array) -> Coefficient | None:
    def loss(beta: Array) -> float:
        margin = design @ beta + offset
        return float((np.logaddexp(0, margin) - positive * margin).sum())

    beta = np.zeros(design.shape[1])
    beta[0] = logit(positive.mean()) - offset.mean()
    current = loss(beta)
    for _ in range(200):
        fitted = expit(design @ beta + offset)
        spread = fitted * (1 - fitted)
        inverse = np.linalg.pinv((design.T * spread) @ design, rcond=1e-15, hermitian=True)
        step = inverse @ design.T @ (positive - fitted)
        if (np.abs(step) < 1e-10 * (1 + np.abs(beta))).all():
            leverage = np.minimum(spread * ((design @ inverse) * design).sum(axis=1), 0.75)
            influence = design @ inverse[-1] * (positive - fitted) / (1 - leverage)
            return Coefficient(float(beta[-1]), influence, float(inverse[-1, -1]))
        while (proposed := loss(beta + step)) > current * (1 + 1e-12):
            step /= 2
        beta, current = beta + step, proposed
    return None
