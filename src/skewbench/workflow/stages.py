"""What each rule does: read its inputs, call the library, write its output."""

import json
from pathlib import Path
from typing import Any

from skewbench.data.card import Card
from skewbench.data.prepare import prepare as prepare_dataset
from skewbench.data.prepared import Prepared
from skewbench.errors import UserError
from skewbench.files import json_bytes, read_bundle, read_facts, write_bundle
from skewbench.fitting.check import own_models
from skewbench.fitting.fitter import cells_of
from skewbench.fitting.job import load_fit, run_fits
from skewbench.fitting.records import Fit, Fits, Key
from skewbench.records import from_json, to_json
from skewbench.stats.combining import study_tables, table_files
from skewbench.stats.scoring import dataset_tables
from skewbench.stats.tables import TABLES, read_tables
from skewbench.study.methods import OWN_MODEL
from skewbench.study.schema import Entry
from skewbench.study.sources import sources_of
from skewbench.workflow.manifest import make_manifest, report_fingerprint
from skewbench.workflow.plan import Job, Plan, blaming, label
from skewbench.workflow.publish import replace_report


def prepare(plan: Plan, job: Job, output: Path) -> None:
    dataset = next(entry for entry in plan.study.datasets if entry.name == job.dataset)
    with blaming(label(dataset)):
        prepared = prepare_dataset(dataset, plan.folder, plan.study.cost_columns)
    _require_unchanged(plan, dataset)
    prepared.save(output)


def check(plan: Plan, job: Job, output: Path) -> None:
    entries = [*plan.study.technique_variants(), *plan.study.model_variants()]
    _write_facts(output, own_models(entries, plan.folder))


def fit(plan: Plan, job: Job, output: Path) -> None:
    study = plan.study
    technique = next(entry for entry in study.technique_variants() if entry.name == job.technique)
    _require_unchanged(plan, technique, *study.models_for(technique, job.dataset))
    (own,) = own_models([technique], plan.folder)
    data = Prepared.load(Path(job.inputs["data"]))
    _write_facts(output, run_fits(study, plan.folder, data, technique, output.parent, own))


def score(plan: Plan, job: Job, output: Path) -> None:
    data = Prepared.load(Path(job.inputs["data"]))
    with blaming(f"datasets[{job.dataset}]"):
        rows = dataset_tables(plan.study, plan.folder, data, _fits(job))
    write_bundle(output, {"facts.json": json.dumps([to_json(data.card), rows]).encode()})


def tabulate(plan: Plan, job: Job, output: Path) -> None:
    cards, parts = zip(*(read_facts(Path(path)) for path in job.inputs.values()), strict=True)
    files = table_files(plan.study, study_tables(plan.study, parts))
    write_bundle(
        output, files | {"facts.json": json_bytes(dict(zip(job.inputs, cards, strict=True)))}
    )


def draw(plan: Plan, job: Job, output: Path) -> None:
    from skewbench.figures.gallery import dataset_figures  # a run for tables needs no matplotlib
    from skewbench.figures.sketch import Sketcher

    study, rows = plan.study, read_facts(Path(job.inputs["scores"]))[1]
    tables = {name: TABLES[name].frame(each) for name, each in rows.items()}
    data, fits = Prepared.load(Path(job.inputs["data"])), _fits(job)
    sketcher, sketches = Sketcher(data, plan.folder), {}
    for technique in study.technique_variants() if study.detail == "full" else ():
        own = (technique.name, OWN_MODEL) in fits
        for cell in cells_of(study, data.name, technique, 1, own):
            if cell.seed == study.seeds[0]:
                sketches[cell.key] = sketcher.sketch(cell, fits[cell.key][0][0])
    write_bundle(output, dataset_figures(study, data, tables, fits, sketches))


def draw_overview(plan: Plan, job: Job, output: Path) -> None:
    from skewbench.figures.overview import overview_figures

    files, facts = _gather(job)
    write_bundle(output, overview_figures(plan.study, _cards(facts["tables"]), read_tables(files)))


def render(plan: Plan, job: Job, output: Path) -> None:
    from skewbench.report.pages import render_pages

    files, facts = _gather(job)
    cards = _cards(facts.pop("tables"))
    figures = [figure for listed in facts.values() for figure in listed]
    pages = render_pages(plan.study, cards, figures, files, report_fingerprint(files))
    write_bundle(output, pages | {"facts.json": b"null"})


def publish(plan: Plan, job: Job, output: Path) -> None:
    files, facts = _gather(job)
    manifest = make_manifest(plan, _cards(facts["tables"]), files)
    _write_facts(output, replace_report(plan.report, files, manifest))


def _fits(job: Job) -> dict[Key, Fits]:
    listed = {name[4:]: Path(path) for name, path in job.inputs.items() if name.startswith("fit ")}
    found: dict[Key, dict[int, list[Fit]]] = {}
    for technique, receipt in listed.items():
        for cell in read_facts(receipt):
            by_fold = found.setdefault((technique, cell["model"]), {})
            by_fold.setdefault(cell["fold"], []).append(load_fit(receipt.parent / cell["file"]))
    return {key: list(found[key].values()) for key in sorted(found)}


def _cards(stored: dict[str, Any]) -> dict[str, Card]:
    return {name: from_json(Card, card) for name, card in stored.items()}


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
