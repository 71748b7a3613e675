"""The answer for one dataset. Every claim of a difference rests on a verdict in the tables."""

import math
from collections import Counter
from dataclasses import dataclass

from skewbench.fitting.records import Key
from skewbench.report.words import decimals, listed, number, plural, span
from skewbench.stats.lookup import Lookup, Row, key_of, method_name
from skewbench.study.metrics import METRICS, leading


@dataclass(frozen=True)
class Answer:
    headline: str
    sentences: list[str]


def answer(results: Lookup) -> Answer:
    standings = results.standings(results.lead)
    best = next((key for key, standing in standings.items() if standing == "best"), None)
    if best is None:
        headline = f"No verdict: no method has {METRICS[results.lead].title} from all of its fits."
        return Answer(headline, list(filter(None, [_failures(results)])))
    treated = [key for key in results.methods if results.gap(key, results.lead)]
    treated = [key for key in treated if results.techniques[key[0]].use != "always_majority"]
    leader = best if best in treated else results.top(treated, results.lead)
    sentences = [
        _best(results, best, standings),
        _against_nothing(results),
        _against_threshold(results),
        leader and _price(results, leader),
        leader and _rows_needed(results, _in_doubt(results, leader, treated)),
        _failures(results),
    ]
    return Answer(_headline(results, best, standings), list(filter(None, sentences)))


def _headline(results: Lookup, best: Key, standings: dict[Key, str]) -> str:
    tally, title = Counter(standings.values()), METRICS[results.lead].title
    if not tally["tied"] and not tally["behind"]:
        return f"No verdict: only {method_name(best)} has {title} from all of its fits."
    if not tally["tied"]:
        scope = " among the methods that could be compared" * bool(tally["unranked"])
        return f"{method_name(best)} is the clear winner on {title}{scope}."
    plain = [key for key in results.methods if key[0] == "none"]
    if best in plain:
        return f"Doing nothing with {best[1]} has the best {title}, but is no clear winner."
    if close := results.top([key for key in plain if standings[key] == "tied"], results.lead):
        return (
            f"No clear winner on {title}: {method_name(best)} leads, but cannot be told from "
            f"doing nothing with {close[1]}."
        )
    if all(standings[key] == "behind" for key in plain):
        return f"{method_name(best)} leads on {title}, and doing nothing is behind it."
    return f"{method_name(best)} leads on {title}, with no clear winner."


def _best(results: Lookup, best: Key, standings: dict[Key, str]) -> str:
    score, places = results.score(best, results.lead), decimals(results, results.lead)
    assert score
    said = (
        f"The best {METRICS[results.lead].title} is {number(score.mean, places)} "
        f"({span(score.low, score.high, places)}), from {method_name(best)}."
    )
    rows = [row for row in results.rows["best"] if row.metric == results.lead]
    tied = sorted((r for r in rows if r.standing == "tied"), key=lambda r: abs(r.difference))
    others = sum(standing in ("tied", "behind") for standing in standings.values())
    if tied:
        names = listed([method_name(key_of(row)) for row in tied], 3)
        share = f"{len(tied)} of {plural(others, 'other method')}"
        return f"{said} {share} cannot be told from it: {names}."
    return f"{said} It is ahead of {plural(others, 'other method')}." if others else said


def difference(results: Lookup, gap: Row) -> str:
    places = decimals(results, gap.metric)
    return f"{number(gap.difference, places, signed=True)} ({span(gap.low, gap.high, places)})"


def _tally(results: Lookup, gaps: list[Row], baseline: str) -> str:
    verdicts = Counter(gap.verdict for gap in gaps)
    title, direction = METRICS[gaps[0].metric].title, METRICS[gaps[0].metric].direction
    rest = listed([f"{verdicts[v]} {v}" for v in ("worse", "equivalent", "unclear") if verdicts[v]])
    rest = f" ({rest})" if rest else ""
    if not verdicts["better"]:
        return f"On {title}, no method is shown to beat {baseline}{rest}."
    top = max(
        (gap for gap in gaps if gap.verdict == "better"), key=lambda g: g.difference * direction
    )
    return (
        f"On {title}, {verdicts['better']} of {plural(len(gaps), 'method')} "
        f"{'beats' if verdicts['better'] == 1 else 'beat'} {baseline}{rest}; the largest gain is "
        f"{difference(results, top)}, from {method_name(key_of(top))}."
    )


def _against_nothing(results: Lookup) -> str:
    gaps = [gap for key in results.methods if (gap := results.gap(key, results.lead))]
    if not gaps:
        return "No technique could be compared with doing nothing."
    return _tally(results, gaps, "doing nothing with the same model")


def _against_threshold(results: Lookup) -> str:
    gaps = [
        row
        for row in results.rows["beyond_threshold"]
        if row.technique != "none" and not math.isnan(row.difference)
    ]
    if gaps:
        return _tally(results, gaps, "just moving the threshold")
    if any(technique.use == "tuned_threshold" for technique in results.study.techniques):
        return "No technique could be compared with just moving the threshold."
    return "Add tuned_threshold to see whether anything beats just moving the threshold."


def _price(results: Lookup, leader: Key) -> str:
    changes = [
        f"{METRICS[metric].title} by {difference(results, gap)[:-1]}; {gap.verdict})"
        for metric in (
            *(leading(m, len(results.card.labels)) for m in ("recall", "precision")),
            "brier",
        )
        if (gap := results.gap(leader, metric))
    ]
    said = f"The leading treatment, {method_name(leader)}, changes {listed(changes)}."
    if risk := results.score(leader, "mean_predicted"):
        counts = results.counts[leader]
        share = (counts["tp"] + counts["fn"]) / results.card.test_rows
        said += (
            f" Its mean predicted risk is {100 * risk.mean:.3g}%, where {100 * share:.3g}% is true."
        )
    return said


def _in_doubt(results: Lookup, leader: Key, treated: list[Key]) -> Key:
    """A leader that equals doing nothing, as a moved threshold can, does not settle the others."""
    verdicts = {key: gap.verdict for key in treated if (gap := results.gap(key, results.lead))}
    if verdicts[leader] != "equivalent":
        return leader
    unclear = [key for key in treated if verdicts[key] == "unclear"]
    return results.top(unclear, results.lead) or leader


def _rows_needed(results: Lookup, leader: Key) -> str:
    gap, rows = results.gap(leader, results.lead), results.card.test_minority_rows
    if not gap or gap.verdict != "unclear":
        return ""
    reach = span(gap.adjusted_low, gap.adjusted_high, decimals(results, results.lead))
    said = (
        f"With {plural(rows, 'minority row')}, the test set is too small to tell "
        f"{method_name(leader)} from doing nothing: allowing for the number of comparisons, the "
        f"difference could be {reach}."
    )
    # It is settled once the interval leaves out zero, or fits inside the margin.
    size, sides = (
        abs(gap.difference),
        (gap.difference - gap.adjusted_low, gap.adjusted_high - gap.difference),
    )
    inward, outward = sides if gap.difference > 0 else sides[::-1]
    shrinks = [
        side / room for side, room in ((inward, size), (outward, gap.margin - size)) if room > 0
    ]
    if not shrinks:
        return said
    needed = rows * max(min(shrinks) ** 2, 1.5)
    rounded = round(needed, 1 - math.floor(math.log10(needed)))
    return f"{said} Roughly {rounded:,.0f} minority test rows would settle it, if the scores held."


def _failures(results: Lookup) -> str:
    statuses = Counter(run.status for run in results.rows["runs"])
    if not statuses["failed"]:
        return ""
    return (
        f"{statuses['failed']} of {plural(statuses['failed'] + statuses['ok'], 'fit')} failed. "
        "A method with a failed fit gets no verdict; the reasons are under Failures and notes."
    )
