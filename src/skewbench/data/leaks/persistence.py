"""Whether a group's early labels say anything about its late ones."""

import numpy as np

from skewbench.arrays import Array

_NEGLIGIBLE = 0.05  # a correlation
_ONE_SIDED_95 = 1.645


def labels_persist(y: Array, groups: Array, late: Array) -> bool:
    """If they do, a model that recognises a group scores on it, even from rows long before."""
    early_rows, late_rows = np.bincount(groups, ~late), np.bincount(groups, late)
    for label in np.unique(y):
        has_label = y == label
        early = np.bincount(groups, has_label & ~late) - early_rows * has_label[~late].mean()
        later = np.bincount(groups, has_label & late) - late_rows * has_label[late].mean()
        products = early * later
        if_all_agreed = has_label.var() * (early_rows @ late_rows)
        noise = np.sqrt(products @ products)
        if products.sum() > min(_NEGLIGIBLE * if_all_agreed, _ONE_SIDED_95 * noise):
            return True
    return False
