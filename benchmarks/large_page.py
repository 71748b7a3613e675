"""Time each stage after the fits of a study of 150 methods, and its page in Chromium.

One dataset's made-up predictions are scored. The others are made up from its tables, with noise.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from large_study import made_up_fits, study_of
from playwright.sync_api import sync_playwright

from skewbench.archive.publish import publish
from skewbench.report.figures.overview import overview_figures
from skewbench.tables.all_tables import read_tables
from skewbench.tables.combining import study_tables, table_files
from skewbench.tables.scoring import dataset_tables
from skewbench.workflow.execution.bundles import files_in
from skewbench.workflow.steps.render import render


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{what} took {time.process_time() - started:.1f} s of processor time.")


def with_noise(row: dict[str, Any], factor: float) -> dict[str, Any]:
    return {
        key: with_noise(value, factor)
        if isinstance(value, dict)
        else value * factor
        if isinstance(value, float) and key != "margin"
        else value
        for key, value in row.items()
    }


def write_report(report: Path, datasets: int, detail: str) -> None:
    study, rng = study_of(datasets, detail), np.random.default_rng(0)
    data, fits = made_up_fits(study)
    with timed("Scoring one dataset"):
        tables = dataset_tables(study, Path(), data, fits)
    cards = {dataset.name: data.card for dataset in study.datasets}
    parts = [
        {
            table: [
                with_noise(row, rng.uniform(0.7, 1)) | {"dataset": name, "signature": ""}
                for row in rows
            ]
            for table, rows in tables.items()
        }
        for name in cards
    ]
    with timed("Tabulating"):
        files = table_files(study, study_tables(study, parts))
    with timed("Drawing"):
        drawn = overview_figures(study, cards, read_tables(files))
    with timed("Rendering"):
        files = files_in([files, drawn, render(study, cards, files, [drawn])])
    with timed("Publishing"):
        publish(report, study, Path(), cards, files)
    for part in sorted(report.iterdir()):
        size = sum(file.stat().st_size for file in (part, *part.rglob("*")) if file.is_file())
        print(f"{part.name}: {size / 1e6:.2f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="where to keep the report")
    parser.add_argument("--datasets", type=int, default=140)
    parser.add_argument("--detail", choices=["compact", "overview"], default="compact")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as empty, sync_playwright() as playwright:
        file = (options.folder or Path(empty, "large")).resolve() / "index.html"
        write_report(file.parent, options.datasets, options.detail)
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        page.goto(file.as_uri())
        page.wait_for_selector("body[data-ready]")
        print(f"It was ready after {page.evaluate('performance.now()') / 1000:.2f} s.")
        used = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        print(f"That took the browser {used['ProcessTime']:.2f} s of processor time.")
        started = time.perf_counter()
        page.select_option("#dataset", label="d001")
        page.wait_for_selector(".scores:visible .downloads")
        print(f"A dataset opened in {time.perf_counter() - started:.2f} s.")


if __name__ == "__main__":
    main()
