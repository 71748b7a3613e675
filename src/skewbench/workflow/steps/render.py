"""The HTML, Markdown and LaTeX."""

import json
from collections.abc import Mapping, Sequence

from skewbench.archive.manifest import report_fingerprint
from skewbench.data.card import Card
from skewbench.files import Files
from skewbench.report.pages import render_pages
from skewbench.study.schema import Study
from skewbench.workflow.execution.bundles import files_in


def render(study: Study, cards: Mapping[str, Card], tables: Files, drawn: Sequence[Files]) -> Files:
    figures = [figure for bundle in drawn for figure in json.loads(bundle["facts.json"])]
    files = files_in([tables, *drawn])
    return render_pages(study, cards, figures, files, report_fingerprint(tables))
