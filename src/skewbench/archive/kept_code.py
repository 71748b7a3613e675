"""The plug-ins' source files that a report keeps, and running them where the originals are gone."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from skewbench.archive.manifest import Manifest
from skewbench.archive.reports import Report
from skewbench.errors import UserError
from skewbench.files import digest
from skewbench.plugins.trust import GIVE_TRUST
from skewbench.plugins.watch.tracing import Trace, files_of

FOLDER = "code/"
_PARENT = "_parent"  # stands for "..", so that a file above the study's folder stays in the report


@dataclass(frozen=True)
class KeptCode:
    """Paths start at the study's folder."""

    files: dict[str, bytes] = field(default_factory=dict)
    import_folders: list[str] = field(default_factory=list)  # which PYTHONPATH or pip -e added

    @classmethod
    def read(cls, trace: Trace, folder: Path) -> "KeptCode":
        """Only what was run as code. Whatever that code opened may be private."""
        checksums = {n: found for n, found in files_of(trace).items() if f"source {n}" in trace}
        files = {name: Path(os.path.normpath(folder / name)).read_bytes() for name in checksums}
        if edited := [name for name in files if digest(files[name]) != checksums[name]]:
            raise UserError(f"the file {edited[0]} changed during the run. Run again.")
        homes = (name.removeprefix("imports ") for name in trace if name.startswith("imports "))
        return cls(files, sorted(homes))

    @classmethod
    def of(cls, report: Report) -> "KeptCode":
        listed = report.manifest.get("kept_code", {"files": [], "import_folders": []})
        present = (name for name in listed["files"] if place_of(name) in report.files)
        files = {name: report.files[place_of(name)] for name in present}
        return cls(files, listed["import_folders"])

    @property
    def in_report(self) -> dict[str, bytes]:
        return {place_of(name): content for name, content in self.files.items()}

    @property
    def in_manifest(self) -> dict[str, dict[str, list[str]]]:
        listed = {"files": sorted(self.files), "import_folders": self.import_folders}
        return {"kept_code": listed} if self.files else {}

    def notices(self, earlier: Manifest | None) -> list[str]:
        """The user is told of each file as it first goes into the report, which may be shared."""
        had = earlier["outputs"] if earlier else {}
        if not (new := sorted(name for name in self.files if place_of(name) not in had)):
            return []
        return [
            f"The report's {FOLDER} has a copy of your {', '.join(new)}. "
            "To leave code out, give keep_code: false."
        ]

    def imports_from(self, folder: Path) -> list[Path]:
        return [(folder / name).resolve() for name in self.import_folders]


def place_of(name: str) -> str:
    return FOLDER + "/".join(_PARENT if part == ".." else part for part in name.split("/"))


def choose_code(
    report: Report, study_folder: Path, asked: bool, trust: bool = False
) -> tuple[bool, list[str]]:
    """Whether `verify` runs the kept code, and what it says of that.

    The copies stand in for missing files, but never unasked for edited ones: that would pass a
    report as current that the study no longer gives.
    """
    kept = KeptCode.of(report)
    if asked and not kept.files:
        raise UserError(f"--kept-code: {report.folder} keeps no code.")
    here = [] if asked else [name for name in kept.files if (study_folder / name).is_file()]
    if edited := [name for name in here if (study_folder / name).read_bytes() != kept.files[name]]:
        return False, [
            f"This ran today's {', '.join(edited)}. To run the copies that the report was made "
            "with, give --kept-code --trust."
        ]
    if not asked and len(here) == len(kept.files):
        return False, []
    if not trust:
        files = ", ".join(sorted(kept.in_report))
        own = "" if asked else " If you have the study's own files, give --study-folder."
        raise UserError(f"this report would run code that came with it: {files}. {GIVE_TRUST}{own}")
    return True, [f"The plug-ins were run from the report's {FOLDER}."]


def restore(report: Report, study_folder: Path, empty: Path) -> Path:
    """Make a study's folder of the kept code, and of links to the other files that were read.

    It is a copy, as a plug-in may write beside itself and the report must stay untouched.
    """
    kept, empty = KeptCode.of(report), empty.resolve()
    others = {name for files in report.manifest["sources"].values() for name in files}
    names = [*kept.files, *sorted(others - kept.files.keys())]
    if published := report.study.published_folder:
        names.append(published)
    depth = max(PurePosixPath(name).parts.count("..") for name in names)
    folder = empty.joinpath(*["_study"] * (depth + 1))
    folder.mkdir(parents=True)
    for name in names:
        path, original = (Path(os.path.normpath(at / name)) for at in (folder, study_folder))
        if not path.resolve().is_relative_to(empty):
            raise UserError(f"manifest.json: {name} does not start at the study's folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        if name in kept.files:
            path.write_bytes(kept.files[name])
        elif original.exists():
            path.symlink_to(original)
    return folder
