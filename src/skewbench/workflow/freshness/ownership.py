"""Who may write a study's results and report: one run at a time, of one study file."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from skewbench.archive.manifest import read_manifest
from skewbench.errors import UserError
from skewbench.plugins.sources import STUDY_FILE
from skewbench.study.load import check_study
from skewbench.workflow.planning.plan import Plan
from skewbench.workflow.study_file import load_study


def lock(results: Path) -> int | None:
    """None if a run holds it. The system drops it with its process, so a kill leaves no trace."""
    results.mkdir(parents=True, exist_ok=True)
    handle = os.open(results / "lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        return None
    return handle


def require_own_report(plan: Plan, file: Path) -> None:
    """Refuse to replace a report that another study file, which is still there, has made."""
    manifest = read_manifest(plan.report)
    if not manifest:
        return
    if owner := _owner_file(plan):
        rivals, published = [owner], None
    else:  # in a fresh clone, it is the file that gives the manifest's study
        try:
            published = check_study(manifest["study"], "manifest.json")
        except (UserError, KeyError):
            return
        folders = {file.parent, plan.root, plan.report / (manifest.get("study_folder") or ".")}
        rivals = [p for folder in folders for p in folder.glob("*.y*ml") if published != plan.study]
    for rival in sorted({path.resolve() for path in rivals} - {file.resolve()}):
        try:
            study = load_study(rival)
        except (UserError, OSError):
            continue
        is_same = study == plan.study and (rival.parent == plan.folder or not manifest["sources"])
        if study.name == plan.study.name and published in (None, study) and not is_same:
            raise UserError(
                f"name: reports/{study.name} is the report of {os.path.relpath(rival)}. Give this "
                "study another name, or move that report away."
            )


def claim_report(plan: Plan, file: Path) -> None:
    (plan.results / STUDY_FILE).write_bytes(os.fsencode(os.path.relpath(file, plan.root)))


def _owner_file(plan: Plan) -> Path | None:
    with suppress(OSError):
        return plan.root / os.fsdecode((plan.results / STUDY_FILE).read_bytes())
    return None
