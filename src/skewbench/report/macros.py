"""The numbers that a paper can quote by name."""

from collections.abc import Iterator

from skewbench.fitting.records import Key
from skewbench.report.words import count, decimals, number, upper_bound
from skewbench.stats.lookup import Lookup

_COUNTS = ("rows", "minority_rows", "train_rows", "test_rows", "test_minority_rows")
# The names that some numbers share, and for each last name its five values.
Group = tuple[tuple[str, ...], dict[str, list[str]]]


def macro_groups(results: Lookup) -> Iterator[Group]:
    study, card = results.study, results.card
    counts = {name: [count(getattr(card, name)), "", "", "", ""] for name in _COUNTS}
    yield ("count", results.name), counts
    if study.detail == "compact":
        return
    metrics = study.scored_metrics(card.classes)
    if study.detail == "overview":
        metrics = sorted({results.lead, results.decision})
    places = {metric: decimals(results, metric) for metric in metrics}
    for key in results.methods:
        yield ("score", results.name, *key), dict(_scores(results, key, places))
        for baseline in study.all_baselines:
            yield ("gap", baseline, results.name, *key), dict(_gaps(results, key, baseline, places))


def _scores(results: Lookup, key: Key, places: dict[str, int]) -> Iterator[tuple[str, list[str]]]:
    for metric, digits in places.items():
        if row := results.score(key, metric):
            values = (row.mean, row.low, row.high, row.fold_mean, row.fold_sd)
            yield metric, [number(value, digits) for value in values]


def _gaps(
    results: Lookup, key: Key, baseline: str, places: dict[str, int]
) -> Iterator[tuple[str, list[str]]]:
    for metric, digits in places.items():
        if gap := results.gap(key, metric, baseline):
            difference = number(gap.difference, digits, signed=True)
            ends = (number(value, digits) for value in (gap.low, gap.high))
            yield metric, [difference, *ends, gap.verdict, upper_bound(gap.gain_at_most, digits)]
