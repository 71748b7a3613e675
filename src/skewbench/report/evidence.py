"""The card and the tables of one dataset."""

from collections import defaultdict
from collections.abc import Sequence

from skewbench.data.columns import LEFT_OUT_KINDS
from skewbench.figures.palette import VERDICT_SIGNS
from skewbench.fitting.records import Key
from skewbench.report.tabulation import Cell, Column, Line, Table, lines_of_text
from skewbench.report.words import capital, count, decimals, listed, number, span
from skewbench.stats.lookup import Lookup, Row, key_of
from skewbench.study.datasets import REAL
from skewbench.study.metrics import METRICS, leading
from skewbench.study.schema import Study

_METHOD = [Column("Technique", is_text=True), Column("Model", is_text=True)]
_MOST_COLUMNS_LISTED = 60


def shown_metrics(study: Study) -> list[str]:
    return [n for n in METRICS if not n.startswith("macro_") and (n != "cost" or study.costs)]


def card(results: Lookup) -> list[tuple[str, str]]:
    facts = results.card
    use = next(entry.use for entry in results.study.datasets if entry.name == results.name)
    classes = [
        f"{n:,} of class {label}" for label, n in zip(facts.labels, facts.class_rows, strict=True)
    ]
    share = 100 * facts.minority_rows / facts.rows
    lines = {
        "Rows": f"{facts.rows:,}: {listed(classes)}",
        "Minority": f"{facts.minority_label}, {share:.3g}% of the rows",
        "Split": f"{capital(facts.split)}: {facts.train_rows:,} rows to train and "
        f"{facts.test_rows:,} to test, {facts.test_minority_rows:,} of them minority",
        "Columns": f"{facts.numeric_features:,} numeric and {facts.categorical_features:,} "
        f"categorical, with {facts.missing_cells:,} missing cells",
        "Left out": listed(
            [f"{c.column} ({c.kind})" for c in facts.columns if c.kind in LEFT_OUT_KINDS],
            12,
        ),
        "Always the majority": f"{facts.majority_accuracy:.1%} accuracy",
        "Notes": " ".join(facts.notes),
        "Source": f"{REAL[use].about} From {REAL[use].source}." if use in REAL else "",
    }
    return [(name, text) for name, text in lines.items() if text]


def dataset_tables(results: Lookup) -> list[Table]:
    """The comparison first."""
    others = [_counts(results), _by_class(results), _gains(results), _columns(results)]
    return [comparison(results), *(table for table in others if table.lines)]


def _line(results: Lookup, key: Key, cells: Sequence[Cell]) -> Line:
    return Line([Cell(key[0]), Cell(key[1]), *cells], results.families[key[0]], results.among(key))


def _verdict(verdict: str) -> Cell:
    return Cell(
        f"{VERDICT_SIGNS[verdict]} {verdict}" if verdict in ("better", "worse") else verdict,
        verdict=verdict,
    )


def _score(row: Row | None, places: int = 3) -> Cell:
    return Cell(number(row.mean, places), span(row.low, row.high, places)) if row else Cell()


def comparison(results: Lookup) -> Table:
    study = results.study
    columns, cells = list(_METHOD), defaultdict(list)

    def add(column: Column, made: Sequence[Cell]) -> None:
        columns.append(column)
        for key, cell in zip(results.methods, made, strict=True):
            cells[key].append(cell)

    for name in shown_metrics(study):
        metric = leading(name, len(results.card.labels))
        places, about = decimals(results, metric), METRICS[metric]
        scores = [results.score(key, metric) for key in results.methods]
        add(Column(capital(about.title), metric=name), [_score(row, places) for row in scores])
        for baseline in study.all_baselines if about.direction else ():
            gaps = [results.gap(key, metric, baseline) for key in results.methods]
            add(
                Column(f"Against {baseline}", metric=name),
                [
                    Cell(number(g.difference, places, True), span(g.low, g.high, places))
                    if g
                    else Cell()
                    for g in gaps
                ],
            )
            add(Column("Verdict", True, name), [_verdict(g.verdict) if g else Cell() for g in gaps])
        if standings := results.standings(metric):
            add(
                Column("Standing", True, name, on_paper=False),
                [Cell(standings[key]) for key in results.methods],
            )
        if len(study.seeds) > 1:
            across = [
                Cell(span(row.seed_low, row.seed_high, places) if row else "") for row in scores
            ]
            add(Column("Seeds alone", metric=name, on_paper=False), across)
    done = {key_of(row): row for row in results.rows["summary"] if row.metric == "accuracy"}
    if any(done[key].runs_ok < done[key].runs for key in results.methods):
        add(
            Column("Fits ok"),
            [Cell(f"{done[key].runs_ok:.0f} of {done[key].runs:.0f}") for key in results.methods],
        )
    own = dict.fromkeys(
        results.among(key) for key in results.methods if key[1] != results.among(key)
    )
    note = (
        f"Means with {100 * study.level:g}% intervals over test rows and seeds. Differences are "
        "paired, and verdicts allow for the number of comparisons."
    ) + f" Techniques with their own model are set against {listed(list(own))}." * bool(own)
    return Table(
        "Scores and verdicts", columns, [_line(results, k, cells[k]) for k in results.methods], note
    )


def _counts(results: Lookup) -> Table:
    titles = (
        "Minority trained on",
        "Others trained on",
        "Found",
        "Missed",
        "False alarms",
        "Rightly passed",
    )
    lines = [
        _line(results, key, [Cell(count(value)) for value in results.counts[key].values()])
        for key in results.methods
        if key in results.counts
    ]
    note = "Training rows after resampling, and test rows by decision, averaged over the fits."
    return Table("Confusion counts", _METHOD + list(map(Column, titles)), lines, note)


def _by_class(results: Lookup) -> Table:
    leaders = {results.top(results.methods, metric) for metric in (results.lead, results.decision)}
    keys = [
        key for key in results.methods if key in leaders or results.families[key[0]] == "baseline"
    ]
    rows = {(key_of(row), row.label, row.metric): row for row in results.rows["classes"]}
    metrics = ("precision", "recall", "f1")
    lines = [
        _line(
            results, key, [Cell(label), *(_score(rows[key, label, metric]) for metric in metrics)]
        )
        for key in keys
        for label in results.card.labels
        if (key, label, "f1") in rows
    ]
    columns = [
        *_METHOD,
        Column("Class", is_text=True),
        *(Column(capital(METRICS[m].title)) for m in metrics),
    ]
    return Table(
        "Each class",
        columns,
        lines,
        "The baselines and the leaders. tables/classes.csv has every method.",
    )


def _gains(results: Lookup) -> Table:
    rows = {key_of(row): row for row in results.rows["gains"] if row.metric == results.decision}
    places = decimals(results, results.decision)
    lines = [
        _line(
            results,
            key,
            [
                Cell(number(row.gain, places, True)),
                Cell(number(row.from_threshold, places, True)),
                Cell(
                    number(row.from_ranking, places, True),
                    span(row.ranking_low, row.ranking_high, places),
                ),
                _verdict(row.ranking_verdict),
            ],
        )
        for key in results.methods
        if (row := rows.get(key))
    ]
    titles = ("Against none", "From the threshold", "From the ranking")
    return Table(
        f"Where the change in {METRICS[results.decision].title} comes from",
        [*_METHOD, *map(Column, titles), Column("Verdict on the ranking", is_text=True)],
        lines,
        "The threshold's part is what the untreated model gets by flagging as many rows.",
    )


def _columns(results: Lookup) -> Table:
    columns = results.card.columns
    rows = [[c.column, c.kind, count(c.distinct), count(c.missing), c.note] for c in columns]
    title = "How each column was read"
    if len(rows) > _MOST_COLUMNS_LISTED:
        title += f" (the first {_MOST_COLUMNS_LISTED}; tables/columns.csv has all)"
    return lines_of_text(
        title, ["Column", "Read as", "Values", "Missing", "Note"], rows[:_MOST_COLUMNS_LISTED]
    )
