"""One dataset's figures."""

from skewbench.data.prepared import Prepared
from skewbench.files import read_json, write_bundle
from skewbench.report.figures.gallery import dataset_figures
from skewbench.tables.all_tables import TABLES
from skewbench.workflow.execution.predictions import StoredFits
from skewbench.workflow.execution.running import running
from skewbench.workflow.execution.sketches import load_sketches

with running("data", "predictions", "scores", "importance", "sketches") as run:
    data, fits = Prepared.load(run.input("data")), StoredFits(run.inputs["predictions"])
    rows = read_json(run.input("scores"))["rows"]
    rows["importance"] = read_json(run.input("importance"))
    tables = {name: TABLES[name].frame(each) for name, each in rows.items()}
    sketches = load_sketches(run.inputs["sketches"])
    write_bundle(run.output, dataset_figures(run.study, data, tables, fits, sketches))
