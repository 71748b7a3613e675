"""The HTML, Markdown and LaTeX."""

from skewbench.files import read_bundle, write_bundle
from skewbench.workflow.execution.bundles import read_tables_bundle
from skewbench.workflow.execution.running import running
from skewbench.workflow.steps.render import render

with running("tables", "figures", "overview") as run:
    tables, cards = read_tables_bundle(run.input("tables"))
    drawn = [read_bundle(path) for path in run.inputs["figures"] + run.inputs["overview"]]
    write_bundle(run.output, render(run.study, cards, tables, drawn))
