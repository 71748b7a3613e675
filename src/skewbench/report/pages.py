"""Every file of a report that comes from a template."""

from collections.abc import Mapping
from typing import Any

from skewbench import __version__
from skewbench.data.card import Card
from skewbench.files import slug
from skewbench.records import from_json
from skewbench.report import appendix, escaping
from skewbench.report.ablations import ablation_sheets, in_short
from skewbench.report.across import Across
from skewbench.report.bands import Bands
from skewbench.report.evidence import Evidence
from skewbench.report.figures.listing import Listed
from skewbench.report.figures.palette import FOCUS, SERIES_COLOURS
from skewbench.report.findings import Answer
from skewbench.report.focus import Focus
from skewbench.report.formats import environment
from skewbench.report.leaderboard import Leaderboard
from skewbench.report.learning import LearningCurve
from skewbench.report.lessons import Lesson
from skewbench.report.paper import latex_files
from skewbench.report.pooled import Pooled
from skewbench.report.protocol import Cite, paragraphs
from skewbench.report.scores import ScoreSheets, shown_metrics
from skewbench.report.sentences import Sentences
from skewbench.report.slider import Slider
from skewbench.report.tabulation import Sheet
from skewbench.report.timings import runtime_sheet
from skewbench.study.catalogue.datasets import REAL
from skewbench.study.catalogue.metrics import METRICS
from skewbench.study.schema import Study
from skewbench.tables.all_tables import read_tables
from skewbench.tables.lookup import Results

# In scores, one for each dataset, method and metric. Past the first limit the datasets' tables are
# compressed until they are opened. Past the second they keep only the three questions' metrics.
MOST_PLAIN_SCORES = 12_000
MOST_SCORES = 60_000
_GALLERIES = {
    "Precision-recall, ROC and calibration curves": ("curves",),
    "Confusion matrices": ("confusion",),
    "Decision boundaries": ("boundaries",),
    "Training rows before and after": ("samples",),
    "How SMOTE makes a point": ("smote_step", "smote_trail"),
    "Scores as a setting changes": ("dial", "model_dial"),
}


class DatasetPage:
    def __init__(self, say: Sentences, answer: Answer, figures: list[Listed]) -> None:
        """`figures` are those that the dataset's own page may show."""
        self.answer, self.name, self.anchor = answer, answer.name, answer.anchor
        self.scores, self.evidence = ScoreSheets(say, answer.results), Evidence(say, answer)
        self.curve = LearningCurve(say, answer.results)
        self.source = REAL.get(answer.results.entry.use)
        self._figures = [figure for figure in figures if figure.dataset == answer.name]
        self.slider = next((Slider(**each.facts) for each in self.figures("thresholds")), None)

    def figures(self, *kinds: str) -> list[Listed]:
        return [figure for kind in kinds for figure in self._figures if figure.kind == kind]

    @property
    def galleries(self) -> dict[str, list[Listed]]:
        return {
            title: shown for title, kinds in _GALLERIES.items() if (shown := self.figures(*kinds))
        }

    @property
    def paper(self) -> dict[str, Sheet]:
        return {
            f"scores-{slug(self.name)}-{slug(model)}": self.scores.for_paper(model)
            for model in self.answer.results.models
        }


def render_pages(
    study: Study,
    cards: Mapping[str, Card],
    figures: list[dict[str, Any]],
    files: Mapping[str, bytes],
    fingerprint: str,
) -> dict[str, bytes]:
    results = Results(study, cards, read_tables(files))
    context = _context(results, [from_json(Listed, figure) for figure in figures], fingerprint)
    context["svg"] = lambda figure: files[f"{figure.stem}.svg"]
    latex, markdown = environment("latex"), environment("markdown")
    pages = latex_files(context)
    pages["references.bib"] = latex.get_template("references.bib").render(context)
    for name in ("report.md", "methods.md"):
        pages[name] = markdown.get_template(name).render(context)
    pages["CITATION.cff"] = environment("yaml").get_template("CITATION.cff").render(context)
    context["bibtex"] = latex.get_template("citation.bib").render(context)
    context["latex_fit"] = latex.get_template("latex/fit.tex").render().rstrip()
    context["bibliography"] = pages["references.bib"]
    pages["index.html"] = environment("html").get_template("index.html").render(context)
    return {name: page.encode() for name, page in pages.items()}


def _context(results: Results, figures: list[Listed], fingerprint: str) -> dict[str, Any]:
    study, design = results.study, results.design
    say, pooled = Sentences(design), Pooled(results)
    lesson = next((Lesson(a, figures) for a in pooled.answers if a.name == study.lesson), None)
    taught = [figure for step in lesson.steps for figure in step.further] if lesson else []
    others = [figure for figure in figures if figure not in taught]
    datasets = [DatasetPage(say, answer, others) for answer in pooled.answers]
    across, methods = Across(say, pooled), paragraphs(say, pooled, fingerprint)
    pieces = [piece for paragraph in methods.values() for piece in paragraph]
    cited = sorted({key for piece in pieces if isinstance(piece, Cite) for key in piece.keys})
    shared = [across.datasets(), across.ranks(study.metric), across.effects(study.metric)]
    paper = {sheet.kind: sheet.as_text() for sheet in shared if sheet.lines}
    ablations, runtime = ablation_sheets(say, pooled), runtime_sheet(say, pooled)
    paper |= {sheet.kind: in_short(sheet) for sheet in (*ablations, runtime) if sheet}
    for dataset in datasets if study.detail != "compact" else ():
        paper |= dataset.paper
    metrics = shown_metrics(study)
    scores = len(metrics) * sum(len(dataset.methods) for dataset in results.datasets)
    main_metrics = [name for name in metrics if name in (study.metric, *design.questions.values())]
    dataset_metrics = metrics if scores <= MOST_SCORES else main_metrics
    is_large, is_brief = scores > MOST_PLAIN_SCORES, study.detail == "compact" and len(datasets) > 1
    return {
        "study": study,
        "title": study.title or study.name,
        "titles": results.titles,
        "version": __version__,
        "fingerprint": fingerprint,
        "say": say,
        "pooled": pooled,
        "across": across,
        "board": Leaderboard(say, pooled) if study.extends else None,
        "bands": Bands(say, pooled),
        "datasets": datasets,
        "lesson": lesson,
        "lesson_classes": lesson and Evidence(say, lesson.answer).classes_of(lesson.plain),
        "overview_figures": [figure for figure in figures if not figure.dataset],
        "metrics": [name for name in metrics if METRICS[name].direction] if is_brief else metrics,
        "opening_metric": design.opening_metric,
        "dataset_metrics": [design.opening_metric] if is_brief else dataset_metrics,
        "grid_metrics": main_metrics if is_brief else metrics,
        "is_large": is_large and len(datasets) > 1,
        "is_brief": is_brief,
        "models": {name: n for n, name in enumerate(design.models)},
        "colours": SERIES_COLOURS,
        "latex_signs": escaping.LATEX_SIGNS,
        "failures": appendix.failure_sheets(say, results),
        "glossary": appendix.glossary(say, results),
        "methods": methods,
        "references": {key: say.bibliography.works[key] for key in cited},
        "focus": Focus(say, pooled) if study.focus else None,
        "focus_colour": FOCUS,
        "paper": paper,
        "ablations": ablations,
        "runtime": runtime,
    }
