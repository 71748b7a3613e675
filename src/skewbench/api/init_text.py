"""The text of the study that `skewbench init` writes."""

import io
from typing import Any

from ruamel.yaml import YAML

from skewbench.data.leaks.findings import MOST_EXPLAINED, Finding, quoted
from skewbench.study.catalogue.methods import DEFAULT_MODELS, DEFAULT_TECHNIQUES

_STUDY = """\
# Run this with `skewbench run`. `skewbench list` shows the built-in names.
{name} # the report goes to a folder of this name in reports/
{effort}
metric: average_precision # the one that verdicts lead with
# costs: {{false_negative: 20, false_positive: 1}}
# learning_curve: {{minority_rows: [20, 50]}} # would more data help?
datasets:
  - {dataset}
models: [{models}]
# `none`, the baseline, is always run.
techniques:
  - {techniques}
"""
_SPLIT_REASONS = {
    "folds": "# Folds, as one split would test too few minority rows.",
    "test_size": "# A larger test set, as the usual one would hold too few minority rows.",
    "groups": "# Known groups are tested too, as keeping them apart would waste many rows. So the "
    "scores are not for new ones alone. For that, or with time: false, remove groups.",
    "seed": "# With this draw of the groups, at least half of the latest rows are tested.",
}
_HINTS = {
    "drop": "# drop: [a_column] # any column that is known only after the outcome",
    "group": "# group: a_column # keeps a patient or customer on one side of the split",
    "time": "# time: a_column # tests on the latest rows",
}


def study_text(
    name: str, entry: dict[str, Any], choices: list[Finding], split: dict[str, Any]
) -> str:
    chosen = {choice.key for choice in choices}
    dataset = [
        *_yaml({key: value for key, value in entry.items() if key not in chosen}).split("\n"),
        *choice_lines(entry, choices),
        *(hint for key, hint in _HINTS.items() if key not in entry),
    ]
    # With folds, a further seed narrows an interval less than a further fold does. But two
    # seeds say so little of their own spread that they can widen it several times.
    effort = ["seeds: 3" if "folds" in split else "seeds: 5", *split_lines(split)]
    return _STUDY.format(
        name=_yaml({"name": name}),
        effort="\n".join(effort),
        dataset="\n    ".join(dataset),
        models=", ".join(DEFAULT_MODELS),
        techniques="\n  - ".join(DEFAULT_TECHNIQUES),
    )


def split_lines(split: dict[str, Any]) -> list[str]:
    if not split:
        return []
    settings = ", ".join(f"{key}: {value}" for key, value in split.items())
    return [*(_SPLIT_REASONS[key] for key in split), f"split: {{{settings}}}"]


def choice_lines(entry: dict[str, Any], choices: list[Finding]) -> list[str]:
    """Each key that was chosen, under comments with its evidence and the way to undo it."""
    lines = []
    for key in _HINTS:
        made = [choice for choice in choices if choice.key == key]
        for choice in made[:MOST_EXPLAINED]:
            lines.append(f"# {choice.sentence}")
            lines.append(f"#   To undo, remove it below. Then, {choice.alternative}")
        if len(made) > MOST_EXPLAINED:
            lines.append(f"# Likewise {len(made) - MOST_EXPLAINED:,} more.")
        if made and key == "drop":
            names = [quoted(c) if isinstance(c, str) else str(c) for c in entry[key]]
            lines.append(f"drop: [{', '.join(names)}]")
        elif made:
            lines.append(f"{key}: {quoted(entry[key])}")
    return lines


def _yaml(mapping: dict[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 10_000
    yaml.dump(mapping, text)
    return text.getvalue().rstrip("\n")
