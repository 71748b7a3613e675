"""Tables as finished text, which the HTML, Markdown and LaTeX templates only lay out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Cell:
    text: str = ""
    interval: str = ""
    verdict: str = ""


@dataclass(frozen=True)
class Column:
    title: str
    is_text: bool = False
    metric: str = ""  # if set, the column is shown only while that metric is chosen
    on_paper: bool = True


@dataclass(frozen=True)
class Line:
    cells: list[Cell]
    family: str = ""
    model: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    lines: list[Line]
    note: str = ""

    def with_metric(self, metric: str, on_paper: bool = False) -> "Table":
        kept = [
            position
            for position, column in enumerate(self.columns)
            if column.metric in ("", metric) and column.on_paper >= on_paper
        ]
        lines = [replace(line, cells=[line.cells[n] for n in kept]) for line in self.lines]
        return replace(self, columns=[self.columns[n] for n in kept], lines=lines)


def lines_of_text(title: str, titles: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    columns = [Column(name, is_text=True) for name in titles]
    return Table(title, columns, [Line(list(map(Cell, row))) for row in rows])
