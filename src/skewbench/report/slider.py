"""The stops of the threshold slider, as finished text."""

from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import amount, count, percent, threshold

_LINES = 12  # of the table that stands in for the slider on paper, or without JavaScript


class Slider:
    def __init__(self, totals: dict[str, list[float]], start: int) -> None:
        self.start, self.has_costs = start, "spent" in totals
        each = zip(*totals.values(), strict=True)
        self.stops = [_stop(**dict(zip(totals, values, strict=True))) for values in each]

    @property
    def sheet(self) -> Sheet:
        titles = {
            "threshold": "Threshold",
            "found": "Found",
            "missed": "Missed",
            "false": "False alarms",
            "flagged": "Share flagged",
        }
        if self.has_costs:
            titles |= {"spent": "Cost", "saved": "Saving"}
        step = max(len(self.stops) // _LINES, 1)
        lines = [
            Line([Cell(stop[name]) for name in titles], is_marked=position == self.start)
            for position, stop in enumerate(self.stops)
            if (position - self.start) % step == 0
        ]
        headings = [Heading(title) for title in titles.values()]
        return Sheet("thresholds", "Test rows at some thresholds", headings, lines)


def _stop(tp: float, fp: float, fn: float, tn: float, **others: float) -> dict[str, str]:
    return {
        "threshold": threshold(others.pop("threshold")),
        "found": count(tp),
        "missed": count(fn),
        "false": count(fp),
        "recall": percent(tp / (tp + fn)),
        "precision": percent(tp / (tp + fp) if tp else 0),
        "flagged": percent((tp + fp) / (tp + fp + fn + tn)),
        **{name: amount(round(total, 6), 4) for name, total in others.items()},
    }
