"""The HTML, Markdown and LaTeX."""

from skewbench.archive.manifest import report_fingerprint
from skewbench.files import write_bundle
from skewbench.report.pages import render_pages
from skewbench.workflow.execution.bundles import read_figure_bundles, read_tables_bundle
from skewbench.workflow.execution.running import running

with running("tables", "figures", "overview") as run:
    tables, cards = read_tables_bundle(run.input("tables"))
    drawn, figures = read_figure_bundles([*run.inputs["figures"], run.input("overview")])
    pages = render_pages(run.study, cards, figures, tables | drawn, report_fingerprint(tables))
    write_bundle(run.output, pages)
