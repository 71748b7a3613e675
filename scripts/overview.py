"""The figures that span datasets."""

from skewbench.files import write_bundle
from skewbench.report.figures.overview import overview_figures
from skewbench.tables.all_tables import read_tables
from skewbench.workflow.execution.bundles import read_tables_bundle
from skewbench.workflow.execution.running import running

with running("tables") as run:
    files, cards = read_tables_bundle(run.input("tables"))
    write_bundle(run.output, overview_figures(run.study, cards, read_tables(files)))
