"""Apart from importance.py, so that reading a report does not import scikit-learn."""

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
