"""What particular libraries need, so that their parameters mean what they say."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from skewbench.errors import UserError, suggest
from skewbench.fitting.notes import Note
from skewbench.study.catalogue.methods import MODELS, TECHNIQUES

_BOOSTERS = ("gbtree", "dart", "gblinear")
_CAREFUL = {
    (method.target.partition(":")[0].partition(".")[0], method.target.partition(":")[2])
    for method in (*MODELS.values(), *TECHNIQUES.values())
}


def library_of(thing: Any) -> str:
    """Also for a user's subclass."""
    known = ("xgboost", "lightgbm", "catboost")
    packages = (kind.__module__.partition(".")[0] for kind in type(thing).__mro__)
    return next((package for package in packages if package in known), "")


def guarded(X: Any, user: Any) -> Any:
    """A copy, so that code that writes in place cannot alter what others see.

    The built-in methods' classes do not, and a copy of large data costs time and memory.
    """
    return X if is_built_in(user) else X.copy()


def is_built_in(thing: Any) -> bool:
    """Whether it is of the very class that a built-in name gives."""
    return (type(thing).__module__.partition(".")[0], type(thing).__name__) in _CAREFUL


def last_step(model: Any) -> tuple[Any, str]:
    """The classifier that ends a pipeline, and the prefix of its parameters."""
    if isinstance(model, Pipeline):
        name, step = model.steps[-1]
        inner, prefix = last_step(step)
        return inner, f"{name}__{prefix}"
    return model, ""


def use_one_thread(thing: Any) -> None:
    """With two, ties among neighbours are broken differently. Boosters default to every core."""
    if library_of(thing) == "catboost":
        thing.set_params(thread_count=1, allow_writing_files=False)
    elif library_of(thing) or thing.get_params(deep=False).get("n_jobs") not in (None, 1):
        thing.set_params(n_jobs=1)


def declare_categories(model: Any, X: pd.DataFrame) -> dict[str, Any]:
    """Returns what `fit` needs besides the rows."""
    if library_of(model) == "xgboost":
        model.set_params(enable_categorical=True)
    if library_of(model) == "catboost" and "cat_features" not in model.get_params():
        return {"cat_features": list(X.select_dtypes("category"))}
    return {}


def unused_by_xgboost(caught: list[warnings.WarningMessage]) -> list[str]:
    found = (re.search(r"Parameters: \{(.*)\} are not used", str(w.message)) for w in caught)
    return sorted({name for match in found if match for name in re.findall(r'"(.*?)"', match[1])})


def check_xgboost_parameters(model: Any) -> None:
    """XGBoost takes any keyword. One that no booster uses is misspelt, or another library's."""
    unused = set(getattr(model, "kwargs", {}))
    for booster in _BOOSTERS:
        if not unused:
            return
        probe = type(model)(booster=booster, n_estimators=1, n_jobs=1, **model.kwargs)
        with warnings.catch_warnings(record=True, action="always") as caught:
            probe.fit(np.arange(4.0)[:, None], np.arange(4) % 2)
        unused.intersection_update(unused_by_xgboost(caught))
    if unused:
        hint = suggest(min(unused), type(model)().get_params())
        raise UserError(f"params: XGBoost has no parameter {min(unused)!r}. {hint}")


def ignored(parameter: str, why: str) -> Note:
    return Note("ignored_parameter", f"{parameter} had no effect: {why}.")
