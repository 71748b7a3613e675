"""The facts behind the answer across datasets."""

from collections import Counter
from functools import cached_property

from skewbench.report.findings import Answer, Tally
from skewbench.report.words import places_for
from skewbench.study.catalogue.methods import OWN_MODEL, Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.tables.lookup import Results
from skewbench.tables.titles import UNTREATED

FEW_SOURCES = 6  # with fewer, pooled intervals are so wide that each dataset's answer comes first


class Pooled:
    """Decides what to say across datasets. across.txt has the words."""

    def __init__(self, results: Results) -> None:
        self.results, self.design = results, results.design
        self.answers = [Answer(dataset) for dataset in results.datasets]
        self.datasets = len(self.answers)
        self.is_pooled = bool(results.effects(results.study.metric))
        self.sources = int(
            max((row.sources for row in results.effects(results.study.metric)), default=0)
        )
        self.has_few_sources = self.sources < FEW_SOURCES
        self.has_published = any(answer.is_published for answer in self.answers)
        self.leads_with_datasets = self.has_few_sources and not self.has_published
        # A published dataset gets no recommendation.
        self.advised = [answer for answer in self.answers if not answer.is_published]
        # Only of their own datasets can users be asked about the columns.
        self.own = [a for a in self.advised if a.results.entry.path or a.results.entry.is_plugin]
        self.failed_fits = sum(answer.failed_fits for answer in self.answers)
        self.fits = sum(answer.fits for answer in self.answers)

    @cached_property
    def models_by_use(self) -> list[str]:
        """The one with the most methods first."""
        keys = (key for dataset in self.results.datasets for key in dataset.methods)
        return [model for model, _ in Counter(map(self.design.among, keys)).most_common()]

    @cached_property
    def techniques(self) -> set[str]:
        """Those that apply to some dataset."""
        return {key[0] for dataset in self.results.datasets for key in dataset.methods}

    @cached_property
    def not_tried(self) -> dict[Key, int]:
        """For each method, the datasets that it was left out of or does not apply to."""
        tried = Counter(key for dataset in self.results.datasets for key in dataset.methods)
        return {key: self.datasets - count for key, count in tried.items()}

    def places(self, metric: str) -> int:
        untreated = (
            dataset.score((UNTREATED, dataset.main_model), dataset.metric(metric))
            for dataset in self.results.datasets
        )
        return places_for(metric, (row.mean for row in untreated if row))

    def tally(self, metric: str, baseline: str = UNTREATED) -> Tally:
        return Tally(
            self.design, metric, self.results.effects(metric, baseline), self.places(metric)
        )

    def singly(self, metric: str) -> Tally:
        """Every dataset's own comparisons."""
        gaps = (gap for each in self.results.datasets for gap in each.gaps(each.metric(metric)))
        return Tally(self.design, metric, gaps, self.places(metric))

    def question(self, name: str) -> Tally:
        return self.tally(self.design.questions[name])

    def outcome(self, metric: str) -> str:
        """What the headline may claim."""
        better, mean = self.tally(metric).better, self.results.overall(metric)
        if not METRICS[metric].direction:
            return "no_best_value"
        # An ensemble's gain may be its model's, so it does not displace the mean as the headline.
        only_ensembles = all(gap.model == OWN_MODEL for gap in better)
        if better and not (mean and (mean.verdict == "better" or only_ensembles)):
            return "some_methods"
        if not mean:
            return "unknown"
        return "few_sources" if self.has_few_sources and mean.verdict == "unclear" else mean.verdict

    def short_answer(self, question: str) -> str:
        tally = self.question(question)
        mean = self.results.overall(tally.metric)
        if not mean or mean.verdict not in ("better", "worse"):
            return "some_methods" if tally.better else tally.short_answer
        if question == "decisions" and mean.verdict == "better":
            beyond = self.results.overall(tally.metric, self.tuned) if self.tuned else None
            if not beyond or beyond.verdict != "better":
                return "beats_default_threshold"
        return f"{mean.verdict}_on_average"

    @cached_property
    def tuned(self) -> str | None:
        """The technique that only moves the threshold, if others were set against it."""
        moved = (name for name, t in self.design.techniques.items() if t.only_moves_threshold)
        metric = self.design.questions["decisions"]
        return next((name for name in moved if self.tally(metric, name).gaps), None)
