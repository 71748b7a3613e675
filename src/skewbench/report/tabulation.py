"""Tables as finished text, which the HTML, Markdown and LaTeX templates only lay out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Self

from skewbench.report.words import amount, count, number, span


@dataclass(frozen=True)
class Bar:
    """An interval, in per cent of its column's width."""

    low: int
    middle: int
    high: int
    look: str = ""  # a verdict
    model: str = ""  # where a cell has a bar for each
    inner: tuple[int, int] | None = None  # a narrower interval, which is drawn thick


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    line_at: float | None = None

    @classmethod
    def around(cls, values: Iterable[float], line_at: float | None = None) -> Self:
        finite = [v for v in (*values, line_at) if v is not None and math.isfinite(v)] or [0]
        margin = 0.03 * (max(finite) - min(finite)) or 0.01
        return cls(min(finite) - margin, max(finite) + margin, line_at)

    def place(self, value: float) -> int:
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100))

    def bar(self, low: float, middle: float, high: float, look: str = "", model: str = "") -> Bar:
        low, high = (middle if math.isnan(end) else end for end in (low, high))
        return Bar(self.place(low), self.place(middle), self.place(high), look, model)

    @property
    def ticks(self) -> list[tuple[int, str]]:
        """Two to five round values, each with its place."""
        rough = (self.high - self.low) / 4.5
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.place(n * step), amount(n * step, 6)) for n in steps]


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    interval: str = ""
    verdict: str = ""
    remark: str = ""
    link: str = ""
    bars: tuple[Bar, ...] = ()
    shade: int = 0  # from -3, a large loss, to 3, a large gain
    is_bold: bool = False

    @classmethod
    def of(cls, value: float, low: float, high: float, places: int, signed: bool = False) -> Self:
        return cls(number(value, places, signed), span(low, high, places))


@dataclass(frozen=True)
class Heading:
    title: str
    # text, number, gap (against a baseline), verdict, plot, extra (shown only when asked for),
    # tally (of a test against a rival) or focus
    role: str = "number"
    scale: Scale | None = None
    key: str = ""  # names it in a link, where its title changes with the metric

    @property
    def is_text(self) -> bool:
        return self.role in ("text", "verdict")


@dataclass(frozen=True)
class Line:
    cells: list[Cell]
    model: str = ""
    is_marked: bool = False  # the recommended method, or the mean of all
    is_folded: bool = False  # the page shows it only when asked


@dataclass(frozen=True)
class Sheet:
    """A table on a page. Sheets of one `kind` are sorted together."""

    kind: str
    title: str
    headings: list[Heading]
    lines: list[Line]
    note: str = ""
    summary: str = ""  # what it shows, for the text that leads up to it

    @property
    def has_bars(self) -> bool:
        return any(heading.role == "plot" for heading in self.headings)

    def unfolded(self) -> "Sheet":
        """Without the rows that a page folds away, for formats that cannot."""
        return replace(self, lines=[line for line in self.lines if not line.is_folded])

    def as_text(self) -> "Sheet":
        kept = [n for n, heading in enumerate(self.headings) if heading.role != "plot"]
        lines = [replace(line, cells=[line.cells[n] for n in kept]) for line in self.lines]
        return replace(self, headings=[self.headings[n] for n in kept], lines=lines)


class Columns:
    """Makes a sheet a column at a time, so that each heading stands beside its cells."""

    def __init__(self, title: str, names: Iterable[Cell | str]) -> None:
        self._headings: list[Heading] = []
        self._cells: list[list[Cell]] = []
        self.add(title, names, "text")

    def add(
        self, title: str, cells: Iterable[Cell | str], role: str = "number", key: str = ""
    ) -> None:
        self._headings.append(Heading(title, role, key=key))
        self._cells.append([Cell(cell) if isinstance(cell, str) else cell for cell in cells])

    def add_bars(self, scale: Scale, bars: Iterable[Bar | None]) -> None:
        self._headings.append(Heading("", "plot", scale))
        self._cells.append([Cell(bars=(bar,) if bar else ()) for bar in bars])

    def add_counts(self, rows: Sequence[object], role: str = "number", /, **titles: str) -> None:
        """A column for each field that is named."""
        for name, title in titles.items():
            self.add(title, (count(getattr(row, name)) for row in rows), role)

    def sheet(
        self,
        kind: str,
        title: str,
        note: str = "",
        models: Iterable[str] = (),
        marked: Iterable[bool] = (),
        folded: Iterable[bool] = (),
    ) -> Sheet:
        """The last three have a value for each line, if they are given."""
        rows = map(list, zip(*self._cells, strict=True))
        looks = models or repeat(""), marked or repeat(False), folded or repeat(False)
        return Sheet(kind, title, self._headings, list(map(Line, rows, *looks)), note)


def text_sheet(
    kind: str, title: str, titles: Sequence[str], rows: Iterable[Sequence[str]], note: str = ""
) -> Sheet:
    lines = [Line(list(map(Cell, row))) for row in rows]
    return Sheet(kind, title, [Heading(name, "text") for name in titles], lines, note)
