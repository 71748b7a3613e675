"""What can be told of the object behind a name, without calling it."""

import inspect
from typing import Any, Literal

Kind = Literal["technique", "model", "metric", "dataset"]


def is_classifier(thing: Any) -> bool:
    return hasattr(thing, "fit") and hasattr(thing, "predict")


def module_of(thing: Any) -> str:
    """Where it was defined, which need not be where it was found."""
    return str(getattr(thing, "__module__", None) or type(thing).__module__)


def is_plainly(kind: Kind, thing: Any) -> bool:
    """Whether its class or signature shows the kind. A factory's does not: it must be called."""
    if kind == "dataset":
        is_sklearns = inspect.isfunction(thing) and thing.__module__.startswith("sklearn.datasets.")
        return is_sklearns and thing.__name__.startswith(("make_", "load_"))
    if kind == "metric":
        return _takes(thing, "y", "score", "decision")
    made_from = thing if inspect.isclass(thing) else type(thing)
    if kind == "model":
        return is_classifier(made_from)
    is_objective = _takes(thing, "y", "margin")
    return is_classifier(made_from) or hasattr(made_from, "fit_resample") or is_objective


def _takes(thing: Any, *names: str) -> bool:
    return (
        inspect.isfunction(thing) and (*inspect.signature(thing).parameters,)[: len(names)] == names
    )
