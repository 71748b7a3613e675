"""Rows as a model with `raw: true` gets them: column names, categories and missing values."""

import re
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from skewbench.arrays import Array
from skewbench.data.parsing.cells import typed_texts
from skewbench.data.prepared import Layout
from skewbench.fitting.quirks import quirks_of


class NamedColumns(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """The categories are those of the training rows; any other level is missing."""

    def __init__(
        self,
        layout: Layout,
        plain_names: bool = False,
        missing_as_level: bool = False,
        most_levels: int | None = None,
        typed_levels: bool = False,
        ascii_levels: bool = False,
    ) -> None:
        self.layout = layout
        self.plain_names = plain_names
        self.missing_as_level = missing_as_level
        self.most_levels = most_levels
        self.typed_levels = typed_levels
        self.ascii_levels = ascii_levels

    @classmethod
    def for_model(cls, layout: Layout, model: Any) -> Self:
        return cls(layout, **{"typed_levels": True} | quirks_of(model).raw_options())

    def fit(self, X: Array, y: Array | None = None) -> Self:
        self.codes_ = {}
        for position, reading in enumerate(self.layout.readings):
            if reading.kind == "categorical":
                values = X[:, position]
                codes, counts = np.unique(values[values < len(reading.levels)], return_counts=True)
                common = codes[np.argsort(-counts, kind="stable")[: self.most_levels]]
                self.codes_[position] = np.sort(common).astype(int)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The user's own, also where the model is given plainer ones."""
        return np.array([reading.name for reading in self.layout.readings], dtype=object)

    def transform(self, X: Array) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for position, reading in enumerate(self.layout.readings):
            name, values = reading.name, X[:, position]
            if self.plain_names and re.search(r'[][<{}:," ]', name):
                name = f"{re.sub(r'[^0-9A-Za-z]+', '_', name)}_{position}"
            if position in self.codes_:
                known = self.codes_[position]
                levels = [reading.levels[code] for code in known]
                if self.ascii_levels:
                    levels = [level.encode("unicode_escape").decode() for level in levels]
                codes = pd.Index(known.astype(float)).get_indexer(values)
                if self.missing_as_level:
                    codes, levels = codes + 1, ["", *levels]
                columns[name] = pd.Categorical.from_codes(codes, levels)
                if self.typed_levels:
                    columns[name] = _typed(columns[name], reading.levels)
            else:
                columns[name] = values
        return pd.DataFrame(columns)


def _typed(column: pd.Categorical, levels: tuple[str, ...]) -> pd.Categorical | Array:
    """As pandas would read them, or a model's own `X.grade == 1` would never hold."""
    typed = typed_texts(list(levels))
    if typed.dtype == bool:  # as numbers, so that a gap can stay one
        return np.where(column.isna(), np.nan, column == "True")
    return column.rename_categories(int) if typed.dtype.kind == "i" else column
