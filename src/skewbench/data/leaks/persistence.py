"""Whether a group's early labels say anything about its late ones."""

import numpy as np

from skewbench.arrays import Array

# Labels persist if the correlation of early and late ones is either sizeable or significant.
_NEGLIGIBLE_CORRELATION = 0.05
_ONE_SIDED_95 = 1.645


def labels_persist(y: Array, groups: Array, late: Array) -> bool:
    """If they do, a model that recognises a group scores on it, even from rows long before."""
    early_rows, late_rows = np.bincount(groups, ~late), np.bincount(groups, late)
    for label in np.unique(y):
        has_label = y == label
        early = np.bincount(groups, has_label & ~late) - early_rows * has_label[~late].mean()
        later = np.bincount(groups, has_label & late) - late_rows * has_label[late].mean()
        products = early * later
        if_perfect = has_label.var() * (early_rows @ late_rows)
        standard_error = np.sqrt(products @ products)
        if products.sum() > min(
            _NEGLIGIBLE_CORRELATION * if_perfect, _ONE_SIDED_95 * standard_error
        ):
            return True
    return False
