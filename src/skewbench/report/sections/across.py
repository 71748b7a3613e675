"""The sections that span datasets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from statistics import quantiles

from skewbench.report import blocks as block
from skewbench.report.blocks import Blocks, Part, Span, Tabular, To, folded, paragraph
from skewbench.report.context import Context
from skewbench.report.findings import Answer
from skewbench.report.pooled import Pooled
from skewbench.report.sections import scores
from skewbench.report.sections.section import Section
from skewbench.report.tabulation import Bar, Cell, Columns, Heading, Line, Scale, Sheet
from skewbench.report.words import capital, number, p_value, percent, threshold
from skewbench.study.catalogue.metrics import METRICS
from skewbench.table_rows import key_of
from skewbench.tables.across.bands import BandRow
from skewbench.tables.across.effects import EffectRow
from skewbench.tables.across.rivals import RivalRow
from skewbench.tables.leaderboard_rows import LeaderboardRow
from skewbench.tables.one_dataset.comparisons import ComparisonRow
from skewbench.tables.titles import UNTREATED

_MOST_IN_TERMINAL = 8  # datasets whose recommendations it lists
Effect = EffectRow | RivalRow | LeaderboardRow


def effect_scale(effects: Sequence[Effect]) -> Scale:
    """It holds most plain intervals. A few wide ones must not squeeze the rest, and may run off."""
    lows, highs = [effect.low for effect in effects], [effect.high for effect in effects]
    if len(effects) < 10:
        return Scale.around([end for e in effects for end in (e.adjusted_low, e.adjusted_high)], 0)
    low, high = (quantiles(ends, n=10, method="inclusive") for ends in (lows, highs))
    best = max(effects, key=lambda effect: METRICS[effect.metric].direction * effect.difference)
    spare = 0.15 * (high[-1] - low[0])
    return Scale.around([low[0] - spare, high[-1] + spare, best.difference], 0)


def effect_bar(scale: Scale, effect: Effect | BandRow, model: str = "") -> Bar:
    ends = effect.adjusted_low, effect.difference, effect.adjusted_high
    inner = scale.place(effect.low), scale.place(effect.high)
    return replace(scale.bar(*ends, effect.verdict, model), inner=inner)


def scope(report: Context) -> block.Paragraph:
    say, pooled = report.say, report.pooled
    failures = Span("link", say.parts.failures(pooled), "#failures") if pooled.failed_fits else ""
    return paragraph(say.across.scope(pooled), failures, look="quiet")


class _Across(Section):
    @classmethod
    def is_in(cls, report: Context) -> bool:
        return report.has_several


class Overview(_Across):
    """The pooled effects. With few sources, each dataset's own answer comes before them."""

    def blocks(self) -> Blocks:
        follows = self.study.focus or self.pooled.has_published
        title = "The statistics" if self.study.lesson else "All techniques" if follows else ""
        to = To.REPORT | To.SHORT_ANSWER
        yield Part(self._answer(), "answer", title, title or "The answer", to=to)
        if self.pooled.leads_with_datasets:
            yield Part(self._by_metric(), "effects", "Across datasets", "Across datasets")
        yield block.PaperTable("effects", self.effects_sheet(self.study.metric).as_text())

    def _answer(self) -> Blocks:
        say, pooled = self.say, self.pooled
        yield scope(self.report)
        if pooled.leads_with_datasets:
            look = "finding" if self.study.lesson else "headline"
            yield paragraph(say.across.apart(pooled), look=look).also(To.SHORT_ANSWER)
        yield paragraph(say.parts.failures(pooled), look="warning").only(To.NOTEBOOK)
        for answer in pooled.own:
            yield paragraph(say.answer.on_columns(answer), look="warning").also(To.SHORT_ANSWER)
        if pooled.leads_with_datasets:
            yield AdviceByDataset(self.report).table()
        else:
            yield from self._by_metric()

    def _by_metric(self) -> Blocks:
        return self.report.by_metric(self._on, more=self.report.main_metrics)

    def _on(self, metric: str) -> Blocks:
        say, pooled, is_lead = self.say.across, self.pooled, metric == self.study.metric
        look = "finding" if pooled.leads_with_datasets else "headline"
        yield paragraph(say.headline(pooled, metric), look=look).also(To.SHORT_ANSWER)
        yield paragraph(say.support(pooled, metric), look="support").also(To.NOTEBOOK)
        if is_lead and not pooled.leads_with_datasets:
            lines = (say.in_brief(pooled, name) for name in self.design.questions)
            yield scores.questions(self.say, say, pooled).briefly(*lines)
            if len(self.design.models) > 1:
                yield block.Legend(to=To.PAGE)
            yield Tabular(self.picture(), to=To.PAGE)
        if is_lead:
            yield block.Figures(self.report.figures("effects"), to=To.MARKDOWN)
        sheet = self.effects_sheet(metric)
        files = ["latex/effects.tex", "figures/effects.svg"] if is_lead else []
        table = folded(sheet, files=files) if pooled.leads_with_datasets else Tabular(sheet, files)
        yield block.Packed([table], self.report.packs(metric))

    def picture(self) -> Sheet:
        """A column for each of the three questions, and in each cell a bar for each model."""
        design, headings, columns = self.design, [Heading("Technique", "text")], []
        means = [Cell("All rebalancing, on average")]
        for metric in design.questions.values():
            if rows := [e for e in self.results.effects(metric) if e.technique in design.learners]:
                scale, mean = effect_scale(rows), self.results.overall(metric)
                bar = mean and scale.bar(mean.low, mean.difference, mean.high, mean.verdict)
                means.append(Cell(bars=(replace(bar, inner=(bar.low, bar.high)),) if bar else ()))
                headings.append(Heading(self.say.across.axis(metric), "plot", scale))
                bars = [effect_bar(scale, row, design.among(key_of(row))) for row in rows]
                columns.append(list(zip(rows, bars, strict=True)))
        lines = [Line(means, is_marked=True)] if any(cell.bars for cell in means) else []
        for name in design.techniques:
            cells = [Cell(bars=tuple(b for row, b in c if row.technique == name)) for c in columns]
            if any(cell.bars for cell in cells):
                lines.append(Line([Cell(self.titles.heading(name)), *cells]))
        title = "Each technique against no rebalancing"
        return Sheet("picture", title, headings, lines, self.say.across.picture_note())

    def effects_sheet(self, metric: str) -> Sheet:
        direction, places = METRICS[metric].direction, self.pooled.places(metric)
        rows = sorted(self.results.effects(metric), key=lambda e: -direction * e.difference)
        say, titles, keys = self.say.across, self.titles, list(map(key_of, rows))
        table, scale = Columns("Method", map(self._name, rows)), effect_scale(rows)
        table.add_bars(scale, (effect_bar(scale, row) for row in rows))
        scores.add_gaps(table, "Mean change", self.say, rows, places)
        table.add_counts(rows, "extra", wins="Wins", ties="Ties", losses="Losses")
        table.add_counts(rows, "extra", sources="Sources")
        table.add("Adjusted p", (p_value(row.p_value) for row in rows), "extra")
        title = f"{capital(titles.metric(metric))} against {titles.as_baseline(UNTREATED)}"
        models, late = map(self.design.among, keys), scores.past_the_leaders(len(rows))
        return table.sheet("effects", title, say.effects_note(), models, folded=late)

    def _name(self, row: EffectRow) -> Cell:
        absent = self.pooled.datasets - self.pooled.tried[key_of(row)]
        remark = self.say.across.left_out(row.failed, absent)
        return Cell(self.titles.method_heading(key_of(row)), remark=remark)


class AdviceByDataset(_Across):
    def blocks(self) -> Blocks:
        if not self.pooled.leads_with_datasets:
            title = f"What to use on each {'added ' if self.pooled.has_published else ''}dataset"
            yield Part([self.table()], "advice", title, "What to use", to=To.ALL)

    def table(self) -> Tabular:
        answers, titles = self.pooled.advised, self.titles
        table = Columns("Dataset", map(_dataset, answers))
        table.add_counts([a.card for a in answers], test_minority_rows="Cases tested")
        names = {a: titles.method_heading(a.key) if a.key else "" for a in answers}
        table.add("Use", (Cell(names[a], remark=self.say.answer.doubt(a)) for a in answers), "text")
        for title, name, shown in (
            ("Threshold", "threshold", threshold),
            ("Cases found", "recall", percent),
            ("Alerts right", "precision", percent),
        ):
            table.add(title, (shown(getattr(a.row, name)) if a.has(name) else "" for a in answers))
        expected = (
            scores.score_cell(a.row, a.places(a.row.metric)) if a.row else "" for a in answers
        )
        metric = "cost" if self.study.costs else self.study.metric
        table.add(f"Expected {titles.metric(metric)}", expected)
        title = "The method to use on each dataset"
        sheet = table.sheet("advice", title, self.say.across.advice_note())
        lines = map(self.say.answer.in_brief, answers if len(answers) <= _MOST_IN_TERMINAL else [])
        return Tabular(sheet, shows_title=False).also(To.NOTEBOOK).briefly(*lines)


class DatasetByDataset(_Across):
    def blocks(self) -> Blocks:
        yield Part(self._all(), "ranks", "Dataset by dataset", "Dataset by dataset")
        yield block.PaperTable("ranks", self.ranks(self.study.metric).as_text())

    def _all(self) -> Blocks:
        yield from self.report.by_metric(self._packed)
        yield folded(datasets_sheet(self.pooled), files=["latex/datasets.tex"])
        yield block.Figures(self.report.figures("heatmap", "ranks"), to=To.MARKDOWN)

    def _packed(self, metric: str) -> Blocks:
        is_bulky = self.report.is_large and self.report.is_brief
        yield block.Packed(self._on(metric), is_bulky or self.report.packs(metric))

    def _on(self, metric: str) -> Blocks:
        yield block.Group(self._grids(metric), to=To.PAGE)
        sheet = self.ranks(metric)
        yield folded(sheet, files=["latex/ranks.tex"] if metric == self.study.metric else [])
        if not sheet.lines:
            yield paragraph(f"There are no ranks on {self.titles.metric(metric)}.")

    def _grids(self, metric: str) -> Blocks:
        if self.report.is_brief and metric not in self.report.main_metrics:
            yield paragraph(self.say.notes.elsewhere("comparisons"), look="quiet")
            return
        for n, model in enumerate(self.pooled.models_by_use):
            sheet, name = self.grid(metric, model), f"grid{self.design.models.index(model)}"
            yield block.OfModel([folded(sheet, name) if n else Tabular(sheet)], model)

    def ranks(self, metric: str) -> Sheet:
        by_model = [self.results.ranks(metric, model) for model in self.design.models]
        rows, scale = list(chain(*by_model)), Scale.around([1, max(map(len, by_model))])
        table = Columns("Technique", (self.titles.heading(row.technique) for row in rows))
        table.add("Ranked with", (self.titles.models[row.among] for row in rows), "text")
        table.add_bars(scale, (scale.bar(r.mean_rank, r.mean_rank, r.mean_rank) for r in rows))
        table.add("Mean rank", (number(row.mean_rank, 2) for row in rows))
        table.add("Groups", (row.groups for row in rows), "text")
        table.add_counts(rows, wins="Wins", ties="Ties", losses="Losses", failed="Failed")
        title, note = f"Ranks on {self.titles.metric(metric)}", self.say.across.ranks_note()
        return table.sheet("ranks", title, note, (row.among for row in rows))

    def grid(self, metric: str, model: str) -> Sheet:
        """Datasets by techniques."""
        gaps: dict[Answer, dict[str, ComparisonRow]] = {}
        for answer in self.pooled.answers:
            rows = answer.results.gaps(answer.results.metric(metric))
            gaps[answer] = {r.technique: r for r in rows if self.design.among(key_of(r)) == model}
        names = [t for t in self.design.learners if any(t in each for each in gaps.values())]
        sizes = sorted(abs(gap.difference) for each in gaps.values() for gap in each.values())
        # One ruinous technique must not wash out all other differences.
        reach = sizes[int(0.85 * len(sizes))] if sizes else 0
        places, direction = self.pooled.places(metric) - 1, METRICS[metric].direction

        def cell(gap: ComparisonRow | None) -> Cell:
            if not gap:
                return Cell()
            shade = round(3 * direction * gap.difference / max(reach, 10**-places))
            text = number(gap.difference, places, True)
            return Cell(text, verdict=gap.verdict, shade=min(max(shade, -3), 3))

        shown = [answer for answer, own in gaps.items() if own and names]
        table, titles = Columns("Dataset", map(_dataset, shown)), self.titles
        for name in names:
            table.add(titles.heading(name), (cell(gaps[answer].get(name)) for answer in shown))
        title = f"Change in {titles.metric(metric)} on each dataset, {titles.models[model]}"
        return table.sheet("grid", title, self.say.across.grid_note(self.pooled))


def datasets_sheet(pooled: Pooled) -> Sheet:
    table = Columns("Dataset", map(_dataset, pooled.answers))
    cards = [answer.card for answer in pooled.answers]
    table.add_counts(cards, rows="Rows", minority_rows="Minority")
    table.add_counts(cards, numeric_features="Numeric", categorical_features="Categorical")
    table.add_counts(cards, test_rows="Test rows", test_minority_rows="Test minority")
    return table.sheet("datasets", "The datasets")


def _dataset(answer: Answer) -> Cell:
    return Cell(answer.name, link=answer.anchor)
