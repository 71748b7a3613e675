"""What a study with `extends` records of the published report."""

from functools import cached_property
from pathlib import Path

from skewbench import HOME
from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.study.fields import Section

SHIPPED = "full"  # the report that comes with skewbench
TOLERANCE = 1e-3  # within which a recomputed score is the published one
PAIRED = ("comparisons", "beyond_threshold")
PUBLISHED_TABLES = ("summary", "runs", *PAIRED)  # those that a study joins


def report_folder(report: str, study_folder: Path) -> Path:
    return HOME / "reports" / SHIPPED if report == SHIPPED else study_folder / report


class Extends(Section):
    report: str  # as the study gave it
    name: str  # of the published study
    fingerprint: str
    # All that the report has, with sweeps spelt out. The study may take fewer.
    datasets: list[str]
    techniques: list[str]
    models: list[str]

    def has(self, dataset: str, technique: str, model: str) -> bool:
        """Whether this method's scores on this dataset are published."""
        datasets, techniques, models = self._names
        return dataset in datasets and technique in techniques and model in models

    @cached_property
    def _names(self) -> tuple[set[str], set[str], set[str]]:
        return set(self.datasets), set(self.techniques), {*self.models, OWN_MODEL}
