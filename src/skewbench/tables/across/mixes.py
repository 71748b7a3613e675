"""Which methods and datasets go into a mean over many methods."""

from skewbench.arrays import Array
from skewbench.study.catalogue.methods import OWN_MODEL, family_of
from skewbench.study.entries import Technique
from skewbench.tables.across.band_limits import REBALANCING

# A mean of methods is set beside itself on other datasets, so its mix must hardly change.
_LEAST_SHARE_OF_METHODS = 0.5
_LEAST_SHARE_OF_DATASETS = 0.9


def groups_of(technique: Technique, model: str) -> list[str]:
    """Another model, or what follows the fit, can pass for rebalancing or undo it."""
    family = family_of(technique.use)
    if family == "baseline":
        return []
    if technique.moves_threshold or technique.threshold:
        return ["thresholded"]
    if technique.calibrate:
        return ["calibrated"]
    return [family] if model == OWN_MODEL else [REBALANCING, family]


def steady_mix(tried: Array) -> tuple[Array, Array]:
    """Of datasets x methods: the datasets that most methods ran on, and those methods."""
    counts = tried.sum(axis=1)
    datasets = counts >= _LEAST_SHARE_OF_METHODS * counts.max()
    shares = tried[datasets].mean(axis=0)
    return datasets, shares >= _LEAST_SHARE_OF_DATASETS * shares.max()
