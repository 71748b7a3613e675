"""What every library's trees must satisfy."""

import numpy as np
from numpy.typing import ArrayLike

from skewbench.errors import UserError


def require(holds: object, what: str) -> None:
    if not holds:
        raise UserError(f"the model in it is damaged: {what}. Export it again.")


def are_below(indices: ArrayLike, count: int) -> bool:
    found = np.asarray(indices)
    return bool(((found >= 0) & (found < count)).all())


def check_tree(nodes: int, children: list[ArrayLike], features: ArrayLike, width: int) -> None:
    """`children` and `features` are those of the splits, and node 0 is the root.

    Where the root has no parent and no node has two, every walk from the root ends.
    """
    reached = np.concatenate([[0], *children])
    require(are_below(reached, nodes), "a tree points to a node that it does not have")
    require(len(np.unique(reached)) == len(reached), "a tree leads to one node twice")
    require(are_below(features, width), "a tree splits on a column that the model does not have")
