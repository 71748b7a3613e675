"""Whom the study's `focus` is set against."""

from collections.abc import Sequence

from skewbench.study.catalogue.methods import OWN_MODEL, Key
from skewbench.study.schema import Study


def rival_pairs(study: Study, methods: Sequence[Key]) -> list[tuple[Key, Key]]:
    """The focus with each rival on the same model. Its own other settings are no rivals, and nor
    is a floor that learns nothing: wins over those would flatter it.
    """
    ours = [key for key in methods if key[0] == study.focus_variant]
    if not ours:
        return []
    rivals = {
        variant.name: study.plain_model(variant)
        for entry in study.techniques
        if not entry.is_floor and study.focus_variant not in [each.name for each in entry.swept()]
        for variant in entry.swept()
    }
    focus, _ = study.method(*ours[0])
    by_model = {study.plain_model(focus) if key[1] == OWN_MODEL else key[1]: key for key in ours}
    pairs = []
    for technique, model in methods:
        if technique in rivals and model == OWN_MODEL:
            # It meets the focus once: on the model that it is set against, if the focus has that.
            pairs.append((by_model.get(rivals[technique], min(ours)), (technique, model)))
        elif technique in rivals and model in by_model:
            pairs.append((by_model[model], (technique, model)))
    return pairs
