"""A whole study in memory: the workflow's stages, one after another, with no files."""

import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from skewbench.data.card import Card
from skewbench.data.prepare import prepare
from skewbench.data.prepared import Prepared
from skewbench.errors import located
from skewbench.fitting.failures import reason_for
from skewbench.fitting.fitter import Cell, MemoryStore
from skewbench.fitting.inspection.importance import importance_rows
from skewbench.fitting.process_state import confined
from skewbench.fitting.records import Fits
from skewbench.fitting.thinned import CurveFitter, at_step
from skewbench.fitting.training import check_entry
from skewbench.leaderboards.extension import extension_tables
from skewbench.leaderboards.published_tables import read_published
from skewbench.leaderboards.reproducing import refit_sample
from skewbench.study.added import methods_to_fit, techniques_to_fit
from skewbench.study.catalogue.methods import Key
from skewbench.study.schema import Study
from skewbench.tables.combining import study_tables
from skewbench.tables.one_dataset.scoring import dataset_tables

Progress = Callable[[Sequence[Cell], str], Iterable[Cell]]


@dataclass(frozen=True)
class Comparison:
    study: Study
    folder: Path  # where the study's own paths start
    data: dict[str, Prepared]
    fits: dict[str, dict[Key, Fits]]
    tables: dict[str, pd.DataFrame]
    left_out: list[str]  # a sentence for each optional step that failed

    @property
    def cards(self) -> dict[str, Card]:
        return {name: data.card for name, data in self.data.items()}


def run_comparison(
    study: Study,
    folder: Path,
    given: Mapping[str, Prepared] | None = None,
    progress: Progress = lambda cells, dataset: cells,
) -> Comparison:
    """`given` are datasets that are prepared already, by name."""
    folder = folder.resolve()
    published = read_published(study, folder) if study.extends else None
    with confined(folder):
        for section, entries in (
            ("techniques", techniques_to_fit(study)),
            ("models", study.model_variants()),
        ):
            for entry in entries:
                with located(f"{section}[{entry.name}]"):
                    check_entry(entry, folder)
        data, fits, parts = dict(given or {}), {}, []
        for dataset in study.datasets:
            if dataset.name not in data:
                with located(f"datasets[{dataset.name}]"):
                    data[dataset.name] = prepare(dataset, folder, study.cost_columns)
        cards = {name: each.card for name, each in data.items()}
        sample = (
            refit_sample(study, folder, published, cards, data.__getitem__) if published else []
        )
        left_out: list[str] = []
        for name in sorted(data):
            fits[name] = _fit_all(study, folder, data[name], progress)
            thinned = {}
            with _optional(f"The learning curve of {name}", left_out):
                thinned = {
                    s: _fit_all(study, folder, data[name], progress, s) for s in study.curve_steps
                }
            with located(f"datasets[{name}]"):
                rows = dataset_tables(study, folder, data[name], fits[name], thinned)
            rows["importance"] = []
            with _optional(f"The importance of the columns of {name}", left_out):
                rows["importance"] = importance_rows(study, folder, data[name], fits[name], rows)
            parts.append(rows)
        if published:
            tables = extension_tables(study, parts, published, sample)
        else:
            tables = study_tables(study, parts)
        return Comparison(study, folder, data, fits, tables, left_out)


@contextmanager
def _optional(step: str, left_out: list[str]) -> Iterator[None]:
    """Nothing is stored, so an error here would take every finished fit with it."""
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        left_out.append(f"{step} failed, and is left out; the rest stands. {reason_for(error)}")


def _fit_all(
    study: Study, folder: Path, data: Prepared, progress: Progress, step: float | None = None
) -> dict[Key, Fits]:
    fitter = CurveFitter(study, folder, data, MemoryStore())
    cells = [cell for technique in techniques_to_fit(study) for cell in fitter.cells(technique)]
    wanted = methods_to_fit(study, data.name, {c.technique.name for c in cells if not c.model})
    cells = [cell for cell in cells if cell.key in wanted]
    fits: dict[Key, Fits] = {
        key: [[] for _ in data.folds] for key in sorted({cell.key for cell in cells})
    }
    # Thinned rows differ from seed to seed, and are drawn and encoded once for each.
    cells.sort(key=lambda cell: (cell.fold, cell.seed if step else 0))
    for cell in progress(cells, data.name):
        fits[cell.key][cell.fold].append(fitter.fit(at_step(cell, step)))
    return fits
