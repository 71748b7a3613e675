"""Opening the report that a study extends."""

from pathlib import Path

from skewbench.archive.manifest import Manifest, altered_outputs, has_todays_scores, read_manifest
from skewbench.errors import UserError, located
from skewbench.files import fingerprint
from skewbench.study.published import PUBLISHED_TABLES, SHIPPED, report_folder
from skewbench.study.schema import Study

# The fingerprint of each earlier reports/full, and that of its tables that a study joins. While
# those stay the same, the reports that extend it can still be verified and exported.
_EARLIER_FULL = {"6d3f6dc4529b636c": "5a001ce5b3931c58"}


def published_manifest(study: Study, folder: Path) -> Manifest:
    """Raises unless the report is the one that the study took, and its tables are intact."""
    assert study.extends
    report, place = study.extends.report, report_folder(study.extends.report, folder)
    with located("extends"):
        manifest = read_manifest(place)
        if manifest is None:
            raise UserError(f"{report} has no readable manifest.json. Put that report back.")
        if not _holds_the_scores_of(study.extends.fingerprint, manifest):
            mend = "Use the release that came with it" if report == SHIPPED else "Put that one back"
            raise UserError(
                f"{report} has changed: the study took the one with the fingerprint "
                f"{study.extends.fingerprint}. {mend}, or run the study again."
            )
        if not has_todays_scores(manifest):
            raise UserError(
                f"{report} is from a release that computed its numbers in another way. Run its "
                "study again first."
            )
        # An installed skewbench has the tables alone.
        tables = {n: found for n, found in manifest["outputs"].items() if n.startswith("tables/")}
        if altered := altered_outputs(place, {"outputs": tables}):
            raise UserError(f"{report}/{altered[0]} is not as skewbench wrote it. Restore it.")
    return manifest


def _holds_the_scores_of(taken: str, manifest: Manifest) -> bool:
    """`taken` is the fingerprint of the report that a study extended."""
    tables, files = tuple(f"tables/{name}." for name in PUBLISHED_TABLES), manifest["outputs"]
    joined = {name: found for name, found in files.items() if name.startswith(tables)}
    return taken == manifest.get("fingerprint") or _EARLIER_FULL.get(taken) == fingerprint(joined)


def require_other_report(study: Study, folder: Path, report: Path) -> None:
    """`report` is where the study's own will go."""
    if study.extends and report.resolve() == report_folder(study.extends.report, folder).resolve():
        raise UserError(
            f"name: its report would replace {study.extends.report}, which it extends. Give this "
            "study another name."
        )
