"""The kinds of data that effects are pooled within. The limits are fixed in advance."""

from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd

from skewbench.arrays import Array

ALL = "all"
REBALANCING = "rebalancing"  # the group of methods that rebalance, and do nothing after the fit
FEWEST_IN_A_STUDY, FEWEST_IN_A_BAND = 6, 5  # sources


@dataclass(frozen=True)
class Band:
    by: str  # a column of datasets.csv
    name: str
    title: str
    start: float = 0
    end: float = inf  # not included

    def holds(self, datasets: pd.DataFrame) -> Array:
        """For each row of datasets.csv, whether it is in this band."""
        if self.by == ALL:
            return np.ones(len(datasets), dtype=bool)
        return datasets[self.by].between(self.start, self.end, "left").to_numpy()


LIMITS = (
    Band(ALL, ALL, "all datasets"),
    Band("imbalance_ratio", "under 3", "a ratio under 3", 0, 3),
    Band("imbalance_ratio", "3 to 10", "a ratio of 3 to 10", 3, 10),
    Band("imbalance_ratio", "10 to 30", "a ratio of 10 to 30", 10, 30),
    Band("imbalance_ratio", "30 or more", "a ratio of 30 or more", 30),
    Band("minority_rows", "under 30", "under 30 cases", 0, 30),
    Band("minority_rows", "30 to 100", "30 to 100 cases", 30, 100),
    Band("minority_rows", "100 to 300", "100 to 300 cases", 100, 300),
    Band("minority_rows", "300 or more", "300 cases or more", 300),
    Band("classes", "2", "two classes", 2, 3),
    Band("classes", "3 or more", "three classes or more", 3),
)
