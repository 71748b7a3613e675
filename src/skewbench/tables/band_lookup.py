"""The finished rows of bands.csv, as the figure and the pages look them up."""

from dataclasses import dataclass

from skewbench.study.catalogue.methods import OWN_MODEL
from skewbench.study.pairing import UNTREATED
from skewbench.tables.across.band_limits import ALL, LIMITS, REBALANCING, Band
from skewbench.tables.across.bands import BANDS, BandRow
from skewbench.tables.lookup import StudyRows


@dataclass(frozen=True)
class BandGroup:
    """Rebalancing as a whole, in one band or for one model."""

    by: str  # a column of datasets.csv, or "all", or "model"
    title: str
    row: BandRow

    @property
    def is_known(self) -> bool:
        return self.row.verdict != "too_few"


class BandLookup:
    def __init__(self, results: StudyRows) -> None:
        self.results = results
        filled = {(row.by, row.band) for row in results.of(BANDS)}
        self.bands = [band for band in LIMITS if (band.by, band.name) in filled]
        self.models = {name: results.titles.models[name] for name in results.design.models}
        self.models[OWN_MODEL] = "techniques with their own model"

    def row(
        self,
        metric: str,
        band: Band = LIMITS[0],
        baseline: str = UNTREATED,
        model: str = "",
        group: str = REBALANCING,
        technique: str = "",
    ) -> BandRow | None:
        keys = metric, baseline, band.by, band.name, "" if technique else group, technique, model
        return self.results.find(BANDS, *keys)

    def parts(self, metric: str, baseline: str = UNTREATED) -> list[BandGroup]:
        """Empty where even all datasets together are too few."""
        whole = self.row(metric, baseline=baseline)
        if not whole or whole.verdict == "too_few":
            return []
        parts = [
            BandGroup(band.by, band.title, row)
            for band in self.bands
            if (row := self.row(metric, band, baseline))
        ]
        parts += [
            BandGroup("model", title, row)
            for name, title in self.models.items()
            if (row := self.row(metric, baseline=baseline, model=name))
        ]
        # A lone band or model would only repeat the first row.
        kinds = [part.by for part in parts]
        return [part for part in parts if part.by == ALL or kinds.count(part.by) > 1]
