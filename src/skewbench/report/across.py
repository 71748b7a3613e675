"""What holds across datasets, and the tables that span them."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from skewbench.report.tabulation import Cell, Column, Line, Table, lines_of_text
from skewbench.report.words import count, listed, number, p_value, plural
from skewbench.stats.lookup import Lookup, technique_families
from skewbench.stats.rank_tests import FEWEST_DATASETS
from skewbench.study.metrics import METRICS
from skewbench.study.schema import Study


def across_sentences(study: Study, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    if len(study.datasets) < FEWEST_DATASETS:
        return [
            f"{len(study.datasets)} datasets are too few for a test across datasets, which needs "
            f"{FEWEST_DATASETS}. The ranks only describe them."
        ]
    ranks, tests = (
        tables[name][tables[name].metric == study.metric] for name in ("ranks", "friedman")
    )
    sentences = []
    for test in tests.itertuples():
        rows = ranks[ranks.among == test.among].sort_values("mean_rank", kind="stable")
        sentences.append(
            f"With {test.among}, {_against_nothing(study, rows)}. The best mean rank is "
            f"{rows.mean_rank.iloc[0]:.1f} of {test.methods:.0f}, from {rows.technique.iloc[0]} "
            f"(Iman-Davenport p {'' if test.p_value < 0.001 else '= '}{p_value(test.p_value)})."
        )
    return sentences


def _against_nothing(study: Study, rows: pd.DataFrame) -> str:
    datasets, alpha = int(rows.datasets.iloc[0]), 1 - study.level
    # Holm's p for a technique that wins on every dataset.
    if (len(rows) - 1) * 2.0 ** (1 - datasets) >= alpha:
        return (
            f"{datasets} datasets are too few to tell any of {plural(len(rows) - 1, 'technique')} "
            "from doing nothing across them"
        )
    shown = rows[rows.p_value < alpha]
    better = list(shown[shown.ranks_for > shown.ranks_against].technique)
    worse = int((shown.ranks_for < shown.ranks_against).sum())
    gain = "no technique is shown to beat"
    if better:
        gain = f"{listed(better)} {'beats' if len(better) == 1 else 'beat'}"
    return (
        f"{gain} doing nothing on {METRICS[study.metric].title} across the {datasets} datasets, "
        f"and {worse or 'no technique'} {'are' if worse > 1 else 'is'} shown to be worse"
    )


def ranks_table(study: Study, ranks: pd.DataFrame) -> Table:
    families = technique_families(study)
    rows = ranks[ranks.metric == study.metric].sort_values(["among", "mean_rank"], kind="stable")
    tested = rows.p_value.notna().any()
    titles = ["Mean rank", "Wins", "Ties", "Losses", "Failed", *["p (Holm)"] * int(tested)]
    lines = [
        Line(
            [
                Cell(row.technique),
                Cell(row.among),
                Cell(number(row.mean_rank, 2)),
                *(Cell(count(n)) for n in (row.wins, row.ties, row.losses, row.failed)),
                *[Cell(p_value(row.p_value))] * int(tested),
            ],
            families[row.technique],
            row.among,
        )
        for row in rows.itertuples()
    ]
    columns = [Column("Technique", is_text=True), Column("Ranked with", is_text=True)]
    return Table(
        f"Ranks on {METRICS[study.metric].title} across datasets",
        columns + list(map(Column, titles)),
        lines,
        "Wins, ties and losses compare means with those of none. A method with a failed fit ranks "
        "last and loses. A technique that does not apply to every dataset is not ranked.",
    )


def datasets_table(datasets: list[Lookup]) -> Table:
    names = (
        "rows",
        "minority_rows",
        "numeric_features",
        "categorical_features",
        "test_rows",
        "test_minority_rows",
    )
    titles = ("Rows", "Minority", "Numeric", "Categorical", "Test rows", "Test minority")
    lines = [
        Line([Cell(d.name), *(Cell(count(getattr(d.card, name))) for name in names)])
        for d in datasets
    ]
    return Table("Datasets", [Column("Dataset", is_text=True), *map(Column, titles)], lines)


def failure_tables(datasets: list[Lookup]) -> list[Table]:
    """Fits that did not succeed, and fits that did but need a remark."""
    made = []
    for title, status in (
        ("Failed fits", "failed"),
        ("Not applicable", "not_applicable"),
        ("Notes on fits", "ok"),
    ):
        rows = []
        for results in datasets:
            runs = [run for run in results.rows["runs"] if run.status == status and run.reason]
            for reason, fits in Counter(run.reason for run in runs).items():
                same = [run for run in runs if run.reason == reason]
                techniques, models = (
                    listed(sorted({getattr(r, n) for r in same})) for n in ("technique", "model")
                )
                rows.append([results.name, techniques, models, plural(fits, "fit"), reason])
        if rows:
            made.append(
                lines_of_text(title, ["Dataset", "Techniques", "Models", "Fits", "Reason"], rows)
            )
    return made
