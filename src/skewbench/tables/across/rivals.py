"""The focus against each rival: the rows of rivals.csv. All come from the finished tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from skewbench.stats.across import bayesian, rank_tests
from skewbench.stats.one_dataset.differences import Comparison, judged
from skewbench.study.catalogue.methods import Key
from skewbench.study.catalogue.metrics import METRICS, leading
from skewbench.study.schema import Study
from skewbench.tables.across.across_tables import RivalRow
from skewbench.tables.across.effects import Effects
from skewbench.tables.across.focus import rival_pairs
from skewbench.tables.across.score_grid import score_grids
from skewbench.tables.lookup import Row, key_of


def _named(ours: Key, theirs: Key, metric: str, found: Mapping[str, Any]) -> RivalRow:
    names = zip(("technique", "model", "rival", "rival_model"), (*ours, *theirs), strict=True)
    return cast(RivalRow, {**dict(names), "metric": metric, **found})


def pooled_rival_rows(effects: Effects) -> list[RivalRow]:
    """Across sources. The verdicts are those of effects.csv and of the groups in ranks.csv."""
    grid, pairs = effects.grid, effects.with_rivals
    if not len(pairs):
        return []
    differences = grid.scores[:, pairs[:, 0]] - grid.scores[:, pairs[:, 1]]
    all_gains = grid.by_source(differences).round(12) * effects.metric.direction
    columns = {name: values.tolist() for name, values in effects.against_rivals.items()}
    rows = []
    for n, (ours, theirs) in enumerate(pairs):
        found = {name: values[n] for name, values in columns.items()} | {"basis": "pooled"}
        gains = all_gains[~np.isnan(all_gains[:, n]), n]
        if len(gains) >= rank_tests.FEWEST_DATASETS:
            found["wilcoxon_p"] = rank_tests.wilcoxon(gains[:, None])[0].p_value
            found |= asdict(bayesian.signed_rank(gains, columns["margin"][n]))
        rows.append(_named(grid.methods[ours], grid.methods[theirs], grid.metric, found))
    for model in {row["model"] for row in rows}:
        tested = [row for row in rows if row["model"] == model and "wilcoxon_p" in row]
        adjusted = rank_tests.holm(np.array([row["wilcoxon_p"] for row in tested]))
        for row, p_value in zip(tested, adjusted, strict=True):
            row["holm_p"] = p_value
    return rows


def one_dataset_rival_rows(study: Study, frames: Mapping[str, pd.DataFrame]) -> Iterator[RivalRow]:
    """A pair that another table compares keeps that comparison, so that it has one verdict."""
    name, classes = study.datasets[0].name, int(frames["datasets"].classes.iloc[0])
    scores = {(key_of(row), row.metric): row for row in frames["summary"].itertuples()}
    paired = dict(_paired_comparisons(frames))
    for grid in score_grids(study, frames, {name: name}):
        metric, place = leading(grid.metric, classes), grid.methods.index
        every_pair = len(grid.methods) * (len(grid.methods) - 1) // 2
        for ours, theirs in rival_pairs(study, grid.methods):
            sides = [place(ours), place(theirs)]
            if not grid.tried[0, sides].all():
                continue
            if grid.failed[0, sides].any():
                found, basis = Comparison(), ""
            elif (ours, theirs, metric) in paired:
                found, basis = paired[ours, theirs, metric], "paired"
            elif (theirs, ours, metric) in paired:
                direction = METRICS[metric].direction
                found, basis = paired[theirs, ours, metric].reversed(direction), "paired"
            else:
                both = scores[ours, metric], scores[theirs, metric]
                plain = ("none", grid.among[sides[0]])
                gaps = [
                    paired[k] for key in (ours, theirs) if (k := (key, plain, metric)) in paired
                ]
                found = _indirect(study, both, gaps if len(gaps) == 2 else (), every_pair)
                basis = "indirect"
            counts = dict.fromkeys(("datasets", "sources"), int(bool(basis)))
            counts["failed"] = int(not basis)
            yield _named(ours, theirs, grid.metric, asdict(found) | counts | {"basis": basis})


def _paired_comparisons(
    frames: Mapping[str, pd.DataFrame],
) -> Iterator[tuple[tuple[Key, Key, str], Comparison]]:
    standings = list(frames["best"].itertuples())
    best = {row.metric: key_of(row) for row in standings if row.standing == "best"}
    rows = [(row, best[row.metric]) for row in standings if row.metric in best]
    for table in ("comparisons", "beyond_threshold"):
        rows += [(row, (row.baseline, row.baseline_model)) for row in frames[table].itertuples()]
    for row, other in rows:
        if not np.isnan(row.difference):
            found = Comparison(
                **{each.name: getattr(row, each.name) for each in fields(Comparison)}
            )
            yield (key_of(row), other, row.metric), found


def _indirect(
    study: Study, scores: tuple[Row, Row], from_none: Sequence[Comparison], family: int
) -> Comparison:
    """For a pair that no table compares. Of two cautious intervals, the narrower is taken.

    One joins the scores' own intervals as if the methods had met different test rows. The other
    adds those of their differences from `none`, which holds however these are correlated.
    """
    ours, theirs = scores
    about, tail = METRICS[ours.metric], (1 - study.level) / 2
    difference, widest = ours.mean - theirs.mean, about.bounds[1] - about.bounds[0]
    down = np.hypot(ours.mean - ours.low, theirs.high - theirs.mean)
    up = np.hypot(ours.high - ours.mean, theirs.mean - theirs.low)
    if from_none:
        low, high = from_none[0].low - from_none[1].high, from_none[0].high - from_none[1].low
        if high - low < down + up:
            down, up = difference - low, high - difference
    plain, adjusted = (
        (max(difference - stretch * down, -widest), min(difference + stretch * up, widest))
        for stretch in (1, ndtri(tail / family) / ndtri(tail))
    )
    margin = study.relative_margin * abs(theirs.mean) if about.has_relative_margin else study.margin
    return judged(difference, plain, adjusted, margin, about.direction)
