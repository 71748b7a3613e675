"""Render the pages of a study of 120 datasets and 60 methods, and time them in Chromium.

One small dataset is fitted. The others are made up from its tables, with noise.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from skewbench.comparison import run_comparison
from skewbench.report.pages import render_pages
from skewbench.stats.combining import across_tables, table_files
from skewbench.study.schema import Study


def study_of(datasets: int) -> Study:
    weights = {"minority_weight": list(range(2, 20))}
    return Study.model_validate(
        {
            "name": "large",
            "seeds": 1,
            "detail": "overview",
            "split": {"folds": 2},
            "datasets": [
                {"name": f"d{n:03}", "use": "gaussians", "params": {"seed": n}}
                for n in range(datasets)
            ],
            "models": ["logistic_regression", "naive_bayes", "decision_tree"],
            "techniques": ["tuned_threshold", {"name": "class_weight", "sweep": weights}],
        }
    )


def with_noise(table: pd.DataFrame, name: str, rng: np.random.Generator) -> pd.DataFrame:
    if "metric" in table:
        scores = table.select_dtypes(float).columns.difference(["runs", "runs_ok", "folds"])
        noisy = table[scores] * rng.normal(1, 0.1, (len(table), 1))
        table = table.assign(**noisy)
    return table.assign(dataset=name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="where to keep the page")
    study, small, rng = study_of(120), run_comparison(study_of(1), Path()), np.random.default_rng(0)
    cards = {dataset.name: small.cards["d000"] for dataset in study.datasets}
    tables = {
        name: pd.concat([with_noise(table, each, rng) for each in cards], ignore_index=True)
        for name, table in small.tables.items()
        if "dataset" in table
    }
    files = table_files(study, tables | across_tables(study, tables, {}))
    started = time.process_time()
    pages = render_pages(study, cards, [], files, "0" * 16)
    print(f"Rendering took {time.process_time() - started:.0f} s of processor time.")
    sizes = {
        "the page": [pages["index.html"]],
        "all pages": pages.values(),
        "tables": files.values(),
    }
    for what, contents in sizes.items():
        print(f"{what}: {sum(map(len, contents)) / 1e6:.1f} MB")
    with tempfile.TemporaryDirectory() as empty, sync_playwright() as playwright:
        file = (parser.parse_args().folder or Path(empty)).resolve() / "index.html"
        file.write_bytes(pages["index.html"])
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
        page.select_option("#dataset", label="d077")
        page.wait_for_selector(".scores:visible .downloads")
        print(f"A dataset opened in {time.perf_counter() - started:.2f} s.")


if __name__ == "__main__":
    main()
