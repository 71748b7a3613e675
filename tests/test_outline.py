"""A section is written once, and each format shows the blocks that are meant for it."""

import html
import runpy
import sys

import pytest
from given_scores import given

from reports import pages_of
from skewbench.report import outline, sections
from skewbench.report.blocks import PaperTable, Part, Tabular, To, paragraph
from skewbench.report.formats.html import answer_html
from skewbench.report.formats.terminal import answer_lines
from skewbench.report.sections.section import Section
from skewbench.report.tabulation import text_sheet
from skewbench.tables.one_dataset.scores import SUMMARY
from skewbench.tables.one_dataset.timings import TIMINGS

AWKWARD = "<b>50% *a_b*"


class Trial(Section):
    tables = (SUMMARY,)

    def blocks(self):
        sheet = text_sheet("trial", "A trial table", ["Name"], [["a cell"]])
        content = [
            paragraph(AWKWARD).only(To.ALL),
            paragraph("Only in the report."),
            Tabular(sheet),
            PaperTable("trial", sheet, "here"),
        ]
        yield Part(content, "trial", "A trial", "Trial", "In a paper", to=To.ALL)


@pytest.fixture(scope="module")
def made():
    scores = {("none", "knn"): [0.3, 0.4, 0.5], ("smote", "knn"): [0.4, 0.4, 0.6]}
    return given(scores, techniques=["smote"], models=["knn"], focus="smote")


def test_one_section_reaches_every_format_as_text(made, monkeypatch):
    monkeypatch.setattr(outline, "OUTLINE", [*outline.OUTLINE, Trial])
    pages, notebook, lines = pages_of(*made), answer_html(*made), answer_lines(*made)
    assert lines[-1] == AWKWARD
    for text in (pages["index.html"], notebook):
        assert f"<p>{html.escape(AWKWARD)}</p>" in text
    assert '<a href="#trial">Trial</a>' in pages["index.html"]
    assert "## A trial\n\n&lt;b&gt;50% \\*a_b\\*\n" in pages["report.md"]
    paper = pages["latex/experiments.tex"].partition("\\subsection{In a paper}\n")[2]
    assert paper.startswith(r"\textless{}b\textgreater{}50\% {*}a\_b{*}")
    assert "latex/trial}" in paper
    assert all("a cell" in pages[name] for name in ("index.html", "report.md", "latex/trial.tex"))
    assert all("Only in the report." in pages[name] for name in ("index.html", "report.md"))
    assert "Only in the report." not in notebook + paper + "".join(lines)


def test_a_section_whose_tables_have_no_rows_is_left_out(made, monkeypatch):
    without = pages_of(*made)
    monkeypatch.setattr(outline, "OUTLINE", [*outline.OUTLINE, Trial])
    monkeypatch.setattr(Trial, "tables", (TIMINGS,))
    assert pages_of(*made) == without


def test_a_section_that_is_not_listed_is_found(tmp_path, monkeypatch):
    (tmp_path / "added.py").write_text("from test_outline import Trial")
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, str(tmp_path)])
    found = runpy.run_path(outline.__file__)["OUTLINE"]
    del sys.modules[f"{sections.__name__}.added"]
    listed = [section.__name__ for section in outline.OUTLINE]
    listed.insert(listed.index("Timings"), "Trial")
    assert [section.__name__ for section in found] == listed
