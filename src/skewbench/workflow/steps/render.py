"""The HTML, Markdown and LaTeX."""

from collections.abc import Iterable, Mapping

from skewbench.archive.manifest import report_fingerprint
from skewbench.data.card import Card
from skewbench.report.pages import render_pages
from skewbench.study.schema import Study
from skewbench.workflow.execution.bundles import Files, merge_figure_bundles


def render(study: Study, cards: Mapping[str, Card], tables: Files, drawn: Iterable[Files]) -> Files:
    files, figures = merge_figure_bundles(drawn)
    return render_pages(study, cards, figures, {**tables, **files}, report_fingerprint(tables))
