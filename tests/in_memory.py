"""Studies run by the library alone, for tests of numbers."""

from helpers import ROOT

from skewbench.fitting.fitter import Cell, Fitter, MemoryStore
from skewbench.fitting.training import brings_its_model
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
    return fitter, every_cell(fitter, entry)[0]


def fit_one(data, technique="none", model="logistic_regression", **keys):
    """The fit of the first fold and seed."""
    fitter, cell = fitter_and_cell(data, technique, model, **keys)
    return fitter.fit(cell)


def cells_of(study, dataset, technique, folds, own):
    """All of a technique's, by fold, seed and model. `own` is whether it brings its model."""
    models = [None] if own else study.models_for(technique, dataset)
    return [
        Cell(technique, model, fold, seed)
        for fold in range(folds)
        for seed in study.seeds
        for model in models
    ]


def every_cell(fitter, technique):
    own = brings_its_model(technique, fitter.folder)
    return cells_of(fitter.study, fitter.data.name, technique, len(fitter.data.folds), own)
