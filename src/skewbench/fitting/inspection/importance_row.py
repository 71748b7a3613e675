"""The row of importance.csv, in its own file so that tables/ imports no code that fits."""

from dataclasses import dataclass

from skewbench.table_rows import KeyText, MethodRow


@dataclass
class ImportanceRow(MethodRow):
    column: KeyText
    metric: str
    drop: float
    low: float
    high: float
    share: float
    carried: float  # only for columns that together carry nearly all of a very high score
