"""One dataset's scores, intervals and verdicts."""

from collections.abc import Mapping
from pathlib import Path

from skewbench.data.prepared import Prepared
from skewbench.errors import located
from skewbench.fitting.records import Fits
from skewbench.study.catalogue.methods import Key
from skewbench.study.schema import Study
from skewbench.tables.scoring import dataset_tables
from skewbench.tables.table_format import JsonRows

ByMethod = Mapping[Key, Fits]


def score(
    study: Study, folder: Path, data: Prepared, fits: ByMethod, thinned: Mapping[float, ByMethod]
) -> dict[str, JsonRows]:
    """`thinned` are the fits at each step of the learning curve."""
    with located(f"datasets[{data.name}]"):
        return dataset_tables(study, folder, data, fits, thinned)
