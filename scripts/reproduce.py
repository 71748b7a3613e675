"""Check the data and splits against the published report, and refit a sample of its results."""

from skewbench.data.card import Card
from skewbench.data.prepared import Prepared
from skewbench.files import read_facts, write_json
from skewbench.json_records import from_json
from skewbench.leaderboards.published_tables import read_published
from skewbench.leaderboards.reproducing import refit_sample
from skewbench.workflow.execution.running import running

with running("data", "checked") as run:
    files = dict(zip((d.name for d in run.study.datasets), run.inputs["data"], strict=True))
    cards = {name: from_json(Card, read_facts(path)["card"]) for name, path in files.items()}
    published = read_published(run.study, run.folder)
    assert published
    with run.watching():
        rows = refit_sample(
            run.study, run.folder, published, cards, lambda name: Prepared.load(files[name])
        )
    write_json(run.output, rows)
