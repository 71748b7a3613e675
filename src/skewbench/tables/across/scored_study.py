"""The datasets' finished tables, from which a `StudyTable` builds its rows."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from skewbench.study.schema import Study
from skewbench.tables.across.dataset_sources import SourceRow, source_rows
from skewbench.tables.across.method_ranks import MethodRanks
from skewbench.tables.across.pooled_pairs import PooledPairs
from skewbench.tables.across.score_grid import score_grids
from skewbench.tables.table_format import Row, Table


class ScoredStudy:
    def __init__(
        self, study: Study, frames: Mapping[str, pd.DataFrame], signatures: Mapping[str, str]
    ) -> None:
        """`signatures` are by dataset; they show which datasets share rows."""
        self.study, self.frames = study, frames
        self.sources = source_rows(study.datasets, signatures) if len(study.datasets) > 1 else []
        sources = {row.dataset: row.source for row in self.sources}
        grids = score_grids(study, frames, sources) if sources else ()
        # For each metric that gets verdicts. Empty with one dataset: there is nothing to pool.
        self.by_metric = [PooledPairs(study, g, MethodRanks.of_each_model(g)) for g in grids]


@dataclass(eq=False)
class StudyTable(Table[Row]):
    """Its `build` is called once."""

    build: Callable[[ScoredStudy], Iterable[Row]]
    needs_all_techniques: bool = field(default=True, kw_only=True)
    needs_all_datasets: bool = field(default=True, kw_only=True)


SOURCES = StudyTable(
    "sources", SourceRow, lambda scored: scored.sources, needs_all_techniques=False
)
