"""Fingerprints of all that decides a fit, apart from its rows and its seed."""

import sys
from pathlib import Path
from typing import Any

from skewbench.files import fingerprint
from skewbench.study.metrics import METRICS
from skewbench.study.schema import Estimator, Model, Study, Technique
from skewbench.study.sources import NUMERICAL, code_key, sources_of, versions


class FitKeys:
    def __init__(self, study: Study, folder: Path) -> None:
        self.study, self.folder = study, folder
        self.known: dict[tuple[type, str], Any] = {}
        self.environment = (
            code_key(
                "fitting", "data/splits.py", "data/prepared.py", "study/plugins.py", "arrays.py"
            ),
            versions(*NUMERICAL.values()),
            sys.version_info[:2],
        )

    def of(self, technique: Technique, model: Model | None) -> str:
        aims = []
        if technique.tune or (model and model.tune):
            aims.append(self._aim(self.study.metric))
        if technique.moves_threshold:
            aims.append(self._aim(self.study.decision_metric))
        entries = self._entry(technique), model and self._entry(model)
        flags = technique.calibrate, technique.moves_threshold
        return fingerprint(self.environment, entries, flags, aims)

    def _entry(self, entry: Estimator) -> Any:
        key = type(entry), entry.name
        if key not in self.known:
            self.known[key] = entry.meaning, entry.tune, sources_of(entry, self.folder)
        return self.known[key]

    def _aim(self, metric: str) -> Any:
        about, study = METRICS[metric], self.study
        setting = study.model_dump(include={about.setting})
        return metric, about.direction, setting, study.capacity, code_key("metrics")
