"""ablations.csv: the settings of one technique or model, side by side over sources."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

import numpy as np

from skewbench.arrays import Array
from skewbench.study.ablations import Ablation, ablations_of
from skewbench.study.pairing import UNTREATED
from skewbench.table_rows import ByParameter, KeyText
from skewbench.tables.across.method_ranks import MethodRanks
from skewbench.tables.across.pooled_pairs import PooledPairs
from skewbench.tables.across.scored_study import ScoredStudy, StudyTable


@dataclass
class AblationRow:
    kind: KeyText
    ablation: KeyText
    technique: KeyText
    model: KeyText
    parameters: ByParameter
    metric: str
    mean: float = nan
    difference: float = nan
    low: float = nan
    high: float = nan
    mean_rank: float = nan
    reference: str = ""
    from_reference: float = nan
    reference_low: float = nan
    reference_high: float = nan
    datasets: float = 0
    sources: float = nan
    failed: float = nan


def ablation_rows(scored: ScoredStudy) -> Iterator[AblationRow]:
    """On the study's metric. Settings of a technique are compared on each model in turn, and
    those of a model under each technique.
    """
    for pairs in (each for each in scored.by_metric if each.grid.metric == scored.study.metric):
        for ablation in ablations_of(scored.study):
            side = 0 if ablation.kind == "technique" else 1
            by_partner: dict[str, dict[str, int]] = {}
            for column, key in enumerate(pairs.grid.methods):
                if key[side] in ablation.settings:
                    by_partner.setdefault(key[1 - side], {})[key[side]] = column
            for columns in by_partner.values():
                if len(columns) > 1:
                    yield from _compared(pairs, ablation, columns)


def _compared(
    pairs: PooledPairs, ablation: Ablation, columns: dict[str, int]
) -> Iterator[AblationRow]:
    """`columns` has each setting's place in the grid."""
    grid = pairs.grid
    scored = ~np.isnan(grid.scores)
    working = [column for column in columns.values() if scored[:, column].any()]
    # All are scored on the same datasets, or one that fails on the hard ones would look best.
    shared = np.asarray(scored[:, working].all(axis=1)) & bool(working)
    ranks = {}
    if shared.any():
        ranking = MethodRanks(grid, grid.among[working[0]], np.array(working), shared)
        ranks = dict(zip(working, ranking.mean_ranks, strict=True))
    by_source = grid.by_source(np.where(shared[:, None], grid.scores, np.nan))
    for name, column in columns.items():
        key, untreated = grid.methods[column], (UNTREATED, grid.among[column])
        row = AblationRow(ablation.kind, ablation.name, *key, ablation.settings[name], grid.metric)
        row.failed = grid.failed[:, column].sum()
        if column in ranks:
            row.mean, row.mean_rank = float(np.nanmean(by_source[:, column])), ranks[column]
            row.datasets, row.sources = shared.sum(), (~np.isnan(by_source[:, column])).sum()
            if untreated in grid.methods and untreated != key:
                gap = _difference(pairs, shared, column, grid.methods.index(untreated))
                row.difference, row.low, row.high = gap
            if ablation.reference in columns:
                row.reference = ablation.reference
                if name != ablation.reference:
                    gap = _difference(pairs, shared, column, columns[ablation.reference])
                    row.from_reference, row.reference_low, row.reference_high = gap
        yield row


def _difference(pairs: PooledPairs, datasets: Array, ours: int, theirs: int) -> list[float]:
    """The mean and the ends of its unadjusted interval, over a mask of the grid's rows."""
    both = pairs.differences(np.array([ours]), np.array([theirs]))
    _, found = pairs.summarised(*(np.where(datasets[:, None], each, np.nan) for each in both))
    return [found[name][0] for name in ("difference", "low", "high")]


ABLATIONS = StudyTable("ablations", AblationRow, ablation_rows)
