"""The rows of timings.csv: what one fit of a method takes on a dataset."""

from dataclasses import asdict
from statistics import median

from skewbench.fitting.records import Fits
from skewbench.stats.dataset_tables import TimingRow


def timing_rows(fits: Fits) -> list[TimingRow]:
    """Medians, as the first fit of a process also pays for what its libraries load on demand."""
    times = [
        asdict(fit.facts.seconds) for by_seed in fits for fit in by_seed if fit.facts.status == "ok"
    ]
    if not times:
        return []
    sampling, fitting, predicting, tuning = (
        round(median(each[stage] for each in times), 6)
        for stage in ("sampling", "fitting", "predicting", "tuning")
    )
    return [
        {
            "fits": len(times),
            "sampling": sampling,
            "fitting": fitting,
            "predicting": predicting,
            "tuning": tuning,
            "total": round(sampling + fitting + predicting + tuning, 6),
        }
    ]
