"""A study's focus against its rivals, which is also the results of a paper."""

import math
from dataclasses import replace
from functools import cached_property

from skewbench.report import blocks as block
from skewbench.report.blocks import Blocks, PaperTable, Part, Span, To, folded, paragraph
from skewbench.report.context import Context
from skewbench.report.sections.across import effect_bar, effect_scale, scope
from skewbench.report.sections.main_table import MainTable, main_metrics, paper_name
from skewbench.report.sections.scores import gap_cell
from skewbench.report.sections.section import Section
from skewbench.report.tabulation import Cell, Columns, Line, Scale, Sheet
from skewbench.report.words import chance, count, p_value
from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.study.catalogue.metrics import METRICS
from skewbench.table_rows import key_of
from skewbench.tables.across.ranks import FRIEDMAN, RankRow
from skewbench.tables.across.rivals import RIVALS, RivalRow
from skewbench.tables.one_dataset.scores import RUNS

_MOST_MAIN_COLUMNS = 12  # past this, a paper has only the leading techniques' scores
_MOST_MAIN_ROWS = 200  # past this, it has only the first model's main table
_MOST_NAMED_IN_PAPER = 12  # rivals, for each verdict
_MANY = 11  # with more rivals and fewer sources than this, only a very large gain can be shown
_STAR = "A starred rival was compared on fewer datasets, as a fit failed or it was not run there."


class Focus(Section):
    """The sentences in focus.txt read it."""

    def __init__(self, report: Context) -> None:
        super().__init__(report)
        self.technique = str(self.study.focus_variant)
        self.title = self.titles.techniques[self.technique]
        self.has_folds = any(dataset.card.folds > 1 for dataset in self.results.datasets)
        sweeps = ([variant.name for variant in entry.swept()] for entry in self.study.techniques)
        self.settings = next(names for names in sweeps if self.technique in names)

    @classmethod
    def is_in(cls, report: Context) -> bool:
        """Without a row too, as it then says that nothing could be tested."""
        return bool(report.results.study.focus)

    def blocks(self) -> Blocks:
        to = To.REPORT | To.SHORT_ANSWER
        yield Part(self._content(), "focus", link="Against its rivals", to=to)
        yield Part(self._for_paper(), "", paper_title="Results", to=To.PAPER)

    def _content(self) -> Blocks:
        yield scope(self.report).only(To.PAGE)
        yield from self.report.by_metric(self._on)
        yield paragraph(self.say.focus.categories(self))
        yield paragraph(self.say.focus.categories(self), look="warning").only(To.NOTEBOOK)
        section = Span("link", "latex/experiments.tex", "latex/experiments.tex")
        holds = "is a paper's whole experiments section. Tables on other metrics are beside it."
        yield paragraph(section, holds, look="quiet")

    def _on(self, metric: str) -> Blocks:
        say = self.say.focus
        headline = say.headline(self, metric)
        on_models = [say.on_model(self, metric, model) for model in self.models]
        yield paragraph(headline, look="headline").also(To.NOTEBOOK).briefly(headline, *on_models)
        if metric == self.study.metric:
            support = paragraph(say.other_metrics(self), say.caveats(self, metric), look="support")
            yield support.also(To.SHORT_ANSWER)
        each = (
            block.OfModel(self._with(metric, model, said), model).also(To.NOTEBOOK)
            for model, said in zip(self.models, on_models, strict=True)
        )
        yield block.Packed(each, self.report.packs(metric))

    def _with(self, metric: str, model: str, said: str) -> Blocks:
        report, position = self.report, self.design.models.index(model)
        figures = report.figures("rivals", model=model) if metric == self.study.metric else []
        yield paragraph(said)
        yield block.Figures(figures, to=To.MARKDOWN)
        sheet, to = self.sheet(metric, model), To.REPORT | To.NOTEBOOK
        files = [f"latex/{paper_name('rivals', metric, model)}.tex"]
        files += [f"{figure.stem}.svg" for figure in figures]
        if model == self.models[0]:
            yield block.Tabular(sheet, files, to=to)
        else:
            yield folded(sheet, f"rivals{position}", files, to)
        if not report.packs(metric):
            yield block.Packed(self._scores(metric, model, position), report.is_large, to=To.PAGE)

    def _scores(self, metric: str, model: str, position: int) -> Blocks:
        if not (table := MainTable(self.report, metric, model)).is_empty:
            yield folded(table.sheet(), f"main{position}", [f"latex/{table.name}.tex"])

    def _for_paper(self) -> Blocks:
        say, lead = self.say.focus, self.study.metric
        opening = say.headline(self, lead), say.other_metrics(self), say.caveats(self, lead)
        yield paragraph(*opening).only(To.PAPER)
        yield paragraph(say.categories(self)).only(To.PAPER)
        for model in self.models:
            yield from self._in_paper(model)
            for metric in self.report.scored_metrics:
                if metric != lead:
                    yield self._rivals_for_paper(metric, model, "nowhere")
                    if metric in main_metrics(self.report):
                        yield from MainTable(self.report, metric, model).for_paper()

    def _in_paper(self, model: str) -> Blocks:
        """On the lead metric. The floats of further models wait, and do not break up the text."""
        say, lead, is_first = self.say.focus, self.study.metric, model == self.models[0]
        place: block.Place = "here" if is_first else "end"
        rivals = self._rivals_for_paper(lead, model, place)
        table = MainTable(self.report, lead, model)
        figures = self.report.figures("rivals", "ranks", model=model)
        is_short = is_first or len(self.models) * self.pooled.datasets <= _MOST_MAIN_ROWS
        scores = table.for_paper(place if is_short else "supplement")
        if scores and len(table.keys) > _MOST_MAIN_COLUMNS:
            name, sheet = paper_name("leading", lead, model), table.sheet(table.leading)
            scores = [PaperTable(name, sheet, place if is_short else "nowhere")]
            scores += table.for_paper("supplement")
        said = say.on_model(self, lead, model, _MOST_NAMED_IN_PAPER)
        test = self.results.find(FRIEDMAN, model, lead)
        has_test = test and not math.isnan(test.p_value)
        pieces = list(paragraph(said, say.friedman(test) if has_test else "").pieces)
        if rivals.sheet.lines:
            pieces += [" ", Span("label", "Table", f"tab:{rivals.name}")]
            pieces += [f" sets {self.title} against each rival"]
            for n, figure in enumerate(figures):
                label = Span("label", "Figure", f"fig:{figure.stem.rpartition('/')[2]}")
                pieces += [" and " if n else " (see also ", label]
            pieces += [")." if figures else "."]
        if scores and is_short:
            pieces += [" ", Span("label", "Table", f"tab:{scores[0].name}"), " has the scores."]
        yield block.Paragraph(pieces, to=To.PAPER)
        yield rivals
        yield from (block.Figures([each], can_wait=not is_first, to=To.PAPER) for each in figures)
        yield from scores

    @cached_property
    def models(self) -> list[str]:
        """Those that it is shown with, the one with the most methods first."""
        found = {self.design.among(key) for key in self.pooled.tried if key[0] == self.technique}
        return [model for model in self.pooled.models_by_use if model in found]

    def rows(self, metric: str, model: str | None = None, verdict: str = "") -> list[RivalRow]:
        """The rival against which it does worst comes first."""
        return [
            row
            for each in ([model] if model else self.models)
            for row in self.results.rivals(metric, each)
            if verdict in ("", row.verdict)
        ]

    def tested(self, metric: str, model: str | None = None) -> list[RivalRow]:
        return [row for row in self.rows(metric, model) if not math.isnan(row.low)]

    def outcome(self, metric: str) -> str:
        """What the headline may claim."""
        if not METRICS[metric].direction:
            return "no_best_value"
        if not self.tested(metric):
            return "untested"
        if len(self.rows(metric)) == 1:
            return "one_rival"
        return "gains" if self.rows(metric, verdict="better") else "no_gain"

    def limit(self, metric: str) -> str:
        """What most limits the comparisons, if anything."""
        if not (rows := self.rows(metric)):
            return ""
        if self.pooled.datasets == 1:
            return "one_dataset"
        if not self.has_rank_tests(metric):
            return "few_sources"
        is_weak = self.pooled.sources < _MANY < len(self.names(rows))
        return "many_rivals" if is_weak and not self.rows(metric, verdict="better") else ""

    def has_rank_tests(self, metric: str, model: str | None = None) -> bool:
        return any(not math.isnan(row.holm_p) for row in self.rows(metric, model))

    def names(self, rows: list[RivalRow]) -> list[str]:
        return list(dict.fromkeys(self.titles.techniques[row.rival] for row in rows))

    def of_other_models(self, metric: str, model: str) -> list[RivalRow]:
        """The rivals that bring their own model, unless this is a forest, as most of them are."""
        entry = next(each for each in self.study.model_variants() if each.name == model)
        rows = self.rows(metric, model) if entry.use != "random_forest" else []
        return [row for row in rows if row.rival_model == OWN_MODEL != row.model]

    def scored_on(self, row: RivalRow) -> int:
        """The number of datasets on which the focus of this comparison has a whole score."""
        scores = (d.score(key_of(row), d.metric(row.metric)) for d in self.results.datasets)
        return sum(score.runs_ok == score.runs for score in scores if score)

    def rank(self, metric: str, model: str) -> RankRow | None:
        rows = self.results.ranks(metric, model)
        return next((row for row in rows if row.technique == self.technique), None)

    @cached_property
    def failed_on(self) -> list[str]:
        runs = (run for run in self.results.of(RUNS) if run.technique == self.technique)
        return sorted({run.dataset for run in runs if run.status == "failed"})

    @cached_property
    def categories(self) -> tuple[list[str], ...]:
        """The datasets where SMOTE took its categorical form while another sampler that makes rows
        had none, and the techniques of each kind.
        """
        datasets, titles = [], self.titles.techniques
        found: dict[str, set[str]] = {"categorical_smote": set(), "nearest_category": set()}
        compared = {self.technique, *(row.rival for row in self.results.of(RIVALS))}
        for dataset in self.results.datasets:
            keys = [key for key in dataset.methods if key[0] in compared]
            here = {kind: {key[0] for key in keys if kind in dataset.notes(key)} for kind in found}
            if all(here.values()):
                datasets.append(dataset.name)
                found = {kind: found[kind] | here[kind] for kind in found}
        order = sorted(self.design.techniques, key=lambda name: name != self.technique)
        names = ([titles[name] for name in order if name in each] for each in found.values())
        return datasets, *names

    def sheet(self, metric: str, model: str) -> Sheet:
        rows, places = self.rows(metric, model), self.pooled.places(metric)
        tested, is_pooled = self.tested(metric, model), self.pooled.datasets > 1
        # The hardest rival matters most, so it never runs off the scale.
        usual, hardest = effect_scale(tested), [row.difference for row in tested[:1]]
        scale = Scale.around([usual.low, usual.high, *hardest], 0)
        say, plain = self.say.focus, self.say.notes.verdict
        names = (Cell(self.titles.heading(r.rival), remark=say.remark(self, r)) for r in rows)
        table = Columns("Rival", names)
        table.add_bars(scale, (None if math.isnan(r.low) else effect_bar(scale, r) for r in rows))
        gaps = (gap_cell(row, places) for row in rows)
        table.add("Mean difference" if is_pooled else "Difference", gaps)
        table.add("Verdict", (Cell(plain(r.verdict), verdict=r.verdict) for r in rows), "verdict")
        if is_pooled:
            tallies = ("/".join(map(count, (row.wins, row.ties, row.losses))) for row in rows)
            table.add("Wins, ties, losses", tallies, "tally")
        if self.has_rank_tests(metric, model):
            table.add("Wilcoxon p (Holm)", (p_value(row.holm_p) for row in rows), "tally")
            table.add("P(better)", (chance(row.p_better) for row in rows), "tally")
            table.add("P(same)", (chance(row.p_equivalent) for row in rows), "tally")
            table.add("P(worse)", (chance(row.p_worse) for row in rows), "tally")
        title, note = say.rivals_title(self, metric, model), say.rivals_note(self, metric, model)
        return table.sheet("rivals", title, note, [model] * len(rows))

    def _rivals_for_paper(self, metric: str, model: str, place: block.Place) -> PaperTable:
        """A star stands for the remarks on missing datasets, which would double its length."""
        sheet = self.sheet(metric, model).as_text()
        if self.pooled.datasets > 1 and any(line.cells[0].remark for line in sheet.lines):
            lines = [
                Line([Cell(f"{name.text} *" if name.remark else name.text), *others])
                for name, *others in (line.cells for line in sheet.lines)
            ]
            sheet = replace(sheet, lines=lines, note=f"{sheet.note} {_STAR}")
        return PaperTable(paper_name("rivals", metric, model), sheet, place)
