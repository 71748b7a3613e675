"""What a section is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from skewbench.report.blocks import Block, Blocks, Part, To
from skewbench.report.context import Context
from skewbench.report.figures.listing import Listed
from skewbench.report.findings import Answer
from skewbench.tables.table_format import Table


class Section(ABC):
    """On the study as a whole. It holds its tables, decides what to say, and gives it as blocks."""

    tables: ClassVar[tuple[Table[Any], ...]] = ()

    def __init__(self, report: Context) -> None:
        self.report, self.say, self.pooled = report, report.say, report.pooled
        self.results = results = report.results
        self.study, self.design, self.titles = results.study, results.design, results.titles

    @classmethod
    def is_in(cls, report: Context) -> bool:
        """A section with tables is left out when they have no rows."""
        return not cls.tables or any(map(report.results.of, cls.tables))

    @abstractmethod
    def blocks(self) -> Blocks: ...


class DatasetSection(ABC):
    """The same, on one dataset."""

    tables: ClassVar[tuple[Table[Any], ...]] = ()

    def __init__(self, report: Context, answer: Answer) -> None:
        self.report, self.say, self.answer = report, report.say, answer
        self.results = results = answer.results
        self.study, self.design, self.titles = results.study, results.design, results.titles
        # Markdown has the lesser tables only in a report with full detail.
        self.details_to = To.REPORT if self.study.detail == "full" else To.PAGE

    @classmethod
    def is_in(cls, answer: Answer) -> bool:
        return not cls.tables or any(map(answer.results.of, cls.tables))

    @abstractmethod
    def blocks(self) -> Blocks: ...

    def part(self, blocks: Iterable[Block], name: str, title: str, link: str = "") -> Part:
        return Part(blocks, f"{self.answer.anchor}.{name}", title, link or title, level=3)

    def figures(self, *kinds: str) -> list[Listed]:
        return self.report.figures(*kinds, dataset=self.answer.name)
