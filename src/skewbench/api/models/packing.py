"""Fitted objects to bytes and back, without code wherever the object allows it."""

import pickle
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import cloudpickle
import skops.io

from skewbench.api.models.soundness.boosters import check_boosters_in, check_xgboost
from skewbench.api.models.soundness.scikit_learn import check_parts
from skewbench.errors import UserError
from skewbench.plugins.installed import is_installed

Packing = Literal["skops", "xgboost", "pickle"]
# What the built-in methods hold besides the types that skops trusts. Only these are ever built.
_TRUSTED = [
    "catboost.core.CatBoostClassifier",
    "collections.OrderedDict",
    "functools.partial",
    "imblearn.ensemble._bagging.BalancedBaggingClassifier",
    "imblearn.ensemble._easy_ensemble.EasyEnsembleClassifier",
    "imblearn.ensemble._forest.BalancedRandomForestClassifier",
    "imblearn.ensemble._weight_boosting.RUSBoostClassifier",
    "imblearn.pipeline.Pipeline",
    "imblearn.under_sampling._prototype_selection._random_under_sampler.RandomUnderSampler",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "numpy.dtype",
    "skewbench.fitting.self_paced.SelfPacedEnsemble",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.ChebyshevDistance64",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.metrics._dist_metrics.MinkowskiDistance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.tree._tree.Tree",
    "sklearn.utils.validation.check_array",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
]


def pack(thing: Any) -> tuple[Packing, bytes]:
    if f"{type(thing).__module__}.{type(thing).__name__}" == "xgboost.sklearn.XGBClassifier":
        # XGBoost keeps only its own format readable from one version to the next.
        return "xgboost", bytes(thing.get_booster().save_raw("ubj"))
    try:
        content = skops.io.dumps(thing)
        if set(skops.io.get_untrusted_types(data=content)) <= set(_TRUSTED):
            return "skops", content
    except (TypeError, ValueError, AttributeError, RecursionError):
        pass  # skops cannot describe this object
    return "pickle", _pickled(thing)


def unpack(packing: Packing, content: bytes, trust: bool) -> Any:
    if packing == "xgboost":
        from xgboost import XGBClassifier  # other models open without it

        check_xgboost(content)
        model = XGBClassifier(n_jobs=1, enable_categorical=True)
        model.load_model(bytearray(content))
        return model
    if packing == "pickle" and not trust:
        raise UserError(
            "this model is a plug-in's, so opening it runs code that is stored in the file. If "
            "you trust whoever made it, give --trust (in Python, trust=True)."
        )
    # The file's own check rows tell whether another version of a library changed the scores.
    with warnings.catch_warnings(action="ignore"):
        if packing == "pickle":
            return pickle.loads(content)
        check_boosters_in(content)
        thing = skops.io.loads(content, trusted=_TRUSTED)
        check_parts(thing)
        return thing


def _pickled(thing: Any) -> bytes:
    """With the code of the user's own files, which will not be there when the model is opened."""
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [m for n, m in list(sys.modules.items()) if n not in registered and _is_users(n, m)]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(thing))
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _is_users(name: str, module: Any) -> bool:
    about = vars(module) if isinstance(module, ModuleType) else {}
    file = Path(about.get("__file__") or "")
    is_library = {"site-packages", "dist-packages"} & set(file.parts) or is_installed(file)
    return file.suffix == ".py" and about.get("__name__") == name and not is_library
