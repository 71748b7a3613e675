"""The end of a report: failures, a glossary, the methods, and how to cite it."""

from collections import defaultdict

from skewbench.report.blocks import (
    Blocks,
    Bullets,
    Code,
    Fold,
    PaperTable,
    Paragraph,
    Part,
    Span,
    Tabular,
    To,
    folded,
    paragraph,
)
from skewbench.report.sections.section import Section
from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Sheet, text_sheet
from skewbench.report.templating import Templates
from skewbench.report.words import capital, count, listed, number, plural
from skewbench.tables.across.scored_study import SOURCES
from skewbench.tables.lookup import Results
from skewbench.tables.one_dataset.scores import RUNS
from skewbench.tables.titles import entry_title

_STATUSES = {"failed": "Failed fits", "not_applicable": "Not applicable", "ok": "Notes on fits"}
_MOST_REASONS = 200


class Failures(Section):
    tables = (RUNS,)

    def blocks(self) -> Blocks:
        yield Part(self._content(), "failures", "Failures and notes", "Failures", is_appendix=True)

    def _content(self) -> Blocks:
        if not self.pooled.failed_fits:
            yield paragraph("No fit failed.")
        for sheet in _failures(self.say, self.results):
            yield Tabular(sheet) if sheet.kind == "failed" else folded(sheet)


class Glossary(Section):
    def blocks(self) -> Blocks:
        yield Part(self._content(), "glossary", "What the words mean", "Glossary", is_appendix=True)

    def _content(self) -> Blocks:
        yield paragraph(self.say.notes.verdicts())
        yield from map(folded, _glossary(self.say, self.results))


class HowItWasDone(Section):
    """In Markdown, the same text is methods.md."""

    def blocks(self) -> Blocks:
        title = "How it was done"
        yield Part(self._on_page(), "methods", title, title, is_appendix=True, to=To.PAGE)
        yield Part(self._in_paper(), "methods", paper_title="Set-up", to=To.PAPER)

    def _on_page(self) -> Blocks:
        text = (Paragraph([Span("lead", h), *pieces]) for h, pieces in self.report.methods.items())
        yield Fold(text, "methods", "The methods, for a paper")
        works = Bullets([work.full for work in self.report.references])
        download = paragraph(Span("download", "Download as BibTeX", "references.bib"))
        yield Fold([works, download], "references", "References")
        command = Span("code", "skewbench verify")
        yield paragraph("To check these numbers, run", command, "on the report's folder.")

    def _in_paper(self) -> Blocks:
        table = " ", Span("label", "Table", "tab:datasets"), " describes the data."
        for n, (heading, pieces) in enumerate(self.report.methods.items()):
            if heading != "The final model":
                yield Paragraph(
                    [Span("lead", heading), *pieces, *(() if n else table)], to=To.PAPER
                )
        yield PaperTable("datasets", _described(self.results), "inline")


class Citing(Section):
    def blocks(self) -> Blocks:
        yield Part(self._content(), "cite", "Cite this report", "Cite", is_appendix=True)

    def _content(self) -> Blocks:
        citation = self.say.notes.citation(self.report.fingerprint)
        yield Code(citation, to=To.PAGE)
        yield Code(Templates("latex", self.report).fill("citation.bib").strip(), to=To.PAGE)
        yield paragraph(self.say.notes.fingerprint(), look="quiet").only(To.PAGE)
        yield paragraph(citation).only(To.MARKDOWN)
        methods, tables = (Span("link", name, name) for name in ("methods.md", "tables/"))
        others = methods, "has the protocol and the references, and", tables, "every metric."
        yield paragraph(*others).only(To.MARKDOWN)


def _failures(say: Sentences, results: Results) -> list[Sheet]:
    """Fits that did not succeed, and fits that did but need a remark."""
    titles, made = results.titles, []
    for status, title in _STATUSES.items():
        by_reason = defaultdict(list)
        for dataset in results.datasets:
            for run in dataset.of(RUNS):
                if run.status == status and run.reason:
                    by_reason[run.reason, run.technique].append(run)
        rows = [
            [
                titles.heading(technique),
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


def _glossary(say: Sentences, results: Results) -> list[Sheet]:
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
        for name in study.scored_metrics(2)
    ]
    return [
        text_sheet(
            "techniques", "Techniques and models", ["Name", "Key", "What it does", "Paper"], methods
        ),
        text_sheet("glossary", "Metrics", ["Name", "Key", "Meaning"], metrics),
    ]


def _described(results: Results) -> Sheet:
    """The datasets, with the columns that papers on imbalance give."""
    lines = []
    for dataset in results.datasets:
        card = dataset.card
        source = next((row.source for row in dataset.of(SOURCES)), dataset.name)
        features = card.numeric_features + card.categorical_features
        counts = (card.rows, card.minority_rows, card.classes, features, card.categorical_features)
        ratio = number(max(card.class_rows) / card.minority_rows, 1)
        lines.append(Line(list(map(Cell, (dataset.name, source, *map(count, counts), ratio)))))
    titles = ("Rows", "Minority", "Classes", "Features", "Categorical", "Ratio")
    headings = [Heading("Dataset", "text"), Heading("Source", "text"), *map(Heading, titles)]
    note = "The ratio is that of the largest class to the minority."
    return Sheet("datasets", "The datasets", headings, lines, note)
