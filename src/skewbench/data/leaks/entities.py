"""People, cards or machines that repeat, so that a random split tests on ones it has met."""

from dataclasses import dataclass, replace

import numpy as np

from skewbench.arrays import Array
from skewbench.data.leaks.clustering import SIGNIFICANCE, clustering_p_value
from skewbench.data.leaks.findings import Finding
from skewbench.data.leaks.keys import Form, form_of
from skewbench.data.leaks.quick_model import Gap, QuickModel
from skewbench.data.parsing.columns import Column
from skewbench.data.parsing.table import row_codes
from skewbench.data.splits.units import group_codes

_MOST_MEASURED = 5  # candidates, as each takes several fits
# How far a random split must raise the ROC AUC. An ordinary category helps a model too, so the
# less a column looks like a key, the more it takes.
_LEAST_GAP = {Form.CATEGORY: 0.16, Form.NUMBER: 0.1, Form.LABEL: 0.07}
_HIGH_AUC, _LEAST_GAP_IF_HIGH = 0.85, 0.05  # a high score has little room to rise
_LEAST_STANDARD_ERRORS = 2.5  # of the gap, so that it is not sampling error
_LEAST_HIDDEN_BY_A_SERIAL = 0.1  # the share of errors, unless labels cluster by its values
_FEWEST_TRAITS, _FEWEST_TRAIT_VALUES = 2, 6  # a number with fewer values is more like a category
_NESTING_SLACK = 1.02  # allows for a few slips in data entry
_MOST_KEYS_AN_OWNER = 5  # on average; with more, the outer column is a category such as a branch


@dataclass(frozen=True)
class Candidate:
    column: Column
    form: Form
    codes: Array
    p_value: float  # of the test that labels cluster by its values


def _is_nested(inner: Array, outer: Array) -> bool:
    """Whether `inner` is nested in `outer`, or nearly, as each card has one customer."""
    return bool(row_codes([inner, outer]).max() <= _NESTING_SLACK * inner.max())


def key_candidates(suspects: list[Column], y: Array) -> list[Candidate]:
    """The likeliest first. Unless a column is plainly a key, labels must cluster by its values."""
    found: list[Candidate] = []
    for column in suspects:
        if (form := form_of(column)) is not None:
            codes = group_codes(column.values)
            p_value = clustering_p_value(y, codes)
            if form >= Form.SERIAL or p_value < SIGNIFICANCE:
                found.append(Candidate(column, form, codes, p_value))
                # Trimmed as it grows, so that memory does not follow the number of columns.
                found = sorted(found, key=lambda c: (-c.form, c.p_value))[:_MOST_MEASURED]
    return found


def find_entities(
    candidates: list[Candidate], features: list[Column], y: Array, groups: Array | None
) -> list[Finding]:
    """The column to group by comes first, unless the study has groups. Others are to be dropped."""
    if groups is not None:
        return _leaks_across_groups(candidates, features, y, groups)
    candidates = [_promoted_by_traits(candidate, features) for candidate in candidates]
    gaps = [(candidate, _gap_from_grouping(candidate, features, y)) for candidate in candidates]
    leaking = [pair for pair in gaps if _leaks(*pair)]
    if not leaking:
        return []
    group = _key_to_group_by(candidates, leaking)
    nested = [(c, gap) for c, gap in leaking if c is not group and _is_nested(c.codes, group.codes)]
    findings = [
        _finding(c, c is group, gap.describe("under a random split", "with its values kept apart"))
        for c, gap in [*(pair for pair in gaps if pair[0] is group), *nested]
    ]
    settled = {finding.column for finding in findings}
    features = [column for column in features if column.name not in settled]
    return findings + _leaks_across_groups([c for c, _ in leaking], features, y, group.codes)


def _key_to_group_by(
    candidates: list[Candidate], leaking: list[tuple[Candidate, Gap]]
) -> Candidate:
    """The surest leaking key, or its owner: grouping by customer keeps each card together too."""
    surest = max(leaking, key=lambda pair: (pair[0].form, pair[1].size))[0]
    owners = [c for c in candidates if c is surest or _is_owner(c, surest)]
    return min(owners, key=lambda c: c.codes.max())


def _leaks_across_groups(
    candidates: list[Candidate], features: list[Column], y: Array, groups: Array
) -> list[Finding]:
    """Keys that raise the score even when each group is kept on one side of the split."""
    findings = []
    for candidate in candidates:
        if _is_nested(candidate.codes, groups):
            continue  # no value of a test row is seen in training
        if candidate.form <= Form.NUMBER and _is_nested(groups, candidate.codes):
            continue  # a trait of the group
        model = QuickModel(y, groups)
        folds, others = model.folds(model.groups), _features_for_new_values(candidate, features)
        key = candidate.codes[model.rows]
        gap = Gap(model.score(others, folds, key), model.score(others, folds))
        if _is_large(candidate, gap):
            measured = gap.describe("with it", "without, although the groups are kept apart")
            findings.append(_finding(candidate, False, measured))
    return findings


def _promoted_by_traits(candidate: Candidate, features: list[Column]) -> Candidate:
    """A trait is a number that is constant within each of the candidate's values. A category may
    have one, such as a price; several, such as age and height, suggest a person.
    """
    numbers = [c for c in features if c.kind == "numeric" and c is not candidate.column]
    numbers = [c for c in numbers if c.distinct >= _FEWEST_TRAIT_VALUES]
    traits = [c for c in numbers if _is_nested(candidate.codes, c.values)]
    if len(traits) < _FEWEST_TRAITS or candidate.form not in (Form.CATEGORY, Form.LABEL):
        return candidate
    return replace(candidate, form=Form.SERIAL if candidate.form == Form.LABEL else Form.LABEL)


def _gap_from_grouping(candidate: Candidate, features: list[Column], y: Array) -> Gap:
    model, others = QuickModel(y, candidate.codes), _features_for_new_values(candidate, features)
    random, apart = model.folds(None), model.folds(model.groups)
    return Gap(model.score(others, random, model.groups), model.score(others, apart))


def _features_for_new_values(candidate: Candidate, features: list[Column]) -> list[Column]:
    """The columns that can say something about a value that the model has not met."""
    may_be_a_quantity = candidate.form <= Form.LABEL and candidate.column.kind != "categorical"
    return [c for c in features if c is not candidate.column or may_be_a_quantity]


def _leaks(candidate: Candidate, gap: Gap) -> bool:
    if candidate.form == Form.KEY:
        return True  # a better model may recognise the person, and intervals must count people
    if candidate.form == Form.SERIAL:
        least = 0 if candidate.p_value < SIGNIFICANCE else _LEAST_HIDDEN_BY_A_SERIAL
        return gap.errors_hidden > least
    return _is_large(candidate, gap)


def _is_large(candidate: Candidate, gap: Gap) -> bool:
    least = _LEAST_GAP[min(candidate.form, Form.LABEL)]
    if candidate.form >= Form.LABEL and gap.safe.auc > _HIGH_AUC:
        least = _LEAST_GAP_IF_HIGH
    return gap.size >= max(least, _LEAST_STANDARD_ERRORS * gap.standard_error)


def _is_owner(outer: Candidate, inner: Candidate) -> bool:
    has_few_each = outer.codes.max() >= inner.codes.max() / _MOST_KEYS_AN_OWNER
    return outer.form >= Form.LABEL and has_few_each and _is_nested(inner.codes, outer.codes)


def _finding(candidate: Candidate, is_group: bool, measured: str) -> Finding:
    column = candidate.column
    rows = np.count_nonzero(~np.isnan(column.values))
    evidence = (
        f"looks like a person, card or machine that repeats ({column.distinct:,} values in "
        f"{rows:,} rows). {measured}"
    )
    return Finding(column.name, "entity", "group" if is_group else "drop", evidence)
