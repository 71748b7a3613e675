"""Finding the report that a study extends, and checking that it is the one that the study took."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from skewbench import HOME
from skewbench.archive.manifest import Manifest, altered_outputs, has_todays_scores, read_manifest
from skewbench.errors import UserError, located
from skewbench.files import fingerprint
from skewbench.study.published import Extends
from skewbench.study.schema import Study

PAIRED = ("comparisons", "beyond_threshold")
JOINED_TABLES = ("summary", "runs", *PAIRED)
_LISTED = Path(__file__).with_name("shipped.toml")


@dataclass(frozen=True)
class Version:
    """Of a leaderboard that comes with skewbench."""

    version: int
    scores: str
    fingerprints: list[str]
    release: str
    folder: str = ""


SHIPPED = {
    name: {entry["version"]: Version(**entry) for entry in entries}
    for name, entries in tomllib.loads(_LISTED.read_text()).items()
}


def report_folder(report: str, version: int | None, study_folder: Path) -> Path:
    if version is None:
        return study_folder / report
    known = SHIPPED.get(report, {}).get(version)
    if not known or not known.folder:
        release = f"release {known.release}" if known else "a later release"
        raise UserError(
            f"the study took version {version} of {report}, which this skewbench does not have. "
            f"Use {release}, or run the study again."
        )
    return HOME / known.folder


def scores_fingerprint(manifest: Manifest) -> str:
    """Of the tables that a study joins. It computes the others anew, so they may change."""
    tables, files = tuple(f"tables/{name}." for name in JOINED_TABLES), manifest["outputs"]
    return fingerprint({name: found for name, found in files.items() if name.startswith(tables)})


def published_manifest(study: Study, folder: Path) -> Manifest | None:
    """None without `extends`. Raises unless the report has the scores that the study took."""
    if not (taken := study.extends):
        return None
    with located("extends"):
        report, place = taken.report, report_folder(taken.report, taken.version, folder)
        manifest = read_manifest(place)
        if manifest is None:
            raise UserError(f"{report} has no readable manifest.json. Put that report back.")
        if not _has_the_scores_of(taken, manifest):
            mend = "Use the release that came with it" if taken.version else "Put that one back"
            raise UserError(
                f"{report} has changed: the study took the one with the fingerprint "
                f"{taken.fingerprint}. {mend}, or run the study again."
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


def _has_the_scores_of(taken: Extends, manifest: Manifest) -> bool:
    if taken.fingerprint == manifest.get("fingerprint"):
        return True
    if taken.version is None:
        return False
    known = SHIPPED[taken.report][taken.version]
    return taken.fingerprint in known.fingerprints and known.scores == scores_fingerprint(manifest)


def require_other_report(study: Study, folder: Path, report: Path) -> None:
    """`report` is where the study's own will go."""
    taken = study.extends
    if taken and report.resolve() == report_folder(taken.report, taken.version, folder).resolve():
        raise UserError(
            f"name: its report would replace {taken.report}, which it extends. Give this study "
            "another name."
        )
