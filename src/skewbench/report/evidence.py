"""The tables of one dataset that stand behind its scores."""

from dataclasses import astuple

from skewbench.report.findings import Answer
from skewbench.report.scores import score_cell, shown_metrics
from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Scale, Sheet, text_sheet
from skewbench.report.words import capital, count, decimals, number, span
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.tables.lookup import key_of

_MOST_COLUMNS_LISTED = 60
_MOST_DRIVERS = 10
_METHOD = Heading("Method", "text")


class Evidence:
    """A sheet with nothing to show has no lines."""

    def __init__(self, say: Sentences, answer: Answer) -> None:
        self.say, self.answer, self.results = say, answer, answer.results
        self.titles = self.results.titles
        # The recommended method, and its model without rebalancing.
        self.pair = [
            key
            for key in dict.fromkeys([answer.key, answer.untreated])
            if key and self.results.score(key, "flagged")
        ]

    def details(self) -> list[Sheet]:
        sheets = [self._every_metric(), self._counts(), self._by_class(self.pair), self._gains()]
        return [sheet for sheet in sheets if sheet.lines]

    def _name(self, key: Key) -> str:
        return self.titles.capital(self.titles.method(key))

    def _line(self, key: Key, cells: list[Cell]) -> Line:
        return Line([Cell(self._name(key)), *cells], self.results.design.among(key))

    def _every_metric(self) -> Sheet:
        results, lines = self.results, []
        for metric in map(results.metric, shown_metrics(results.study)):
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

    def _by_class(self, keys: list[Key]) -> Sheet:
        rows = {(key_of(row), row.label, row.metric): row for row in self.results.rows["classes"]}
        metrics = ("precision", "recall", "f1")
        lines = [
            self._line(key, [Cell(label), *(score_cell(rows[key, label, m]) for m in metrics)])
            for key in keys
            for label in self.results.card.labels
            if (key, label, "f1") in rows
        ]
        headings = [Heading(capital(METRICS[metric].title)) for metric in metrics]
        headings = [_METHOD, Heading("Class", "text"), *headings]
        return Sheet("classes", "Each class", headings, lines, self.say.notes.classes())

    def classes_of(self, key: Key) -> Sheet:
        whole = self._by_class([key])
        lines = [Line(line.cells[1:]) for line in whole.lines]
        return Sheet(whole.kind, f"{self._name(key)}, by class", whole.headings[1:], lines)

    def _gains(self) -> Sheet:
        results = self.results
        rows = {key_of(row): row for row in results.rows["gains"] if row.metric == results.decision}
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
        own = [row for row in results.rows["slices"] if key_of(row) == self.answer.key]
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

    def columns(self) -> Sheet:
        columns = self.results.card.columns
        # Those with something to say come first where not all fit.
        shown = sorted(columns, key=lambda c: len(columns) > _MOST_COLUMNS_LISTED and not c.note)
        shown = shown[:_MOST_COLUMNS_LISTED]
        rows = [[c.column, c.kind, count(c.distinct), count(c.missing), c.note] for c in shown]
        titles = ["Column", "Read as", "Values", "Missing", "Note"]
        note = self.say.notes.columns(len(shown), len(columns))
        return text_sheet("columns", "How each column was read", titles, rows, note)
