"""`skewbench init`: a first study for a data file, and an account of how it was read."""

import io
import os
import re
import shlex
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from skewbench.data.card import Card
from skewbench.data.columns import LEFT_OUT_KINDS
from skewbench.data.formats import read_file
from skewbench.data.prepare import prepare
from skewbench.errors import UserError
from skewbench.study.load import check_study
from skewbench.study.methods import DEFAULT_MODELS, DEFAULT_TECHNIQUES
from skewbench.study.sources import sources_of

_STUDY = """\
# Run this with `skewbench run`. `skewbench list` shows the built-in names.
{name} # the report goes to a folder of this name in reports/
seeds: 5
metric: average_precision # the one that verdicts lead with
# costs: {{false_negative: 20, false_positive: 1}}
datasets:
  - {dataset}
    # drop: [a_column] # any column that is known only after the outcome
    # group: a_column # keeps a patient or customer on one side of the split
    # time: a_column # tests on the latest rows
models: [{models}]
# `none`, the baseline, is always run.
techniques:
  - {techniques}
"""
_MOST_COLUMNS_SHOWN = 100


def start_study(file: Path, target: str, settings: list[str], output: Path) -> str:
    if os.path.lexists(output):
        raise UserError(f"{output} is already there. Move it, or choose another with --output.")
    folder = output.absolute().parent
    name = "_".join(re.findall(r"\w+", file.name.split(".")[0]))[:35] or "study"
    path = Path(os.path.relpath(file, folder)).as_posix()
    entry = {"name": name, "path": path, "target": target} | dict(map(_setting, settings))
    dataset = check_study({"name": name, "datasets": [entry]}, "--set").datasets[0]
    sources_of(dataset, folder)
    if re.fullmatch(r"-?\d+", target) and target not in read_file(file, path, dataset).cells:
        entry["target"] = int(target)
        dataset = dataset.model_copy(update={"target": int(target)})
    card = prepare(dataset, folder).card
    study = _STUDY.format(
        name=_yaml({"name": name}),
        dataset=_yaml(entry).replace("\n", "\n    "),
        models=", ".join(DEFAULT_MODELS),
        techniques="\n  - ".join(DEFAULT_TECHNIQUES),
    )
    output.write_text(study, encoding="utf-8")
    done = f"Wrote {output}. Next: skewbench run {shlex.quote(str(output))}"
    return "\n".join([*_account(card), "", done])


def _setting(pair: str) -> tuple[str, Any]:
    key, _, text = pair.partition("=")
    if key in ("separator", "decimal"):
        return key, text.replace("\\t", "\t")
    try:
        return key, YAML(typ="safe").load(text)
    except YAMLError:
        return key, text


def _yaml(mapping: dict[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 10_000
    yaml.dump(mapping, text)
    return text.getvalue().rstrip("\n")


def _account(card: Card) -> list[str]:
    classes = zip(card.labels, card.class_rows, strict=True)
    lines = [
        f"{card.rows:,} rows: {', '.join(f'{n:,} of {label!r}' for label, n in classes)}. "
        f"The minority is {card.minority_label!r}.",
        "",
    ]
    shown = card.columns[:_MOST_COLUMNS_SHOWN]
    width = min(max(len(column.column) for column in shown), 40)
    for column in shown:
        left_out = column.kind in LEFT_OUT_KINDS
        remarks = [
            "Left out." * left_out,
            f"{column.distinct:,} levels." * (column.kind == "categorical"),
            f"{column.missing:,} missing." * bool(column.missing),
            column.note,
        ]
        said = " ".join(filter(None, remarks))
        lines.append(f"  {column.column:<{width}}  {column.kind:<11}  {said}".rstrip())
    if more := len(card.columns) - len(shown):
        lines.append(f"  and {more:,} more; the report's tables/columns.csv will list all")
    return [*lines, "", *card.notes, *(f"Check: {warning}" for warning in card.warnings)]
