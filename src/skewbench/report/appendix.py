"""The tables at the end of a report: what went wrong, and what the names mean."""

from collections import defaultdict

from skewbench.report.scores import shown_metrics
from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Sheet, text_sheet
from skewbench.report.words import capital, listed, plural
from skewbench.tables.lookup import Results
from skewbench.tables.titles import entry_title

_STATUSES = {"failed": "Failed fits", "not_applicable": "Not applicable", "ok": "Notes on fits"}
_MOST_REASONS = 200


def failure_sheets(say: Sentences, results: Results) -> list[Sheet]:
    """Fits that did not succeed, and fits that did but need a remark."""
    titles, made = results.titles, []
    for status, title in _STATUSES.items():
        by_reason = defaultdict(list)
        for dataset in results.datasets:
            for run in dataset.rows["runs"]:
                if run.status == status and run.reason:
                    by_reason[run.reason, run.technique].append(run)
        rows = [
            [
                titles.capital(titles.techniques[technique]),
                listed(sorted({titles.models.get(run.model, "its own") for run in runs})),
                listed(sorted({run.dataset for run in runs}), 8),
                plural(len(runs), "fit"),
                reason,
            ]
            for (reason, technique), runs in list(by_reason.items())[:_MOST_REASONS]
        ]
        if rows:
            headings = ["Technique", "Models", "Datasets", "Fits", "Reason"]
            note = say.notes.reasons(len(rows), len(by_reason))
            made.append(text_sheet(status, title, headings, rows, note))
    return made


def glossary(say: Sentences, results: Results) -> list[Sheet]:
    study, titles, cited = results.study, results.titles, say.bibliography
    order = list(results.design.techniques)
    entries = sorted(study.techniques, key=lambda entry: order.index(entry.swept()[0].name))
    methods = [
        [
            titles.capital(entry_title(entry)),
            entry.name,
            say.notes.entry(entry),
            "; ".join(cited.works[key].short for key in cited.keys_of(entry)),
        ]
        for entry in (*entries, *study.models)
    ]
    metrics = [
        [capital(titles.metric(name)), name, say.notes.meaning(name)]
        for name in shown_metrics(study)
    ]
    return [
        text_sheet(
            "techniques", "Techniques and models", ["Name", "Key", "What it does", "Paper"], methods
        ),
        text_sheet("glossary", "Metrics", ["Name", "Key", "Meaning"], metrics),
    ]
