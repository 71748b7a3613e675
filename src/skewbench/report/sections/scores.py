"""One dataset's answer: the method to use, every method's scores, and the three questions."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, product

from skewbench.files import slug
from skewbench.report.blocks import (
    Block,
    Blocks,
    Figures,
    Group,
    Packed,
    PaperTable,
    Part,
    Questions,
    Tabular,
    Tiles,
    To,
    paragraph,
)
from skewbench.report.findings import Answer, Gap, bound_outcome
from skewbench.report.pooled import Pooled
from skewbench.report.sections.section import DatasetSection
from skewbench.report.sentences import Sentences, Topic
from skewbench.report.tabulation import Cell, Heading, Line, Scale, Sheet
from skewbench.report.words import capital, decimals, number, span
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.table_rows import key_of
from skewbench.tables.leaderboard_rows import LeaderboardRow
from skewbench.tables.lookup import Lookup
from skewbench.tables.one_dataset.classes import CLASSES, ClassRow
from skewbench.tables.one_dataset.comparisons import COMPARISONS
from skewbench.tables.one_dataset.scores import SUMMARY, SummaryRow
from skewbench.tables.one_dataset.slices import SliceRow

_UNFOLDED = 10  # methods


def score_cell(row: SummaryRow | ClassRow | SliceRow | None, places: int = 3) -> Cell:
    return Cell(number(row.mean, places), span(row.low, row.high, places)) if row else Cell()


def gap_cells(say: Sentences, gap: Gap | LeaderboardRow | None, places: int) -> list[Cell]:
    """The difference with the interval that decides, and the verdict in words."""
    if not gap:
        return [Cell(), Cell()]
    case = bound_outcome(gap.gain_at_most, gap.metric) if gap.verdict == "unclear" else gap.verdict
    return [
        Cell(
            number(gap.difference, places, True), span(gap.adjusted_low, gap.adjusted_high, places)
        ),
        Cell(say.notes.verdict(case, gap, places), verdict=gap.verdict),
    ]


def method_cell(say: Sentences, results: Lookup, key: Key, name: str = "") -> Cell:
    """With whatever a reader must know to read its result."""
    failed = sum(run.status == "failed" for run in results.runs[key])
    notes = results.notes(key)
    flagged = results.score(key, "flagged") if key in results.over_capacity else None
    remark = say.notes.remark(failed, len(results.runs[key]), notes, flagged)
    return Cell(results.titles.capital(name or results.titles.method(key)), remark=remark)


def class_sheet(say: Sentences, results: Lookup, keys: list[Key]) -> Sheet:
    rows = {(key_of(row), row.label, row.metric): row for row in results.of(CLASSES)}
    metrics, titles, lines = ("precision", "recall", "f1"), results.titles, []
    for key, label in product(keys, results.card.labels):
        if (key, label, "f1") in rows:
            names = Cell(titles.capital(titles.method(key))), Cell(label)
            scores = (score_cell(rows[key, label, metric]) for metric in metrics)
            lines.append(Line([*names, *scores], results.design.among(key)))
    headings = [Heading("Method", "text"), Heading("Class", "text")]
    headings += [Heading(capital(METRICS[metric].title)) for metric in metrics]
    return Sheet("classes", "Each class", headings, lines, say.notes.classes())


def questions(say: Sentences, topic: Topic, facts: Answer | Pooled) -> Questions:
    short = say.parts.short_answer
    answers = [
        (topic.question(name), short(facts.short_answer(name)), getattr(topic, name)(facts))
        for name in facts.design.questions
    ]
    return Questions(answers).also(To.NOTEBOOK)


class DatasetScores(DatasetSection):
    """What the sections that list a dataset's scores share."""

    tables = (SUMMARY, COMPARISONS)

    def opening(self, blocks: Iterable[Block], title_after_focus: str) -> Part:
        say, answer, has_several = self.say.answer, self.answer, self.report.has_several
        scope = paragraph(say.scope(answer), say.left_out(answer), look="quiet").also(To.NOTEBOOK)
        return Part(
            chain([scope], blocks),
            answer.anchor,
            title_after_focus if self.study.focus and not has_several else "",
            "The answer",
            dataset=answer.name if has_several else "",
            to=To.REPORT | To.SHORT_ANSWER,
        )

    def paper_name(self, model: str) -> str:
        return f"scores-{slug(self.answer.name)}-{slug(model)}"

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


class Recommendation(DatasetScores):
    @classmethod
    def is_in(cls, answer: Answer) -> bool:
        return not answer.is_published

    def blocks(self) -> Blocks:
        yield self.opening(self._answer(), "Which method to use")
        asked = questions(self.say, self.say.questions, self.answer)
        yield self.part([asked], "questions", "Does rebalancing help?").also(To.NOTEBOOK)

    def _answer(self) -> Blocks:
        say, answer = self.say.answer, self.answer
        yield paragraph(say.headline(answer), look="headline").also(To.SHORT_ANSWER)
        yield paragraph(say.support(answer), look="support").also(To.SHORT_ANSWER)
        warning = paragraph(say.caution(answer), say.failures(answer), look="warning")
        yield warning.also(To.NOTEBOOK).briefly(say.caution(answer), say.identifiers(answer))
        if answer.row:
            pieces = (say.tile_lead, say.tile_number, say.tile_tail, say.tile_range)
            tiles = [[piece(name, answer) for piece in pieces] for name in answer.tiles]
            yield Tiles(tiles, say.in_use(answer)).also(To.NOTEBOOK).briefly(say.in_use(answer))
            expected, before_use = say.expected(answer), say.before_use(answer)
            costs = self.say.notes.costs() if self.study.costs else ""
            notes = paragraph(expected, costs, before_use, look="quiet")
            yield notes.also(To.NOTEBOOK).briefly(expected, before_use)
        yield Figures(self.figures("scores"), to=To.MARKDOWN)
        is_packed = self.report.is_large and not self.report.is_brief
        yield Packed(self._scores(), is_packed, to=To.REPORT | To.NOTEBOOK)

    def _scores(self) -> Blocks:
        yield from self.report.by_metric(self._on, self.design.opening_metric, [self.study.metric])
        yield paragraph(self.say.answer.not_run(self.answer), look="quiet")

    def _on(self, metric: str) -> Blocks:
        if metric not in self.report.dataset_metrics:
            yield paragraph(self.say.answer.on_metric(self.answer, metric))
            yield paragraph(self.say.notes.elsewhere("summary"), look="quiet")
        elif (sheet := self.on_page(metric)).lines:
            files = []
            if metric == self.study.metric:
                files = [f"latex/{self.paper_name(model)}.tex" for model in self.results.models]
            if metric == self.design.opening_metric:
                files += [f"{figure.stem}.svg" for figure in self.figures("scores")]
            else:
                yield paragraph(self.say.answer.on_metric(self.answer, metric))
            yield Tabular(sheet, files).also(To.NOTEBOOK)
        else:
            yield paragraph(f"No method has {self.titles.metric(metric)} on this dataset.")

    @cached_property
    def _names(self) -> dict[Key, Cell]:
        return {key: method_cell(self.say, self.results, key) for key in self.results.methods}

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
            row, name_cell = scores.get(key), self._names[key]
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


class PaperScores(DatasetScores):
    @classmethod
    def is_in(cls, answer: Answer) -> bool:
        return answer.results.study.detail != "compact"

    def blocks(self) -> Blocks:
        tables = (PaperTable(self.paper_name(m), self.for_paper(m)) for m in self.results.models)
        yield Group(tables, to=To.PAPER)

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


def _over_folds(row: SummaryRow | None, places: int) -> Cell:
    if not row or math.isnan(row.fold_sd):
        return Cell()
    return Cell(f"{number(row.fold_mean, places)} ± {number(row.fold_sd, places)}")
