"""Reports are committed, so a change to the source that changes no number must change no byte."""

import re
import shutil

from helpers import ROOT, contents, new_fits, write_study


def refactor(path):
    """Moves every line down, and renames the private functions."""
    text = path.read_text(encoding="utf-8")
    for name in re.findall(r"(?m)^def (_[a-z]\w*)", text):
        text = re.sub(rf"(?<![\w.]){name}\b", f"{name}_renamed", text)
    path.write_text(f"# A new comment.\n{text}", encoding="utf-8")


def test_a_refactoring_leaves_a_report_untouched(tmp_path):
    folder, home = tmp_path / "study", tmp_path / "clone"
    datasets = [{"use": "gaussians", "params": {"rows": 120, "ratio": 4}}]
    write_study(folder, datasets=datasets, techniques=["smote"], seeds=1)
    assert new_fits(folder, "--cores", "1") == 2
    report = folder / "reports" / "s"
    before, written = contents(report), (report / "manifest.json").stat().st_mtime_ns
    assert {name.rpartition(".")[2] for name in before} >= {"html", "svg", "pdf", "tex", "csv"}

    for part in ("src", "templates", "workflow", "scripts", "profiles"):
        shutil.copytree(ROOT / part, home / part)
    for name in ("Snakefile", "pyproject.toml"):
        shutil.copy(ROOT / name, home)
    for path in home.rglob("*.py"):
        refactor(path)
    assert new_fits(folder, "--cores", "1", env={"PYTHONPATH": str(home / "src")}) == 2
    assert contents(report) == before
    assert (report / "manifest.json").stat().st_mtime_ns == written
