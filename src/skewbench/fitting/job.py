"""All fits of one technique on one dataset. Each is stored as it ends, and is never done twice."""

import zipfile
from pathlib import Path
from typing import Any

from skewbench.arrays import load_arrays, save_arrays
from skewbench.data.prepared import Prepared
from skewbench.files import fingerprint
from skewbench.fitting.fitter import Cell, Fitter, MemoryStore, cells_of
from skewbench.fitting.isolation import Lost, run_isolated
from skewbench.fitting.records import Fit, FitFacts
from skewbench.metrics.scorer import Predictions
from skewbench.records import from_json, to_json
from skewbench.study.keys import FitKeys
from skewbench.study.schema import Study, Technique


def run_fits(
    study: Study, folder: Path, data: Prepared, technique: Technique, store: Path, own: bool
) -> list[dict[str, Any]]:
    """Do the fits that `store` lacks, and list the file of every fit."""
    keys = FitKeys(study, folder)
    listed: list[dict[str, Any]] = []
    cells: dict[Path, Cell] = {}
    for cell in cells_of(study, data.name, technique, len(data.folds), own):
        entries = [technique, *([cell.model] if cell.model else [])]
        draws = technique.calibrate or technique.moves_threshold
        key = fingerprint(
            (data.content, data.card.checksums.splits[cell.fold]),
            keys.of(technique, cell.model),
            cell.seed if draws or not all(entry.ignores_seed for entry in entries) else None,
        )
        cells.setdefault(store / f"{key}.npz", cell)
        listed.append({"model": cell.key[1], "fold": cell.fold, "file": f"{key}.npz"})
    wanted = {path: cell for path, cell in cells.items() if not _is_stored(path)}
    fitter = Fitter(study, folder, data, MemoryStore())
    outcomes = run_isolated(fitter.fit, list(wanted.values()), study.time_limit)
    for path, fit in zip(wanted, outcomes, strict=True):
        save_fit(path, Fit.failed(fit.reason, retry=True) if isinstance(fit, Lost) else fit)
    return [cell | {"bytes": (store / cell["file"]).stat().st_size} for cell in listed]


def _is_stored(path: Path) -> bool:
    try:
        return not load_fit(path).facts.retry
    except (FileNotFoundError, zipfile.BadZipFile, EOFError, ValueError):
        return False


def save_fit(path: Path, fit: Fit) -> None:
    found, arrays = fit.predictions, {}
    if found:
        arrays["classes"] = found.classes
        if found.scores is not None:
            arrays["probabilities" if found.are_probabilities else "margins"] = found.scores
    save_arrays(path, to_json(fit.facts), arrays)


def load_fit(path: Path) -> Fit:
    facts, arrays = load_arrays(path)
    scores = arrays.get("probabilities", arrays.get("margins"))
    found = Predictions(arrays["classes"], scores, "probabilities" in arrays) if arrays else None
    return Fit(from_json(FitFacts, facts), found)
