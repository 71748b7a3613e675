"""One dataset's figures."""

from collections.abc import Mapping

from skewbench.data.prepared import Prepared
from skewbench.fitting.inspection.sketch import Sketch
from skewbench.fitting.records import Fits
from skewbench.report.figures.gallery import dataset_figures
from skewbench.study.catalogue.methods import Key
from skewbench.study.schema import Study
from skewbench.tables.all_tables import TABLES
from skewbench.tables.table_format import JsonRows


def draw(
    study: Study,
    data: Prepared,
    rows: Mapping[str, JsonRows],
    fits: Mapping[Key, Fits],
    sketches: Mapping[Key, Sketch],
) -> dict[str, bytes]:
    tables = {name: TABLES[name].frame(each) for name, each in rows.items()}
    return dataset_figures(study, data, tables, fits, sketches)
