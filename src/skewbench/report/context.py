"""What all sections of one report share."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from skewbench.report.bibliography import Reference
from skewbench.report.blocks import Block, Blocks, OfMetric, Span, To
from skewbench.report.figures.listing import Listed
from skewbench.report.pooled import Pooled
from skewbench.report.protocol import paragraphs
from skewbench.report.sentences import Sentences
from skewbench.study.catalogue.metrics import METRICS
from skewbench.tables.lookup import StudyRows

# In scores, one for each dataset, method and metric. Past the first limit the datasets' tables are
# compressed until they are opened. Past the second they keep only the three questions' metrics.
MOST_PLAIN_SCORES = 12_000
MOST_SCORES = 60_000


class Context:
    def __init__(self, results: StudyRows, figures: Sequence[Listed] = (), fingerprint: str = ""):
        study, design = results.study, results.design
        self.results, self.fingerprint, self.all_figures = results, fingerprint, figures
        self.say, self.pooled = Sentences(design), Pooled(results)
        self.has_several = len(results.datasets) > 1
        self.scored_metrics = scored = study.scored_metrics(2)
        self.main_metrics = [m for m in scored if m in (study.metric, *design.questions.values())]
        scores = len(scored) * sum(len(dataset.methods) for dataset in results.datasets)
        self.is_large = self.has_several and scores > MOST_PLAIN_SCORES
        self.is_brief = self.has_several and study.detail == "compact"
        # Those that a reader can choose, and those on which each dataset has a table.
        self.metrics = [m for m in scored if METRICS[m].direction or not self.is_brief]
        self.dataset_metrics = scored if scores <= MOST_SCORES else self.main_metrics
        if self.is_brief:
            self.dataset_metrics = [design.opening_metric]

    def figures(self, *kinds: str, dataset: str = "", model: str | None = None) -> list[Listed]:
        own = [f for f in self.all_figures if f.dataset == dataset and model in (None, f.model)]
        return [figure for kind in kinds for figure in own if figure.kind == kind]

    def by_metric(
        self, content: Callable[[str], Iterable[Block]], first: str = "", more: Sequence[str] = ()
    ) -> Blocks:
        """The page has every metric. Other formats have the first, and Markdown some more."""
        first = first or self.results.study.metric
        for name in dict.fromkeys([first, *self.metrics]):
            to = To.ALL if name == first else To.REPORT if name in more else To.PAGE
            yield OfMetric(content(name), name, to=to)

    def packs(self, metric: str) -> bool:
        """Whether tables across datasets are compressed until that metric is chosen."""
        return self.is_large and metric != self.results.study.metric

    @cached_property
    def methods(self) -> dict[str, list[str | Span]]:
        """The methods text, by heading."""
        return paragraphs(self.say, self.pooled, self.fingerprint)

    @cached_property
    def references(self) -> list[Reference]:
        spans = (p for pieces in self.methods.values() for p in pieces if isinstance(p, Span))
        keys = {key for span in spans for key in span.target.split(",")}
        return [self.say.bibliography.works[key] for key in sorted(keys)]
