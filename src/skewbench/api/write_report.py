"""The report of a study that was run in memory."""

import contextlib
import io
from collections.abc import Mapping
from pathlib import Path

from skewbench.archive.manifest import report_fingerprint
from skewbench.archive.publish import publish, require_place_for_report
from skewbench.comparison import Comparison
from skewbench.fitting.fitter import Cell
from skewbench.fitting.inspection.sketch import Sketch, Sketcher
from skewbench.fitting.process_state import confined
from skewbench.leaderboards.opening import require_other_report
from skewbench.report.figures.gallery import dataset_figures
from skewbench.report.figures.overview import overview_figures
from skewbench.report.pages import render_pages
from skewbench.study.catalogue.methods import Key
from skewbench.tables.all_tables import read_tables
from skewbench.workflow.execution.bundles import merge_figure_bundles


def write_report(made: Comparison, table_files: Mapping[str, bytes], folder: Path) -> None:
    study, bundles = made.study, []
    require_place_for_report(folder)
    require_other_report(study, made.folder, folder)
    for name, data in made.data.items():
        tables = {key: t[t.dataset == name] for key, t in made.tables.items() if "dataset" in t}
        bundles.append(dataset_figures(study, data, tables, made.fits[name], _sketches(made, name)))
    bundles.append(overview_figures(study, made.cards, read_tables(table_files)))
    files, figures = merge_figure_bundles(bundles)
    files |= table_files
    files |= render_pages(study, made.cards, figures, files, report_fingerprint(table_files))
    for remark in publish(folder, study, made.folder, made.cards, files, from_python=True):
        print(remark)


def _sketches(made: Comparison, dataset: str) -> dict[Key, Sketch]:
    study = made.study
    if study.detail != "full":
        return {}
    sketcher = Sketcher(made.data[dataset], made.folder)
    # The libraries' warnings are in the results' log already.
    with confined(made.folder), contextlib.redirect_stderr(io.StringIO()):
        return {
            key: sketcher.sketch(Cell(*study.method(*key), 0, study.seeds[0]), fits[0][0])
            for key, fits in made.fits[dataset].items()
        }
