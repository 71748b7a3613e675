"""What each row's outcome costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from skewbench.arrays import Array
from skewbench.study.schema import Costs


@dataclass(frozen=True)
class RowCosts:
    """For each row, its cost when it is left alone and when it is flagged as the minority."""

    unflagged: Array
    flagged: Array

    @classmethod
    def of(cls, costs: Costs, is_minority: Array, columns: Mapping[str, Array]) -> Self:
        missed, false_alarm, found = (
            columns[cost] if isinstance(cost, str) else cost
            for cost in (costs.false_negative, costs.false_positive, costs.true_positive)
        )
        return cls(np.where(is_minority, missed, 0.0), np.where(is_minority, found, false_alarm))

    def take(self, rows: Array) -> "RowCosts":
        return RowCosts(self.unflagged[rows], self.flagged[rows])
