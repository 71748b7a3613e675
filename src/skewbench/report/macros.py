"""The numbers that a paper can quote by name."""

from collections.abc import Iterator
from dataclasses import dataclass

from skewbench.report.words import count, decimals, number
from skewbench.stats.lookup import Lookup
from skewbench.study.metrics import METRICS

_COUNTS = ("rows", "minority_rows", "train_rows", "test_rows", "test_minority_rows")


@dataclass(frozen=True)
class Macro:
    kind: str
    names: tuple[str, ...]
    values: tuple[str, ...]


def macros(datasets: list[Lookup]) -> Iterator[Macro]:
    for results in datasets:
        for name in _COUNTS:
            yield Macro(
                "count", (results.name, name), (count(getattr(results.card, name)), "", "", "")
            )
        brief = results.study.detail == "overview"
        for metric in sorted({results.lead, results.decision}) if brief else METRICS:
            places = decimals(results, metric)
            for key in results.methods:
                names = (results.name, *key, metric)
                if row := results.score(key, metric):
                    values = (number(value, places) for value in (row.mean, row.low, row.high))
                    yield Macro("score", names, (*values, ""))
                for baseline in results.study.all_baselines:
                    if gap := results.gap(key, metric, baseline):
                        ends = (number(value, places) for value in (gap.low, gap.high))
                        difference = number(gap.difference, places, signed=True)
                        yield Macro("gap", (*names, baseline), (difference, *ends, gap.verdict))
