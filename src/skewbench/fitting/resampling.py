"""Running a sampler on training rows, and checking what it gives back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC, SVMSMOTE, BorderlineSMOTE
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from scipy import sparse

from skewbench.arrays import Array
from skewbench.fitting.encoding import Encoder
from skewbench.fitting.outcomes import NotApplicable, Unusable


@dataclass(frozen=True)
class Sample:
    X: Array
    y: Array
    notes: tuple[str, ...] = ()


def resample(sampler: Any, before: Sample, encoder: Encoder, labels: list[str]) -> Sample:
    if type(sampler) in (SMOTENC, SMOTEN) and not encoder.blocks:
        raise NotApplicable("This dataset has no categorical columns: use smote.")
    if encoder.blocks and type(sampler) in (SMOTE, SMOTENC, SMOTEN, SMOTETomek, SMOTEENN):
        after = _categorical_smote(sampler, before, encoder)
    else:
        after = _possible_rows(_call(sampler, before), encoder)
    if not np.isin(after.y, range(len(labels))).all():
        raise Unusable("The sampler returned labels that are not in the data.")
    y = after.y.astype(np.int64)
    counts = np.bincount(y, minlength=len(labels))
    if not counts.all():
        raise Unusable(
            f"The sampler deleted the whole class {labels[counts.argmin()]!r}. "
            "Limit it with sampling_strategy, or use another."
        )
    notes = list(after.notes)
    if _same_rows(before, after):
        notes.append("The sampler changed nothing.")
    elif isinstance(sampler, SVMSMOTE | BorderlineSMOTE):
        asked = sum(sampler.sampling_strategy_.values())
        if (made := len(y) - len(before.y)) < 0.95 * asked:
            notes.append(f"The sampler made {made} of the {asked} rows asked for.")
    return Sample(after.X, y, tuple(notes))


def _call(sampler: Any, before: Sample) -> Sample:
    # Copies, so that a sampler that writes in place cannot alter what others see.
    returned = sampler.fit_resample(before.X.copy(), before.y.copy())
    try:
        X, y = returned
        X = np.array(X.toarray() if sparse.issparse(X) else X, dtype=float)
        y = np.array(y)
    except (TypeError, ValueError):
        raise Unusable("fit_resample must return X and y, as arrays of numbers.") from None
    if y.ndim != 1 or X.shape != (len(y), before.X.shape[1]):
        raise Unusable(
            f"The sampler returned X of shape {X.shape} and y of shape {y.shape}; it must give "
            f"{before.X.shape[1]} columns and one label a row."
        )
    if not np.isfinite(X).all():
        raise Unusable("The sampler returned missing or infinite values.")
    return Sample(X, y)


def _categorical_smote(sampler: Any, before: Sample, encoder: Encoder) -> Sample:
    cleaner = None
    if isinstance(sampler, SMOTETomek):
        cleaner = sampler.tomek or TomekLinks(sampling_strategy="all")
    elif isinstance(sampler, SMOTEENN):
        cleaner = sampler.enn or EditedNearestNeighbours(sampling_strategy="all")
    given = (getattr(sampler, "smote", None) or sampler).get_params()
    shared = {
        k: given[k] for k in ("sampling_strategy", "random_state", "k_neighbors") if k in given
    }
    numeric = len(encoder.numeric)
    positions = list(range(numeric, numeric + len(encoder.blocks)))
    smote = SMOTENC(positions, **shared) if numeric else SMOTEN(**shared)
    made = _call(smote, Sample(encoder.compact(before.X), before.y))
    made = Sample(encoder.expand(made.X), made.y)
    made = _call(cleaner, made) if cleaner else made
    return Sample(made.X, made.y, (f"{type(smote).__name__} was used for categorical columns.",))


def _possible_rows(sample: Sample, encoder: Encoder) -> Sample:
    """Samplers with no categorical form make rows that are partly in two categories."""
    if not encoder.blocks:
        return sample
    valid = encoder.expand(encoder.compact(sample.X))
    if np.array_equal(valid, sample.X):
        return sample
    return Sample(valid, sample.y, ("New rows were given the nearest real category.",))


def _same_rows(before: Sample, after: Sample) -> bool:
    if len(before.y) != len(after.y):
        return False
    tables = [np.column_stack([sample.X, sample.y]) for sample in (before, after)]
    first, second = (table[np.lexsort(table.T)] for table in tables)
    return np.array_equal(first, second)
