"""Which of a report's numbers are published, and which are new."""

from skewbench.report.pooled import Pooled
from skewbench.study.published import TOLERANCE
from skewbench.tables.leaderboard_rows import REPRODUCED


class Origins:
    """Of a study with `extends`, as the sentences in leaderboard.txt read them."""

    def __init__(self, pooled: Pooled) -> None:
        results, applied = pooled.results, pooled.techniques
        assert results.study.extends
        self.published, self.tolerance = results.study.extends, TOLERANCE
        self.refitted = sum(len(dataset.of(REPRODUCED)) for dataset in results.datasets)
        sections = {
            "datasets": {dataset.name: dataset.name for dataset in results.datasets},
            "techniques": {n: t for n, t in results.titles.techniques.items() if n in applied},
            "models": results.titles.models,
        }
        self.added: dict[str, list[str]] = {}  # by section, the titles of the added entries
        self.taken: dict[str, int] = {}  # and how many published ones the study takes
        for section, titles in sections.items():
            known = set(getattr(self.published, section))
            self.added[section] = [title for name, title in titles.items() if name not in known]
            self.taken[section] = len(known & titles.keys())
