"""Predict the test rows, for one part of a dataset's methods, folds and seeds."""

from skewbench.data.prepared import Prepared
from skewbench.workflow.execution.fit_job import FitJob
from skewbench.workflow.execution.running import running
from skewbench.workflow.execution.stored_fits import save_predictions

with running("data") as run:
    save_predictions(run.output, FitJob(run, Prepared.load(run.input("data"))).fits())
