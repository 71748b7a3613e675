"""Which built-in fits are the same for every seed. A plug-in is never assumed to be."""

from skewbench.study.schema import Estimator, Model, Technique

# For each built-in name that draws no random numbers, the parameters that keep it so.
_SEEDLESS = {
    "none": set(),
    "always_majority": set(),
    "near_miss": {"sampling_strategy", "version", "n_neighbors"},
    "tomek_links": {"sampling_strategy"},
    "enn": {"sampling_strategy", "n_neighbors", "kind_sel"},
    "class_weight": {"minority_weight"},
    "weighted_loss": {"minority_weight"},
    "focal_loss": {"minority_weight", "gamma"},
    "logistic_regression": {"C", "max_iter", "tol"},
    "xgboost": {"n_estimators", "max_depth", "learning_rate"},
    "knn": {"n_neighbors", "weights"},
    "svm": {"C", "gamma", "kernel"},
    "naive_bayes": {"var_smoothing"},
}


def ignores_seed(entry: Estimator) -> bool:
    return entry.use in _SEEDLESS and entry.params.keys() <= _SEEDLESS[entry.use] and not entry.tune


def same_for_every_seed(technique: Technique, model: Model | None) -> bool:
    draws_folds = technique.calibrate or technique.moves_threshold
    return ignores_seed(technique) and not draws_folds and (model is None or ignores_seed(model))
