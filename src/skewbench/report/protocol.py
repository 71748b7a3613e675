"""The methods paragraph: sentences true of this study, with the works that each cites."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from skewbench import __version__
from skewbench.report.words import listed, plural
from skewbench.stats.bootstrap import DRAWS
from skewbench.stats.lookup import Lookup
from skewbench.study.datasets import REAL
from skewbench.study.methods import MODELS, OWN_MODEL, TECHNIQUES
from skewbench.study.metrics import METRICS
from skewbench.study.schema import Estimator, Study
from skewbench.study.sources import NUMERICAL, versions


@dataclass(frozen=True)
class Cite:
    keys: list[str]


Piece = str | Cite


def _cite(*keys: str) -> Cite:
    return Cite(sorted(set(filter(None, keys))))


def paragraph(
    study: Study, datasets: list[Lookup], has_rank_tests: bool, fingerprint: str
) -> list[Piece]:
    return [
        *_data(study, datasets),
        *_methods(study, datasets),
        *_statistics(study, datasets),
        *(_ranks() if has_rank_tests else ()),
        *_software(study, fingerprint),
    ]


def _by_value(values: Mapping[str, str]) -> str:
    names = {value: [n for n in values if values[n] == value] for value in values.values()}
    if len(names) == 1:
        return next(iter(names))
    return "; ".join(f"for {listed(some)}, {value}" for value, some in names.items())


def _data(study: Study, datasets: list[Lookup]) -> Iterator[Piece]:
    yield f"We compared ways of handling class imbalance on {plural(len(datasets), 'dataset')}: "
    yield listed([results.name for results in datasets])
    yield _cite(
        *(
            REAL[e.use].paper if e.use in REAL else "ding2011" * e.use.startswith("imblearn:")
            for e in study.datasets
        )
    )
    splits = _by_value({results.name: results.card.split for results in datasets})
    yield f". All methods shared the same test rows: {splits}. "
    for fact, what in (("grouped", "Groups of rows"), ("copies_together", "Copies of a row")):
        if names := [results.name for results in datasets if getattr(results.card, fact)]:
            yield f"{what} were kept on one side of the split in {listed(names)}. "
    unscaled = [entry.name for entry in study.datasets if not entry.scale]
    scaling = "standardisation" + f" (except for {listed(unscaled)})" * bool(unscaled)
    steps = [
        "Median imputation",
        *[scaling] * (len(unscaled) < len(datasets)),
        "one-hot encoding",
        "any resampling",
    ]
    yield f"{listed(steps)} were learned from training rows only. "


def _described(entry: Estimator) -> str:
    given = [entry.use] * (entry.use != entry.name)
    given += [f"{key}={value}" for key, value in sorted(entry.meaning["params"].items())]
    for verb, grid in (("swept over", entry.sweep), ("tuned among", entry.tune)):
        given += [f"{key} {verb} {listed(list(map(str, grid[key])))}" for key in sorted(grid)]
    given += ["recalibrated"] * getattr(entry, "calibrate", False)
    given += ["tuned threshold"] * getattr(entry, "tune_threshold", False)
    given += [f"with {listed(models)} only" for models in [getattr(entry, "models", [])] if models]
    return entry.name + f" ({'; '.join(given)})" * bool(given)


def _methods(study: Study, datasets: list[Lookup]) -> Iterator[Piece]:
    for kind, entries, known in (
        ("models", study.models, MODELS),
        ("techniques", study.techniques, TECHNIQUES),
    ):
        yield f"The {kind} were "
        for position, entry in enumerate(entries):
            yield (
                "" if not position else " and " if position == len(entries) - 1 else ", "
            ) + _described(entry)
            yield _cite(known[entry.use].paper if entry.use in known else "")
        yield ". "
    seeds = f"seed{'s' * (len(study.seeds) > 1)} {listed(list(map(str, study.seeds)))}"
    yield f"Each was run with {seeds}, and other parameters had their defaults. "
    notes = " ".join(run.reason for d in datasets for run in d.rows["runs"] if run.status == "ok")
    if "was used for categorical" in notes:
        yield "On categorical columns, SMOTE was replaced by SMOTENC or SMOTEN. "
    if "nearest real category" in notes:
        yield "Samplers with no categorical form gave new rows the nearest real category. "
    learned = []
    if any(entry.tune for entry in (*study.techniques, *study.models)):
        learned.append(f"parameters (for {METRICS[study.metric].title})")
    if any(technique.calibrate for technique in study.techniques):
        learned.append("logistic recalibration")
    if any(technique.moves_threshold for technique in study.techniques):
        learned.append(f"thresholds (for {METRICS[study.decision_metric].title})")
    if learned:
        yield "Up to five inner folds of the training rows, with any resampling inside each, "
        yield f"gave the {listed(learned)}. "
    if study.costs:
        yield f"A miss cost {study.costs.false_negative:g} "
        yield f"and a false alarm {study.costs.false_positive:g}. "


def _statistics(study: Study, datasets: list[Lookup]) -> Iterator[Piece]:
    yield f"The lead metric was {METRICS[study.metric].title}, with the minority as positive"
    if any(results.lead != study.metric for results in datasets):
        yield " (its macro average with more than two classes)"
    yield f". The {100 * study.level:g}% intervals join a Bayesian bootstrap of the test rows"
    yield " or their groups" * any(d.card.grouped or d.card.copies_together for d in datasets)
    yield _cite("rubin1981")
    yield f", with a weak prior and {DRAWS:,} draws"
    if len(study.seeds) > 1:
        yield ", and the variance of the mean over seeds"
    if any(results.card.repeats > 1 for results in datasets):
        yield "; for repeated splits they allow for the overlap between splits"
        yield _cite("nadeau2003")
    baselines = listed(study.all_baselines)
    yield f". Each technique was compared with {baselines} on the same model and test rows"
    if own := sorted({d.among(key) for d in datasets for key in d.methods if key[1] == OWN_MODEL}):
        yield f" (on {listed(own)} if it brings its own model)"
    yield (
        ". Verdicts were Bonferroni-adjusted within each dataset, metric and baseline, and "
        f"equivalence needed the adjusted interval to lie within {study.margin:g} of zero "
        f"({100 * study.relative_margin:g}% of the baseline for losses). "
    )
    if failed := sum(run.status == "failed" for d in datasets for run in d.rows["runs"]):
        yield f"{plural(failed, 'fit')} failed; methods with a failed fit got no verdict. "


def _ranks() -> Iterator[Piece]:
    yield "Across datasets we used Friedman's test with Iman and Davenport's statistic, Nemenyi's "
    yield "critical difference and Wilcoxon's signed-rank test"
    yield _cite("demsar2006")
    yield " with Holm's correction"
    yield _cite("holm1979")
    yield ". "


def _software(study: Study, fingerprint: str) -> Iterator[Piece]:
    found = versions(*NUMERICAL.values())
    papers = {
        "scikit-learn": "pedregosa2011",
        "imbalanced-learn": "lemaitre2017",
        "scipy": "virtanen2020",
    }
    if any("xgboost" in entry.use for entry in (*study.models, *study.techniques)):
        papers["xgboost"] = "chen2016"
    yield f"The study was run by skewbench {__version__} on Snakemake"
    yield _cite("molder2021")
    yield ", with "
    for library, paper in papers.items():
        yield f"{library} {found[library]}"
        yield _cite(paper)
        yield ", "
    yield f"numpy {found['numpy']} and pandas {found['pandas']}. "
    yield f"The report's fingerprint is {fingerprint}."
