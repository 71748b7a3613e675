"""The table of what each method's fits take."""

from collections import defaultdict
from math import isnan, nan
from statistics import fmean

from skewbench.report.blocks import (
    Blocks,
    PaperTable,
    Part,
    Span,
    Tabular,
    Timed,
    To,
    paragraph,
)
from skewbench.report.pooled import Pooled
from skewbench.report.sections.section import Section
from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import count, number
from skewbench.study.catalogue.methods import Key
from skewbench.study.entries import needs_inner_folds
from skewbench.table_rows import key_of
from skewbench.tables.lookup import Results
from skewbench.tables.one_dataset.scores import RUNS
from skewbench.tables.one_dataset.timings import TIMINGS, TimingRow
from skewbench.tables.titles import UNTREATED


class Timings(Section):
    tables = (TIMINGS,)

    def blocks(self) -> Blocks:
        title, to = "How long each method takes", To.REPORT | To.PAPER
        yield Part(
            self._times(), "runtime", title, "Times", "Running time", is_appendix=True, to=to
        )

    def _times(self) -> Blocks:
        sheet = _sheet(self.say, self.pooled)
        yield Timed([paragraph(sheet.summary), Tabular(sheet, ["latex/runtime.tex"])])
        # In a file of its own, as times differ from run to run and the paper's section must not.
        summary = Span("input", sheet.summary, "runtime-summary")
        table = Span("label", "Table", "tab:runtime")
        yield paragraph(summary, table, "has the time of each stage.").only(To.PAPER)
        yield PaperTable("runtime", sheet, "here")


def _sheet(say: Sentences, pooled: Pooled) -> Sheet:
    """Only its numbers may vary between runs of a study."""
    results = pooled.results
    design, titles = results.design, results.titles
    timed: dict[Key, dict[str, TimingRow]] = defaultdict(dict)
    for dataset in results.datasets:
        for row in dataset.of(TIMINGS):
            timed[key_of(row)][dataset.name] = row
    is_tuned = any(needs_inner_folds(*results.study.method(*key)) for key in timed)
    stages = ["encoding", "sampling", "fitting", "predicting"]
    stages += ["tuning", "total"] if is_tuned else ["total"]
    has_untreated = any(technique == UNTREATED for technique, _ in timed)
    is_uneven = any(len(rows) < len(results.datasets) for rows in timed.values())
    ratios = {
        key: _ratio(rows, timed.get((UNTREATED, design.among(key)), {}))
        for key, rows in timed.items()
    }
    means = {
        key: {stage: _seconds(fmean(getattr(r, stage) for r in rows.values())) for stage in stages}
        for key, rows in timed.items()
    }
    lines = []
    for key in design.in_order(timed):
        cells = [Cell(titles.capital(titles.method(key))), *map(Cell, means[key].values())]
        if has_untreated:
            cells.append(Cell(number(ratios[key], 2)))
        if is_uneven:
            cells.append(Cell(count(len(timed[key]))))
        lines.append(Line(cells, design.among(key)))
    headings = [
        Heading("Method", "text"),
        *(Heading(stage.capitalize()) for stage in stages),
        *([Heading("Against none")] if has_untreated else []),
        *([Heading("Datasets")] if is_uneven else []),
    ]
    note = say.timings.note(
        len(results.datasets), is_tuned, has_untreated, _untimed(results, timed)
    )
    summary = _summary(say, pooled, means, ratios)
    return Sheet("runtime", "Processor seconds for one fit", headings, lines, note, summary)


def _summary(
    say: Sentences, pooled: Pooled, means: dict[Key, dict[str, str]], ratios: dict[Key, float]
) -> str:
    study, design = pooled.results.study, pooled.design
    of_focus = [key for key in means if key[0] == study.focus_variant]
    if not of_focus:
        return ""
    of_focus.sort(key=lambda key: pooled.models_by_use.index(design.among(key)))
    known = {key: ratio for key, ratio in ratios.items() if not isnan(ratio)}
    rows = pooled.results.rivals(study.metric, design.among(of_focus[0]))
    rivals = [(row.rival, row.rival_model) for row in rows if row.rival != UNTREATED]
    return say.timings.summary(of_focus, [key for key in rivals if key in known], means, known)


def _untimed(results: Results, timed: dict[Key, dict[str, TimingRow]]) -> int:
    """The methods whose scores were all taken from a published report."""
    runs = (run for dataset in results.datasets for run in dataset.of(RUNS))
    return len({key_of(run) for run in runs if run.status == "ok"} - timed.keys())


def _seconds(value: float) -> str:
    return "<0.0001" if 0 < value < 0.0001 else f"{value:,.4f}"


def _ratio(ours: dict[str, TimingRow], untreated: dict[str, TimingRow]) -> float:
    """On the same datasets, so that skipping the large ones makes no method look quick."""
    shared = [name for name in ours if name in untreated]
    theirs = sum(untreated[name].total for name in shared)
    return float(sum(ours[name].total for name in shared) / theirs) if theirs else nan
