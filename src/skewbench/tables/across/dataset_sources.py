"""Which datasets count as one source, because they are not independent of each other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet

from skewbench.data.signature import samples_in
from skewbench.study.catalogue.datasets import GENERATED, REAL
from skewbench.study.entries import Dataset
from skewbench.table_rows import KeyText


@dataclass
class SourceRow:
    dataset: KeyText
    source: str
    reason: str


def source_rows(datasets: Sequence[Dataset], signatures: Mapping[str, str]) -> list[SourceRow]:
    """Datasets that the study gives different sources are never joined, whatever links them."""
    joined = DisjointSet(dataset.name for dataset in datasets)
    stated = {dataset.name: dataset.source for dataset in datasets if dataset.source}
    reasons = dict.fromkeys(stated, "stated")
    for first, second, reason in _links(datasets, signatures):
        together = joined.subset(first) | joined.subset(second)
        if len({stated[name] for name in together & stated.keys()}) < 2:
            joined.merge(first, second)
            reasons = {first: reason, second: reason} | reasons
    origins = {each.name: REAL[each.use].origin for each in datasets if each.use in REAL}
    rows: list[SourceRow] = []
    taken = set(stated.values())
    for members in sorted(map(sorted, joined.subsets())):
        source = next((stated[name] for name in members if name in stated), None)
        if source is None:
            source = next((origins[name] for name in members if name in origins), members[0])
            while source in taken:
                source += "*"
            taken.add(source)
        rows += [SourceRow(name, source, reasons.get(name, "own")) for name in members]
    return rows


def _links(
    datasets: Sequence[Dataset], signatures: Mapping[str, str]
) -> Iterator[tuple[str, str, str]]:
    """Pairs that belong together, the surest kinds first."""
    pairs = list(combinations(datasets, 2))
    kinds = {"stated": lambda d: d.source, "built_in": _origin, "generator": _random_draws}
    for reason, key in kinds.items():
        yield from ((a.name, b.name, reason) for a, b in pairs if key(a) and key(a) == key(b))
    samples = {dataset.name: samples_in(signatures.get(dataset.name, "")) for dataset in datasets}
    for a, b in pairs:
        both = zip(samples[a.name], samples[b.name], strict=False)
        if any(ours.overlaps(theirs) for ours, theirs in both):
            yield a.name, b.name, "shared_rows"


def _origin(dataset: Dataset) -> str | None:
    return dataset.source or (REAL[dataset.use].origin if dataset.use in REAL else None)


def _random_draws(dataset: Dataset) -> str | None:
    """A generator's settings reshape the same random numbers; only a seed gives new ones."""
    return f"{dataset.use} {dataset.params.get('seed', 0)}" if dataset.use in GENERATED else None
