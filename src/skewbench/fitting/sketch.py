"""What the figures need from a fit while it is in memory. Its size does not grow with the rows."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from skewbench.arrays import Array
from skewbench.fitting.pipeline import Fitted, Training
from skewbench.fitting.resampling import Sample

_GRID = 160
_POINTS_A_KIND = 400
_MOST_ROWS_PLACED = 5000


def sketch(fitted: Fitted, training: Training, X: Array, with_points: bool) -> dict[str, Array]:
    encoder = fitted.encoder
    is_flat = encoder.width == len(encoder.numeric) == 2
    found = _boundary(fitted, X) if is_flat else {}
    if with_points and encoder.width >= 2:
        before = training.encoded
        found |= _points(before, fitted.sample)
        if not is_flat:
            rows = before.X[:: len(before.y) // 2000 + 1]
            projection = PCA(2, svd_solver="randomized", random_state=0).fit(rows)
            found["points"] = projection.transform(found["points"])
        elif encoder.scaler:
            found["points"] = encoder.scaler.inverse_transform(found["points"])
            found["scale"] = encoder.scaler.scale_
    return found


def _boundary(fitted: Fitted, X: Array) -> dict[str, Array]:
    columns = fitted.encoder.numeric
    low, high = np.nanmin(X[:, columns], axis=0), np.nanmax(X[:, columns], axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 1)
    extent = np.column_stack([low - margin, high + margin])
    axes = np.meshgrid(*(np.linspace(start, stop, _GRID) for start, stop in extent))
    grid = np.zeros((_GRID**2, X.shape[1]))
    grid[:, columns] = np.column_stack([axis.ravel() for axis in axes])
    decided = fitted.predict(grid).classes.reshape(_GRID, _GRID)
    found = {"extent": extent, "columns": columns, "grid": decided.astype(np.uint8)}
    if len(X) <= _MOST_ROWS_PLACED:
        found["sides"] = fitted.predict(X).classes
    return found


def _points(before: Sample, after: Sample) -> dict[str, Array]:
    """Distinct rows, with how often each is there before and after the sampler."""
    hashes = [
        pd.util.hash_pandas_object(pd.DataFrame(s.X, copy=False).assign(y=s.y), index=False)
        for s in (before, after)
    ]
    codes, distinct = pd.factorize(np.concatenate(hashes))
    cut = len(before.y)
    was, now = (np.bincount(part, minlength=len(distinct)) for part in (codes[:cut], codes[cut:]))
    first = np.unique(codes, return_index=True)[1]
    y = np.concatenate([before.y, after.y])[first]
    kind = 3 * y + np.where(was == 0, 2, now == 0)
    shuffled = np.random.default_rng(0).permutation(len(first))
    shown = np.sort(
        np.concatenate([shuffled[kind[shuffled] == k][:_POINTS_A_KIND] for k in np.unique(kind)])
    )
    rows = first[shown]
    return {
        "points": np.vstack([before.X[rows[rows < cut]], after.X[rows[rows >= cut] - cut]]),
        "point_class": y[shown],
        "before": was[shown],
        "after": now[shown],
        "all_points": np.array(len(shown) == len(first)),
    }
