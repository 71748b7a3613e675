"""Studies run by the library alone, for tests of numbers."""

from helpers import ROOT

from skewbench.fitting.fitter import Fitter, MemoryStore
from skewbench.study.schema import Study
from skewbench.workflow.in_memory import run_in_memory

DEFAULTS = {"name": "s", "seeds": 1, "models": ["logistic_regression"], "techniques": []}


def study_of(**keys):
    return Study.model_validate(DEFAULTS | {"datasets": ["blobs"]} | keys)


def compared(folder=ROOT, **keys):
    return run_in_memory(study_of(**keys), folder)


def fitter_and_cell(data, technique="none", model="logistic_regression", folder=ROOT, **keys):
    study = study_of(models=[model], techniques=[technique], **keys)
    fitter = Fitter(study, folder, data, MemoryStore())
    entry = next((t for t in study.techniques if t.name != "none"), study.techniques[0])
    return fitter, fitter.cells(entry)[0]


def fit_one(data, technique="none", model="logistic_regression", **keys):
    """The fit of the first fold and seed."""
    fitter, cell = fitter_and_cell(data, technique, model, **keys)
    return fitter.fit(cell)
