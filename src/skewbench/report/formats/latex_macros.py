"""The numbers that a paper can quote by name."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from skewbench.report.escaping import latex_key
from skewbench.report.pooled import Pooled
from skewbench.report.words import chance, count, decimals, number, p_value, upper_bound
from skewbench.study.catalogue.methods import Key
from skewbench.study.schema import Study
from skewbench.table_rows import Difference
from skewbench.tables.across.effects import EFFECTS
from skewbench.tables.across.ranks import RANKS
from skewbench.tables.across.rivals import RIVALS
from skewbench.tables.lookup import Lookup

_COUNTS = ("rows", "minority_rows", "train_rows", "test_rows", "test_minority_rows")
_MOST_NAMES = 50_000  # of single datasets' numbers; pdfLaTeX has room for about twice as many
# The names that some numbers share, and for each last name up to five values.
Group = tuple[tuple[str, ...], dict[str, list[str]]]


def macro_groups(pooled: Pooled) -> Iterator[Group]:
    results, study = pooled.results, pooled.results.study
    yield from _across_datasets(pooled)
    # Whether single datasets' numbers are named for every metric, and for every method.
    names = sum(len(each.methods) for each in results.datasets) * (1 + len(study.all_baselines))
    every_metric = study.detail == "full" and names * len(study.scored_metrics(2)) <= _MOST_NAMES
    every_method = study.detail != "compact" and names * 2 <= _MOST_NAMES
    for dataset in results.datasets:
        counts = {name: [count(getattr(dataset.card, name))] for name in _COUNTS}
        yield ("count", dataset.name), counts
        metrics = study.scored_metrics(dataset.card.classes)
        if not every_metric:
            metrics = sorted({dataset.lead, dataset.decision})
        places = {metric: decimals(dataset, metric) for metric in metrics}
        for key in dataset.methods:
            if every_method or key[0] == study.focus_variant:
                yield from _of_method(dataset, key, places)


def spellings(study: Study) -> dict[str, str]:
    """For each name that is not its own key: the name as an author types it, and that key."""
    entries = (*study.datasets, *study.technique_variants(), *study.model_variants())
    keys = {entry.name: latex_key(entry.name) for entry in entries}
    keys |= {name: latex_key(name) for name in study.own_metrics}
    if study.focus and study.focus_variant:
        keys[study.focus] = latex_key(study.focus_variant)
    return {
        re.sub("[%#]", r"\\\g<0>", name): key
        for name, key in keys.items()
        # TeX reads these before any macro can.
        if name != key and name.isprintable() and not re.search(r"[\\{}]|\^\^", name)
    }


def _across_datasets(pooled: Pooled) -> Iterator[Group]:
    results, study = pooled.results, pooled.results.study
    metrics = study.scored_metrics(2)
    if study.detail == "compact" and not study.focus:
        metrics = [study.metric, *results.design.questions.values()]
    places = {metric: pooled.places(metric) for metric in metrics}
    groups: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
    for rank in (each for each in results.of(RANKS) if each.metric in places):
        groups["rank", rank.technique, rank.model][rank.metric] = [number(rank.mean_rank, 2)]
    for effect in (each for each in results.of(EFFECTS) if each.metric in places):
        values = [*_difference(effect, places[effect.metric]), p_value(effect.p_value)]
        groups["effect", effect.baseline, effect.technique, effect.model][effect.metric] = values
    for row in results.of(RIVALS):
        found = {"rival": [*_difference(row, places[row.metric]), p_value(row.p_value)]}
        if not math.isnan(row.wins):
            found["tally"] = [count(n) for n in (row.wins, row.ties, row.losses)]
        if not math.isnan(row.holm_p):
            chances = map(chance, (row.p_better, row.p_equivalent, row.p_worse))
            found["test"] = [p_value(row.wilcoxon_p), p_value(row.holm_p), *chances]
        for family, values in found.items():
            groups[family, row.rival, row.model][row.metric] = values
    yield from groups.items()


def _difference(row: Difference, places: int) -> list[str]:
    ends = (number(value, places) for value in (row.low, row.high))
    return [number(row.difference, places, signed=True), *ends, row.verdict]


def _of_method(results: Lookup, key: Key, places: dict[str, int]) -> Iterator[Group]:
    scores = {
        metric: [number(n, digits) for n in (r.mean, r.low, r.high, r.fold_mean, r.fold_sd)]
        for metric, digits in places.items()
        if (r := results.score(key, metric))
    }
    yield ("score", results.name, *key), scores
    for baseline in results.study.all_baselines:
        gaps = {
            metric: [*_difference(gap, digits), upper_bound(gap.gain_at_most, digits)]
            for metric, digits in places.items()
            if (gap := results.gap(key, metric, baseline))
        }
        yield ("gap", baseline, results.name, *key), gaps
