"""The ways in which a fit ends without predictions, and how each is put to the user."""

import errno
import re

from skewbench.errors import UserError, describe


class NotApplicable(Exception):
    """The technique has no meaning for this model or this data."""


class Unusable(Exception):
    """A sampler or a model returned something that cannot be scored."""


class OutOfResources(Exception):
    """The machine failed, and the same fit may succeed another time."""


_ADVICE = {
    "n_neighbors <= n_samples_fit": "A class has too few training rows for this many neighbours: "
    "lower k_neighbors or n_neighbors, or use random_over.",
    "Not any neigbours belong to the majority": "The classes are too well separated for ADASYN: "
    "use smote.",
    "No samples will be generated": "For one class, ADASYN's share of new rows rounds to 0 at "
    "every row, as that class is nearly as large as the largest: use smote.",
    "No clusters found with sufficient samples": "No cluster is mostly minority: lower "
    "cluster_balance_threshold.",
    "All support vectors are considered as noise": "Every minority support vector lies among the "
    "majority: use smote.",
    "does not support multiclass": "This solver takes two classes only: use lbfgs.",
    "can be a float only when": "With more than two classes, give sampling_strategy as a "
    "mapping from label to rows.",
    "worse than random": "The first boosting round did no better than chance: raise max_depth.",
}
# Stack traces, clock times, addresses and folders would make two runs' tables differ.
_VARYING = re.compile(r"Stack trace:.*|\[\d\d:\d\d:\d\d\] | at 0x[0-9a-f]+|(?<![\w.)])/[^:'\"]*/")
_EXHAUSTED = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE, errno.EAGAIN}
# Libraries in C and on GPUs raise errors of their own, which only a name or a message tells apart.
_EXHAUSTED_IN_WORDS = re.compile(
    r"out[ _-]?of[ _-]?(\w+ )?memory|bad[ _]alloc|alloc_failed|memory ?allocation"
    r"|(cannot|can't|could not|failed to|unable to) allocate"
    r"|(not enough|insufficient) (\w+ )?memory|resource[ _]?exhausted|no space left on device"
    r"|TerminatedWorkerError",  # one of joblib's workers was killed
    re.IGNORECASE,
)


def reason_for(error: BaseException) -> str:
    if isinstance(error, NotApplicable | Unusable | OutOfResources | UserError):
        return str(error)
    advice = [text for symptom, text in _ADVICE.items() if symptom in str(error)]
    return " ".join([*advice[:1], _VARYING.sub("", describe(error)).strip()])


def is_the_machines_fault(error: BaseException) -> bool:
    """Whether memory, disk or time ran out, also where other code has wrapped that error."""
    return any(
        isinstance(each, MemoryError | TimeoutError | OutOfResources)
        or (isinstance(each, OSError) and each.errno in _EXHAUSTED)
        or _EXHAUSTED_IN_WORDS.search(f"{type(each).__name__}: {each}")
        for each in _with_causes(error)
    )


def _with_causes(error: BaseException) -> list[BaseException]:
    found = [error]
    for each in found:
        members = each.exceptions if isinstance(each, BaseExceptionGroup) else ()
        causes = (each.__cause__, each.__context__, *members)
        found += [cause for cause in causes if cause is not None and cause not in found]
    return found
