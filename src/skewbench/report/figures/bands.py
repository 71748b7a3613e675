"""The figure of when rebalancing pays."""

from skewbench.report.figures import verdicts
from skewbench.report.figures.output import FigureFiles
from skewbench.study.catalogue.metrics import METRICS
from skewbench.tables.band_lookup import BandLookup, Part
from skewbench.tables.lookup import Results


def add_bands(output: FigureFiles, results: Results) -> None:
    """A panel for each of the three questions."""
    bands, titles = BandLookup(results), results.titles
    metrics = [metric for metric in results.design.questions.values() if bands.parts(metric)]
    if not metrics:
        return

    def label(part: Part) -> str:
        return titles.capital(part.title) + ("" if part.is_known else " *")

    by_axis = {}
    for metric in metrics:
        axis = f"change in {titles.metric(metric)}"
        if METRICS[metric].direction < 0:
            axis += " (lower is better)"
        by_axis[axis] = [
            verdicts.Interval(
                label(part),
                part.row.difference,
                part.row.adjusted_low,
                part.row.adjusted_high,
                is_marked=part.row.verdict in ("better", "worse"),
                inner=(part.row.low, part.row.high),
            )
            for part in bands.parts(metric)
        ]
    rows = list(dict.fromkeys(each.row for shown in by_axis.values() for each in shown))
    title = "Rebalancing as a whole against none, by kind of data and by model"
    is_thin = any(not part.is_known for metric in metrics for part in bands.parts(metric))
    output.add("bands", verdicts.intervals(title, rows, by_axis), has_thin_rows=is_thin)
