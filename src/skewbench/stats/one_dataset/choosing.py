"""The best method, the one to recommend, and what to expect of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from skewbench.stats.one_dataset.differences import Pairs, comparable, difference_of
from skewbench.stats.one_dataset.intervals import SamplingDistribution
from skewbench.stats.verdicts import DECIMALS, verdict
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS


@dataclass(frozen=True)
class Advice:
    method: Key
    metric: str
    reason: str
    top: Key  # the method with the best observed score
    # The score to expect, corrected for selection bias.
    mean: float
    low: float
    high: float
    regret_high: float  # an upper bound on how far the truly best method is ahead


class Chooser:
    def __init__(
        self, pairs: Pairs, simplicity: dict[Key, tuple[int, ...]], tuned: set[Key]
    ) -> None:
        """`simplicity` is lowest for the simplest treatment; `tuned` ones move their threshold."""
        self.pairs, self.methods = pairs, pairs.methods
        self.simplicity, self.tuned = simplicity, tuned

    def rivals(self, among: Collection[Key], metric: str) -> list[Key]:
        return [key for key in among if comparable(self.methods[key], metric)]

    def top(self, rivals: Sequence[Key], metric: str) -> Key:
        """Of equal scores, the simplest treatment is the best."""
        return min(rivals, key=lambda key: (-self._merit(key, metric), self.simplicity[key]))

    def is_behind(self, key: Key, top: Key, metric: str) -> bool:
        return key != top and self.pairs.compare(key, top, metric).verdict == "worse"

    def simplest_not_behind(self, rivals: Sequence[Key], lead: str, decision: str) -> Advice:
        """The simplest method that is behind on neither the `lead` nor the `decision` metric."""
        top = self.top(rivals, lead)
        close = [key for key in rivals if not self.is_behind(key, top, lead)]
        chosen = for_lead = self._simplest(close, lead)
        if decision != lead and (deciders := self.rivals(close, decision)):
            sound = [key for key in deciders if not self._decides_worse(key, deciders, decision)]
            if not self._same_model(chosen, sound):
                close, chosen = sound, self._simplest(sound, lead)
            chosen = self._simplest(self._same_model(chosen, sound), decision)
        reason = "best" if chosen == top else "simplest"
        if chosen != for_lead:
            reason = "decides_better"
        return self.of(chosen, rivals, lead, reason, close)

    def _same_model(self, key: Key, among: Sequence[Key]) -> list[Key]:
        """This method, and those that differ from it in their threshold alone."""
        digest = self.methods[key].scores_digest
        return [
            k for k in among if k == key or (digest and self.methods[k].scores_digest == digest)
        ]

    def _decides_worse(self, key: Key, among: Sequence[Key], metric: str) -> bool:
        """A method with an untuned threshold is ruled out sooner, by the unadjusted interval."""
        best = self.top(among, metric)
        if key in self.tuned:
            return self.is_behind(key, best, metric)
        others = {best, *self.tuned.intersection(among)} - {key}
        gaps = (self.pairs.compare(key, other, metric) for other in others)
        return any(verdict(gap.low, gap.high, METRICS[metric].direction) == "worse" for gap in gaps)

    def _simplest(self, rivals: Sequence[Key], metric: str) -> Key:
        """The simplest method that reaches the top score, once that is corrected for selection."""
        merits = {key: self._merit(key, metric) for key in rivals}
        enough = min(self._corrected_top_merit(rivals, metric), max(merits.values()))
        good = [key for key in rivals if merits[key] >= enough - 10.0**-DECIMALS]
        return min(good, key=lambda key: (self.simplicity[key], -merits[key]))

    def _corrected_top_merit(self, rivals: Sequence[Key], metric: str) -> float:
        """The expected true score of the top scorer, by the bootstrap bias correction of
        Tsamardinos, Greasidou and Borboudakis (2018). Each draw's winner is scored on the reflected
        draw (observed minus error), which stands for their out-of-bag rows.
        """
        merits = np.array([self._merit(key, metric) for key in rivals])
        shifts = np.array([self.methods[key].metrics[metric].shifts[0] for key in rivals])
        errors = shifts - shifts.mean(axis=1, keepdims=True)
        errors *= METRICS[metric].direction * self.pairs.design.widening
        winners = (merits[:, None] + errors).argmax(axis=0)
        return float(np.mean(merits[winners] - errors[winners, np.arange(len(winners))]))

    def of(
        self, key: Key, rivals: Sequence[Key], metric: str, reason: str, close: Sequence[Key] = ()
    ) -> Advice:
        """`close` are the rivals that `key` was chosen from, if not all."""
        about, design, level = METRICS[metric], self.pairs.design, self.pairs.rules.level
        spread = SamplingDistribution(about, design, level, self.methods[key].metrics[metric])
        bias = max(self._merit(key, metric) - self._corrected_top_merit(close or rivals, metric), 0)
        mean, low, high = np.clip(
            np.array([spread.mean, *spread.interval()]) - about.direction * round(bias, DECIMALS),
            *about.bounds,
        ).tolist()
        regret = self._regret(key, rivals, metric)
        return Advice(key, metric, reason, self.top(rivals, metric), mean, low, high, regret)

    def _regret(self, key: Key, rivals: Sequence[Key], metric: str) -> float:
        """As in Hsu's multiple comparisons with the best: one-sided bounds, one for each rival."""
        design, level = self.pairs.design, self.pairs.rules.level
        ours, bounds = self.methods[key], [0.0]
        for other in rivals:
            if other != key and not self.is_behind(other, key, metric):
                spread = difference_of(self.methods[other], ours, metric, design, level)
                low, high = spread.interval(max((len(rivals) - 1) / 2, 1))
                bounds.append(high if METRICS[metric].direction > 0 else -low)
        return max(bounds)

    def _merit(self, key: Key, metric: str) -> float:
        """The score, signed so that higher is better."""
        return round(self.methods[key].metrics[metric].mean, DECIMALS) * METRICS[metric].direction
