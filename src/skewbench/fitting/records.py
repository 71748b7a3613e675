"""What a fit leaves behind: its facts and its predictions."""

from dataclasses import dataclass, field
from typing import Literal, Self

from skewbench.fitting.notes import Note
from skewbench.fitting.tuning.choices import Choice
from skewbench.metrics.scorer import Predictions

Status = Literal["ok", "failed", "not_applicable"]


@dataclass(frozen=True)
class Seconds:
    """Processor time. A fit that several methods share is charged to each."""

    encoding: float = 0.0  # of the training rows
    sampling: float = 0.0
    fitting: float = 0.0
    predicting: float = 0.0
    tuning: float = 0.0  # all the work on inner folds


@dataclass(frozen=True)
class FitFacts:
    status: Status
    notes: tuple[Note, ...] = ()
    class_rows: tuple[int, ...] = ()  # after resampling
    choice: Choice = field(default_factory=Choice)
    seconds: Seconds = field(default_factory=Seconds)
    # The machine failed, not the method, so the next run must try again.
    retry: bool = False

    @property
    def reason(self) -> str:
        return " ".join(note.text for note in self.notes)


@dataclass(frozen=True)
class Fit:
    facts: FitFacts
    predictions: Predictions | None = None  # of the fold's test rows, in their order

    @classmethod
    def failed(cls, reason: str, retry: bool = False) -> Self:
        return cls(FitFacts("failed", (Note("failure", reason),), retry=retry))


Fits = list[list[Fit]]  # one method on one dataset: by position in `Prepared.folds`, then by seed
