"""The figures that span datasets."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from skewbench.data.card import Card
from skewbench.report.figures import interval_plots
from skewbench.report.figures.bands import add_bands
from skewbench.report.figures.canvas import styled
from skewbench.report.figures.output import FigureFiles
from skewbench.report.figures.ranks import rank_diagram
from skewbench.report.figures.rivals import against_rivals
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.schema import Study
from skewbench.table_rows import NamesAMethod, key_of
from skewbench.tables.across.effects import EffectRow
from skewbench.tables.lookup import Lookup, Methods, Results
from skewbench.tables.one_dataset.comparisons import ComparisonRow


def overview_figures(
    study: Study, cards: Mapping[str, Card], tables: Mapping[str, pd.DataFrame]
) -> dict[str, bytes]:
    output, results = FigureFiles(), Results(study, cards, tables)
    with styled():
        for model in results.design.models:
            _rivals(output, results, model)
        if len(cards) > 1:
            _effects(output, results)
            add_bands(output, results)
            for model in results.design.models:
                _heatmap(output, results, model)
                _ranks(output, results, model)
    return output.bundle()


def technique_rows(design: Methods, gaps: Iterable[NamesAMethod]) -> list[str]:
    found, titles = {gap.technique for gap in gaps}, design.titles
    return [titles.heading(name) for name in design.techniques if name in found]


def focus_row(design: Methods) -> str:
    """The label of the focus's row, if the study has one."""
    name = design.study.focus_variant
    return design.titles.heading(name) if name else ""


def gap_intervals(
    design: Methods, gaps: Mapping[str, Sequence[ComparisonRow | EffectRow]]
) -> dict[str, list[interval_plots.Interval]]:
    """By metric, the intervals that decide the verdicts, with a series for each model."""
    titles = design.titles
    return {
        f"change in {titles.metric(metric)}{interval_plots.direction_note(metric)}": [
            interval_plots.Interval.of_gap(
                titles.heading(gap.technique), gap, titles.models[design.among(key_of(gap))]
            )
            for gap in rows
        ]
        for metric, rows in gaps.items()
    }


def _rivals(output: FigureFiles, results: Results, model: str) -> None:
    titles, metric = results.titles, results.study.metric
    rows = [row for row in results.rivals(metric, model) if not np.isnan(row.low)]
    if not rows:
        return
    shown = [interval_plots.Interval.of_gap(titles.heading(row.rival), row) for row in rows]
    axis = f"its {titles.metric(metric)} minus the rival's{interval_plots.direction_note(metric)}"
    title = f"{focus_row(results.design)} against each rival, {titles.models[model]}"
    chances = np.array([[row.p_better, row.p_equivalent, row.p_worse] for row in rows])
    output.add("rivals", against_rivals(title, axis, shown, chances), model)


def _effects(output: FigureFiles, results: Results) -> None:
    design = results.design
    learners = {name for name, entry in design.techniques.items() if not entry.is_floor}
    gaps = {
        metric: rows
        for metric in design.questions.values()
        if (rows := [row for row in results.effects(metric) if row.technique in learners])
    }
    if gaps:
        labels = technique_rows(design, (row for each in gaps.values() for row in each))
        title = f"Against no rebalancing, across {len(results.datasets)} datasets"
        figure = interval_plots.intervals(
            title, labels, gap_intervals(design, gaps), focus=[focus_row(design)]
        )
        output.add("effects", figure)


def _heatmap(output: FigureFiles, results: Results, model: str) -> None:
    titles, metric = results.titles, results.study.metric
    datasets = [dataset for dataset in results.datasets if model in dataset.models]
    compared = {key for d in datasets for key in d.methods_among(model) if d.gap(key, d.lead)}
    if not compared:
        return
    keys, direction = results.design.in_order(compared), METRICS[metric].direction
    gaps = [[dataset.gap(key, dataset.lead) for key in keys] for dataset in datasets]
    figure = interval_plots.heatmap(
        f"Gain in {titles.metric(metric)} over {titles.models[model]} without rebalancing",
        [titles.techniques[technique] for technique, _ in keys],
        [dataset.name for dataset in datasets],
        np.array([[gap.difference * direction if gap else np.nan for gap in row] for row in gaps]),
        np.array([[_verdict(dataset, key) for key in keys] for dataset in datasets]),
        titles.techniques.get(results.study.focus_variant or "", ""),
    )
    output.add("heatmap", figure, model)


def _verdict(dataset: Lookup, key: Key) -> str:
    if gap := dataset.gap(key, dataset.lead):
        return gap.verdict
    return "" if key in dataset.methods else "not_run"


def _ranks(output: FigureFiles, results: Results, model: str) -> None:
    titles, metric = results.titles, results.study.metric
    rows, groups = results.ranks(metric, model), results.rank_groups(metric, model)
    if groups is None:
        return
    figure = rank_diagram(
        f"Ranks on {titles.metric(metric)}, {titles.models[model]}",
        [titles.techniques[row.technique] for row in rows],
        [row.mean_rank for row in rows],
        groups,
        titles.techniques.get(results.study.focus_variant or "", ""),
    )
    output.add("ranks", figure, model, datasets=int(rows[0].datasets))
