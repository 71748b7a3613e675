"""What each rule does: read its inputs, call the library, write its output."""

import json
from pathlib import Path
from typing import Any

from skewbench.data.prepare import prepare as prepare_dataset
from skewbench.data.prepared import Prepared
from skewbench.errors import UserError
from skewbench.files import json_bytes, read_bundle, read_facts, write_bundle
from skewbench.fitting.check import kinds_of
from skewbench.fitting.job import FitJob
from skewbench.stats.lookup import Lookup
from skewbench.stats.ranks import rank_rows
from skewbench.stats.results import Fits, Key, read_fits
from skewbench.stats.scoring import DatasetTables
from skewbench.stats.tables import TABLES, read_tables
from skewbench.study.keys import FitKeys
from skewbench.study.schema import Entry
from skewbench.study.sources import sources_of
from skewbench.workflow.manifest import make_manifest, report_fingerprint
from skewbench.workflow.plan import Job, Plan, blaming, label
from skewbench.workflow.publish import replace_report


def prepare(plan: Plan, job: Job, output: Path) -> None:
    dataset = next(entry for entry in plan.study.datasets if entry.name == job.dataset)
    with blaming(label(dataset)):
        prepared = prepare_dataset(dataset, plan.folder)
    _require_unchanged(plan, dataset)
    prepared.save(output)


def check(plan: Plan, job: Job, output: Path) -> None:
    entries = [*plan.study.technique_variants(), *plan.study.model_variants()]
    _write_facts(output, kinds_of(entries, plan.folder))


def fit(plan: Plan, job: Job, output: Path) -> None:
    study = plan.study
    technique = next(entry for entry in study.technique_variants() if entry.name == job.technique)
    _require_unchanged(plan, technique, *study.models_for(technique))
    own_model = kinds_of([technique], plan.folder) == ["classifier"]
    fits = FitJob(study, plan.folder, Prepared.load(Path(job.inputs["data"])), technique)
    _write_facts(output, fits.run(FitKeys(study, plan.folder), output.parent, own_model))


def score(plan: Plan, job: Job, output: Path) -> None:
    data = Prepared.load(Path(job.inputs["data"]))
    with blaming(f"datasets[{job.dataset}]"):
        rows = DatasetTables(plan.study, data, _fits(job)).rows()
    rows |= {
        "datasets": [data.card | {"classes": data.layout.classes}],
        "columns": data.card["columns"],
    }
    named = {name: [row | {"dataset": job.dataset} for row in each] for name, each in rows.items()}
    write_bundle(output, {"facts.json": json.dumps(named).encode()})


def tabulate(plan: Plan, job: Job, output: Path) -> None:
    parts = [read_facts(Path(path)) for path in job.inputs.values()]
    frames = {
        name: TABLES[name].frame([row for part in parts for row in part[name]]) for name in parts[0]
    }
    for name, rows in rank_rows(plan.study, frames["runs"], frames["summary"]).items():
        frames[name] = TABLES[name].frame(rows)
    files = {
        table.path: table.write(frames[name])
        for name, table in TABLES.items()
        if len(frames[name]) or table.written_when_empty or (name == "ranks" and len(parts) > 1)
    }
    cards = {part["datasets"][0]["dataset"]: part["datasets"][0] for part in parts}
    write_bundle(output, files | {"facts.json": json_bytes(cards)})


def draw(plan: Plan, job: Job, output: Path) -> None:
    from skewbench.figures.gallery import dataset_figures  # a run for tables needs no matplotlib

    rows = read_facts(Path(job.inputs["scores"]))
    tables = {name: TABLES[name].frame(each) for name, each in rows.items()}
    data = Prepared.load(Path(job.inputs["data"]))
    (results,) = Lookup.of_each(plan.study, {job.dataset: data.card}, tables)
    write_bundle(output, dataset_figures(results, data, _fits(job)))


def draw_overview(plan: Plan, job: Job, output: Path) -> None:
    from skewbench.figures.overview import overview_figures

    files, facts = _gather(job)
    write_bundle(output, overview_figures(plan.study, facts["tables"], read_tables(files)))


def render(plan: Plan, job: Job, output: Path) -> None:
    from skewbench.report.pages import render_pages

    files, facts = _gather(job)
    cards = facts.pop("tables")
    figures = [figure for listed in facts.values() for figure in listed]
    pages = render_pages(plan.study, cards, figures, files, report_fingerprint(files))
    write_bundle(output, pages | {"facts.json": b"null"})


def publish(plan: Plan, job: Job, output: Path) -> None:
    files, facts = _gather(job)
    manifest = make_manifest(plan, facts["tables"], files)
    _write_facts(output, replace_report(plan.report, files, manifest))


def _fits(job: Job) -> dict[Key, Fits]:
    listed = {name[4:]: Path(path) for name, path in job.inputs.items() if name.startswith("fit ")}
    return read_fits(listed)


def _gather(job: Job) -> tuple[dict[str, bytes], dict[str, Any]]:
    files: dict[str, bytes] = {}
    facts = {}
    for name, path in job.inputs.items():
        files |= read_bundle(Path(path))
        facts[name] = json.loads(files.pop("facts.json"))
    return files, facts


def _write_facts(output: Path, facts: Any) -> None:
    write_bundle(output, {"facts.json": json_bytes(facts)})


def _require_unchanged(plan: Plan, *entries: Entry) -> None:
    for entry in entries:
        if sources_of(entry, plan.folder) != plan.sources.get(label(entry), {}):
            raise UserError(f"{label(entry)}: its file changed during the run. Run again.")
