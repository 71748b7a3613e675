"""The table of what each method's fits take."""

from collections import defaultdict
from statistics import fmean

from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import number
from skewbench.stats.lookup import Results, Row, key_of
from skewbench.stats.titles import UNTREATED
from skewbench.study.entries import needs_inner_folds
from skewbench.study.methods import Key


def runtime_sheet(say: Sentences, results: Results) -> Sheet | None:
    """None unless the study asks for it. Only its numbers may vary between runs of a study."""
    if not results.study.timings:
        return None
    design, titles = results.design, results.titles
    timed: dict[Key, dict[str, Row]] = defaultdict(dict)
    for dataset in results.datasets:
        for row in dataset.rows["timings"]:
            timed[key_of(row)][dataset.name] = row
    is_tuned = any(needs_inner_folds(*results.study.method(*key)) for key in timed)
    stages = ["encoding", "sampling", "fitting", "predicting"]
    stages += ["tuning", "total"] if is_tuned else ["total"]
    has_untreated = any(technique == UNTREATED for technique, _ in timed)
    lines = []
    for key in design.in_order(timed):
        rows, model = timed[key], design.among(key)
        cells = [
            Cell(
                titles.capital(titles.method(key)),
                remark=say.timings.coverage(len(rows), len(results.datasets)),
            ),
            *(Cell(_seconds(fmean(getattr(row, s) for row in rows.values()))) for s in stages),
        ]
        if has_untreated:
            cells.append(Cell(_ratio(rows, timed.get((UNTREATED, model), {}))))
        lines.append(Line(cells, model))
    headings = [
        Heading("Method", "text"),
        *(Heading(stage.capitalize()) for stage in stages),
        *([Heading("Against none")] if has_untreated else []),
    ]
    note = say.timings.note(
        len(results.datasets), is_tuned, has_untreated, _untimed(results, timed)
    )
    return Sheet("runtime", "Processor seconds for one fit", headings, lines, note)


def _untimed(results: Results, timed: dict[Key, dict[str, Row]]) -> int:
    """The methods whose scores were all taken from a published report."""
    runs = (run for dataset in results.datasets for run in dataset.rows["runs"])
    return len({key_of(run) for run in runs if run.status == "ok"} - timed.keys())


def _seconds(value: float) -> str:
    return "<0.0001" if 0 < value < 0.0001 else f"{value:,.4f}"


def _ratio(ours: dict[str, Row], untreated: dict[str, Row]) -> str:
    """On the same datasets, so that skipping the large ones makes no method look quick."""
    shared = [name for name in ours if name in untreated]
    theirs = sum(untreated[name].total for name in shared)
    return number(sum(ours[name].total for name in shared) / theirs, 2) if theirs else ""
