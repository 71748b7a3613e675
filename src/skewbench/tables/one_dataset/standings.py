"""Where each method stands against the best, and the recommendation."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import median, median_low
from typing import cast

import numpy as np

from skewbench.fitting.records import Fits
from skewbench.stats.one_dataset.choosing import Advice, Chooser
from skewbench.stats.one_dataset.differences import Pairs, ranks_above_chance
from skewbench.study.catalogue.methods import OWN_MODEL, Key, family_of
from skewbench.study.catalogue.metrics import METRICS, leading
from skewbench.study.entries import Technique
from skewbench.study.schema import Study
from skewbench.tables.one_dataset.dataset_tables import BestRow, RecommendationRow
from skewbench.tables.one_dataset.method_rows import interval_of

# From what is easiest to put to use: weights need no new rows, and ensembles a new model.
_PLAINEST_FIRST = ("baseline", "costs", "undersampling", "oversampling", "both", "ensemble")
_IN_PRACTICE = ("recall", "precision", "flagged", "saving")


def _simplicity(technique: Technique) -> tuple[int, ...]:
    family = family_of(technique.use)
    rank = _PLAINEST_FIRST.index(family) if family in _PLAINEST_FIRST else len(_PLAINEST_FIRST)
    steps = (
        technique.moves_threshold
        + bool(technique.threshold)
        + technique.calibrate
        + bool(technique.tune)
    )
    return rank, steps, technique.name != "none"


@dataclass(frozen=True)
class Standings:
    study: Study
    pairs: Pairs

    @cached_property
    def lead(self) -> str:
        return leading(self.study.metric, self.pairs.design.scoring.classes)

    @cached_property
    def decision(self) -> str:
        return leading(self.study.decision_metric, self.pairs.design.scoring.classes)

    def rows(self, metric: str) -> Iterator[BestRow]:
        rivals = self._rivals(metric)
        best = self._chooser.top(rivals, metric) if rivals else None
        for key in self.pairs.methods:
            row: BestRow = {"technique": key[0], "model": key[1], "metric": metric}
            row["standing"] = self._standing(key, best, rivals, metric)
            if best and key in rivals and key != best:
                row |= cast(BestRow, asdict(self.pairs.compare(key, best, metric)))
            yield row

    def advice(self) -> Advice | None:
        chooser = self._chooser
        learners = [key for key in self.pairs.methods if not self._techniques[key[0]].is_floor]
        allowed = [key for key in learners if self._fits_capacity(key)]
        # A model may give no scores, or no probabilities; its decisions can always be judged.
        for metric in ["cost"] if self.study.costs else [self.lead, self.decision]:
            if rivals := chooser.rivals(allowed, metric):
                if self.study.costs:
                    return chooser.of(chooser.top(rivals, metric), rivals, metric, "cheapest")
                return chooser.simplest_sound(rivals, metric, self.decision)
            if rivals := chooser.rivals(learners, metric):
                fewest = min(
                    rivals, key=lambda key: self.pairs.methods[key].metrics["flagged"].mean
                )
                return chooser.of(fewest, rivals, metric, "over_capacity")
        return None

    def recommendation(self, fits: Mapping[Key, Fits]) -> Iterator[RecommendationRow]:
        if not (advice := self.advice()):
            return
        key, design, rivals = advice.method, self.pairs.design, self._rivals(self.decision)
        found, best = self.pairs.methods[key], self._chooser.top(rivals or [key], self.decision)
        row: RecommendationRow = {
            "technique": key[0],
            "model": key[1],
            "metric": advice.metric,
            "threshold": _threshold(fits[key], design.scoring.minority),
            "mean": advice.mean,
            "low": advice.low,
            "high": advice.high,
            "regret_high": advice.regret_high,
            "observed": found.metrics[advice.metric].mean,
            "reason": advice.reason,
            "top_technique": advice.top[0],
            "top_model": advice.top[1],
            "decision_metric": self.decision,
            "decision_standing": self._standing(key, best, rivals, self.decision),
        }
        for name in _IN_PRACTICE:
            if interval := interval_of(found, name, design, self.study.level):
                columns = name, f"{name}_low", f"{name}_high"
                row |= cast(RecommendationRow, dict(zip(columns, interval.values(), strict=True)))
        model = self.study.plain_model(self._techniques[key[0]]) if key[1] == OWN_MODEL else key[1]
        if (plain := self.pairs.methods.get(("none", model))) and "recall" in plain.metrics:
            row["untreated_recall"] = plain.metrics["recall"].mean
        yield row

    @cached_property
    def _techniques(self) -> dict[str, Technique]:
        return {technique.name: technique for technique in self.study.technique_variants()}

    @cached_property
    def _chooser(self) -> Chooser:
        techniques = {key: self._techniques[key[0]] for key in self.pairs.methods}
        tuned = {key for key, t in techniques.items() if t.moves_threshold or t.threshold}
        return Chooser(self.pairs, {key: _simplicity(t) for key, t in techniques.items()}, tuned)

    def _rivals(self, metric: str) -> list[Key]:
        rivals = self._chooser.rivals(self.pairs.methods, metric)
        if METRICS[metric].kind == "decision":
            return [key for key in rivals if self._fits_capacity(key)]
        return rivals

    def _standing(self, key: Key, best: Key | None, rivals: list[Key], metric: str) -> str:
        if best is None or key not in rivals:
            return "unranked"
        if key == best:
            return "best"
        is_behind = self._chooser.is_behind(key, best, metric)
        if self._techniques[key[0]].is_floor and METRICS[metric].kind == "ranking":
            # Once any method beats chance, chance is not the best, whichever method is.
            is_behind = is_behind or self._is_learned
        return "behind" if is_behind else "tied"

    @cached_property
    def _is_learned(self) -> bool:
        pairs, methods = self.pairs, self.pairs.methods.values()
        orders = len({method.scores_digest or id(method) for method in methods})
        return any(ranks_above_chance(m, pairs.design, pairs.rules.level, orders) for m in methods)

    def _fits_capacity(self, key: Key) -> bool:
        """A threshold set for the capacity flags a little more or less on the test rows."""
        if not self.study.capacity:
            return True
        share = interval_of(self.pairs.methods[key], "flagged", self.pairs.design, self.study.level)
        if not share:
            return False
        is_tuned = self._techniques[key[0]].moves_threshold
        return (share["low"] if is_tuned else share["mean"]) <= self.study.capacity


def _threshold(fits: Fits, minority: int) -> float:
    """The median of the tuned thresholds, or else the model's own, if its decisions have one."""
    cuts = []
    for fit in (fit for by_seed in fits for fit in by_seed):
        assert fit.predictions
        scores, flagged = fit.predictions.scores, fit.predictions.classes == minority
        if scores is None or scores.shape[1] > 2:
            return np.nan
        if tuned := fit.facts.choice.threshold:
            cuts.append(tuned.value)
            continue
        cut, risk = 0.5 if fit.predictions.are_probabilities else 0.0, scores[:, minority]
        if ((risk > cut) != flagged)[np.abs(risk - cut) > 1e-6].any():
            return np.nan
        cuts.append(cut)
    # A fit that flags nothing has an infinite cut, and no point lies halfway to that.
    return middle if np.isfinite(middle := median(cuts)) else median_low(cuts)
