"""Reading one dataset, and splitting its rows."""

from pathlib import Path

from skewbench.data.prepare import prepare
from skewbench.data.prepared import Prepared
from skewbench.errors import located
from skewbench.plugins.sources import label, require_files
from skewbench.study.entries import Dataset
from skewbench.study.schema import Study


def prepare_dataset(study: Study, folder: Path, dataset: Dataset) -> Prepared:
    require_files(dataset, folder)
    with located(label(dataset)):
        return prepare(dataset, folder, study.cost_columns)
