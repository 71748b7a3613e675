"""The built-in techniques that weight the model's errors."""

from dataclasses import dataclass

from skewbench.fitting.losses import FocalLoss
from skewbench.fitting.records import ignored
from skewbench.fitting.treatments import Setup, Treatment, require_number


@dataclass
class ClassWeights(Treatment):
    minority_weight: float | None = None

    def __post_init__(self) -> None:
        require_number("minority_weight", self.minority_weight)

    def configure(self, setup: Setup) -> None:
        weights = setup.class_weights(self.minority_weight)
        if setup.has_unheeded_weight:
            weights = weights * setup.take_scale_pos_weight()
        if setup.parameter("class_weight") is not None:
            setup.notes.append(ignored("The model's class_weight", "the technique's replace it"))
        setup.weight_errors(weights)


@dataclass
class WeightedLoss(Treatment):
    minority_weight: float | None = None

    def __post_init__(self) -> None:
        require_number("minority_weight", self.minority_weight)

    def configure(self, setup: Setup) -> None:
        self._set_loss(setup, gamma=0)

    def _set_loss(self, setup: Setup, gamma: float) -> None:
        weights = setup.class_weights(self.minority_weight)
        if self.minority_weight is None:
            weights /= weights.min()  # the majority keeps weight 1, as with scale_pos_weight
        oriented = weights[::-1] if len(weights) == 2 and setup.minority == 0 else weights
        setup.quirks.set_objective(setup, FocalLoss(oriented, gamma), weights)


@dataclass
class Focal(WeightedLoss):
    minority_weight: float | None = 1
    gamma: float = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gamma != 0:
            require_number("gamma", self.gamma)

    def configure(self, setup: Setup) -> None:
        self._set_loss(setup, self.gamma)
