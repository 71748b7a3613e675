"""Every file of a report that comes from a template."""

import json
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from skewbench import HOME, __version__
from skewbench.data.card import Card
from skewbench.figures.palette import FAMILY_COLOURS
from skewbench.files import slug
from skewbench.report import across, escaping, evidence
from skewbench.report.findings import Answer, answer
from skewbench.report.lessons import lessons
from skewbench.report.macros import macros
from skewbench.report.protocol import Cite, paragraph
from skewbench.report.references import REFERENCES
from skewbench.report.tabulation import Table, lines_of_text
from skewbench.report.words import capital, plural
from skewbench.stats.lookup import Lookup
from skewbench.stats.tables import read_tables
from skewbench.study.methods import TECHNIQUES
from skewbench.study.metrics import METRICS
from skewbench.study.schema import Study

_GALLERIES = {
    "Curves": ("curves",),
    "Confusion matrices": ("confusion",),
    "Decision boundaries": ("boundaries",),
    "Training rows before and after": ("samples",),
    "How SMOTE makes a point": ("smote_step", "smote_trail"),
    "Dials": ("dial", "model_dial"),
}
Figure = dict[str, Any]


@dataclass(frozen=True)
class Section:
    name: str
    anchor: str
    answer: Answer
    warnings: list[str]
    card: list[tuple[str, str]]
    lessons: list[str]
    differences: list[Figure]
    tables: list[Table]
    galleries: dict[str, list[Figure]]


def render_pages(
    study: Study,
    cards: Mapping[str, Card],
    figures: list[Figure],
    files: Mapping[str, bytes],
    fingerprint: str,
) -> dict[str, bytes]:
    tables = read_tables(files)
    datasets = Lookup.of_each(study, cards, tables)
    sections = [_section(results, figures) for results in datasets]
    methods = paragraph(study, datasets, not tables["friedman"].empty, fingerprint)
    cited = sorted({key for piece in methods if isinstance(piece, Cite) for key in piece.keys})
    several = len(datasets) > 1
    shared = [across.datasets_table(datasets), across.ranks_table(study, tables["ranks"])]
    paper = {name: t for name, t in zip(("datasets", "ranks"), shared, strict=True) if t.lines}
    paper |= _paper_tables(study, datasets, sections)
    context = {
        "study": study,
        "title": study.title or study.name,
        "scope": _scope(study, datasets),
        "version": __version__,
        "fingerprint": fingerprint,
        "sections": sections,
        "across": across.across_sentences(study, tables) if several else [],
        "overview_figures": [figure for figure in figures if not figure["dataset"]],
        "overview_tables": [table for table in shared if table.lines and several],
        "failures": across.failure_tables(datasets),
        "glossary": _glossary(study),
        "metrics": {name: METRICS[name] for name in evidence.shown_metrics(study)},
        "models": datasets[0].models,
        "colours": FAMILY_COLOURS,
        "methods": methods,
        "references": {key: REFERENCES[key] for key in cited},
        "macros": macros(datasets),
        "paper": paper,
        "embedded": lambda stem: b64encode(files[f"{stem}.svg"]).decode(),
    }
    html, markdown, latex, cff = _environments()
    pages = {
        "index.html": html.get_template("index.html").render(context),
        "CITATION.cff": cff.get_template("CITATION.cff").render(context),
        **{
            name: markdown.get_template(name).render(context)
            for name in ("report.md", "methods.md")
        },
        **{
            name: latex.get_template(name).render(context)
            for name in (
                "references.bib",
                "latex/numbers.tex",
                "latex/methods.tex",
                "latex/example.tex",
            )
        },
        **{
            f"latex/{name}.tex": latex.get_template("latex/table.tex").render(table=table)
            for name, table in paper.items()
        },
    }
    return {name: page.encode() for name, page in pages.items()}


def _environments() -> list[Environment]:
    angled = {
        f"{kind}_{side}_string": mark
        for kind, marks in (
            ("block", ("<%", "%>")),
            ("variable", ("<<", ">>")),
            ("comment", ("<#", "#>")),
        )
        for side, mark in zip(("start", "end"), marks, strict=True)
    }
    formats: list[dict[str, Any]] = [
        {"autoescape": True},
        {"finalize": escaping.markdown},
        {"finalize": escaping.latex, **angled},
        {"finalize": lambda value: json.dumps(value, ensure_ascii=False)},
    ]
    environments = [
        Environment(
            loader=FileSystemLoader(HOME / "templates"),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            **options,
        )
        for options in formats
    ]
    for environment in environments:
        environment.filters |= {
            "bibtex": escaping.bibtex,
            "key": escaping.latex_key,
            "capital": capital,
        }
    return environments


def _section(results: Lookup, figures: list[Figure]) -> Section:
    own = [figure for figure in figures if figure["dataset"] == results.name]
    galleries = {
        title: [f for f in own if f["kind"] in kinds] for title, kinds in _GALLERIES.items()
    }
    return Section(
        results.name,
        f"dataset-{slug(results.name)}",
        answer(results),
        results.card.warnings,
        evidence.card(results),
        lessons(results),
        [figure for figure in own if figure["kind"] == "differences"],
        evidence.dataset_tables(results),
        {title: shown for title, shown in galleries.items() if shown},
    )


def _scope(study: Study, datasets: list[Lookup]) -> str:
    counts = {
        "dataset": datasets,
        "technique": datasets[0].techniques,
        "model": datasets[0].models,
        "seed": study.seeds,
    }
    said = ", ".join(plural(len(members), noun) for noun, members in counts.items())
    return f"{said}. Numbers in brackets are {100 * study.level:g}% intervals."


def _paper_tables(
    study: Study, datasets: list[Lookup], sections: list[Section]
) -> dict[str, Table]:
    """One for each dataset and model, so that each fits a page."""
    made = {}
    for results, section in zip(datasets, sections, strict=True):
        whole = section.tables[0].with_metric(study.metric, on_paper=True)
        for model in results.models:
            lines = [
                replace(line, cells=[line.cells[0], *line.cells[2:]])
                for line in whole.lines
                if line.model == model
            ]
            title = f"{capital(METRICS[results.lead].title)} on {results.name} with {model}"
            table = Table(title, [whole.columns[0], *whole.columns[2:]], lines, whole.note)
            made[f"scores-{slug(results.name)}-{slug(model)}"] = table
    return made


def _glossary(study: Study) -> Table:
    uses = {technique.use for technique in study.techniques}
    rows = [
        [
            ", ".join(technique.name for technique in study.techniques if technique.use == use),
            method.family,
            f"{method.does} {method.weakness}",
            REFERENCES[method.paper].short if method.paper else "",
        ]
        for use, method in TECHNIQUES.items()
        if use in uses
    ]
    rows += [
        [t.name, "plug-in", f"Supplied by {t.use}.", ""] for t in study.techniques if t.is_plugin
    ]
    table = lines_of_text(
        "Techniques", ["Technique", "Family", "What it does, and its weakness", "Paper"], rows
    )
    return replace(table, lines=[replace(line, family=line.cells[1].text) for line in table.lines])
