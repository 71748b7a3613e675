"""What the checks find, and the message that asks the study to decide."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal

from skewbench.errors import UserError

MOST_EXPLAINED = 30


@dataclass(frozen=True)
class Finding:
    column: str
    kind: Literal["outcome", "entity", "time"]
    key: Literal["drop", "group", "time"]  # the dataset key that is the safe choice
    evidence: str  # completes a sentence that starts with the column's name

    @property
    def sentence(self) -> str:
        return f"{self.column!r} {self.evidence}."

    @property
    def alternative(self) -> str:
        """When the safe choice is not needed, and the key that says so."""
        keep = f"add keep: [{quoted(self.column)}]"
        if self.kind == "outcome":
            return f"if it is known before the outcome, {keep}"
        if self.kind == "time":
            return "if the order of the rows does not matter, add time: false"
        no_group = "; if rows are independent, add group: false" if self.key == "group" else ""
        return f"if it is an ordinary feature, {keep}{no_group}"

    def without_a_split(self) -> "Finding":
        """For a group or a time that leaves too few rows of a class on one side."""
        said = "No split by it has enough of each class, so it is only left out, and the scores"
        return replace(self, key="drop", evidence=f"{self.evidence}. {said} may still be too high")


class UndecidedColumnsError(UserError):
    """The one message for every column that the study has yet to decide."""

    findings: tuple[Finding, ...]
    safe_keys: dict[str, Any]  # to set in the dataset's entry; one time column settles them all


def undecided_columns(
    where: str, findings: list[Finding], dropped: list[int | str]
) -> UndecidedColumnsError:
    lines = [
        f"{where}: these columns could inflate the scores. Decide each in the dataset's entry."
    ]
    for finding in findings[:MOST_EXPLAINED]:
        name = quoted(finding.column)
        safe = f"drop: [{name}]" if finding.key == "drop" else f"{finding.key}: {name}"
        lines += [f"  {finding.sentence}", f"    Add {safe}; or, {finding.alternative}"]
    for key in ("drop", "time"):
        if more := [quoted(f.column) for f in findings[MOST_EXPLAINED:] if f.key == key]:
            lines.append(f"  Likewise, to settle with {key} or keep: {', '.join(more)}")
    lines.append("`skewbench init` writes a study with the first choice for each.")
    error = UndecidedColumnsError("\n".join(lines))
    error.findings, error.safe_keys = tuple(findings), {}
    to_drop = [*dropped, *(finding.column for finding in findings if finding.key == "drop")]
    for each in findings:
        error.safe_keys.setdefault(each.key, to_drop if each.key == "drop" else each.column)
    return error


def quoted(name: str) -> str:
    """The name as it can be pasted into a study."""
    is_word = name.isidentifier() and name.lower() not in ("true", "false", "null")
    return name if is_word else json.dumps(name, ensure_ascii=not name.isprintable())
