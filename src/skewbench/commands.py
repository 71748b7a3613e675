"""The commands that take something away from a report: predictions, export and predict."""

import argparse
import shlex
import warnings
from pathlib import Path
from typing import Any

_FORCE = "replace a file that is not an earlier output of this command"


def add_commands(commands: Any) -> None:
    """Each command imports the numerical libraries only when it runs."""
    for name, run, about, output in (
        ("predictions", _predictions, "write every fit's predictions", "a .csv or .parquet file"),
        ("export", _export, "save the recommended method, fitted to all rows", "the model's file"),
    ):
        parser = commands.add_parser(name, help=about)
        parser.add_argument("report", type=Path)
        parser.add_argument("--output", type=Path, required=True, help=output)
        for choice in ("dataset", "technique", "model"):
            parser.add_argument(f"--{choice}", help=f"choose this {choice}")
        parser.add_argument("--study-folder", type=Path, help="where the study's files are now")
        parser.add_argument("--trust", action="store_true", help="run the report's own code")
        parser.add_argument("--force", action="store_true", help=_FORCE)
        parser.set_defaults(run=run)
    parser = commands.add_parser("predict", help="score a data file with an exported model")
    parser.add_argument("model", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--output", type=Path, required=True, help="a .csv or .parquet file")
    parser.add_argument("--trust", action="store_true", help="run the code of a plug-in's model")
    parser.add_argument("--force", action="store_true", help=_FORCE)
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="as in sheet=January"
    )
    parser.set_defaults(run=_predict)


def _predictions(options: argparse.Namespace) -> None:
    from skewbench.api.outputs import own_table
    from skewbench.api.stored_results import load
    from skewbench.api.writing import check_output, write_parts
    from skewbench.leaderboards.notices import on_predictions

    results = load(options.report, options.study_folder, trust=options.trust)
    check_output(options.output, *results._files_read())
    with own_table(options.output, "predictions", options.force):
        parts = results.prediction_parts(options.dataset, options.technique, options.model)
        rows = write_parts(parts, options.output)
    print(f"Wrote {rows:,} predictions to {options.output}.")
    for notice in on_predictions(results.study):
        print(notice)


def _export(options: argparse.Namespace) -> None:
    from skewbench.api.stored_results import load

    results = load(options.report, options.study_folder, trust=options.trust)
    chosen = options.dataset, options.technique, options.model
    print(results.export(options.output, *chosen, force=options.force))
    print(f"Next: skewbench predict {shlex.quote(str(options.output))} NEW.csv --output scored.csv")


def _predict(options: argparse.Namespace) -> None:
    from skewbench.api.init import setting
    from skewbench.api.models.predict import predict_file
    from skewbench.api.outputs import own_table
    from skewbench.api.writing import check_output
    from skewbench.fitting.ranges import FarValuesWarning

    keys = dict(map(setting, options.set))
    check_output(options.output, options.model, options.file)
    with (
        own_table(options.output, "predict", options.force),
        warnings.catch_warnings(record=True, action="always", category=FarValuesWarning) as caught,
    ):
        said = predict_file(options.model, options.file, options.output, keys, options.trust)
    for each in caught:
        if each.category is FarValuesWarning:
            print(each.message)
        else:
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)
    print(*said, sep="\n")
