"""All the tables, with the effects and ranks across datasets."""

import pandas as pd

from skewbench.leaderboards.joining import joined_tables
from skewbench.leaderboards.published_tables import Published
from skewbench.study.schema import Study
from skewbench.tables.combining import Parts, study_tables
from skewbench.tables.table_format import JsonRows


def tabulate(
    study: Study, parts: Parts, published: Published | None, sample: JsonRows
) -> dict[str, pd.DataFrame]:
    """`parts` are each dataset's rows, and `sample` those that the reproduce step refitted."""
    if published:
        return joined_tables(study, parts, published, sample)
    return study_tables(study, parts)
