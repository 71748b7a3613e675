"""Build every technique and model once."""

from skewbench.files import write_json
from skewbench.json_records import to_json
from skewbench.workflow.execution.check_job import check_methods
from skewbench.workflow.execution.running import running

with running() as run:
    write_json(run.output, to_json(check_methods(run)))
