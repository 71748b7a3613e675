"""One dataset's finished rows, as figures and pages look them up."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from skewbench.data.card import Card
from skewbench.fitting.records import Key
from skewbench.study.methods import FAMILIES, OWN_MODEL, family_of
from skewbench.study.metrics import METRICS, leading
from skewbench.study.schema import Study

Row = Any  # a named tuple with its table's columns


def method_name(key: Key) -> str:
    return key[0] if key[1] == OWN_MODEL else f"{key[0]} with {key[1]}"


def technique_families(study: Study) -> dict[str, str]:
    """In the order shown everywhere: `none`, then by family, with sweeps as they were given."""
    ordered = sorted(
        study.technique_variants(),
        key=lambda technique: (technique.use != "none", FAMILIES.index(family_of(technique.use))),
    )
    return {technique.name: family_of(technique.use) for technique in ordered}


class Lookup:
    def __init__(self, study: Study, name: str, card: Card, rows: Mapping[str, list[Row]]):
        self.study, self.name, self.card, self.rows = study, name, card, rows
        self.techniques = {technique.name: technique for technique in study.technique_variants()}
        self.families = technique_families(study)
        self.is_binary = len(card.labels) == 2
        self.lead = leading(study.metric, len(card.labels))
        self.decision = leading(study.decision_metric, len(card.labels))
        self.models = [model.name for model in study.model_variants()]
        self._scores = {(*key_of(r), r.metric): r for r in rows["summary"] if r.mean == r.mean}
        self._gaps = {(*key_of(r), r.metric, r.baseline): r for r in rows["comparisons"]}

    @classmethod
    def of_each(
        cls, study: Study, cards: Mapping[str, Card], tables: Mapping[str, pd.DataFrame]
    ) -> list["Lookup"]:
        rows: dict[str, dict[str, list[Row]]] = {name: defaultdict(list) for name in cards}
        for table, frame in tables.items():
            for row in frame.itertuples(index=False) if "dataset" in frame else ():
                rows[row.dataset][table].append(row)
        return [cls(study, name, card, rows[name]) for name, card in cards.items()]

    @cached_property
    def methods(self) -> list[Key]:
        """Those that apply to this dataset."""
        found = {key_of(run) for run in self.rows["runs"] if run.status != "not_applicable"}
        order, models = list(self.families), [*self.models, OWN_MODEL]
        return sorted(found, key=lambda key: (models.index(key[1]), order.index(key[0])))

    def among(self, key: Key) -> str:
        """The model that a method is shown with."""
        return self.study.plain_model(self.techniques[key[0]]) if key[1] == OWN_MODEL else key[1]

    def methods_among(self, model: str) -> list[Key]:
        return [key for key in self.methods if self.among(key) == model]

    @cached_property
    def main_model(self) -> str:
        scored = Counter(self.among(key) for key in self.methods if self.score(key, "accuracy"))
        return scored.most_common(1)[0][0]

    def score(self, key: Key, metric: str) -> Row | None:
        return self._scores.get((*key, metric))

    def gap(self, key: Key, metric: str, baseline: str = "none") -> Row | None:
        """None where no verdict could be given."""
        row = self._gaps.get((*key, metric, baseline))
        return row if row and row.difference == row.difference else None

    def top(self, keys: list[Key], metric: str) -> Key | None:
        """Of the methods whose fits all succeeded, the first with the best mean."""
        merits = {
            key: round(row.mean, 7) * METRICS[metric].direction
            for key in keys
            if (row := self.score(key, metric)) and row.runs_ok == row.runs
        }
        return max(merits, key=merits.__getitem__, default=None)

    def standings(self, metric: str) -> dict[Key, str]:
        return {key_of(row): row.standing for row in self.rows["best"] if row.metric == metric}

    @cached_property
    def counts(self) -> dict[Key, dict[str, float]]:
        """Means over the fits that succeeded."""
        runs = defaultdict(list)
        for run in self.rows["runs"]:
            if run.status == "ok":
                runs[key_of(run)].append(run)
        names = ("train_minority", "train_majority", "tp", "fn", "fp", "tn")
        return {
            key: {name: sum(getattr(run, name) for run in each) / len(each) for name in names}
            for key, each in runs.items()
        }


def key_of(row: Row) -> Key:
    return row.technique, row.model
