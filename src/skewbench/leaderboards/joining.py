"""Setting the rows that a study with `extends` has computed beside the published ones."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from skewbench.leaderboards.opening import PAIRED
from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.study.schema import Study
from skewbench.tables.all_tables import TABLES

Frames = dict[str, pd.DataFrame]

CELL = ["dataset", "technique", "model"]
# The scores of single published fits would be most of the new report's size.
_KEPT_OF_RUNS = ["status", "reason", "note_kinds"]


@dataclass(frozen=True)
class Published:
    """As far as the study takes it."""

    tables: Mapping[str, pd.DataFrame]
    checksums: Mapping[str, Mapping[str, object]]  # of "data" and "splits", by dataset
    other_versions: list[str]  # how the libraries here differ from those that made it


def taken_rows(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """Those of a published table that belong to the study's entries and metrics."""
    techniques = {each.name: study.plain_model(each) for each in study.technique_variants()}
    taken = {
        "dataset": [entry.name for entry in study.datasets],
        "technique": list(techniques),
        "baseline": list(techniques),
        "model": [OWN_MODEL, *(entry.name for entry in study.model_variants())],
        "metric": study.scored_metrics(3),
    }
    for column in taken.keys() & set(table.columns):
        table = table[table[column].isin(taken[column])]
    if "baseline_model" in table:
        # With other models, a technique that brings its own may be set against another one.
        partner = table.model.mask(table.model == OWN_MODEL, table.technique.map(techniques))
        table = table[(table.baseline_model == partner) | (table.baseline_model == OWN_MODEL)]
    return table


def joined(study: Study, computed: Frames, published: Published) -> Frames:
    """The report's tables. A published number stands, even where it was computed again."""
    frames = {name: _new_rows(study, name, frame) for name, frame in computed.items()}
    runs = published.tables["runs"][TABLES["runs"].keys + _KEPT_OF_RUNS]
    for name, old in (("summary", published.tables["summary"]), ("runs", runs)):
        both = [frames[name].assign(origin="new"), old.assign(origin="published")]
        frames[name] = _stacked(name, both)
    return frames


def with_published_pairs(frames: Frames, published: Published) -> Frames:
    """For the tables across datasets, which read only their plain intervals.

    They stay out of the report, as their verdicts allow for fewer methods than it has.
    """
    return frames | {n: _stacked(n, [frames[n], published.tables[n]]) for n in PAIRED}


def _new_rows(study: Study, name: str, table: pd.DataFrame) -> pd.DataFrame:
    # A baseline's times are this machine's, and so can be set beside the added methods'.
    if name == "timings" or not set(CELL) <= set(table.columns):
        return table
    is_published = _is_published(study, table, "technique", "model")
    if "baseline" in table:
        is_published &= _is_published(study, table, "baseline", "baseline_model")
    return table[~is_published].reset_index(drop=True)


def _is_published(study: Study, table: pd.DataFrame, technique: str, model: str) -> pd.Series:
    cells = zip(table.dataset, table[technique], table[model], strict=True)
    return pd.Series([study.has_published_scores(*cell) for cell in cells], table.index, bool)


def _stacked(name: str, parts: list[pd.DataFrame]) -> pd.DataFrame:
    table = TABLES[name]
    return table.completed(pd.concat(parts)).sort_values(table.keys, ignore_index=True)
