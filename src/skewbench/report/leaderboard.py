"""What a report with `extends` shows of published and added methods together."""

import math
from dataclasses import replace
from functools import cached_property

from skewbench.report.across import effect_bar, effect_scale
from skewbench.report.origins import Origins
from skewbench.report.pooled import Pooled
from skewbench.report.scores import gap_cells, method_cell, score_cell
from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import capital, count, decimals, number
from skewbench.study.catalogue.methods import Key
from skewbench.tables.lookup import Lookup, Row

_LEADERS = 3  # published methods that are always shown
_MOST_SHOWN = 40  # methods; past that, a dataset's table has only the leaders of those published


class Leaderboard:
    def __init__(self, say: Sentences, pooled: Pooled) -> None:
        self.say, self.pooled, self.results = say, pooled, pooled.results
        self.study, self.titles = pooled.results.study, pooled.results.titles
        self.origins = Origins(pooled)
        self.published = self.origins.published

    def rows(self, metric: str) -> list[Row]:
        """Model by model, best first, and those without a place last."""
        models = self.pooled.design.models
        rows = (row for row in self.results.rows["leaderboard"] if row.metric == metric)
        return sorted(
            rows,
            key=lambda r: (models.index(r.among), math.inf if math.isnan(r.place) else r.place),
        )

    @cached_property
    def newcomers(self) -> dict[str, list[Row]]:
        """The places of each added technique on the lead metric. Of a swept focus, its own only."""
        found: dict[str, list[Row]] = {}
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
                Cell(self.titles.capital(self.titles.techniques[row.technique])),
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

    def in_short(self, metric: str) -> Sheet:
        """For Markdown and notebooks: no folded rows, and no mark, which there means advice."""
        first, *others = self.results.datasets
        whole = self.sheet(metric) if others else self.on_dataset(first, metric)
        lines = [replace(line, is_marked=False) for line in whole.lines if not line.is_folded]
        return replace(whole, lines=lines)

    def on_dataset(self, results: Lookup, name: str) -> Sheet:
        """A published dataset's scores, best first."""
        metric = results.metric(name)
        ranked, places = results.ranked(results.methods, metric), decimals(results, metric)
        keys = list(dict.fromkeys([*ranked, *results.methods]))
        is_new = {key: not self.published.has(results.name, *key) for key in keys}
        leaders = [key for key in keys if not is_new[key]][:_LEADERS]
        shows_all = len(keys) <= _MOST_SHOWN or self.pooled.datasets == 1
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


def _places(results: Lookup, ranked: list[Key], metric: str) -> dict[Key, int]:
    """Equal scores share a place."""
    first: dict[float, int] = {}
    scores = {key: row.mean for key in ranked if (row := results.score(key, metric))}
    return {key: first.setdefault(scores[key], n) for n, key in enumerate(ranked, 1)}
