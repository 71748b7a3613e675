"""scikit-learn's models, after they are built from a file and before they score a row."""

from typing import Any

import numpy as np
from sklearn.ensemble import BaseEnsemble, HistGradientBoostingClassifier
from sklearn.ensemble._hist_gradient_boosting.predictor import TreePredictor
from sklearn.metrics._dist_metrics import MinkowskiDistance64
from sklearn.neighbors import BallTree, KDTree, KNeighborsClassifier
from sklearn.svm._base import BaseSVC
from sklearn.tree._tree import Tree

from skewbench.api.models.soundness.trees import are_below, check_tree, require

_BITSET_WORDS = 8  # of 32 bits, for 256 levels


def check_parts(model: Any) -> None:
    """Each part is checked against the number of columns that its owner lets through."""
    waiting: list[tuple[Any, Any, int]] = [(model, None, 0)]
    seen = set()
    while waiting:
        part, owner, width = waiting.pop()
        if (key := (id(part), id(owner), width)) in seen:
            continue
        seen.add(key)
        if isinstance(part, Tree):
            _check_decision_tree(part, width)
        elif isinstance(part, TreePredictor):
            _check_boosted_tree(part, owner, width)
        elif isinstance(part, KDTree | BallTree):
            _check_search_tree(part)
        elif isinstance(part, dict | list | tuple | set):
            inside = part.values() if isinstance(part, dict) else part
            waiting += [(each, owner, width) for each in inside]
        elif isinstance(part, np.ndarray) and part.dtype == object:
            waiting += [(each, owner, width) for each in part.flat]
        elif hasattr(part, "__dict__") and not callable(part):
            own = vars(part).get("n_features_in_", 0)
            # An ensemble checks the rows once, and tells its trees not to.
            if isinstance(owner, BaseEnsemble) and "tree_" in vars(part):
                own = min(own, width)
            waiting += [(each, part, own) for each in vars(part).values()]
            if isinstance(part, KNeighborsClassifier) and hasattr(part, "_y"):
                _check_neighbours(part, own)
            elif isinstance(part, BaseSVC) and hasattr(part, "support_"):
                _check_support_vectors(part, own)


def _check_decision_tree(tree: Tree, width: int) -> None:
    require(0 < tree.node_count <= tree.capacity, "a tree lacks some of its nodes")
    splits = tree.children_left != -1
    children = [tree.children_left[splits], tree.children_right[splits]]
    check_tree(tree.node_count, children, tree.feature[splits], width)


def _check_boosted_tree(tree: TreePredictor, model: Any, width: int) -> None:
    splits = tree.nodes[tree.nodes["is_leaf"] == 0]
    check_tree(len(tree.nodes), [splits["left"], splits["right"]], splits["feature_idx"], width)
    by_level = splits[splits["is_categorical"] != 0]
    if len(by_level):
        sets, words = tree.raw_left_cat_bitsets.shape
        require(
            isinstance(model, HistGradientBoostingClassifier)
            and model._bin_mapper.is_categorical_[by_level["feature_idx"]].all()
            and are_below(by_level["bitset_idx"], sets)
            and words == _BITSET_WORDS,
            "a tree splits on levels that it does not have",
        )


def _check_search_tree(tree: KDTree | BallTree) -> None:
    """Node n has the children 2n + 1 and 2n + 2, and a run of the rows."""
    rows, order, nodes, bounds = map(np.asarray, tree.get_arrays())
    require(
        np.array_equal(np.sort(order), np.arange(len(rows)))
        and are_below([nodes["idx_start"], nodes["idx_end"]], len(rows) + 1)
        and are_below([0, *(2 * np.flatnonzero(nodes["is_leaf"] == 0) + 2)], len(nodes))
        and bounds.shape == (2 if isinstance(tree, KDTree) else 1, len(nodes), rows.shape[1]),
        "its index of neighbours points to rows or nodes that it does not have",
    )
    for part in tree.__getstate__():
        if isinstance(part, MinkowskiDistance64):
            weights = part.__getstate__()[1]
            require(len(weights) in (0, rows.shape[1]), "its distance lacks some weights")


def _check_neighbours(model: KNeighborsClassifier, width: int) -> None:
    require(
        model._fit_X.shape == (len(model._y), width)
        and model.n_samples_fit_ == len(model._y)
        and are_below(model._y, len(model.classes_)),
        "its rows and their classes do not match",
    )


def _check_support_vectors(model: BaseSVC, width: int) -> None:
    vectors, classes = len(model.support_), len(model._n_support)
    pairs = classes * (classes - 1) // 2
    require(
        model.support_vectors_.shape == (vectors, width)
        and model._dual_coef_.shape == (classes - 1, vectors)
        and are_below(model._n_support, vectors + 1)
        and model._n_support.sum() == vectors
        and len(model._intercept_) == pairs
        and len(model._probA) == len(model._probB) in (0, pairs),
        "its support vectors and their weights do not match",
    )
