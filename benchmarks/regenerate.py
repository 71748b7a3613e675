"""Time the default study from nothing and after small changes, and a dry run of 5,000 pairs."""

import shutil
import tempfile
from pathlib import Path

from measuring import Cost, measure, run_study

from skewbench import HOME


def default_study(folder: Path) -> None:
    # A copy of the project, whose template can be edited.
    for part in ("config", "profiles", "scripts", "src", "templates", "workflow"):
        shutil.copytree(HOME / part, folder / part)
    for name in ("Snakefile", "pyproject.toml"):
        shutil.copy(HOME / name, folder)

    def run(*flags: str) -> Cost:
        return measure(
            folder, "-m", "snakemake", "--cores", "8", *flags, PYTHONPATH=str(folder / "src")
        )

    cold = run()
    print(f"From nothing: {cold}", flush=True)
    unchanged = run()
    print(f"Nothing changed: {unchanged}; {unchanged.wall / cold.wall:.1%} of the wall time")
    with (folder / "templates" / "index.html").open("a") as template:
        template.write("<!-- edited -->")
    edited = run()
    print(f"A template edited: {edited}; {edited.wall / cold.wall:.1%} of the wall time")
    after_fits = run("--forcerun", "score")
    print(f"Intervals, figures and pages: {after_fits}; {after_fits.cpu / cold.cpu:.1%} of the CPU")


def dry_run(folder: Path) -> None:
    study = {
        "name": "wide",
        "datasets": [
            {"name": f"d{seed}", "use": "gaussians", "params": {"seed": seed}} for seed in range(50)
        ],
        "techniques": [{"name": "smote", "sweep": {"k_neighbors": list(range(1, 100))}}],
    }
    print(f"A dry run of 50 datasets × 100 techniques: {run_study(folder, study, '--dry-run')}")


if __name__ == "__main__":
    for benchmark in (default_study, dry_run):
        with tempfile.TemporaryDirectory() as empty:
            benchmark(Path(empty))
