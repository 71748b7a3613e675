"""Which method is set against which."""

from collections.abc import Iterable

from skewbench.study.catalogue.methods import OWN_MODEL, Key
from skewbench.study.schema import Study

UNTREATED = "none"  # the one technique that every study has


def compared_on(study: Study, key: Key) -> str:
    """The model that a method is compared, ranked and shown with.

    That is its own, unless the technique is an ensemble, which uses none of the study's models.
    """
    return study.plain_model(study.method(*key)[0]) if key[1] == OWN_MODEL else key[1]


def threshold_baseline(study: Study) -> list[str]:
    """The first technique that only tunes the threshold, if there is one."""
    return [each.name for each in study.technique_variants() if each.only_moves_threshold][:1]


def baseline_pairs(study: Study, methods: Iterable[Key], *baselines: str) -> list[tuple[Key, Key]]:
    """Each method with each baseline technique on the same model."""
    models, pairs = {key: compared_on(study, key) for key in methods}, []
    for baseline in baselines:
        for key, model in models.items():
            partners = [p for p in ((baseline, model), (baseline, OWN_MODEL)) if p in models]
            if partners and key[0] != baseline:
                pairs.append((key, partners[0]))
    return pairs


def rival_pairs(study: Study, methods: Iterable[Key]) -> list[tuple[Key, Key]]:
    """The study's `focus` with each rival on the same model.

    Its own other settings are no rivals, nor is a constant answer: such wins would flatter it.
    """
    models = {key: compared_on(study, key) for key in methods}
    focus = {model: key for key, model in models.items() if key[0] == study.focus_variant}
    rivals = {
        variant.name
        for entry in study.techniques
        if not entry.is_floor and study.focus_variant not in [each.name for each in entry.swept()]
        for variant in entry.swept()
    }
    # An ensemble meets the focus once, even if the focus was not run on the ensemble's model.
    return [
        (focus.get(model, min(focus.values())), key)
        for key, model in models.items()
        if focus and key[0] in rivals and (model in focus or key[1] == OWN_MODEL)
    ]
