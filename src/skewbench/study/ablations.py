"""The entries of a study that are one technique or model at several settings."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skewbench.study.entries import Estimator
from skewbench.study.schema import Study

DEFAULT, TUNED = "default", "tuned"  # what stands for a value that the study does not give
# Entries may differ in these. With any other difference, the parameters would not explain a row.
_MAY_DIFFER = {
    *("name", "title", "cite", "params", "sweep", "tune"),
    *("models", "datasets", "max_rows", "max_cells"),
}


@dataclass(frozen=True)
class Ablation:
    kind: str  # technique or model
    entry: Estimator  # the one that it is named after
    settings: dict[str, dict[str, str]]  # by name in the tables: the parameters that vary, as text
    reference: str  # the setting that the others are variants of, if there is one

    @property
    def name(self) -> str:
        return self.entry.name


def ablations_of(study: Study) -> Iterator[Ablation]:
    for kind, entries in (("technique", study.techniques), ("model", study.models)):
        for alike in _alike(entries):
            given = {v.name: _parameters(v) for entry in alike for v in entry.swept()}
            varying = [
                parameter
                for parameter in sorted({name for values in given.values() for name in values})
                if len({values.get(parameter, DEFAULT) for values in given.values()}) > 1
            ]
            if varying:
                settings = {
                    name: {parameter: values.get(parameter, DEFAULT) for parameter in varying}
                    for name, values in given.items()
                }
                focus = study.focus_variant if kind == "technique" else None
                reference = focus if focus and focus in settings else _plain(alike, varying)
                owners = (e for e in alike if reference in [v.name for v in e.swept()])
                yield Ablation(kind, next(owners, alike[0]), settings, reference)


def _alike(entries: Sequence[Estimator]) -> list[list[Estimator]]:
    groups: dict[tuple[str, int], list[Estimator]] = {}
    for entry in entries:
        # An object from Python has parameters of its own, which the study does not see.
        own = id(entry.instance.thing) if entry.instance else 0
        groups.setdefault((entry.model_dump_json(exclude=_MAY_DIFFER), own), []).append(entry)
    return list(groups.values())


def _parameters(entry: Estimator) -> dict[str, str]:
    given = {name: _text(value) for name, value in entry.meaning["params"].items()}
    return given | dict.fromkeys(entry.tune, TUNED)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=repr)


def _plain(entries: list[Estimator], varying: list[str]) -> str:
    """The entry that leaves all these parameters alone."""
    plain = (e.name for e in entries if not e.sweep and {*e.params, *e.tune}.isdisjoint(varying))
    return next(plain, "")
