"""The memory and time that a job asks a cluster for, from the size of its data."""

from functools import cache
from pathlib import Path

from skewbench.files import read_facts
from skewbench.study.methods import MODELS, TECHNIQUES
from skewbench.study.schema import Study, settings
from skewbench.workflow.plan import Job, Plan, label

_BASE_MB = 700
_LONGEST_MINUTES = 24 * 60


def quadratic(study: Study) -> list[str]:
    """The techniques and models whose time grows with the square of the rows."""
    slow_plugins = (
        "AllKNN",
        "NearestNeighbour",
        "OneSidedSelection",
        "Cleaning",
        "Tomek",
        "ENN",
        "SVM",
    )
    return [
        entry.name
        for entries, known in ((study.techniques, TECHNIQUES), (study.models, MODELS))
        for entry in entries
        if (entry.use in known and known[entry.use].quadratic)
        or (entry.use.startswith("imblearn.") and any(word in entry.use for word in slow_plugins))
    ]


@cache  # Snakemake asks again for every waiting job, each time that one ends
def _encoded_megabytes(prepared: str) -> float:
    card = read_facts(Path(prepared))["card"]
    return float(card["rows"] * card["encoded_columns"] * 8 / 1e6)


def _megabytes(plan: Plan, job: Job) -> float:
    """Of the encoded rows; before those exist, of the files that they come from."""
    if "data" in job.inputs and Path(job.inputs["data"]).exists():
        return _encoded_megabytes(job.inputs["data"])
    dataset = next(entry for entry in plan.study.datasets if entry.name == job.dataset)
    files = [plan.folder / name for name in plan.sources.get(label(dataset), {})]
    stored = sum(
        f.stat().st_size * (1 if f.suffix in (".csv", ".tsv") else 5) for f in files if f.is_file()
    )
    sizes = [dataset.params.get(key) for key in ("rows", "features")]
    rows, features = (size if isinstance(size, int) else 10 for size in sizes)
    return max(stored, rows * features * 8) / 1e6


def memory_mb(plan: Plan, job: Job, attempt: int) -> int:
    return round((_BASE_MB + 16 * _megabytes(plan, job)) * attempt)


def minutes(plan: Plan, job: Job, attempt: int) -> int:
    study, fits = plan.study, 5
    if job.stage == "fit":
        technique = next(t for t in study.technique_variants() if t.name == job.technique)
        repeats = next(d.split.repeats for d in study.datasets if d.name == job.dataset)
        tried = sum(
            len(settings(technique.tune)) * len(settings(m.tune))
            for m in study.models_for(technique, job.dataset)
        )
        has_folds = technique.calibrate or technique.moves_threshold or tried > len(study.models)
        fits = tried * len(study.seeds) * repeats * (6 if has_folds else 1)
    seconds = fits * (2 + 5 * _megabytes(plan, job))
    return min(round((10 + seconds / 60) * attempt), _LONGEST_MINUTES)
