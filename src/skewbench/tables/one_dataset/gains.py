"""How much of a technique's gain a moved threshold would have given as well."""

from collections.abc import Iterator

import numpy as np

from skewbench.metrics.scorer import Predictions
from skewbench.stats.one_dataset.differences import Pairs, comparable, compare
from skewbench.stats.one_dataset.estimates import Runs, evaluate
from skewbench.study.catalogue.methods import Key
from skewbench.tables.one_dataset.dataset_tables import GainRow


def gain_rows(
    pairs: Pairs, key: Key, runs: Runs, plain: Key, plain_runs: Runs, decision: str
) -> Iterator[GainRow]:
    metrics, minority = (
        sorted({"recall", "precision", "f1", decision}),
        pairs.design.scoring.minority,
    )
    matched = [
        [_at_same_alerts(ours, theirs, minority) for ours, theirs in zip(*by_seed, strict=True)]
        for by_seed in zip(runs, plain_runs, strict=True)
    ]
    method, moved = pairs.methods[key], evaluate(matched, pairs.design, metrics)
    for metric in metrics:
        if comparable(moved, metric):
            ranking = compare(
                method, moved, metric, pairs.design, pairs.rules, pairs.planned_family
            )
            gain = pairs.compare(key, plain, metric).difference
            yield {
                "metric": metric,
                "gain": gain,
                "from_threshold": round(gain - ranking.difference, 11) + 0.0,
                "from_ranking": ranking.difference,
                "ranking_low": ranking.low,
                "ranking_high": ranking.high,
                "ranking_verdict": ranking.verdict,
            }


def _at_same_alerts(
    method: Predictions | None, baseline: Predictions | None, minority: int
) -> Predictions | None:
    """The two-class baseline with its threshold moved until it flags as many rows as the method."""
    if method is None or baseline is None or baseline.scores is None:
        return None
    risk, alerts = baseline.scores[:, minority], int((method.classes == minority).sum())
    classes = np.full(len(risk), 1 - minority, dtype=np.int16)
    if alerts:
        cut = np.partition(risk, -alerts)[-alerts]
        above, tied = np.flatnonzero(risk > cut), np.flatnonzero(risk == cut)
        classes[above] = minority
        classes[np.random.default_rng(0).permutation(tied)[: alerts - len(above)]] = minority
    return Predictions(classes)
