"""One dataset's scores, intervals and verdicts."""

from skewbench.data.prepared import Prepared
from skewbench.errors import located
from skewbench.files import write_json
from skewbench.json_records import to_json
from skewbench.plugins.sources import label
from skewbench.tables.scoring import dataset_tables
from skewbench.workflow.execution.running import running
from skewbench.workflow.execution.stored_fits import StoredFits

with running("data", "predictions") as run:
    data, fits = Prepared.load(run.input("data")), StoredFits(run.inputs["predictions"])
    steps = run.study.curve_steps
    thinned = {step: StoredFits(run.inputs["predictions"], step) for step in steps}
    with run.watching(), located(label(run.dataset)):
        rows = dataset_tables(run.study, run.folder, data, fits, thinned)
    write_json(run.output, {"dataset": data.name, "card": to_json(data.card), "rows": rows})
