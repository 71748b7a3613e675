"""Whether one or two columns carry nearly all of a very high score, as a leak would.

Permutation importance misses correlated columns, as the model falls back on the other. So suspects
are chosen on training rows, by how far they move the scores, then permuted together on test rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from skewbench.arrays import Array

_VERY_HIGH_ROC_AUC = 0.95  # lower scores raise no suspicion
_NEARLY_ALL = 0.75  # of the average precision above chance
_TWIN_CORRELATION = 0.95  # columns with this Spearman correlation are twins, and permuted together
_MATTERS_TOO = 0.25  # a second column counts if it moves the scores this share as far as the first
_ROWS_A_SIDE = 150  # cases, and as many others: few, as they are scored again for each column
_MOST_TRIED, _BLOCKS_KEPT = 100, 20  # wider tables are cut into 100 blocks, and the top 20 kept


@dataclass(frozen=True)
class Suspects:
    """Columns, by position."""

    leading: list[int]  # those that move the scores most, in that order
    first: list[int]  # the leading column and its twins
    both: list[int]  # with the second, and its twins
    second_matters: bool

    @classmethod
    def of(cls, score: Callable[[Array], Array], X: Array, is_case: Array, rows: Array) -> Self:
        """From as many cases as others among `rows`, or a rare class's columns would move few."""
        rng = np.random.default_rng(0)
        sides = (rng.choice(rows[is_case[rows] == side], _ROWS_A_SIDE) for side in (True, False))
        sample = X[np.concatenate(list(sides))]
        moves = _moves(score, sample, rng)
        leading = sorted(moves, key=lambda column: -moves[column])
        ranks = pd.DataFrame(sample).rank(na_option="top")
        first = _with_twins(leading[0], ranks)
        second = next((column for column in leading if column not in first), leading[0])
        both = list(dict.fromkeys([*first, *_with_twins(second, ranks)]))
        matters = moves[second] >= _MATTERS_TOO * max(moves[leading[0]], np.finfo(float).tiny)
        return cls(leading[:_BLOCKS_KEPT], first, both, bool(matters))

    def carriers(
        self, is_case: Array, weights: Array, scores: Sequence[Array], columns: int
    ) -> dict[int, float]:
        """The columns, if any, each with the share of the score that they carry together.

        `scores` are of the test rows as they are, with `first` shuffled, and with `both`.
        """
        if not np.ptp(is_case * 1) or roc_auc_score(is_case, scores[0]) < _VERY_HIGH_ROC_AUC:
            return {}
        whole, *left = (average_precision_score(is_case, s, sample_weight=weights) for s in scores)
        lead = whole - np.average(is_case, weights=weights)
        by_first, by_both = (min(float((whole - each) / lead), 1) for each in left)
        tried = [(self.first, by_first), (self.both, by_both)]
        for group, share in tried[::-1] if self.second_matters else tried:
            if share >= _NEARLY_ALL and len(group) < columns:  # all columns always carry it all
                return dict.fromkeys(group, share)
        return {}


def _moves(
    score: Callable[[Array], Array], sample: Array, rng: np.random.Generator
) -> dict[int, float]:
    """How far shuffling each column moves the scores. Many are first narrowed down in blocks."""
    plain, other_rows = score(sample), sample[rng.permutation(len(sample))]

    def move(block: Array) -> float:
        shuffled = sample.copy()
        shuffled[:, block] = other_rows[:, block]
        return float(np.abs(score(shuffled) - plain).mean())

    columns = np.arange(sample.shape[1])
    while len(columns) > _MOST_TRIED:
        blocks = sorted(np.array_split(columns, _MOST_TRIED), key=move, reverse=True)
        columns = np.concatenate(blocks[:_BLOCKS_KEPT])
    return {column: move(np.array([column])) for column in columns.tolist()}


def _with_twins(column: int, ranks: pd.DataFrame) -> list[int]:
    with np.errstate(invalid="ignore", divide="ignore"):  # a constant column is nobody's twin
        alike = ranks.corrwith(ranks[column]).abs() >= _TWIN_CORRELATION
    return list(dict.fromkeys([column, *np.flatnonzero(alike).tolist()]))
