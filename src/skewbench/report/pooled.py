"""The facts behind the answer across datasets."""

from collections import Counter
from functools import cached_property

from skewbench.report.findings import Answer, Tally
from skewbench.report.words import places_for
from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.published import TOLERANCE
from skewbench.tables.leaderboard_rows import REPRODUCED
from skewbench.tables.lookup import StudyRows
from skewbench.tables.titles import UNTREATED

FEW_SOURCES = 6  # with fewer, pooled intervals are so wide that each dataset's answer comes first


class Pooled:
    """Decides what to say across datasets. across.txt has the words."""

    def __init__(self, results: StudyRows) -> None:
        self.results, self.design = results, results.design
        self.answers = [Answer(dataset) for dataset in results.datasets]
        self.datasets = len(self.answers)
        effects = results.effects(results.study.metric)
        self.is_pooled = bool(effects)
        self.sources = int(max((row.sources for row in effects), default=0))
        self.has_few_sources = self.sources < FEW_SOURCES
        self.has_published = any(answer.is_published for answer in self.answers)
        self.leads_with_datasets = self.has_few_sources and not self.has_published
        # A published dataset gets no recommendation.
        self.advised = [answer for answer in self.answers if not answer.is_published]
        # Only of their own datasets can users be asked about the columns.
        self.own = [a for a in self.advised if a.results.entry.path or a.results.entry.is_plugin]
        self.failed_fits = sum(answer.failed_fits for answer in self.answers)
        self.fits = sum(answer.fits for answer in self.answers)
        # For each method, the number of datasets that it applies to and was not left out of.
        self.tried = Counter(key for dataset in results.datasets for key in dataset.methods)
        self.techniques = {technique for technique, _ in self.tried}
        uses = Counter(map(self.design.among, self.tried.elements()))
        self.models_by_use = [model for model, _ in uses.most_common()]

    def places(self, metric: str) -> int:
        untreated = (
            dataset.score((UNTREATED, dataset.main_model), dataset.metric(metric))
            for dataset in self.results.datasets
        )
        return places_for(metric, (row.mean for row in untreated if row))

    def tally(self, metric: str, baseline: str = UNTREATED) -> Tally:
        effects = self.results.effects(metric, baseline)
        return Tally(self.design, metric, effects, self.places(metric))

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
        moved, metric = self.design.threshold_movers, self.design.questions["decisions"]
        return next((name for name in moved if self.tally(metric, name).gaps), None)


class Origins:
    """Of a study with `extends`, as the sentences in leaderboard.txt read them."""

    def __init__(self, pooled: Pooled) -> None:
        results, applied = pooled.results, pooled.techniques
        assert results.study.extends
        self.published, self.tolerance = results.study.extends, TOLERANCE
        self.refitted = sum(len(dataset.of(REPRODUCED)) for dataset in results.datasets)
        sections = {
            "datasets": {dataset.name: dataset.name for dataset in results.datasets},
            "techniques": {n: t for n, t in results.titles.techniques.items() if n in applied},
            "models": results.titles.models,
        }
        self.added: dict[str, list[str]] = {}  # by section, the titles of the added entries
        self.taken: dict[str, int] = {}  # and how many published ones the study takes
        for section, titles in sections.items():
            known = set(getattr(self.published, section))
            self.added[section] = [title for name, title in titles.items() if name not in known]
            self.taken[section] = len(known & titles.keys())
