"""Removing the outputs that Snakemake would trust only because they exist."""

import zipfile
from pathlib import Path

from skewbench.files import checksum, read_bundle, read_facts
from skewbench.workflow.manifest import altered_outputs, read_manifest
from skewbench.workflow.plan import Plan

_UNREADABLE = (OSError, zipfile.BadZipFile, KeyError, ValueError, EOFError)


def sweep(plan: Plan) -> None:
    # Set by a job that met a wrong checksum. Reading every byte on every run would be slow.
    if (flag := plan.results / "damaged").exists():
        for path in (*plan.results.rglob("*.zip"), *plan.results.rglob("*.npz")):
            try:
                read_bundle(path)
            except _UNREADABLE:
                path.unlink()
        flag.unlink()
    for output, job in plan.jobs.items():
        if (path := Path(output)).exists() and not _is_sound(plan, job.stage, path):
            path.unlink()


def _is_sound(plan: Plan, stage: str, path: Path) -> bool:
    try:
        if stage == "fit":
            return all(
                (path.parent / fit["file"]).stat().st_size == fit["bytes"]
                for fit in read_facts(path)
            )
        if stage == "publish":
            manifest = read_manifest(plan.report)
            same = read_facts(path) == checksum(plan.report / "manifest.json")
            return bool(manifest and same and not altered_outputs(plan.report, manifest))
    except _UNREADABLE:
        return False
    return zipfile.is_zipfile(path)
