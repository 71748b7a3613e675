"""What a report with `extends` shows of published and added methods together."""

import math
from dataclasses import replace
from functools import cached_property

from skewbench.report.blocks import (
    Blocks,
    Packed,
    Part,
    Tabular,
    To,
    paragraph,
)
from skewbench.report.context import Context
from skewbench.report.findings import Answer
from skewbench.report.origins import Origins
from skewbench.report.sections.across import effect_bar, effect_scale
from skewbench.report.sections.scores import DatasetScores, gap_cells, method_cell, score_cell
from skewbench.report.sections.section import Section
from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import capital, count, decimals, number
from skewbench.study.catalogue.methods import Key
from skewbench.tables.leaderboard_rows import LEADERBOARD, REPRODUCED, LeaderboardRow
from skewbench.tables.lookup import Lookup

_LEADERS = 3  # published methods that are always shown
_MOST_SHOWN = 40  # methods; past that, a dataset's table has only the leaders of those published


class Leaderboard(Section):
    """The sentences in leaderboard.txt read it."""

    tables = (LEADERBOARD, REPRODUCED)

    def __init__(self, report: Context) -> None:
        super().__init__(report)
        self.origins = Origins(self.pooled)
        self.published = self.origins.published

    def blocks(self) -> Blocks:
        title = "The leaderboard"
        yield Part(self._content(), "leaderboard", title, title, to=To.REPORT | To.SHORT_ANSWER)

    def _content(self) -> Blocks:
        say, report = self.say.leaderboard, self.report
        yield paragraph(say.standing(self), look="finding").also(To.SHORT_ANSWER)
        yield paragraph(say.origins(self.origins)).also(To.SHORT_ANSWER)
        if report.has_several:
            yield from report.by_metric(lambda m: [Packed(self._on(m), report.packs(m))])
            # The page says so on each published dataset's own page.
            yield paragraph(say.no_recommendation()).only(To.MARKDOWN)

    def _on(self, metric: str) -> Blocks:
        sheet = self.sheet(metric)
        yield from _in_each_format(sheet)
        if not sheet.lines:
            yield paragraph(f"There is no leaderboard on {self.titles.metric(metric)}.")

    def rows(self, metric: str) -> list[LeaderboardRow]:
        """Model by model, best first, and those without a place last."""
        models = self.pooled.design.models
        rows = (row for row in self.results.of(LEADERBOARD) if row.metric == metric)
        return sorted(
            rows,
            key=lambda r: (models.index(r.among), math.inf if math.isnan(r.place) else r.place),
        )

    @cached_property
    def newcomers(self) -> dict[str, list[LeaderboardRow]]:
        """The places of each added technique on the lead metric. Of a swept focus, its own only."""
        found: dict[str, list[LeaderboardRow]] = {}
        for row in self.rows(self.study.metric):
            if row.technique not in self.published.techniques and not math.isnan(row.place):
                found.setdefault(row.technique, []).append(row)
        focus = self.study.focus_variant
        return {focus: found[focus]} if focus in found else found

    def sheet(self, metric: str) -> Sheet:
        rows, places = self.rows(metric), self.pooled.places(metric)
        scale, lines = effect_scale([row for row in rows if not math.isnan(row.low)]), []
        for row in rows:
            gap = None if math.isnan(row.low) else row
            is_new = row.technique not in self.published.techniques
            cells = [
                Cell(self.titles.heading(row.technique)),
                Cell(self.titles.models[row.among]),
                Cell(self.say.leaderboard.origin(row.origin)),
                Cell(self.say.leaderboard.place(row)),
                Cell(number(row.mean_rank, 2)),
                Cell(bars=(effect_bar(scale, row),) if gap else ()),
                *gap_cells(self.say, gap, places),
                Cell(count(row.datasets)),
            ]
            is_shown = is_new or row.place <= _LEADERS or len(rows) <= _MOST_SHOWN
            lines.append(Line(cells, row.among, is_new, not is_shown))
        headings = [
            *(Heading(title, "text") for title in ("Technique", "Model", "Numbers")),
            *map(Heading, ("Place", "Mean rank")),
            Heading("", "plot", scale),
            Heading("Against no rebalancing"),
            Heading("Verdict", "verdict"),
            Heading("Datasets", "extra"),
        ]
        title = f"Leaderboard on {self.titles.metric(metric)}"
        return Sheet("leaderboard", title, headings, lines, self.say.leaderboard.note())


class PublishedScores(DatasetScores):
    """In place of the recommendation, on a published dataset."""

    @classmethod
    def is_in(cls, answer: Answer) -> bool:
        return answer.is_published

    def blocks(self) -> Blocks:
        yield self.opening(self._content(), "All methods")

    def _content(self) -> Blocks:
        report = self.report
        yield paragraph(self.say.leaderboard.no_recommendation()).also(To.TERMINAL)
        each = report.by_metric(self._on, self.design.opening_metric)
        yield Packed(each, report.is_large and not report.is_brief)

    def _on(self, metric: str) -> Blocks:
        if metric in self.report.dataset_metrics and (sheet := self.sheet(metric)).lines:
            yield from _in_each_format(sheet)
        else:
            yield paragraph(self.say.notes.elsewhere("summary"))

    def sheet(self, name: str) -> Sheet:
        """Best first."""
        results = self.results
        metric = results.metric(name)
        ranked, places = results.ranked(results.methods, metric), decimals(results, metric)
        keys = list(dict.fromkeys([*ranked, *results.methods]))
        is_new = {key: results.runs[key][0].origin != "published" for key in keys}
        leaders = [key for key in keys if not is_new[key]][:_LEADERS]
        shows_all = len(keys) <= _MOST_SHOWN or not self.report.has_several
        place, lines = _places(results, ranked, metric), []
        for key in keys if ranked else ():
            if shows_all or is_new[key] or key in leaders:
                cells = [
                    method_cell(self.say, results, key),
                    Cell(self.say.leaderboard.origin("new" if is_new[key] else "published")),
                    Cell(str(place.get(key, ""))),
                    score_cell(results.score(key, metric), places),
                    *gap_cells(self.say, results.gap(key, metric), places),
                ]
                lines.append(Line(cells, results.design.among(key), is_new[key]))
        headings = [
            *(Heading(title, "text") for title in ("Method", "Numbers")),
            *map(Heading, ("Place", capital(self.titles.metric(metric)), "Against no rebalancing")),
            Heading("Verdict", "verdict"),
        ]
        note = self.say.leaderboard.dataset_note(metric, len(lines), len(keys))
        return Sheet(
            "places", self.say.notes.scores_title(results.name, metric), headings, lines, note
        )


def _in_each_format(sheet: Sheet) -> Blocks:
    """Markdown and notebooks get no folded rows, and no mark, which there means advice."""
    lines = [replace(line, is_marked=False) for line in sheet.unfolded().lines]
    yield Tabular(sheet, to=To.PAGE)
    yield Tabular(replace(sheet, lines=lines), to=To.NOTEBOOK)
    yield Tabular(replace(sheet, lines=lines).as_text(), to=To.MARKDOWN)


def _places(results: Lookup, ranked: list[Key], metric: str) -> dict[Key, int]:
    """Equal scores share a place."""
    first: dict[float, int] = {}
    scores = {key: row.mean for key in ranked if (row := results.score(key, metric))}
    return {key: first.setdefault(scores[key], n) for n, key in enumerate(ranked, 1)}
