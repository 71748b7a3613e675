"""LightGBM."""

from typing import Any

from skewbench.fitting.quirks import Quirks

STORED_TYPES = (
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
)


class LightGBM(Quirks):
    serves = ("lightgbm",)

    def use_one_thread(self) -> None:
        self.thing.set_params(n_jobs=1)  # None is every core

    def raw_options(self) -> dict[str, Any]:
        return {"plain_names": True}
