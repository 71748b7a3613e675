"""Techniques ranked across sources: the rows of ranks.csv and friedman.csv."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np

from skewbench.arrays import Array
from skewbench.stats.across import rank_tests
from skewbench.stats.across.cliques import group_cells
from skewbench.study.catalogue.metrics import METRICS
from skewbench.tables.across.across_tables import FriedmanRow, RankRow
from skewbench.tables.across.score_grid import ScoreGrid

_BARELY = 1e-10


@dataclass(frozen=True)
class Ranking:
    """The methods that were tried on every dataset of one model, with `none` first."""

    grid: ScoreGrid
    model: str
    columns: Array  # their places in the grid
    datasets: Array  # a mask of the grid's rows

    @classmethod
    def of_each_model(cls, grid: ScoreGrid) -> list[Self]:
        scored = ~np.isnan(grid.scores)
        tried, among, rankings = grid.tried, np.array(grid.among), []
        for untreated, (technique, model) in enumerate(grid.methods):
            if technique == "none" and scored[:, untreated].any():
                datasets = tried[:, untreated]
                # Saving time on a few large sets must not cost a technique its rank, or favour it.
                if grid.left_out is not None and (datasets & ~grid.left_out).any():
                    datasets = datasets & ~grid.left_out
                rivals = np.flatnonzero((among == model) & tried[datasets].all(axis=0))
                columns = np.array([untreated, *rivals[rivals != untreated]])
                if len(columns) > 1:
                    rankings.append(cls(grid, model, columns, datasets))
        return rankings

    @cached_property
    def mean_ranks(self) -> Array:
        return self._ranks.mean(axis=0)

    def rows(self, verdicts: Array) -> list[RankRow]:
        """`verdicts` has those of the pooled effects, of each of these methods against each."""
        gains, sources = self._gains, len(self._merits)
        failed = self.grid.failed[np.ix_(self.datasets, self.columns)].sum(axis=0)
        rows: list[RankRow] = [
            {
                "technique": self.grid.methods[column][0],
                "model": self.grid.methods[column][1],
                "metric": self.grid.metric,
                "mean_rank": self.mean_ranks[n],
                "wins": (gains[:, n] > 0).sum(),
                "ties": (gains[:, n] == 0).sum(),
                "losses": (gains[:, n] < 0).sum(),
                "failed": failed[n],
                "datasets": self.datasets.sum(),
                "among": self.model,
                "sources": sources,
                "verdict": str(verdicts[n, 0]) if n else "",
            }
            for n, column in enumerate(self.columns)
        ]
        if sources > 1:
            order = np.argsort(self.mean_ranks, kind="stable")
            alike = ~np.isin(verdicts[np.ix_(order, order)], ["better", "worse"])
            for n, cell in zip(order, group_cells(alike), strict=True):
                rows[n]["groups"] = cell
        if sources >= rank_tests.FEWEST_DATASETS:
            tests = rank_tests.wilcoxon(gains[:, 1:])
            adjusted = rank_tests.holm(np.array([test.p_value for test in tests]))
            for row, test, p_value in zip(rows[1:], tests, adjusted, strict=True):
                row["ranks_for"], row["ranks_against"] = test.ranks_for, test.ranks_against
                row["raw_p_value"], row["p_value"] = test.p_value, p_value
        return rows

    def friedman_rows(self, level: float) -> list[FriedmanRow]:
        sources, methods = self._ranks.shape
        if sources < rank_tests.FEWEST_DATASETS:
            return []
        row: FriedmanRow = {
            "among": self.model,
            "metric": self.grid.metric,
            "methods": methods,
            "datasets": self.datasets.sum(),
            "critical_difference": rank_tests.critical_difference(methods, sources, 1 - level),
            "sources": sources,
        }
        return [row | cast(FriedmanRow, asdict(rank_tests.friedman(self._ranks)))]

    @cached_property
    def _merits(self) -> Array:
        """Sources x methods, higher is better; NaN where a method failed on a whole source."""
        grid = self.grid
        merits = grid.scores[:, self.columns] * METRICS[grid.metric].direction
        merits[~self.datasets] = np.nan
        # So that failing on the hard datasets of a source cannot raise a method's mean there.
        worst = np.fmin.reduce(merits, axis=1, keepdims=True) - _BARELY
        means = grid.by_source(np.where(np.isnan(merits), worst, merits)).round(12)
        means[np.isnan(grid.by_source(merits))] = np.nan
        return means[grid.by_source(self.datasets) > 0]

    @cached_property
    def _ranks(self) -> Array:
        return rank_tests.ranks_of(self._merits)

    @cached_property
    def _gains(self) -> Array:
        """Over `none`. A failure is the worst of losses, and one of `none` alone a bare win."""
        gains = np.nan_to_num((self._merits - self._merits[:, :1]).round(12), nan=1e-13)
        return np.where(np.isnan(self._merits), -np.inf, gains)
