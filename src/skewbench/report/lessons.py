"""What one dataset's numbers teach about accuracy, thresholds and small test sets."""

from statistics import median

from skewbench.report.words import count, number
from skewbench.stats.lookup import Lookup, key_of, method_name
from skewbench.study.methods import OWN_MODEL

_HARDLY = 0.02  # a change in ROC AUC


def lessons(results: Lookup) -> list[str]:
    rows = results.card.test_minority_rows
    one_row = (
        f"The test set has {rows:,} minority rows, so each is worth {100 / rows:.2g} points of "
        "recall."
        if rows > 1
        else "The test set has 1 minority row, so recall is all or nothing."
    )
    return list(filter(None, [_accuracy(results), _trade(results), one_row]))


def _accuracy(results: Lookup) -> str:
    key = ("none", results.main_model)
    if not (accuracy := results.score(key, "accuracy")):
        return ""
    found, missed = results.counts[key]["tp"], results.counts[key]["fn"]
    floor = results.card.majority_accuracy
    return "Accuracy misleads here. " * (found < missed and accuracy.mean > 0.8) + (
        f"The accuracy of {method_name(key)} is {accuracy.mean:.1%}, with {count(found)} of "
        f"{count(found + missed)} minority rows found. Always answering the majority finds none "
        f"and scores {floor:.1%}."
    )


def _trade(results: Lookup) -> str:
    gains = [
        row
        for row in results.rows["gains"]
        if row.metric == "recall"
        and row.gain > 0
        and row.model != OWN_MODEL
        and results.families[row.technique] != "baseline"
    ]
    if len(gains) < 3:
        return ""
    typical = {
        metric: median(gap.difference for row in gains if (gap := results.gap(key_of(row), metric)))
        for metric in ("recall", "precision", "roc_auc")
    }
    share = median(row.from_threshold / row.gain for row in gains)
    said = (
        f"Among the {len(gains)} methods with a higher observed recall than doing nothing, the "
        f"median change is {number(typical['recall'], signed=True)} in recall, "
        f"{number(typical['precision'], signed=True)} in precision and "
        f"{number(typical['roc_auc'], signed=True)} in ROC AUC. The untreated model, made to flag "
        f"as many rows, gets a median {share:.0%} of that gain in recall."
    )
    if typical["precision"] < 0 and abs(typical["roc_auc"]) < _HARDLY and share > 0.5:
        said += (
            " On these rows, recall is bought with precision while ROC AUC hardly moves: most of "
            "the effect is a moved threshold."
        )
    return said
