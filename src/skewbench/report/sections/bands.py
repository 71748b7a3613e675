"""When rebalancing pays: its effect by kind of data and by model."""

from collections.abc import Iterator

from skewbench.report.blocks import Blocks, Figures, Packed, Part, Tabular, To, folded, paragraph
from skewbench.report.context import Context
from skewbench.report.figures.palette import VERDICT_SIGNS
from skewbench.report.sections.across import effect_bar
from skewbench.report.sections.section import Section
from skewbench.report.tabulation import Cell, Columns, Heading, Line, Scale, Sheet
from skewbench.report.words import capital, number, span
from skewbench.study.catalogue.methods import FAMILIES
from skewbench.tables.across.band_limits import ALL, FEWEST_IN_A_BAND, REBALANCING
from skewbench.tables.across.bands import BANDS, BandRow
from skewbench.tables.band_lookup import BandGroup, BandLookup
from skewbench.tables.titles import UNTREATED


class Bands(Section, BandLookup):
    """The sentences in bands.txt read it."""

    tables = (BANDS,)
    fewest = FEWEST_IN_A_BAND

    def __init__(self, report: Context) -> None:
        Section.__init__(self, report)
        BandLookup.__init__(self, report.results)

    def blocks(self) -> Blocks:
        if self.parts(self.study.metric):
            figures = Figures(self.report.figures("bands"), to=To.MARKDOWN)
            each = self.report.by_metric(self._on, more=self.report.main_metrics)
            yield Part([figures, *each], "when", "When does rebalancing pay?", "When it pays")

    def _on(self, metric: str) -> Blocks:
        if self.parts(metric):
            yield Packed(self._findings(metric), self.report.packs(metric))
        else:
            yield paragraph(f"{capital(self.titles.metric(metric))} is not pooled by kind of data.")

    def _findings(self, metric: str) -> Blocks:
        for baseline in self.baselines(metric):
            yield paragraph(self.say.bands.finding(self, metric, baseline))
            if baseline == UNTREATED:
                scope = paragraph(self.say.bands.scope(self, metric), look="quiet")
                yield scope if metric == self.study.metric else scope.only(To.PAGE)
            files = ["figures/bands.svg"] if metric == self.study.metric else []
            yield Tabular(self.whole(metric, baseline), files)
        yield folded(self.singly(metric))

    @staticmethod
    def extremes(parts: list[BandGroup], of_models: bool) -> list[BandGroup]:
        """The lowest and the highest of the bands, or of the models, if there are two."""
        known = [part for part in parts[1:] if part.is_known and (part.by == "model") == of_models]
        known.sort(key=lambda part: part.row.difference)
        return [known[0], known[-1]] if len(known) > 1 else []

    def baselines(self, metric: str) -> list[str]:
        """A gain in decisions means little until it is set against a tuned threshold."""
        tuned = self.pooled.tuned if metric == self.design.questions["decisions"] else None
        return [name for name in (UNTREATED, tuned) if name and self.parts(metric, name)]

    def whole(self, metric: str, baseline: str = UNTREATED) -> Sheet:
        parts, places = self.parts(metric, baseline), self.pooled.places(metric)
        rows = [part.row for part in parts]
        scale = Scale.around((end for r in rows for end in (r.adjusted_low, r.adjusted_high)), 0)
        table = Columns("Data or model", (self.titles.capital(part.title) for part in parts))
        table.add_bars(scale, (effect_bar(scale, p.row) if p.is_known else None for p in parts))
        changes = (_change(p.row, places) if p.is_known else "too few sources" for p in parts)
        table.add("Mean change", changes)
        table.add_counts(rows, sources="Sources")
        table.add_counts(rows, "extra", datasets="Datasets", wins="Wins", losses="Losses")
        title, note = self.say.bands.title(metric, baseline), self.say.bands.note(self, baseline)
        return table.sheet("bands", title, note, marked=(part.by == ALL for part in parts))

    def singly(self, metric: str) -> Sheet:
        """Groups of methods, models and techniques, by bands."""
        places, lines = self.pooled.places(metric), []
        for title, names in self._selections():
            rows = [self.row(metric, band, **names) for band in self.bands]
            if any(row and row.verdict != "too_few" for row in rows):
                cells = [Cell(self.titles.capital(title)), *(_change(row, places) for row in rows)]
                lines.append(Line(cells))
        headings = [Heading("Methods", "text"), *(Heading(capital(b.title)) for b in self.bands)]
        title = f"Change in {self.titles.metric(metric)} by technique and kind of data"
        return Sheet("singly", title, headings, lines, self.say.bands.singly_note(self))

    def _selections(self) -> Iterator[tuple[str, dict[str, str]]]:
        for group in (REBALANCING, "calibrated", "thresholded", *FAMILIES):
            yield self.say.bands.group(group), {"group": group}
        for model, title in self.models.items():
            yield f"all rebalancing: {title}", {"model": model}
        for technique in self.design.techniques:
            yield self.titles.techniques[technique], {"technique": technique}


def _change(row: BandRow | None, places: int) -> Cell:
    if not row or row.verdict == "too_few":
        return Cell("too few")
    return change_cell(row.difference, row.low, row.high, row.verdict, places)


def change_cell(difference: float, low: float, high: float, verdict: str, places: int) -> Cell:
    """With the verdict as a sign, for tables that have no room for its words."""
    text = f"{number(difference, places, True)} {VERDICT_SIGNS.get(verdict, '')}"
    return Cell(text.strip(), span(low, high, places))
