"""The datasets' finished tables, from which a `StudyTable` builds its rows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from skewbench.study.schema import Study
from skewbench.tables.across.dataset_sources import SourceRow, source_rows
from skewbench.tables.across.method_ranks import MethodRanks
from skewbench.tables.across.pooled_pairs import PooledPairs
from skewbench.tables.across.score_grid import score_grids
from skewbench.tables.table_format import Row, Table


@dataclass(frozen=True)
class ScoredStudy:
    study: Study
    frames: Mapping[str, pd.DataFrame]
    signatures: Mapping[str, str]  # by dataset; they show which datasets share rows

    @cached_property
    def sources(self) -> list[SourceRow]:
        datasets = self.study.datasets
        return source_rows(datasets, self.signatures) if len(datasets) > 1 else []

    @cached_property
    def by_metric(self) -> list[PooledPairs]:
        """For each metric that gets verdicts. Empty with one dataset: there is nothing to pool."""
        sources = {row.dataset: row.source for row in self.sources}
        grids = score_grids(self.study, self.frames, sources) if sources else ()
        return [PooledPairs(self.study, grid, MethodRanks.of_each_model(grid)) for grid in grids]


@dataclass(frozen=True)
class StudyTable(Table[Row]):
    """Its `build` is called once."""

    build: Callable[[ScoredStudy], Iterable[Row]]
    needs_all_techniques: bool = field(default=True, kw_only=True)
    needs_all_datasets: bool = field(default=True, kw_only=True)


SOURCES = StudyTable(
    "sources", SourceRow, lambda scored: scored.sources, needs_all_techniques=False
)
