"""Published and added methods in one order: the rows of leaderboard.csv."""

from collections.abc import Mapping

import pandas as pd

from skewbench.study.pairing import UNTREATED
from skewbench.table_rows import Difference
from skewbench.tables.leaderboard_rows import LEADERBOARD

_KEYS = ["technique", "model", "metric"]
_EXTENT = ["among", "datasets", "sources"]


def leaderboard(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A place goes by mean rank among a model's techniques. A method with no rank has none."""
    ranks, effects = frames["ranks"], frames["effects"]
    together = ranks.groupby(["metric", "among"]).mean_rank
    ranked = ranks[[*_KEYS, *_EXTENT, "mean_rank"]].assign(
        place=together.rank(method="min"), places=together.transform("size")
    )
    gains = effects.loc[
        effects.baseline == UNTREATED, [*_KEYS, *_EXTENT, *Difference.__annotations__]
    ]
    rows = ranked.set_index(_KEYS).combine_first(gains.set_index(_KEYS)).reset_index()
    origins = frames["runs"].groupby(["technique", "model"]).origin
    origin = origins.first().mask(origins.nunique() > 1, "both")
    return LEADERBOARD.frame(rows.join(origin, _KEYS[:2]).to_dict("records"))
