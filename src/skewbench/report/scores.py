"""The table of one dataset's scores and verdicts on one metric."""

import math

from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Scale, Sheet
from skewbench.report.words import capital, decimals, number, span
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.schema import Study
from skewbench.tables.lookup import Lookup, Row

_UNFOLDED = 10  # methods


def shown_metrics(study: Study) -> list[str]:
    return study.scored_metrics(2)


def score_cell(row: Row | None, places: int = 3) -> Cell:
    return Cell(number(row.mean, places), span(row.low, row.high, places)) if row else Cell()


def gap_cells(say: Sentences, gap: Row | None, places: int) -> list[Cell]:
    """The difference with the interval that decides, and the verdict in words."""
    if not gap:
        return [Cell(), Cell()]
    return [
        Cell(
            number(gap.difference, places, True), span(gap.adjusted_low, gap.adjusted_high, places)
        ),
        Cell(say.notes.verdict(gap, places), verdict=gap.verdict),
    ]


def method_cell(say: Sentences, results: Lookup, key: Key, name: str = "") -> Cell:
    """With whatever a reader must know to read its result."""
    failed = sum(run.status == "failed" for run in results.runs[key])
    notes = results.notes(key)
    flagged = results.score(key, "flagged") if key in results.over_capacity else None
    remark = say.notes.remark(failed, len(results.runs[key]), notes, flagged)
    return Cell(results.titles.capital(name or results.titles.method(key)), remark=remark)


class ScoreSheets:
    def __init__(self, say: Sentences, results: Lookup) -> None:
        self.say, self.results, self.study = say, results, results.study
        self.names = {key: method_cell(say, results, key) for key in results.methods}

    def on_page(self, name: str) -> Sheet:
        """Best first. It has no lines where no method has the metric."""
        results, metric = self.results, self.results.metric(name)
        ranked, places = results.ranked(results.methods, metric), decimals(results, metric)
        usable = [key for key in ranked if results.is_usable(key, metric)]
        keys = list(dict.fromkeys([*usable, *ranked, *results.methods]))
        scores = {key: row for key in keys if (row := results.score(key, metric))}
        chosen = scores.get(results.recommended) if results.recommended else None
        ends = (end for row in scores.values() for end in (row.low, row.mean, row.high))
        scale = Scale.around(ends, chosen.mean if chosen else None)
        standings, has_seeds = results.standings(metric), len(self.study.seeds) > 1
        headings = [Heading("Method", "text"), Heading("", "plot", scale), *self._headings(metric)]
        if standings:
            headings.append(Heading("Against the best", "extra"))
        if results.card.folds > 1:
            headings.append(Heading("Mean ± sd of folds", "extra"))
        if has_seeds:
            headings.append(Heading("Seeds alone", "extra"))
        lines = []
        for position, key in enumerate(keys if scores else ()):
            row, name_cell = scores.get(key), self.names[key]
            bars = (scale.bar(row.low, row.mean, row.high),) if row else ()
            cells = [name_cell, Cell(bars=bars), *self._cells(key, metric, places)]
            if standings:
                standing = standings.get(key)
                cells.append(Cell(self.say.notes.standing(standing.standing) if standing else ""))
            if results.card.folds > 1:
                cells.append(_over_folds(row, places))
            if has_seeds:
                cells.append(Cell(span(row.seed_low, row.seed_high, places) if row else ""))
            is_chosen = key == results.recommended
            is_late = position >= _UNFOLDED and len(keys) > _UNFOLDED + 3
            lines.append(
                Line(cells, results.design.among(key), is_chosen, is_late and not is_chosen)
            )
        title = self.say.notes.scores_title(results.name, metric)
        note = self.say.notes.scores(results, metric, has_star=bool(chosen))
        return Sheet("scores", title, headings, lines, note)

    def for_paper(self, model: str) -> Sheet:
        """One model's techniques on the lead metric, so that it fits a page."""
        results, titles = self.results, self.results.titles
        places, has_folds = decimals(results, results.lead), results.card.folds > 1
        headings, lines = [Heading("Technique", "text"), *self._headings(results.lead)], []
        if has_folds:
            headings.insert(2, Heading("Mean ± sd of folds"))
        for key in results.methods_among(model):
            name = method_cell(self.say, results, key, titles.techniques[key[0]])
            cells = [name, *self._cells(key, results.lead, places)]
            if has_folds:
                cells.insert(2, _over_folds(results.score(key, results.lead), places))
            lines.append(Line(cells))
        title = f"{capital(titles.metric(results.lead))} on {results.name}, {titles.models[model]}"
        return Sheet("scores", title, headings, lines, self.say.notes.scores(results, results.lead))

    def _baselines(self, metric: str) -> list[str]:
        return self.study.all_baselines if METRICS[metric].direction else []

    def _headings(self, metric: str) -> list[Heading]:
        titles = self.results.titles
        headings = [Heading(capital(titles.metric(metric)), key="score")]
        for n, baseline in enumerate(self._baselines(metric)):
            headings.append(
                Heading(f"Against {titles.as_baseline(baseline)}", "gap", key=f"gap{n}")
            )
            headings.append(Heading("Verdict", "verdict", key=f"verdict{n}"))
        return headings

    def _cells(self, key: Key, metric: str, places: int) -> list[Cell]:
        cells = [score_cell(self.results.score(key, metric), places)]
        for baseline in self._baselines(metric):
            cells += gap_cells(self.say, self.results.gap(key, metric, baseline), places)
        return cells


def _over_folds(row: Row | None, places: int) -> Cell:
    if not row or math.isnan(row.fold_sd):
        return Cell()
    return Cell(f"{number(row.fold_mean, places)} ± {number(row.fold_sd, places)}")
