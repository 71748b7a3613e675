"""The CSV files, with the effects and ranks across datasets."""

from skewbench.files import json_bytes, read_json, write_bundle
from skewbench.leaderboards.extension import extension_tables
from skewbench.leaderboards.published_tables import read_published
from skewbench.tables.combining import study_tables, table_files
from skewbench.workflow.execution.running import running

with running("scores", "importance", "reproduced") as run:
    cards, parts = {}, []
    for scores, importance in zip(run.inputs["scores"], run.inputs["importance"], strict=True):
        scored = read_json(scores)
        cards[scored["dataset"]] = scored["card"]
        parts.append(scored["rows"] | {"importance": read_json(importance)})
    if run.study.extends:
        published, sample = (
            read_published(run.study, run.folder),
            read_json(run.input("reproduced")),
        )
        tables = extension_tables(run.study, parts, published, sample)
    else:
        tables = study_tables(run.study, parts)
    files = table_files(run.study, tables)
    write_bundle(run.output, files | {"facts.json": json_bytes(cards)})
