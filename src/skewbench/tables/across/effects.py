"""effects.csv: each method's difference from its baseline, pooled across sources."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

from skewbench.table_rows import AdjustedNumber, Difference, KeyText
from skewbench.tables.across.pooled_pairs import PooledPairs, SourceCounts, by_row
from skewbench.tables.across.scored_study import ScoredStudy, StudyTable


@dataclass
class _EffectKeys:
    technique: KeyText
    model: KeyText
    metric: KeyText
    baseline: KeyText


@dataclass
class _TestedEffect(Difference, _EffectKeys):
    p_value: AdjustedNumber = nan


@dataclass
class EffectRow(SourceCounts, _TestedEffect):
    relative: float = nan
    relative_low: float = nan
    relative_high: float = nan
    baseline_model: str = ""
    among: str = ""


def effects_on_metric(pairs: PooledPairs) -> Iterator[EffectRow]:
    grid = pairs.grid
    for (ours, theirs), found in zip(pairs.planned, by_row(pairs.against_baselines), strict=True):
        baseline, baseline_model = grid.methods[theirs]
        row = EffectRow(*grid.methods[int(ours)], grid.metric, baseline, **found)
        row.baseline_model, row.among = baseline_model, grid.among[ours]
        yield row


def effect_rows(scored: ScoredStudy) -> Iterator[EffectRow]:
    return (row for pairs in scored.by_metric for row in effects_on_metric(pairs))


EFFECTS = StudyTable("effects", EffectRow, effect_rows, written_when_empty=True)
