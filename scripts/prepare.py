"""Read one dataset, and split its rows."""

from skewbench.data.prepare import prepare
from skewbench.errors import located
from skewbench.plugins.sources import label, sources_of
from skewbench.workflow.execution.running import running

with running() as run:
    with located(label(run.dataset)), run.watching():
        run.add_sources(sources_of(run.dataset, run.folder))
        data = prepare(run.dataset, run.folder, run.study.cost_columns)
    data.save(run.output)
