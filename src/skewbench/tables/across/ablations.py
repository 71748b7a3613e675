"""The rows of ablations.csv: the settings of one technique or model, side by side over sources."""

from collections.abc import Iterator

import numpy as np

from skewbench.arrays import Array
from skewbench.study.ablations import Ablation, ablations_of
from skewbench.study.catalogue.methods import Key
from skewbench.tables.across.across_tables import AblationRow
from skewbench.tables.across.effects import Effects
from skewbench.tables.across.ranks import Ranking
from skewbench.tables.titles import UNTREATED


def ablation_rows(effects: Effects) -> Iterator[AblationRow]:
    """On the metric of `effects`. Settings of a technique are compared on each model in turn, and
    those of a model under each technique.
    """
    places = {key: n for n, key in enumerate(effects.grid.methods)}
    for ablation in ablations_of(effects.study):
        side = 0 if ablation.kind == "technique" else 1
        by_partner: dict[str, list[Key]] = {}
        for key in places:
            if key[side] in ablation.settings:
                by_partner.setdefault(key[1 - side], []).append(key)
        for keys in by_partner.values():
            if len(keys) > 1:
                yield from _compared(effects, ablation, {key[side]: key for key in keys}, places)


def _compared(
    effects: Effects, ablation: Ablation, keys: dict[str, Key], places: dict[Key, int]
) -> Iterator[AblationRow]:
    grid = effects.grid
    scored = ~np.isnan(grid.scores)
    columns = [places[key] for key in keys.values()]
    working = [column for column in columns if scored[:, column].any()]
    # All are scored on the same datasets, or one that fails on the hard ones would look best.
    shared = np.asarray(scored[:, working].all(axis=1)) & bool(working)
    ranks = {}
    if shared.any():
        ranking = Ranking(grid, grid.among[working[0]], np.array(working), shared)
        ranks = dict(zip(working, ranking.mean_ranks, strict=True))
    by_source = grid.by_source(np.where(shared[:, None], grid.scores, np.nan))
    for name, key in keys.items():
        column = places[key]
        row: AblationRow = {
            "kind": ablation.kind,
            "ablation": ablation.name,
            "technique": key[0],
            "model": key[1],
            "metric": grid.metric,
            "parameters": ablation.settings[name],
            "failed": grid.failed[:, column].sum(),
            "datasets": 0,
        }
        if column in ranks:
            row["mean"], row["mean_rank"] = float(np.nanmean(by_source[:, column])), ranks[column]
            row["datasets"], row["sources"] = shared.sum(), (~np.isnan(by_source[:, column])).sum()
            untreated = places.get((UNTREATED, grid.among[column]))
            if untreated is not None and untreated != column:
                gap = _difference(effects, shared, column, untreated)
                row["difference"], row["low"], row["high"] = gap
            if ablation.reference in keys:
                row["reference"] = ablation.reference
                if name != ablation.reference:
                    gap = _difference(effects, shared, column, places[keys[ablation.reference]])
                    row["from_reference"], row["reference_low"], row["reference_high"] = gap
        yield row


def _difference(
    effects: Effects, datasets: Array, ours: int, theirs: int
) -> tuple[float, float, float]:
    """The mean and the ends of its plain interval, over a mask of the grid's rows."""
    scores = np.where(datasets[:, None], effects.grid.scores[:, [ours, theirs]], np.nan)
    differences = scores[:, :1] - scores[:, 1:]
    doubts = effects.doubts(np.array([ours]), np.array([theirs]))
    pooled = effects.pooled(differences, np.where(np.isnan(differences), np.nan, doubts))
    (low,), (high,) = effects.bounded(pooled.interval())
    return pooled.mean[0], low, high
