"""From an entry of the study to a fresh, seeded object."""

import inspect
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from sklearn.tree import DecisionTreeClassifier

from skewbench.data.cells import level_key
from skewbench.errors import UserError, suggest
from skewbench.study import plugins
from skewbench.study.keys import definition
from skewbench.study.schema import Estimator

Kind = Literal["plain", "weights", "loss", "objective", "sampler", "classifier"]
_OURS: dict[str, tuple[Kind, dict[str, Any]]] = {
    "none": ("plain", {}),
    "tuned_threshold": ("plain", {}),
    "class_weight": ("weights", {"minority_weight": None}),
    "weighted_loss": ("loss", {"minority_weight": None}),
    "focal_loss": ("loss", {"minority_weight": 1, "gamma": 2}),
}


@dataclass(frozen=True)
class Built:
    kind: Kind
    thing: Any  # for our own techniques, their settings


def build(
    entry: Estimator, folder: Path, chosen: dict[str, Any], seed: int, labels: list[str]
) -> Built:
    meaning = definition(entry)
    params = deepcopy(meaning["params"] | chosen)
    if entry.use in _OURS:
        return _ours(entry.use, params)
    for key in ("sampling_strategy", "class_weight"):
        if isinstance(params.get(key), dict) and labels:
            params[key] = {_class_of(label, labels): n for label, n in params[key].items()}
    if entry.use == "rus_boost":
        params["estimator"] = DecisionTreeClassifier(max_depth=params.pop("max_depth"))
    if meaning["use"].endswith(":SMOTENC") and meaning["use"].startswith("imblearn."):
        params["categorical_features"] = []  # set from the data, at the fit
    thing = _make(plugins.load(meaning["use"], folder), params, seed)
    _seed_and_confine(thing, seed)
    if hasattr(thing, "fit") and hasattr(thing, "predict"):
        return Built("classifier", thing)
    if hasattr(thing, "fit_resample"):
        return Built("sampler", thing)
    if callable(thing) and len(_required(thing)) == 2:
        return Built("objective", thing)
    raise UserError(
        f"{entry.use} is not a sampler (fit_resample), a classifier (fit and predict) or an "
        "objective (a function of labels and margins)."
    )


def _ours(use: str, params: dict[str, Any]) -> Built:
    kind, defaults = _OURS[use]
    for key, value in params.items():
        if key not in defaults:
            hint = suggest(key, defaults) if defaults else "It takes none."
            raise UserError(f"params: {use} has no parameter {key!r}. {hint}")
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if not is_number or value < 0 or (value == 0 and key != "gamma"):
            raise UserError(f"params: {key} must be a positive number, not {value!r}.")
    return Built(kind, defaults | params)


def _make(target: Any, params: dict[str, Any], seed: int) -> Any:
    if not inspect.isclass(target) and not inspect.isroutine(target):
        instance = deepcopy(target)
        return instance.set_params(**params) if params else instance
    accepted = inspect.signature(target).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        _check_xgboost_names(target, params)
    else:
        for key in sorted(params.keys() - accepted.keys()):
            raise UserError(f"params: there is no parameter {key!r}. {suggest(key, accepted)}")
    if "random_state" in accepted:
        params = params | {"random_state": seed}
    bound = partial(target, **params)
    return bound if inspect.isroutine(target) and _required(bound) else bound()


def _check_xgboost_names(target: Any, params: dict[str, Any]) -> None:
    """XGBoost takes any keyword, and would ignore a misspelt one or class_weight."""
    if target.__module__.startswith("xgboost."):
        known = [*target().get_params(), "eta", "alpha", "lambda", "updater", "rate_drop"]
        for key in sorted(params.keys() - set(known)):
            raise UserError(f"params: XGBoost has no parameter {key!r}. {suggest(key, known)}")


def _required(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [
        p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]


def _seed_and_confine(thing: Any, seed: int) -> None:
    """One thread a fit: with two, ties among neighbours are broken differently."""
    if not hasattr(thing, "get_params") or not hasattr(thing, "set_params"):
        return
    for key, value in thing.get_params().items():
        name = key.rpartition("__")[2]
        if name == "random_state" and value != seed:
            thing.set_params(**{key: seed})
        elif name == "n_jobs" and value != 1 and (value or hasattr(thing, "get_booster")):
            thing.set_params(**{key: 1})


def _class_of(label: str, labels: list[str]) -> int:
    keys = [level_key(name) for name in labels]
    if level_key(label) not in keys:
        raise UserError(f"params: there is no label {label!r}. {suggest(label, labels)}")
    return keys.index(level_key(label))
