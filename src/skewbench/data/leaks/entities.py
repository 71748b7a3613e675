"""People, cards or machines that repeat, so that a random split tests on ones it has met."""

from dataclasses import dataclass, replace

import numpy as np

from skewbench.arrays import Array
from skewbench.data.leaks.clustering import BY_CHANCE, clustering_p_value
from skewbench.data.leaks.findings import Finding
from skewbench.data.leaks.keys import Form, form_of
from skewbench.data.leaks.quick_model import Gap, QuickModel
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.table import row_codes
from skewbench.data.splits.units import group_codes

_MOST_MEASURED = 5
# How far a random split must raise the ROC AUC. An ordinary category helps a model too, so the
# less a column looks like a key, the more it takes.
_LEAST_GAP = {Form.CATEGORY: 0.16, Form.NUMBER: 0.1, Form.LABEL: 0.07}
_LEAST_HIDDEN_BY_A_SERIAL = 0.1  # of the errors; or any at all, where labels go by its values
_FEWEST_TRAITS = 2


@dataclass(frozen=True)
class Candidate:
    column: Column
    form: Form
    codes: Array
    p_value: float


def _lies_within(inner: Array, outer: Array) -> bool:
    """Whether nearly each inner code has one outer value, as a card has one customer."""
    return bool(row_codes([inner, outer]).max() <= 1.02 * inner.max())


def key_candidates(suspects: list[Column], y: Array) -> list[Candidate]:
    """The likeliest first. A column that is no plain key must have labels that go by its values."""
    found: list[Candidate] = []
    for column in suspects:
        if (form := form_of(column)) is not None:
            codes = group_codes(column.values)
            p_value = clustering_p_value(y, codes)
            if form >= Form.SERIAL or p_value < BY_CHANCE:
                found.append(Candidate(column, form, codes, p_value))
                # Trimmed as it grows, so that memory does not follow the number of columns.
                found = sorted(found, key=lambda c: (-c.form, c.p_value))[:_MOST_MEASURED]
    return found


def find_entities(
    candidates: list[Candidate], features: list[Column], y: Array, groups: Array | None
) -> list[Finding]:
    """The column to group by comes first, unless the study has groups. Others are to be dropped."""
    findings = []
    if groups is None:
        candidates = [_weighed_by_traits(candidate, features) for candidate in candidates]
        gaps = [(candidate, _grouping(candidate, features, y)) for candidate in candidates]
        leaking = [pair for pair in gaps if _leaks(*pair)]
        if not leaking:
            return []
        main = max(leaking, key=lambda pair: (pair[0].form, pair[1].size))[0]
        # Grouping by customer keeps each card on one side too.
        owners = [c for c in candidates if c is main or _is_owner(c, main)]
        main = min(owners, key=lambda c: c.codes.max())
        for candidate, gap in gaps:
            is_inner = _leaks(candidate, gap) and _lies_within(candidate.codes, main.codes)
            if candidate is main or is_inner:
                measured = gap.describe("under a random split", "with its values kept apart")
                findings.append(_finding(candidate, candidate is main, measured))
        findings.sort(key=lambda finding: finding.key != "group")
        candidates = [c for c, _ in leaking if not _lies_within(c.codes, main.codes)]
        settled = {finding.column for finding in findings}
        features, groups = [c for c in features if c.name not in settled], main.codes
    for candidate in candidates:
        if _lies_within(candidate.codes, groups):
            continue  # no tested value has been met
        if candidate.form <= Form.NUMBER and _lies_within(groups, candidate.codes):
            continue  # a trait of the group
        model = QuickModel(y, groups)
        folds, others = model.folds(model.groups), _as_new(candidate, features)
        gap = Gap(
            model.score(others, folds, candidate.codes[model.rows]), model.score(others, folds)
        )
        if _is_large(candidate, gap):
            measured = gap.describe("with it", "without, although the groups are kept apart")
            findings.append(_finding(candidate, False, measured))
    return findings


def _weighed_by_traits(candidate: Candidate, features: list[Column]) -> Candidate:
    """A category may have a price. It takes a person to have both an age and a height."""
    measured = [c for c in features if c.kind == "numeric" and c is not candidate.column]
    traits = [c for c in measured if c.distinct > 5 and _lies_within(candidate.codes, c.values)]
    if len(traits) < _FEWEST_TRAITS or candidate.form not in (Form.CATEGORY, Form.LABEL):
        return candidate
    return replace(candidate, form=Form.SERIAL if candidate.form == Form.LABEL else Form.LABEL)


def _grouping(candidate: Candidate, features: list[Column], y: Array) -> Gap:
    model, others = QuickModel(y, candidate.codes), _as_new(candidate, features)
    return Gap(
        model.score(others, model.folds(None), model.groups),
        model.score(others, model.folds(model.groups)),
    )


def _as_new(candidate: Candidate, features: list[Column]) -> list[Column]:
    """The columns that can say something about a value that the model has not met."""
    may_be_a_quantity = candidate.form <= Form.LABEL and candidate.column.kind != "categorical"
    return [c for c in features if c is not candidate.column or may_be_a_quantity]


def _leaks(candidate: Candidate, gap: Gap) -> bool:
    if candidate.form == Form.KEY:
        return True  # a better model may recognise the person, and intervals must count people
    if candidate.form == Form.SERIAL:
        return gap.errors_hidden > (
            0 if candidate.p_value < BY_CHANCE else _LEAST_HIDDEN_BY_A_SERIAL
        )
    return _is_large(candidate, gap)


def _is_large(candidate: Candidate, gap: Gap) -> bool:
    least = _LEAST_GAP[min(candidate.form, Form.LABEL)]
    if candidate.form >= Form.LABEL and gap.safe.auc > 0.85:
        least = 0.05  # there is little room above
    return gap.size >= max(least, 2.5 * gap.standard_error)


def _is_owner(outer: Candidate, inner: Candidate) -> bool:
    has_few_each = outer.codes.max() >= inner.codes.max() / 5
    return outer.form >= Form.LABEL and has_few_each and _lies_within(inner.codes, outer.codes)


def _finding(candidate: Candidate, is_group: bool, measured: str) -> Finding:
    column = candidate.column
    rows = np.count_nonzero(~np.isnan(column.values))
    evidence = (
        f"looks like a person, card or machine that repeats ({column.distinct:,} values in "
        f"{rows:,} rows). {measured}"
    )
    return Finding(column.name, "entity", "group" if is_group else "drop", evidence)
