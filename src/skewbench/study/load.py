"""Reading a study file's keys, and checking keys against the schema."""

import os
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.constructor import DuplicateKeyError

from skewbench import limits
from skewbench.errors import UserError
from skewbench.study.schema import Study
from skewbench.text import decode


def read_keys(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(f"{path}: no such study file. `skewbench init` writes one.")
    if path.stat().st_size > limits.STUDY_BYTES:
        raise UserError(f"{path}: past the limit of {limits.STUDY_BYTES // 1024} KB for a study.")
    # No-break spaces come with text copied from a web page, and look like the spaces they replace.
    text = decode(path.read_bytes(), str(path)).replace("\u00a0", " ")
    try:
        _check_extent(text, path)
        given = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError) as error:
        raise UserError(_syntax_message(error, path, text)) from None
    if not isinstance(given, dict):
        raise UserError(f"{path}: a study needs the keys name and datasets, as in `name: claims`.")
    return given


def check_study(given: dict[str, Any], where: str) -> Study:
    try:
        study = Study.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] == "missing":
            message = "this key is required; add it"
        elif first["type"] != "value_error":
            message += f", not {str(first['input'])[:60]!r}"
        ending = "" if message.endswith("?") else "."
        parts = (where, _key_path(first["loc"], given), message + ending)
        raise UserError(": ".join(filter(None, parts))) from None
    # Jobs and `verify` get the study as JSON, so the first run must see it that way too.
    return Study.model_validate(study.resolved())


def _key_path(location: tuple[int | str, ...], given: Any) -> str:
    path = ""
    for step in location:
        if isinstance(step, int):
            given = given[step] if isinstance(given, list) else given
            path += f"[{given.get('name', step) if isinstance(given, dict) else step}]"
        elif isinstance(given, dict):
            path, given = f"{path}.{step}", given.get(step)
    return path.lstrip(".")


def _check_extent(text: str, path: Path) -> None:
    """Measure the study as its aliases would expand it, without expanding them."""
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    values = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        values += sizes.get(event.anchor, 1) if isinstance(event, events.AliasEvent) else 1
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = limits.STUDY_VALUES  # an alias to it from inside never ends
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = values - start
        if len(opened) > limits.STUDY_DEPTH or values > limits.STUDY_VALUES:
            raise UserError(
                f"{path}: past the limit of {limits.STUDY_DEPTH} levels of nesting or "
                f"{limits.STUDY_VALUES:,} values. Flatten or split the study."
            )


def _syntax_message(error: Exception, path: Path, text: str) -> str:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"{path}: not valid YAML: {' '.join(str(error).split())}"
    line = [*text.splitlines(), ""][min(mark.line, len(text.splitlines()))]
    mend = "Check the indentation, brackets and quotes there."
    if isinstance(error, DuplicateKeyError):
        mend = "Keep one of the two."
    elif "\t" in line:
        mend = "Indent with spaces, not tabs."
    elif line.startswith("```"):
        mend = "Remove the code fence."
    problem = str(getattr(error, "problem", ""))[:200]
    return f"{path}, line {mark.line + 1}: not valid YAML: {problem}. {mend}"


def with_relative_paths(keys: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Rewrite absolute paths, which would tie a manifest to one machine."""

    def relative(value: Any) -> Any:
        if isinstance(value, list):
            return [relative(item) for item in value]
        if isinstance(value, str) and os.path.isabs(path := os.path.expanduser(value)):
            return os.path.relpath(path, folder)
        return value

    given = deepcopy(dict(keys))
    for section in ("datasets", "models", "techniques"):
        entries = given.get(section)
        for entry in entries if isinstance(entries, list) else [entries]:
            if isinstance(entry, dict):
                for key in entry.keys() & {"path", "test_path", "use", "depends"}:
                    entry[key] = relative(entry[key])
    return given
