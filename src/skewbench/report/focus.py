"""The facts behind the answer on a study's focus, and its table of rivals."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from skewbench.report.across import effect_bar, effect_scale
from skewbench.report.main_table import MainTable
from skewbench.report.pooled import Pooled
from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Scale, Sheet
from skewbench.report.words import chance, count, number, p_value, span
from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.tables.lookup import Row, key_of


@dataclass(frozen=True)
class Categories:
    """Where SMOTE took its categorical form, and another sampler that makes rows had none."""

    datasets: list[str]
    with_form: list[str]
    without: list[str]


class Focus:
    """What the sentences in focus.txt read."""

    def __init__(self, say: Sentences, pooled: Pooled) -> None:
        self.say, self.pooled, self.results = say, pooled, pooled.results
        self.study, self.titles = self.results.study, self.results.titles
        self.technique = str(self.study.focus_variant)
        self.title = self.titles.techniques[self.technique]
        self.has_folds = any(dataset.card.folds > 1 for dataset in self.results.datasets)
        sweeps = ([variant.name for variant in entry.swept()] for entry in self.study.techniques)
        self.settings = next(names for names in sweeps if self.technique in names)

    @cached_property
    def models(self) -> list[str]:
        """Those that it is shown with, the one with the most methods first."""
        keys = (key for dataset in self.results.datasets for key in dataset.methods)
        found = {self.results.design.among(key) for key in keys if key[0] == self.technique}
        return [model for model in self.pooled.models_by_use if model in found]

    def rows(self, metric: str, model: str | None = None, verdict: str = "") -> list[Row]:
        """The rival against which it does worst comes first."""
        return [
            row
            for each in ([model] if model else self.models)
            for row in self.results.rivals(metric, each)
            if verdict in ("", row.verdict)
        ]

    def tested(self, metric: str, model: str | None = None) -> list[Row]:
        return [row for row in self.rows(metric, model) if not math.isnan(row.low)]

    def has_rank_tests(self, metric: str, model: str | None = None) -> bool:
        return any(not math.isnan(row.holm_p) for row in self.rows(metric, model))

    def names(self, rows: list[Row]) -> list[str]:
        return list(dict.fromkeys(self.titles.techniques[row.rival] for row in rows))

    def of_other_models(self, metric: str, model: str) -> list[Row]:
        """The rivals that bring their own model, unless this is a forest, as most of them are."""
        entry = next(each for each in self.study.model_variants() if each.name == model)
        rows = self.rows(metric, model) if entry.use != "random_forest" else []
        return [row for row in rows if row.rival_model == OWN_MODEL != row.model]

    def friedman(self, metric: str, model: str) -> Row | None:
        rows = (row for row in self.results.rows["friedman"] if not math.isnan(row.p_value))
        return next((row for row in rows if (row.metric, row.among) == (metric, model)), None)

    def scored_on(self, row: Row) -> int:
        """The number of datasets on which the focus of this comparison has a whole score."""
        scores = (
            each.score(key_of(row), each.metric(row.metric)) for each in self.results.datasets
        )
        return sum(score.runs_ok == score.runs for score in scores if score)

    def rank(self, metric: str, model: str) -> Row | None:
        rows = self.results.ranks(metric, model)
        return next((row for row in rows if row.technique == self.technique), None)

    def ranked_ahead(self, metric: str, model: str) -> int:
        own = self.rank(metric, model)
        rows = self.results.ranks(metric, model)
        return sum(row.mean_rank < own.mean_rank for row in rows) if own else 0

    @cached_property
    def failed_on(self) -> list[str]:
        runs = (run for dataset in self.results.datasets for run in dataset.rows["runs"])
        return sorted(
            {
                run.dataset
                for run in runs
                if (run.technique, run.status) == (self.technique, "failed")
            }
        )

    @cached_property
    def categories(self) -> Categories | None:
        datasets, titles = [], self.titles.techniques
        found: dict[str, set[str]] = {"categorical_smote": set(), "nearest_category": set()}
        compared = {self.technique, *(row.rival for row in self.results.rows["rivals"])}
        for dataset in self.results.datasets:
            keys = [key for key in dataset.methods if key[0] in compared]
            here = {kind: {key[0] for key in keys if kind in dataset.notes(key)} for kind in found}
            if all(here.values()):
                datasets.append(dataset.name)
                found = {kind: found[kind] | here[kind] for kind in found}
        order = sorted(self.results.design.techniques, key=lambda name: name != self.technique)
        names = ([titles[name] for name in order if name in each] for each in found.values())
        return Categories(datasets, *names) if datasets else None

    def main_table(self, metric: str, model: str) -> MainTable:
        return MainTable(self.say, self.results, metric, model)

    def sheet(self, metric: str, model: str) -> Sheet:
        rows, places = self.rows(metric, model), self.pooled.places(metric)
        tested, is_pooled = self.tested(metric, model), self.pooled.datasets > 1
        # The hardest rival matters most, so it never runs off the scale.
        usual, hardest = effect_scale(tested), [row.difference for row in tested[:1]]
        scale = Scale.around([usual.low, usual.high, *hardest], 0)
        headings = [
            Heading("Rival", "text"),
            Heading("", "plot", scale),
            Heading("Mean difference" if is_pooled else "Difference"),
            Heading("Verdict", "verdict"),
        ]
        if is_pooled:
            headings.append(Heading("Wins, ties, losses", "tally"))
        if has_tests := self.has_rank_tests(metric, model):
            names = ("Wilcoxon p (Holm)", "P(better)", "P(same)", "P(worse)")
            headings += [Heading(name, "tally") for name in names]
        lines = []
        for row in rows:
            name = self.titles.capital(self.titles.techniques[row.rival])
            cells = [
                Cell(name, remark=self.say.focus.remark(self, row)),
                Cell(bars=() if math.isnan(row.low) else (effect_bar(scale, row),)),
                Cell(
                    number(row.difference, places, True),
                    span(row.adjusted_low, row.adjusted_high, places),
                ),
                Cell(self.say.notes.plain_verdict(row.verdict), verdict=row.verdict),
            ]
            if is_pooled:
                cells.append(Cell("/".join(map(count, (row.wins, row.ties, row.losses)))))
            if has_tests:
                cells.append(Cell(p_value(row.holm_p)))
                cells += [Cell(chance(p)) for p in (row.p_better, row.p_equivalent, row.p_worse)]
            lines.append(Line(cells, model))
        title = self.say.focus.rivals_title(self, metric, model)
        return Sheet(
            "rivals", title, headings, lines, self.say.focus.rivals_note(self, metric, model)
        )

    def sheet_for_paper(self, metric: str, model: str) -> Sheet:
        """A star stands for the remarks on missing datasets, which would double its length."""
        sheet = self.sheet(metric, model).as_text()
        if self.pooled.datasets == 1 or not any(line.cells[0].remark for line in sheet.lines):
            return sheet
        lines = [
            replace(line, cells=[Cell(f"{name.text}{' *' if name.remark else ''}"), *others])
            for line in sheet.lines
            for name, *others in [line.cells]
        ]
        return replace(sheet, lines=lines, note=f"{sheet.note} {self.say.focus.star()}")
