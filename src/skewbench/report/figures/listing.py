"""What the pages are told of each figure. It imports no matplotlib."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Listed:
    """`facts` are the numbers and names that its caption in the templates needs."""

    dataset: str  # empty for a figure that spans datasets
    kind: str
    model: str = ""
    technique: str = ""
    stem: str = ""  # its files, without the suffix; empty for numbers that the page draws itself
    title: str = ""
    inches: tuple[float, float] = (0, 0)
    facts: dict[str, Any] = field(default_factory=dict)
