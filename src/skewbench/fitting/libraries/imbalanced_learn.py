"""The samplers and ensembles of imbalanced-learn that need more than its conventions."""

from typing import Any

import numpy as np
from imblearn.combine import SMOTEENN
from imblearn.ensemble import RUSBoostClassifier
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC
from imblearn.under_sampling import EditedNearestNeighbours, TomekLinks
from sklearn.tree import DecisionTreeClassifier

from skewbench.fitting.encoding import Encoder
from skewbench.fitting.failures import NotApplicable
from skewbench.fitting.quirks import Quirks
from skewbench.fitting.records import Note, ignored
from skewbench.fitting.samplers.lean_smote import LeanSMOTEN, LeanSMOTENC
from skewbench.fitting.samplers.resampling import Sample, run_sampler

STORED_TYPES = (
    "imblearn.ensemble._bagging.BalancedBaggingClassifier",
    "imblearn.ensemble._easy_ensemble.EasyEnsembleClassifier",
    "imblearn.ensemble._forest.BalancedRandomForestClassifier",
    "imblearn.ensemble._weight_boosting.RUSBoostClassifier",
    "imblearn.pipeline.Pipeline",
    "imblearn.under_sampling._prototype_selection._random_under_sampler.RandomUnderSampler",
)
_SLOW_MINORITY_ROWS = 5000


class Smote(Quirks):
    """Whichever of the three is named, the one that suits the columns runs."""

    serves = ("imblearn:SMOTE", "imblearn:SMOTENC", "imblearn:SMOTEN")

    def missing_arguments(self) -> dict[str, Any]:
        return {"categorical_features": "auto"} if self.thing is SMOTENC else {}

    def resample(self, before: Sample, encoder: Encoder) -> Sample | None:
        if type(self.thing) in (SMOTENC, SMOTEN) and not encoder.blocks:
            raise NotApplicable("This dataset has no categorical columns: use smote.")
        if type(self.thing) is SMOTEN and encoder.n_numbers_:
            raise NotApplicable("This dataset has numeric columns: use smote.")
        return _categorical_smote(self.thing, before, encoder)


class SmoteThenCleaning(Quirks):
    serves = ("imblearn:SMOTETomek", "imblearn:SMOTEENN")

    def resample(self, before: Sample, encoder: Encoder) -> Sample | None:
        if self.is_subclass:
            return None
        both = self.thing
        usual = SMOTE(sampling_strategy=both.sampling_strategy, random_state=both.random_state)
        if not (made := _categorical_smote(both.smote or usual, before, encoder)):
            return None
        if isinstance(both, SMOTEENN):
            cleaner = both.enn or EditedNearestNeighbours(sampling_strategy="all")
        else:
            cleaner = both.tomek or TomekLinks(sampling_strategy="all")
        cleaned = run_sampler(cleaner, made)
        return Sample(cleaned.X, cleaned.y, made.notes)


class SmoteAtTheBorder(Quirks):
    serves = ("imblearn:SVMSMOTE", "imblearn:BorderlineSMOTE")

    def sampling_notes(self, before: Sample, after: Sample) -> list[Note]:
        asked, made = sum(self.thing.sampling_strategy_.values()), len(after.y) - len(before.y)
        said = f"The sampler made {made} of the {asked} rows asked for."
        return [Note("underfilled", said)] if made < 0.95 * asked else []


def _categorical_smote(given: Any, before: Sample, encoder: Encoder) -> Sample | None:
    if not encoder.blocks or type(given) not in (SMOTE, SMOTENC, SMOTEN):
        return None
    params, notes = given.get_params(deep=False), []
    if params.pop("categorical_features", "auto") != "auto":
        why = "the dataset's own categorical columns are used, which its key categorical sets"
        notes.append(ignored("categorical_features", why))
    numbers = encoder.n_numbers_
    positions = list(range(numbers, numbers + len(encoder.blocks)))
    smote = LeanSMOTENC(positions, **params) if numbers else LeanSMOTEN(**params)
    made = run_sampler(smote, Sample(encoder.compact(before.X), before.y))
    said = f"{'SMOTENC' if numbers else 'SMOTEN'} was used for categorical columns."
    if np.bincount(before.y).min() > _SLOW_MINORITY_ROWS:
        said += " Its time grows with the square of the minority rows."
    return Sample(encoder.expand(made.X), made.y, (Note("categorical_smote", said), *notes))


def rus_boost(
    max_depth: int | None,
    learning_rate: float,
    n_estimators: int = 50,
    sampling_strategy: Any = "auto",
    replacement: bool = False,
) -> RUSBoostClassifier:
    return RUSBoostClassifier(
        DecisionTreeClassifier(max_depth=max_depth),
        n_estimators=n_estimators,
        learning_rate=learning_rate,
        sampling_strategy=sampling_strategy,
        replacement=replacement,
    )
