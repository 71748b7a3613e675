"""One technique with one model, fitted to training rows. Test rows never come here."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.arrays import Array
from skewbench.data.prepared import Layout
from skewbench.data.split import inner_folds
from skewbench.fitting.adjusting import Calibrator, Threshold
from skewbench.fitting.building import build
from skewbench.fitting.encoding import Encoder
from skewbench.fitting.outcomes import NotApplicable, Unusable, reason_for
from skewbench.fitting.resampling import Sample, resample
from skewbench.fitting.sharing import ignores_seed
from skewbench.fitting.training import predict, train
from skewbench.metrics.scorer import Predictions, Scorer, Scoring
from skewbench.metrics.weights import Weights
from skewbench.study.metrics import METRICS, leading
from skewbench.study.schema import Model, Study, Technique, settings


@dataclass
class Training:
    X: Array
    y: Array
    units: Array
    time: Array | None
    layout: Layout
    labels: list[str]
    # The latest resampling, which the models of one seed share.
    resampled: dict[str, Sample] = field(default_factory=dict)

    def subset(self, rows: Array) -> "Training":
        time = None if self.time is None else self.time[rows]
        return Training(
            self.X[rows], self.y[rows], self.units[rows], time, self.layout, self.labels
        )

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.X, self.layout)

    @cached_property
    def encoded(self) -> Sample:
        return Sample(self.encoder.transform(self.X), self.y)


@dataclass(frozen=True)
class Setting:
    """Values for the parameters under `tune`."""

    technique: dict[str, Any]
    model: dict[str, Any]


@dataclass
class Fitted:
    encoder: Encoder
    model: Any
    sample: Sample
    classes: int
    adjustments: list[Callable[[Predictions], Predictions]] = field(default_factory=list)
    chosen: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def predict(self, X: Array) -> Predictions:
        predictions = predict(self.model, self.encoder.transform(X), self.classes)
        for adjust in self.adjustments:
            predictions = adjust(predictions)
        return predictions


@dataclass(frozen=True)
class Pipeline:
    study: Study
    folder: Path
    technique: Technique
    model: Model | None  # None when the technique brings its own
    seed: int

    def fit(self, training: Training) -> Fitted:
        grid = [
            Setting(for_technique, for_model)
            for for_technique in settings(self.technique.tune)
            for for_model in settings(self.model.tune if self.model else {})
        ]
        if len(grid) > 1:
            setting, adjustments, notes = self._tune(training, grid)
        else:
            setting, adjustments, notes = grid[0], [], []
            if self.technique.calibrate or self.technique.moves_threshold:
                adjustments = self._cross_validate(training, setting)[0]
        fitted = self._fit_plain(training, setting)
        fitted.adjustments, fitted.notes = adjustments, [*fitted.sample.notes, *notes]
        fitted.chosen = setting.technique | {f"model.{k}": v for k, v in setting.model.items()}
        if adjustments and isinstance(adjustments[-1], Threshold):
            name = "threshold" if fitted.classes == 2 else "share_power"
            fitted.chosen[name] = f"{adjustments[-1].value:.6g}"
        return fitted

    def _fit_plain(self, training: Training, setting: Setting) -> Fitted:
        self._reseed()
        technique = build(
            self.technique, self.folder, setting.technique, self.seed, training.labels
        )
        sample = training.encoded
        if technique.kind == "sampler":
            key = repr((setting.technique, None if ignores_seed(self.technique) else self.seed))
            if key not in training.resampled:
                training.resampled.clear()
                made = resample(technique.thing, sample, training.encoder, training.labels)
                training.resampled[key] = made
            sample = training.resampled[key]
        self._reseed()
        model = technique.thing
        if self.model:
            model = build(self.model, self.folder, setting.model, self.seed, training.labels).thing
        train(model, technique, sample, training.layout)
        return Fitted(training.encoder, model, sample, training.layout.classes)

    def _reseed(self) -> None:
        """For plug-ins that draw from the global generators."""
        random.seed(self.seed)
        np.random.seed(self.seed)

    def _scoring(self, training: Training) -> Scoring:
        return Scoring.of(self.study, training.layout.classes, training.layout.minority)

    def _cross_validate(
        self, training: Training, setting: Setting
    ) -> tuple[list[Any], Predictions, Array]:
        """The adjustments learned from held-out rows, their adjusted predictions, their labels."""
        folds = inner_folds(training.y, training.units, training.time, self.seed)
        y = np.concatenate([training.y[:0], *(training.y[held] for _, held in folds)])
        if len(np.unique(y)) < training.layout.classes:
            raise Unusable("A class has too few training rows or groups for inner folds.")
        parts = [
            self._fit_plain(training.subset(fit), setting).predict(training.X[held])
            for fit, held in folds
        ]
        scores = [part.scores for part in parts if part.scores is not None]
        pooled = Predictions(
            np.concatenate([part.classes for part in parts]),
            np.concatenate(scores) if scores else None,
            parts[0].are_probabilities,
        )
        if not scores and (self.technique.calibrate or self.technique.moves_threshold):
            raise NotApplicable("This model gives no scores to calibrate or to set a threshold on.")
        adjustments: list[Any] = []
        if self.technique.calibrate:
            adjustments.append(Calibrator(pooled, y))
            pooled = adjustments[-1](pooled)
        if self.technique.moves_threshold:
            metric = self.study.decision_metric
            adjustments.append(Threshold(pooled, y, self._scoring(training), metric))
            pooled = adjustments[-1](pooled)
        return adjustments, pooled, y

    def _tune(
        self, training: Training, grid: list[Setting]
    ) -> tuple[Setting, list[Any], list[str]]:
        scoring = self._scoring(training)
        metric = leading(self.study.metric, scoring.classes)
        tried, errors = [], []
        for setting in grid:
            try:
                adjustments, pooled, y = self._cross_validate(training, setting)
            except Exception as error:
                errors.append(error)
                continue
            found = Scorer(y, pooled, scoring).metrics(Weights.observed(y, scoring.classes))
            if metric not in found:
                raise NotApplicable(f"This model gives no {metric} to tune on: change metric.")
            tried.append(
                (METRICS[metric].direction * round(found[metric][0], 12), setting, adjustments)
            )
        if not tried:
            raise errors[0]
        _, setting, adjustments = max(tried, key=lambda trial: trial[0])
        notes = [
            f"{len(errors)} of {len(grid)} settings failed: {reason_for(e)}" for e in errors[:1]
        ]
        return setting, adjustments, notes
