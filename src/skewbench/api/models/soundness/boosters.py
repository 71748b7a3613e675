"""The boosters' own formats, before their libraries read them, as reading alone can crash."""

import io
import json
import re
import subprocess
import sys
import zipfile
from importlib import import_module
from typing import Any

import numpy as np

from skewbench.api.models.soundness.trees import are_below, check_tree, require
from skewbench.api.models.soundness.ubjson import Reader

_UNREADABLE = "its trees cannot be read"
_LIGHTGBM_SPLITS = (
    *("left_child", "right_child", "split_feature", "split_gain", "threshold", "decision_type"),
    *("internal_value", "internal_weight", "internal_count"),
)
_CATBOOST_SECONDS = 300
_CATBOOST_TRIAL = """
import sys, catboost
model = catboost.CatBoost().load_model(blob=sys.stdin.buffer.read())
outputs = model.predict([[0] * len(model.feature_names_)], "RawFormulaVal", thread_count=1).size
assert model.get_tree_leaf_counts().sum() * outputs == len(model.get_leaf_values())
"""


def check_boosters_in(skops_file: bytes) -> None:
    """They can be anywhere in it, such as at the end of a pipeline."""

    def checked(node: dict[str, Any]) -> dict[str, Any]:
        kind = node.get("__module__"), node.get("__class__")
        if kind == ("xgboost.core", "Booster"):
            check_xgboost(bundle.read(node["content"]["content"]["handle"]["file"]))
        elif kind == ("lightgbm.basic", "Booster"):
            check_lightgbm(json.loads(node["content"]["content"]["_handle"]["content"]))
        elif kind == ("catboost.core", "CatBoostClassifier") and (
            fitted := node["content"]["content"].get("__model")
        ):
            check_catboost(bundle.read(fitted["file"]))
        return node

    with zipfile.ZipFile(io.BytesIO(skops_file)) as bundle:
        json.loads(bundle.read("schema.json"), object_hook=checked)


def check_xgboost(content: bytes) -> None:
    try:
        stored = Reader(content).value()
        learner = stored.get("Model", stored)["learner"]  # a pickled booster has its settings too
        sizes, booster = learner["learner_model_param"], learner["gradient_booster"]
        width, outputs = int(sizes["num_feature"]), max(int(sizes["num_class"]), 1)
        model = booster.get("gbtree", booster)["model"]
        if booster["name"] == "gblinear":
            require(len(model["weights"]) == (width + 1) * outputs, "it lacks some weights")
            return
        trees, rounds = model["trees"], model["iteration_indptr"]
        require(
            [tree["id"] for tree in trees] == list(range(len(model["tree_info"])))
            and len(booster.get("weight_drop", trees)) == len(trees)
            and are_below(model["tree_info"], outputs)
            and (rounds[0], rounds[-1], sorted(rounds)) == (0, len(trees), rounds),
            "its list of trees is wrong",
        )
        for tree in trees:
            _check_xgboost_tree(tree, width)
        if levels := model.get("cats"):
            _check_xgboost_levels(levels)
    except (ValueError, LookupError, TypeError, AttributeError):
        require(False, _UNREADABLE)


def _check_xgboost_tree(tree: dict[str, Any], width: int) -> None:
    left, right = tree["left_children"], tree["right_children"]
    splits = left != -1
    check_tree(len(left), [left[splits], right[splits]], tree["split_indices"][splits], width)
    starts, sizes = tree["categories_segments"], tree["categories_sizes"]
    require(
        int(tree["tree_param"]["num_nodes"]) == len(left) == len(tree["split_type"])
        and (right[splits] == left[splits] + 1).all()  # XGBoost counts on it
        and are_below(tree["parents"][1:], len(left))
        and np.array_equal(tree["categories_nodes"], np.flatnonzero(tree["split_type"]))
        and len(starts) == len(sizes) == len(tree["categories_nodes"])
        and are_below([starts, sizes, starts + sizes], len(tree["categories"]) + 1)
        and are_below(tree["categories"], 2**24),
        "a tree's nodes do not match",
    )


def _check_xgboost_levels(levels: dict[str, Any]) -> None:
    """A column's levels are numbers, or one run of letters with offsets into it."""
    ends, order = levels["feature_segments"], levels["sorted_idx"]
    for column, start, end in zip(levels["enc"], ends[:-1], ends[1:], strict=True):
        offsets = column.get("offsets", ())
        # XGBoost 3.5 renamed the run of letters. If a file has both, the shorter must do.
        values = min((column[key] for key in ("values", "utf8_bytes") if key in column), key=len)
        count = len(offsets) - 1 if len(offsets) else len(values)
        require(
            start >= 0
            and np.array_equal(np.sort(order[start:end]), np.arange(count))
            and are_below(offsets, len(values) + 1)
            and (np.diff(offsets) >= 0).all(),
            "its levels do not match",
        )


def check_lightgbm(text: str) -> None:
    try:
        head, *trees = re.split(r"(?m)^(?=Tree=)", text[: text.index("\nend of trees\n") + 1])
        about = dict(line.split("=", 1) for line in head.splitlines() if "=" in line)
        classes = int(about["num_class"])
        require(
            list(map(int, about["tree_sizes"].split())) == [len(tree) for tree in trees]
            and int(about["num_tree_per_iteration"]) == classes > 0
            and set(re.findall(r"num_class:(\S*)", about.get("objective", ""))) <= {str(classes)}
            and len(trees) % classes == 0,
            "its list of trees is wrong",
        )
        settings = text[text.index("\nparameters:\n") : text.index("\nend of parameters\n")]
        are_whole = (re.fullmatch(r"\[\w+: .*\]|", line) for line in settings.split("\n")[2:])
        require(all(are_whole), "its settings cannot be read")
        for tree in trees:
            lines = (line.split("=") for line in tree.strip().split("\n"))
            fields = {name: np.array(numbers.split(), float) for name, numbers in lines}
            _check_lightgbm_tree(fields, int(about["max_feature_idx"]) + 1)
    except (ValueError, LookupError):
        require(False, _UNREADABLE)


def _check_lightgbm_tree(tree: dict[str, Any], width: int) -> None:
    """Splits count from 0, and leaves from -1 downwards."""
    leaves = int(tree["num_leaves"].item())
    require(len(tree["leaf_value"]) == leaves > 0, "a tree lacks some of its leaves")
    require(
        are_below(tree.get("leaf_features", []), width), "a leaf uses a column that is not there"
    )
    if leaves == 1:
        return
    splits = leaves - 1
    require(
        all(len(tree[name]) == splits for name in _LIGHTGBM_SPLITS)
        and len(tree["leaf_weight"]) == len(tree["leaf_count"]) == leaves,
        "a tree lacks some of its nodes",
    )
    children = np.concatenate([tree["left_child"], tree["right_child"]]).astype(int)
    require(children.max() < splits, "a tree points to a node that it does not have")
    as_nodes = np.where(children < 0, splits + ~children, children)
    check_tree(splits + leaves, [as_nodes], tree["split_feature"], width)
    sets, ends = int(tree["num_cat"].item()), tree.get("cat_boundaries", [0])
    require(
        are_below(tree["threshold"][tree["decision_type"] % 2 == 1], sets)
        and len(ends) == sets + 1
        and are_below(ends, len(tree.get("cat_threshold", ())) + 1)
        and (np.diff(ends) >= 0).all(),
        "a tree splits on levels that it does not have",
    )


def check_catboost(content: bytes) -> None:
    """Only CatBoost reads its format, so it is tried in a process that may crash.

    Its default, symmetric trees have no pointers to follow: any one row meets every split.
    """
    import_module("catboost")  # so that its absence is not taken for damage
    command = [sys.executable, "-P", "-c", _CATBOOST_TRIAL]
    trial = subprocess.run(command, input=content, capture_output=True, timeout=_CATBOOST_SECONDS)
    require(trial.returncode == 0, _UNREADABLE)
