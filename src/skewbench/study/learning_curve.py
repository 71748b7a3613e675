"""The study's `learning_curve` key."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from skewbench import limits
from skewbench.study.fields import Section, listed

_Steps = BeforeValidator(listed)
_InOrder = AfterValidator(lambda steps: sorted(set(steps)))


class LearningCurve(Section):
    # Every class is thinned alike, so the imbalance stays.
    minority_rows: Annotated[list[Annotated[int, Field(ge=2, le=10**9)]], _Steps, _InOrder] = []
    # Only the minority is thinned.
    ratio: Annotated[list[Annotated[float, Field(gt=1, le=10**9)]], _Steps, _InOrder] = []

    @classmethod
    def expand(cls, given: object) -> object:
        if not isinstance(given, dict | LearningCurve):
            raise ValueError("give {minority_rows: [10, 30, 100]} or {ratio: [5, 20, 100]}")
        return given

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if bool(self.minority_rows) == bool(self.ratio):
            raise ValueError("give either minority_rows or ratio, with one step or more")
        if len(self.steps) > limits.CURVE_STEPS:
            raise ValueError(f"{len(self.steps)} steps is past the limit of {limits.CURVE_STEPS}")
        return self

    @property
    def form(self) -> str:
        return "ratio" if self.ratio else "minority_rows"

    @property
    def steps(self) -> list[float]:
        return [*self.minority_rows, *self.ratio]
