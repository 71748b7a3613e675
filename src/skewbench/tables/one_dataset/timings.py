"""timings.csv: the seconds that one fit of a method takes on a dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple, dataclass, replace
from statistics import median

from skewbench.fitting.records import Seconds
from skewbench.study.catalogue.methods import Key
from skewbench.table_rows import MethodRow
from skewbench.tables.one_dataset.scored_dataset import DatasetTable, ScoredDataset


@dataclass
class TimingRow(MethodRow):
    fits: float
    encoding: float
    sampling: float
    fitting: float
    predicting: float
    tuning: float
    total: float


def timing_rows(scored: ScoredDataset) -> Iterator[TimingRow]:
    if scored.study.timings:
        times = {
            key: [fit.facts.seconds for fold in fits for fit in fold if fit.facts.status == "ok"]
            for key, fits in scored.fits.items()
        }
        yield from median_times(scored.data.name, times)


def median_times(dataset: str, times: Mapping[Key, list[Seconds]]) -> Iterator[TimingRow]:
    """Medians, as the first fit of a process also pays for what its libraries load on demand."""
    medians = {
        key: Seconds(*map(median, zip(*map(astuple, each), strict=True)))
        for key, each in times.items()
        if each
    }
    # Encoding is the same work for every method, but comes first in a job and so is often measured
    # too long. Every method is charged the shortest measurement.
    encoding = min((each.encoding for each in medians.values() if each.encoding), default=0.0)
    for key, seconds in medians.items():
        stages = asdict(replace(seconds, encoding=min(seconds.encoding, encoding)))
        stages["total"] = sum(stages.values())
        rounded = {stage: round(value, 6) for stage, value in stages.items()}
        yield TimingRow(dataset, *key, len(times[key]), **rounded)


TIMINGS = DatasetTable("timings", TimingRow, timing_rows)
