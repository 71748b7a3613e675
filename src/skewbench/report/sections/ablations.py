"""A table for each technique or model that a study has at several settings."""

from collections import defaultdict
from dataclasses import dataclass
from math import isnan

from skewbench.files import slug
from skewbench.report.blocks import (
    Blocks,
    PaperTable,
    Part,
    Span,
    Tabular,
    To,
    paragraph,
)
from skewbench.report.pooled import Pooled
from skewbench.report.sections.section import Section
from skewbench.report.sentences import Sentences
from skewbench.report.tabulation import Cell, Heading, Line, Sheet
from skewbench.report.words import count, number, span
from skewbench.study.ablations import Ablation, ablations_of
from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.table_rows import key_of
from skewbench.tables.across.ablations import ABLATIONS, AblationRow
from skewbench.tables.titles import UNTREATED, entry_title


@dataclass(frozen=True)
class _Findings:
    """What the summary in ablations.txt reads."""

    ablation: Ablation
    rows: list[AblationRow]
    partners: dict[str, str]  # the titles of the models, or for a model those of the techniques

    def partner(self, row: AblationRow) -> str:
        name = row.technique if self.ablation.kind == "model" else row.model
        return "" if name == OWN_MODEL else self.partners[name]

    def setting(self, name: str) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.ablation.settings[name].items())

    @property
    def by_partner(self) -> list[list[AblationRow]]:
        """The lowest score first in each; the partner with the widest range of scores first."""
        scored = sorted((r for r in self.rows if not isnan(r.mean)), key=lambda row: row.mean)
        found = defaultdict(list)
        for row in scored:
            found[self.partner(row)].append(row)
        several = (rows for rows in found.values() if len(rows) > 1)
        return sorted(several, key=lambda rows: rows[0].mean - rows[-1].mean)

    @property
    def changes(self) -> list[AblationRow]:
        """From the reference, the largest first."""
        rows = (row for row in self.rows if not isnan(row.reference_low))
        return sorted(rows, key=lambda row: -abs(row.from_reference))

    @property
    def clear_changes(self) -> list[AblationRow]:
        return [row for row in self.changes if row.reference_low > 0 or row.reference_high < 0]


class Ablations(Section):
    tables = (ABLATIONS,)

    def blocks(self) -> Blocks:
        title, to = "How much the settings matter", To.REPORT | To.PAPER
        yield Part(
            self._each(), "settings", title, "Settings", "Ablations", is_appendix=True, to=to
        )

    def _each(self) -> Blocks:
        for sheet in ablation_sheets(self.say, self.pooled):
            table = Span("label", "Table", f"tab:{sheet.kind}")
            yield paragraph(sheet.summary)
            yield Tabular(sheet, [f"latex/{sheet.kind}.tex"])
            yield paragraph(sheet.summary, table, "has every setting.").only(To.PAPER)
            yield PaperTable(sheet.kind, sheet.unfolded(), "here")


def ablation_sheets(say: Sentences, pooled: Pooled) -> list[Sheet]:
    """A sheet's kind is the name of its LaTeX file."""
    sheets = []
    for ablation in ablations_of(pooled.results.study):
        rows = [
            row
            for row in pooled.results.of(ABLATIONS)
            if (row.kind, row.ablation) == (ablation.kind, ablation.name)
        ]
        if rows:
            sheets.append(_sheet(say, pooled, ablation, rows))
    return sheets


def _sheet(say: Sentences, pooled: Pooled, ablation: Ablation, rows: list[AblationRow]) -> Sheet:
    study, design, titles = pooled.results.study, pooled.design, pooled.results.titles
    places, settings = pooled.places(study.metric), list(ablation.settings)
    is_of_model = ablation.kind == "model"
    partner = "technique" if is_of_model else "model"
    partners = titles.models | {OWN_MODEL: "its own"}
    if is_of_model:
        partners = {name: titles.techniques[name] for name in design.techniques}
    order = list(partners)
    rows = sorted(
        rows,
        key=lambda r: (order.index(getattr(r, partner)), settings.index(getattr(r, ablation.kind))),
    )
    is_uneven = any(row.datasets != pooled.datasets for row in rows)
    names = titles.models if is_of_model else titles.techniques
    has_names = len(settings) > len(ablation.entry.swept())  # one sweep needs only its parameters
    lines = []
    for row in rows:
        setting = getattr(row, ablation.kind)
        cells = [
            Cell(titles.capital(partners[getattr(row, partner)])),
            *([Cell(titles.capital(names[setting]))] if has_names else []),
            *map(Cell, ablation.settings[setting].values()),
            Cell(number(row.mean, places), remark=say.ablations.failures(row.failed)),
            Cell(number(row.difference, places, True), span(row.low, row.high, places)),
        ]
        if setting == ablation.reference:
            cells.append(Cell("reference"))
        elif ablation.reference:
            interval = span(row.reference_low, row.reference_high, places)
            cells.append(Cell(number(row.from_reference, places, True), interval))
        cells.append(Cell(number(row.mean_rank, 2)))
        if is_uneven:
            cells.append(Cell(count(row.datasets)))
        # A model's settings under each of many techniques would bury those that matter most.
        is_folded = is_of_model and row.technique not in (UNTREATED, study.focus_variant)
        lines.append(
            Line(cells, "" if is_of_model else design.among(key_of(row)), False, is_folded)
        )
    open_rows = [row for row, line in zip(rows, lines, strict=True) if not line.is_folded]
    headings = [
        Heading(partner.capitalize(), "text"),
        *([Heading(ablation.kind.capitalize(), "text")] if has_names else []),
        *(Heading(parameter, "text") for parameter in ablation.settings[settings[0]]),
        Heading("Mean score"),
        Heading("Against none"),
        *([Heading("Against the reference")] if ablation.reference else []),
        Heading("Mean rank"),
        *([Heading("Datasets")] if is_uneven else []),
    ]
    return Sheet(
        f"ablation-{'model--' if is_of_model else ''}{slug(ablation.name)}",
        say.ablations.title(entry_title(ablation.entry)),
        headings,
        lines,
        say.ablations.note(partner, is_uneven),
        say.ablations.summary(_Findings(ablation, open_rows, partners), places),
    )
