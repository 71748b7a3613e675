"""What the recommended method would do at other thresholds."""

from skewbench.report.blocks import Blocks, Slider, To, folded, paragraph
from skewbench.report.sections.section import DatasetSection
from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import amount, count, percent, threshold

_LINES = 12  # of the table that stands in for the slider on paper, or without JavaScript


class OtherThresholds(DatasetSection):
    def blocks(self) -> Blocks:
        for listed in self.figures("thresholds"):
            content = self._content(**listed.facts)
            yield self.part(content, "threshold", "Try another threshold", "The threshold")

    def _content(self, totals: dict[str, list[float]], start: int) -> Blocks:
        each = zip(*totals.values(), strict=True)
        stops = [_stop(**dict(zip(totals, values, strict=True))) for values in each]
        yield Slider(stops, start, count(self.answer.card.test_minority_rows), to=To.PAGE)
        yield paragraph(self.say.answer.slider(self.answer), look="quiet").only(To.PAGE)
        yield folded(_sheet(stops, start), to=self.details_to)


def _sheet(stops: list[dict[str, str]], start: int) -> Sheet:
    titles = {
        "threshold": "Threshold",
        "found": "Found",
        "missed": "Missed",
        "false": "False alarms",
        "flagged": "Share flagged",
    }
    if "spent" in stops[start]:
        titles |= {"spent": "Cost", "saved": "Saving"}
    step = max(len(stops) // _LINES, 1)
    lines = [
        Line([Cell(stop[name]) for name in titles], is_marked=position == start)
        for position, stop in enumerate(stops)
        if (position - start) % step == 0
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
