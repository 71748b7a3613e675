"""The figures that span datasets."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from skewbench.data.card import Card
from skewbench.report.figures import verdicts
from skewbench.report.figures.bands import add_bands
from skewbench.report.figures.canvas import styled
from skewbench.report.figures.output import FigureFiles
from skewbench.report.figures.ranks import rank_diagram
from skewbench.report.figures.rivals import against_rivals
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.schema import Study
from skewbench.tables.lookup import Lookup, Methods, Results, Row, key_of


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


def technique_rows(design: Methods, gaps: Iterable[Row]) -> list[str]:
    found, titles = {gap.technique for gap in gaps}, design.titles
    return [titles.capital(titles.techniques[name]) for name in design.techniques if name in found]


def focus_row(design: Methods) -> str:
    """The label of the focus's row, if the study has one."""
    name = design.study.focus_variant
    return design.titles.capital(design.titles.techniques[name]) if name else ""


def gap_intervals(
    design: Methods, gaps: Mapping[str, list[Row]]
) -> dict[str, list[verdicts.Interval]]:
    """By metric, the intervals that decide the verdicts, with a series for each model."""
    titles, by_axis = design.titles, {}
    for metric, rows in gaps.items():
        axis = f"change in {titles.metric(metric)}"
        if METRICS[metric].direction < 0:
            axis += " (lower is better)"
        by_axis[axis] = [
            verdicts.Interval.of_gap(
                titles.capital(titles.techniques[gap.technique]),
                gap,
                titles.models[design.among(key_of(gap))],
            )
            for gap in rows
        ]
    return by_axis


def _rivals(output: FigureFiles, results: Results, model: str) -> None:
    titles, metric = results.titles, results.study.metric
    rows = [row for row in results.rivals(metric, model) if not np.isnan(row.low)]
    if not rows:
        return
    shown = [
        verdicts.Interval.of_gap(titles.capital(titles.techniques[row.rival]), row) for row in rows
    ]
    axis = f"its {titles.metric(metric)} minus the rival's"
    if METRICS[metric].direction < 0:
        axis += " (lower is better)"
    title = f"{focus_row(results.design)} against each rival, {titles.models[model]}"
    chances = np.array([[row.p_better, row.p_equivalent, row.p_worse] for row in rows])
    output.add("rivals", against_rivals(title, axis, shown, chances), model)


def _effects(output: FigureFiles, results: Results) -> None:
    design = results.design
    gaps = {
        metric: rows
        for metric in design.questions.values()
        if (
            rows := [
                r for r in results.effects(metric) if not design.techniques[r.technique].is_floor
            ]
        )
    }
    if gaps:
        labels = technique_rows(design, (row for each in gaps.values() for row in each))
        title = f"Against no rebalancing, across {len(results.datasets)} datasets"
        figure = verdicts.intervals(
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
    figure = verdicts.heatmap(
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
        return str(gap.verdict)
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
