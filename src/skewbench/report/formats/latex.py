"""The files in latex/."""

from collections.abc import Iterable

from skewbench.report import escaping
from skewbench.report.blocks import Block, Figures, Group, PaperTable, Paragraph, Part, To, walk
from skewbench.report.context import Context
from skewbench.report.formats.latex_cutting import pages_of, pieces_of
from skewbench.report.formats.latex_macros import macro_groups, spellings
from skewbench.report.outline import blocks_for
from skewbench.report.templating import Templates


def latex_files(report: Context) -> dict[str, str]:
    study, blocks = report.results.study, blocks_for(To.PAPER, report)
    templates = Templates("latex", report, pieces_of=pieces_of, pages_of=pages_of)
    tables = [b for b in walk(blocks) if isinstance(b, PaperTable) and b.place != "inline"]
    files = {f"{table.name}.csv": table.csv for table in tables if table.csv}
    files |= {f"{t.name}.tex": templates.fill("latex/table.tex", table=t) for t in tables}
    paragraphs = (block for block in walk(blocks) if isinstance(block, Paragraph))
    for piece in (piece for block in paragraphs for piece in block.pieces):
        if not isinstance(piece, str) and piece.kind == "input":
            files[f"{piece.target}.tex"] = f"{escaping.latex(piece.text)}\n"
    # The example leaves the tables of a paper's results to paper.tex.
    examples = [table for table in tables if table.sheet.kind not in ("main", "rivals")]
    values: dict[str, dict[str, object]] = {
        "numbers": {"macros": macro_groups(report.pooled), "spellings": spellings(study)},
        "methods": {},
        "example": {"tables": examples},
    }
    if study.focus:
        values |= {"experiments": _experiments(blocks), "paper": {}}
    for name, given in values.items():
        files[f"{name}.tex"] = templates.fill(f"latex/{name}.tex", **given)
    return {f"latex/{name}": text for name, text in files.items()}


def _experiments(blocks: Iterable[Block]) -> dict[str, object]:
    """The blocks of each subsection, and the floats that would break up their text."""
    parts = [block for block in blocks if isinstance(block, Part) and block.paper_title]
    parts.sort(key=lambda part: part.anchor != "methods")  # a paper gives its set-up first
    subsections: dict[str, list[Block]] = {part.paper_title: [] for part in parts}
    waiting: list[Block] = []
    long: list[Block] = []
    for part in parts:
        for block in walk(part.blocks):
            place = block.place if isinstance(block, PaperTable) else ""
            if isinstance(block, Group) or place in ("bare", "nowhere"):
                continue
            if isinstance(block, PaperTable) and place != "supplement" and _is_long(block):
                long.append(block)
            elif place == "end" or (isinstance(block, Figures) and block.can_wait):
                waiting.append(block)
            else:
                subsections[part.paper_title].append(block)
    return {"subsections": subsections, "last": waiting + long}


def _is_long(table: PaperTable) -> bool:
    """A row for each of many datasets."""
    return table.sheet.kind in ("main", "datasets") and len(pages_of(table.sheet)) > 1
