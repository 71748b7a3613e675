"""The figure of when rebalancing pays."""

from skewbench.report.figures import interval_plots
from skewbench.report.figures.output import FigureFiles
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

    by_axis = {
        f"change in {titles.metric(metric)}{interval_plots.direction_note(metric)}": [
            interval_plots.Interval.of_gap(label(part), part.row) for part in bands.parts(metric)
        ]
        for metric in metrics
    }
    rows = list(dict.fromkeys(each.row for shown in by_axis.values() for each in shown))
    title = "Rebalancing as a whole against none, by kind of data and by model"
    is_thin = any(not part.is_known for metric in metrics for part in bands.parts(metric))
    output.add("bands", interval_plots.intervals(title, rows, by_axis), has_thin_rows=is_thin)
