"""Recalibrating and moving the threshold, both learned from held-out training rows."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from skewbench.arrays import Array
from skewbench.metrics.decisions import Errors, decision_metrics, threshold_sweep
from skewbench.metrics.scorer import Predictions, Scoring
from skewbench.metrics.weights import Weights
from skewbench.study.metrics import METRICS


class Calibrator:
    """Platt scaling of the log odds; with more than two classes, its multinomial form."""

    def __init__(self, held_out: Predictions, y: Array) -> None:
        assert held_out.scores is not None
        scores = held_out.scores
        # Exact zeros are lifted to half the model's finest step, which keeps the order of rows.
        self.floor = max(scores[scores > 0].min(initial=1) / 2, 1e-12)
        features = self._features(held_out)
        self.spread = features.std() or 1.0
        self.regression = LogisticRegression(C=10, max_iter=1000, tol=1e-8)
        self.regression.fit(features / self.spread, y)

    def _features(self, predictions: Predictions) -> Array:
        assert predictions.scores is not None
        scores = predictions.scores
        if predictions.are_probabilities:
            scores = np.log(np.maximum(scores, 0) + self.floor)
        return scores[:, 1:] - scores[:, :1] if scores.shape[1] == 2 else scores

    def __call__(self, predictions: Predictions) -> Predictions:
        probabilities = self.regression.predict_proba(self._features(predictions) / self.spread)
        return Predictions(probabilities.argmax(axis=1).astype(np.int16), probabilities, True)


class Threshold:
    """With two classes, a cut on the minority's score.

    With more, scores are divided by the class shares to a power: 0 leaves the model's decision,
    and 1 treats the classes as equally common.
    """

    def __init__(self, held_out: Predictions, y: Array, scoring: Scoring, metric: str) -> None:
        assert held_out.scores is not None
        self.minority = scoring.minority
        self.shares = np.bincount(y) / len(y)
        if scoring.classes == 2:
            candidates, confusion = threshold_sweep(
                held_out.scores[:, self.minority], y, self.minority
            )
        else:
            candidates, weights = np.linspace(-1, 2, 61), Weights.observed(y, scoring.classes)
            errors = (Errors(y, self._decide(held_out, c), scoring.classes) for c in candidates)
            confusion = np.concatenate([each.confusion(weights) for each in errors], axis=2)
        merit = decision_metrics(confusion, self.minority, scoring.costs)[metric]
        merit = np.round(METRICS[metric].direction * merit, 12)
        best = np.flatnonzero(merit == merit.max())
        self.value = float(candidates[best[len(best) // 2]])

    def _decide(self, predictions: Predictions, value: float) -> Array:
        scores = predictions.scores
        assert scores is not None
        if len(self.shares) == 2:
            return np.where(scores[:, self.minority] >= value, self.minority, 1 - self.minority)
        if predictions.are_probabilities:
            return (scores / self.shares**value).argmax(axis=1)
        return (scores - value * np.log(self.shares)).argmax(axis=1)

    def __call__(self, predictions: Predictions) -> Predictions:
        return replace(predictions, classes=self._decide(predictions, self.value).astype(np.int16))
