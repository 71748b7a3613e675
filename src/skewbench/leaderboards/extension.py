"""All the tables of a study with `extends`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from skewbench.leaderboards.joining import Published, joined, with_published_pairs
from skewbench.leaderboards.places import leaderboard
from skewbench.leaderboards.reproducing import reproduced
from skewbench.study.schema import Study
from skewbench.tables.all_tables import TABLES
from skewbench.tables.combining import across_tables, dataset_frames, signatures_of

Rows = list[dict[str, Any]]


def extension_tables(
    study: Study, parts: Sequence[Mapping[str, Rows]], published: Published, sample: Rows
) -> dict[str, pd.DataFrame]:
    """`parts` are what `dataset_tables` gave for each dataset, and `sample` is `refit_sample`'s.

    Raises if a refitted baseline is not the published one, as the pairs would then be another's.
    """
    computed = dataset_frames(study, parts)
    refitted = pd.concat([computed["summary"], TABLES["summary"].frame(sample)])
    frames = joined(study, computed, published)
    frames["reproduced"] = reproduced(study, published, refitted)
    frames |= across_tables(study, with_published_pairs(frames, published), signatures_of(parts))
    return frames | {"leaderboard": leaderboard(frames)}
