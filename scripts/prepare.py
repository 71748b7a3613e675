"""Read one dataset, and split its rows."""

from skewbench.data.prepare import prepare_dataset
from skewbench.plugins.sources import sources_of
from skewbench.workflow.execution.running import running

with running() as run:
    with run.watching():
        run.trace |= sources_of(run.dataset, run.folder)
        data = prepare_dataset(run.study, run.folder, run.dataset)
    data.save(run.output)
