"""Read one dataset, and split its rows."""

from skewbench.plugins.sources import sources_of
from skewbench.workflow.execution.running import running
from skewbench.workflow.steps.prepare import prepare_dataset

with running() as run:
    with run.watching():
        run.add_sources(sources_of(run.dataset, run.folder))
        data = prepare_dataset(run.study, run.folder, run.dataset)
    data.save(run.output)
