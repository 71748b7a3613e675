"""The finished rows of one dataset's learning curve, as the figure and the pages look them up."""

import math

from skewbench.study.catalogue.methods import Key
from skewbench.study.pairing import UNTREATED
from skewbench.table_rows import key_of
from skewbench.tables.lookup import Lookup
from skewbench.tables.one_dataset.learning_curve import LEARNING_CURVE, LearningCurveRow

Step = float | None  # None is all training rows


def _step_of(row: LearningCurveRow) -> Step:
    return None if math.isnan(row.step) else row.step


class CurveLookup:
    def __init__(self, results: Lookup) -> None:
        self.results, rows = results, results.of(LEARNING_CURVE)
        self.is_of_ratio = bool(results.study.learning_curve and results.study.learning_curve.ratio)
        self._rows = {(key_of(row), row.metric, _step_of(row)): row for row in rows}
        techniques = results.design.techniques
        learners = (key_of(row) for row in rows if not techniques[row.technique].is_floor)
        self.methods = results.design.in_order(learners)
        untreated = {_step_of(row): row for row in rows if row.technique == UNTREATED}
        # `sizes` has a row for each fitted step, the smallest first, and `missing` for the others.
        fitted = (row for row in untreated.values() if not math.isnan(row.minority_rows))
        self.sizes = {
            _step_of(row): row
            for row in sorted(fitted, key=lambda row: (math.isnan(row.step), row.minority_rows))
        }
        self.missing = [row for step, row in untreated.items() if step not in self.sizes]
        self.has_steps = len(self.sizes) > 1 and None in self.sizes

    def row(self, key: Key, metric: str, step: Step) -> LearningCurveRow | None:
        """`metric` is the study's name for it."""
        return self._rows.get((key, self.results.metric(metric), step))
