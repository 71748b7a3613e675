"""Remarks on a fit. Code looks at a note's kind, and only people at its text."""

from dataclasses import dataclass
from typing import Literal

NoteKind = Literal[
    "failure",
    "not_applicable",
    "left_out",  # for its cost
    "categorical_smote",  # SMOTENC or SMOTEN ran in SMOTE's place
    "nearest_category",  # new rows were moved to real categories
    "no_cluster",  # SMOTE ran in k-means SMOTE's place
    "unchanged",
    "underfilled",
    "wrong_class",  # the sampler did not favour the minority
    "ignored_parameter",
    "not_converged",
    "constant_scores",
    "settings_failed",
]


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    text: str
