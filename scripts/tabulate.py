"""The CSV files, with the effects and ranks across datasets."""

from skewbench.files import json_bytes, read_json, write_bundle
from skewbench.stats.combining import study_tables, table_files
from skewbench.workflow.running import running

with running("scores", "importance") as run:
    cards, parts = {}, []
    for scores, importance in zip(run.inputs["scores"], run.inputs["importance"], strict=True):
        scored = read_json(scores)
        cards[scored["dataset"]] = scored["card"]
        parts.append(scored["rows"] | {"importance": read_json(importance)})
    files = table_files(run.study, study_tables(run.study, parts))
    write_bundle(run.output, files | {"facts.json": json_bytes(cards)})
