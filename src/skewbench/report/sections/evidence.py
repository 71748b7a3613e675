"""The sections of one dataset that stand behind its scores."""

from dataclasses import astuple

from skewbench.report.blocks import (
    Blocks,
    Code,
    Figures,
    Fold,
    Tabular,
    Terms,
    To,
    folded,
    paragraph,
)
from skewbench.report.sections.lesson import taught_figures
from skewbench.report.sections.scores import class_sheet, score_cell
from skewbench.report.sections.section import DatasetSection
from skewbench.report.tabulation import Cell, Heading, Line, Scale, Sheet, text_sheet
from skewbench.report.words import capital, count, decimals, number, span
from skewbench.study.catalogue.datasets import REAL
from skewbench.study.catalogue.methods import Key
from skewbench.table_rows import key_of
from skewbench.tables.all_tables import IMPORTANCE
from skewbench.tables.one_dataset.classes import CLASSES, CONFUSION
from skewbench.tables.one_dataset.dataset_facts import COLUMNS, DATASETS
from skewbench.tables.one_dataset.gains import GAINS
from skewbench.tables.one_dataset.scores import SUMMARY
from skewbench.tables.one_dataset.slices import SLICES
from skewbench.tables.one_dataset.standings import RECOMMENDATION

_MOST_COLUMNS_LISTED = 60
_MOST_DRIVERS = 10
_METHOD = Heading("Method", "text")
_GALLERIES = {
    "Precision-recall, ROC and calibration curves": ("curves",),
    "Confusion matrices": ("confusion",),
    "Decision boundaries": ("boundaries",),
    "Training rows before and after": ("samples",),
    "How SMOTE makes a point": ("smote_step", "smote_trail"),
    "Scores as a setting changes": ("dial", "model_dial"),
}


class PutToUse(DatasetSection):
    tables = (RECOMMENDATION, IMPORTANCE, SLICES)

    def blocks(self) -> Blocks:
        if self.answer.row:
            yield self.part(self._content(), "use", "Put it to use")

    def _content(self) -> Blocks:
        say, answer = self.say.answer, self.answer
        yield paragraph(say.export(answer))
        yield Code(answer.export_command or "model = results.estimator()")
        if answer.drivers:
            figures = self.figures("importance")
            yield paragraph(say.drivers(answer))
            yield Tabular(self.drivers(), [f"{each.stem}.svg" for each in figures], to=To.PAGE)
            yield Figures(figures, to=To.MARKDOWN)
        yield Tabular(self.slices(), to=self.details_to)
        yield Figures(self.figures("calibration", "decision_curve"))

    def drivers(self) -> Sheet:
        rows = self.answer.drivers[:_MOST_DRIVERS]
        metric = rows[0].metric if rows else self.results.lead
        places = decimals(self.results, metric)
        scale = Scale.around((end for row in rows for end in (row.low, row.drop, row.high)), 0)
        lines = [
            Line(
                [
                    Cell(row.column),
                    Cell(bars=(scale.bar(row.low, row.drop, row.high),)),
                    Cell(number(row.drop, places), span(row.low, row.high, places)),
                ]
            )
            for row in rows
        ]
        lost = Heading(f"{capital(self.titles.metric(metric))} lost")
        headings = [Heading("Column", "text"), Heading("", "plot", scale), lost]
        columns = len(self.answer.card.feature_names)
        note = self.say.notes.drivers(len(rows), len(self.answer.drivers), columns)
        return Sheet("drivers", "Columns that drive the model", headings, lines, note)

    def slices(self) -> Sheet:
        """The recommended method's, on the lead metric and on what it finds."""
        results = self.results
        own = [row for row in results.of(SLICES) if key_of(row) == self.answer.key]
        rows = {(row.column, row.level, row.metric): row for row in own}
        wanted = dict.fromkeys([results.lead, "recall", "precision", results.decision])
        metrics = [metric for metric in wanted if any(row.metric == metric for row in own)]
        lines = []
        for (column, level), row in {(row.column, row.level): row for row in own}.items():
            cells = [
                Cell(f"{column}: {level}"),
                Cell(count(row.rows)),
                Cell(count(row.minority_rows)),
            ]
            cells += [
                score_cell(rows.get((column, level, m)), decimals(results, m)) for m in metrics
            ]
            lines.append(Line(cells))
        titles = ["Rows", "Cases", *(capital(self.titles.metric(metric)) for metric in metrics)]
        headings = [Heading("Slice", "text"), *map(Heading, titles)]
        return Sheet("slices", "Scores by slice", headings, lines, self.say.notes.slices())


class TheData(DatasetSection):
    tables = (DATASETS, COLUMNS)

    def blocks(self) -> Blocks:
        yield self.part(self._content(), "data", "The data")

    def _content(self) -> Blocks:
        say, answer, known = self.say.answer, self.answer, REAL.get(self.results.entry.use)
        yield Terms(
            {
                "Classes": [say.classes(answer)],
                "Testing": [say.testing(answer)],
                "Columns": [say.encoding(answer)],
                "Left out": answer.left_out_lines,
                "Notes": list(answer.card.notes),
                "Source": [f"{known.about} From {known.source}."] if known else [],
            }
        )
        yield folded(self.columns(), to=self.details_to)

    def columns(self) -> Sheet:
        columns = self.results.card.columns
        # Those with something to say come first where not all fit.
        shown = sorted(columns, key=lambda c: len(columns) > _MOST_COLUMNS_LISTED and not c.note)
        shown = shown[:_MOST_COLUMNS_LISTED]
        rows = [[c.column, c.kind, count(c.distinct), count(c.missing), c.note] for c in shown]
        titles = ["Column", "Read as", "Values", "Missing", "Note"]
        note = self.say.notes.columns(len(shown), len(columns))
        return text_sheet("columns", "How each column was read", titles, rows, note)


class MoreEvidence(DatasetSection):
    tables = (SUMMARY, CONFUSION, CLASSES, GAINS)

    def blocks(self) -> Blocks:
        yield self.part(self._content(), "more", "More evidence")

    def _content(self) -> Blocks:
        classes = class_sheet(self.say, self.results, self.pair)
        for sheet in (self._every_metric(), self._counts(), classes, self._gains()):
            yield folded(sheet, to=self.details_to)
        yield Fold([Figures(self.figures("differences"))], "", "Differences", to=To.MARKDOWN)
        taught = taught_figures(self.report, self.answer)
        for title, kinds in _GALLERIES.items():
            if shown := [figure for figure in self.figures(*kinds) if figure not in taught]:
                yield Fold([Figures(shown)], shown[0].kind, title)

    @property
    def pair(self) -> list[Key]:
        """The recommended method, and its model without rebalancing."""
        keys = dict.fromkeys([self.answer.key, self.answer.untreated])
        return [key for key in keys if key and self.results.score(key, "flagged")]

    def _name(self, key: Key) -> str:
        return self.titles.capital(self.titles.method(key))

    def _line(self, key: Key, cells: list[Cell]) -> Line:
        return Line([Cell(self._name(key)), *cells], self.results.design.among(key))

    def _every_metric(self) -> Sheet:
        results, lines = self.results, []
        for metric in map(results.metric, self.report.scored_metrics):
            rows, places = (
                [results.score(key, metric) for key in self.pair],
                decimals(results, metric),
            )
            if any(rows):
                title = Cell(capital(self.titles.metric(metric)))
                lines.append(Line([title, *(score_cell(row, places) for row in rows)]))
        headings = [Heading("Metric", "text"), *(Heading(self._name(key)) for key in self.pair)]
        return Sheet("metrics", "Every metric at a glance", headings, lines)

    def _counts(self) -> Sheet:
        results = self.results
        titles = ("Found", "Missed", "False alarms", "Rightly passed")
        titles_trained = ("Cases trained on", "Others trained on")
        lines = [
            self._line(key, [Cell(count(n)) for n in (*astuple(found), *results.trained_on(key))])
            for key in results.methods
            if (found := results.counts.get(key))
        ]
        headings = [_METHOD, *map(Heading, titles + titles_trained)]
        title = "Found, missed and falsely flagged"
        return Sheet("counts", title, headings, lines, self.say.notes.counts())

    def _gains(self) -> Sheet:
        results = self.results
        rows = {key_of(row): row for row in results.of(GAINS) if row.metric == results.decision}
        places = decimals(results, results.decision)
        lines = [
            self._line(
                key,
                [
                    Cell(number(row.gain, places, True)),
                    Cell(number(row.from_threshold, places, True)),
                    Cell(number(row.from_ranking, places, True)),
                    Cell(
                        self.say.notes.plain_verdict(row.ranking_verdict), "", row.ranking_verdict
                    ),
                ],
            )
            for key in results.methods
            if (row := rows.get(key))
        ]
        titles = ("Against no rebalancing", "From the threshold", "From the ranking")
        return Sheet(
            "gains",
            f"Where the change in {self.titles.metric(results.decision)} comes from",
            [_METHOD, *map(Heading, titles), Heading("Verdict on the ranking", "verdict")],
            lines,
            self.say.notes.gains(),
        )
