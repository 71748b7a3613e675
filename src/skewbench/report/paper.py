"""The files in latex/."""

from collections.abc import Iterator, Mapping
from typing import Any

from skewbench.files import slug
from skewbench.report import escaping
from skewbench.report.blocks import blocks_of, pages_of
from skewbench.report.focus import Focus
from skewbench.report.formats import environment
from skewbench.report.macros import macro_groups, spellings
from skewbench.report.main_table import MainTable
from skewbench.report.scores import shown_metrics
from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import count, number
from skewbench.tables.lookup import Results

# These come with a caption and a label. The others are bare, for a float of the user's own.
_FLOATS = ("main", "leading", "rivals", "ablation", "runtime")
_MOST_MAIN_COLUMNS = 12  # past this, the section has only the leading techniques' scores
_MOST_MAIN_ROWS = 200  # past this, only the first model's main table is in the section
_MOST_FOR_EVERY_METRIC = 50  # datasets; on 139, the main tables of ten metrics take 17 MB


def _stem(kind: str, metric: str, model: str) -> str:
    return f"{kind}-{slug(metric)}-{slug(model)}"


def latex_files(context: Mapping[str, Any]) -> dict[str, str]:
    """`context` is that of the pages. Its `paper` has tables, by the stem of their file."""
    latex, results, focus = environment("latex"), context["pooled"].results, context["focus"]
    latex.globals |= {"blocks_of": blocks_of, "pages_of": pages_of, "stem": _stem}
    files, sheets = {}, dict(context["paper"])
    for table in _main_tables(context):
        stem = _stem("main", table.metric, table.model)
        sheets[stem], files[f"latex/{stem}.csv"] = table.sheet(), table.csv()
        if focus and table.metric == results.study.metric and len(table.keys) > _MOST_MAIN_COLUMNS:
            sheets[_stem("leading", table.metric, table.model)] = table.sheet(table.leading)
    if focus:
        sheets |= dict(_rival_sheets(focus))
    template = latex.get_template("latex/table.tex")
    for stem, sheet in sheets.items():
        is_float = stem.startswith(_FLOATS)
        files[f"latex/{stem}.tex"] = template.render(sheet=sheet, name=stem, is_float=is_float)
    if runtime := context["runtime"]:
        # In a file of its own, as times differ from run to run and the section must not.
        files["latex/runtime-summary.tex"] = f"{escaping.latex(runtime.summary)}\n"
    added = {
        "sheets": sheets,
        "floats": {stem for stem in sheets if stem.startswith(_FLOATS)},
        "macros": macro_groups(context["pooled"]),
        "spellings": spellings(results.study),
        "described": _described(results),
        "most_main_rows": _MOST_MAIN_ROWS,
    }
    for name in ("numbers", "methods", "example", *(("experiments", "paper") if focus else ())):
        files[f"latex/{name}.tex"] = latex.get_template(f"latex/{name}.tex").render(
            context, **added
        )
    return files


def _main_tables(context: Mapping[str, Any]) -> Iterator[MainTable]:
    """On every metric for a focus. Without one, they would be most of a large report's bytes."""
    results, focus = context["pooled"].results, context["focus"]
    if not focus and (results.study.detail == "compact" or len(results.datasets) == 1):
        return
    study = results.study
    metrics = shown_metrics(study) if focus else [study.metric]
    if study.detail == "compact" and len(results.datasets) > _MOST_FOR_EVERY_METRIC:
        metrics = [m for m in metrics if m in (study.metric, *results.design.questions.values())]
    for metric in metrics:
        for model in focus.models if focus else results.design.models:
            if not (table := MainTable(context["say"], results, metric, model)).is_empty:
                yield table


def _described(results: Results) -> Sheet:
    """The datasets, with the columns that papers on imbalance give."""
    lines = []
    for dataset in results.datasets:
        card = dataset.card
        source = next((row.source for row in dataset.rows["sources"]), dataset.name)
        features = card.numeric_features + card.categorical_features
        counts = (card.rows, card.minority_rows, card.classes, features, card.categorical_features)
        ratio = number(max(card.class_rows) / card.minority_rows, 1)
        lines.append(Line(list(map(Cell, (dataset.name, source, *map(count, counts), ratio)))))
    titles = ("Rows", "Minority", "Classes", "Features", "Categorical", "Ratio")
    headings = [Heading("Dataset", "text"), Heading("Source", "text"), *map(Heading, titles)]
    note = "The ratio is that of the largest class to the minority."
    return Sheet("datasets", "The datasets", headings, lines, note)


def _rival_sheets(focus: Focus) -> Iterator[tuple[str, Sheet]]:
    for metric in shown_metrics(focus.study):
        for model in focus.models:
            if focus.rows(metric, model):
                yield _stem("rivals", metric, model), focus.sheet_for_paper(metric, model)
