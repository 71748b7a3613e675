"""What the terminal says of the fits that failed."""

from collections import Counter

import pandas as pd

from skewbench.study.catalogue.methods import OWN_MODEL

_MOST_REASONS = 5


def failure_lines(runs: pd.DataFrame) -> list[str]:
    runs = runs[runs.origin != "published"]
    failed = runs[runs.status == "failed"]
    if failed.empty:
        return []
    attempted = int((runs.status != "not_applicable").sum())
    lines = [f"{len(failed):,} of {attempted:,} fits failed:"]
    reasons = Counter(failed.reason)
    for reason, count in reasons.most_common(_MOST_REASONS):
        rows = failed[failed.reason == reason]
        where = _few(rows.technique)
        if models := _few(rows.model[rows.model != OWN_MODEL]):
            where += f" with {models}"
        lines.append(f"  {count:,} of {where} on {_few(rows.dataset)}: {reason}")
    if len(reasons) > _MOST_REASONS:
        lines.append("  The other reasons are in tables/runs.csv.")
    return lines


def _few(values: "pd.Series[str]") -> str:
    names = sorted(set(values))
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} others"
