"""The rows of timings.csv: what one fit of a method takes on a dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple, replace
from statistics import median
from typing import cast

from skewbench.fitting.records import Fits, Seconds
from skewbench.study.catalogue.methods import Key
from skewbench.tables.one_dataset.dataset_tables import TimingRow


def seconds_of(fits: Fits) -> list[Seconds]:
    return [fit.facts.seconds for by_seed in fits for fit in by_seed if fit.facts.status == "ok"]


def timing_rows(times: Mapping[Key, list[Seconds]]) -> Iterator[TimingRow]:
    """Medians, as the first fit of a process also pays for what its libraries load on demand."""
    medians = {
        key: Seconds(*map(median, zip(*map(astuple, each), strict=True)))
        for key, each in times.items()
        if each
    }
    # Encoding is the same work for every method. It comes first in a job, and so is often measured
    # too long, which must not count against the methods that happened to be in that job.
    encoding = min((each.encoding for each in medians.values() if each.encoding), default=0.0)
    for (technique, model), seconds in medians.items():
        stages = asdict(replace(seconds, encoding=min(seconds.encoding, encoding)))
        stages["total"] = sum(stages.values())
        named = {"technique": technique, "model": model, "fits": len(times[technique, model])}
        yield cast(TimingRow, named | {stage: round(value, 6) for stage, value in stages.items()})
