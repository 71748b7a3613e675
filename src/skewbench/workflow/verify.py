"""`skewbench verify`: compute a report again from its manifest, in an empty folder, and compare."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from skewbench.errors import UserError, suggest
from skewbench.stats.tables import TABLES
from skewbench.study.load import check_study
from skewbench.study.schema import Study
from skewbench.workflow.command import FOLDER_VARIABLE, snakemake_command
from skewbench.workflow.differences import Differences, first_difference, table_of
from skewbench.workflow.manifest import Manifest, altered_outputs, read_manifest, report_fingerprint

_MOST_SHOWN = 25


@dataclass(frozen=True)
class Subset:
    datasets: list[str]
    techniques: list[str]

    def of(self, study: Study, where: str) -> Study:
        given = study.resolved()
        for section, names in (("datasets", self.datasets), ("techniques", self.techniques)):
            known = [entry["name"] for entry in given[section]]
            for name in (name for name in names if name not in known):
                raise UserError(
                    f"--{section}: {name!r} is not in this study. {suggest(name, known)}"
                )
            given[section] = [
                entry for entry in given[section] if entry["name"] in (names or known)
            ]
        kept = {
            variant.name
            for t in study.techniques
            if t.name in self.techniques
            for variant in t.swept()
        }
        given["baselines"] = [b for b in study.baselines if b in kept or not self.techniques]
        return check_study(given, where)

    def part(self, name: str, table: pd.DataFrame, study: Study) -> pd.DataFrame | None:
        """What does not depend on the entries that were left out."""
        if not self.datasets and not self.techniques:
            return table
        if TABLES[name].needs_all_datasets or (
            self.techniques and TABLES[name].needs_all_techniques
        ):
            return None
        names = [technique.name for technique in study.technique_variants()]
        kept = {"dataset": [d.name for d in study.datasets], "technique": names, "baseline": names}
        for column in kept.keys() & set(table.columns):
            table = table[table[column].isin(kept[column])]
        return table.drop(columns=TABLES[name].adjusted if self.techniques else [], errors="ignore")


@dataclass(frozen=True)
class Report:
    manifest: Manifest
    files: dict[str, bytes]

    @classmethod
    def read(cls, folder: Path) -> "Report":
        manifest = read_manifest(folder)
        needed = {
            "study",
            "study_folder",
            "sources",
            "data",
            "splits",
            "code",
            "versions",
            "fingerprint",
        }
        if manifest is None or not needed <= manifest.keys():
            raise UserError(f"{folder} has no readable manifest.json. Give a folder in reports/.")
        present = (name for name in manifest["outputs"] if (folder / name).is_file())
        return cls(manifest, {name: (folder / name).read_bytes() for name in present})


def verify(
    folder: Path, subset: Subset, tolerance: float, study_folder: Path | None, flags: list[str]
) -> tuple[bool, list[str]]:
    """Whether the report holds, and what to tell the user."""
    stored, where = Report.read(folder), str(folder / "manifest.json")
    study = subset.of(check_study(stored.manifest["study"], where), where)
    is_whole = not subset.datasets and not subset.techniques
    target = "all" if is_whole and "index.html" in stored.manifest["outputs"] else "tables"
    study_folder = study_folder or folder.resolve() / (stored.manifest["study_folder"] or ".")
    new = _recompute(study, study_folder.resolve(), [target, *flags])

    found = Differences()
    for name in TABLES:
        old, now = (table_of(report.files, name) for report in (stored, new))
        if old is None and now is None:
            continue
        parts = [
            subset.part(name, TABLES[name].frame() if t is None else t, study) for t in (old, now)
        ]
        if parts[0] is not None and parts[1] is not None:
            found.add_table(name, parts[0], parts[1], tolerance)
    edits = [
        f"{name} is not as skewbench wrote it" for name in altered_outputs(folder, stored.manifest)
    ]
    if report_fingerprint(stored.files) != stored.manifest["fingerprint"] and not edits:
        edits.append("the tables do not have the manifest's fingerprint")
    same_tables = is_whole and report_fingerprint(stored.files) == new.manifest["fingerprint"]
    # Another release may word a page differently; there, the checksums alone guard the pages.
    same_release = all(stored.manifest[key] == new.manifest[key] for key in ("code", "versions"))
    pages = list(_pages(stored, new)) if same_tables and same_release else []
    causes = list(_causes(stored.manifest, new.manifest))
    # However little the scores move, a report does not hold for other data.
    other_data = [
        f"the data of {name} are not those that were scored"
        for name in _changed(stored.manifest, new.manifest, "data")
    ]
    if problems := edits + other_data + pages + found.cells:
        edited = ["the report was edited after it was made"] * bool(edits or pages)
        unknown = "an edit to the manifest, an unseeded plug-in, or this machine's arithmetic"
        return False, [
            f"Different: {folder} does not hold. {found.verdicts or 'No'} verdict(s) changed.",
            *(f"  {line}" for line in problems[:_MOST_SHOWN]),
            *[f"  and {len(problems) - _MOST_SHOWN:,} more"] * (len(problems) > _MOST_SHOWN),
            f"Likely cause: {'; '.join(edited + causes) or unknown}.",
        ]
    scope = f"{found.compared:,} cells of {folder}" + " (a subset)" * (not is_whole)
    if found.largest_tolerated:
        said = f"Equal within {tolerance:g}: {scope}, by {found.largest_tolerated:.1e} at most."
    else:
        said = f"Identical: {scope}."
    return True, [said, *(f"Note: {cause}." for cause in causes)]


def _recompute(study: Study, study_folder: Path, flags: list[str]) -> Report:
    # In the current folder, which a cluster's nodes share, as they do not share /tmp.
    on_cluster = any(flag.startswith(("--profile", "--executor")) for flag in flags)
    with tempfile.TemporaryDirectory(
        prefix="skewbench-verify-", dir="." if on_cluster else None
    ) as empty:
        file = Path(empty, "study.yaml").absolute()
        file.write_text(json.dumps(study.resolved(), ensure_ascii=False), encoding="utf-8")
        command, environment = snakemake_command(Path(file.name), flags)
        environment[FOLDER_VARIABLE] = str(study_folder)
        failed = subprocess.run(command, cwd=empty, env=environment, check=False).returncode
        report = Path(empty, "reports", study.name)
        if failed or not report.is_dir():
            raise UserError(
                "the report could not be computed again; the cause is above. If the study's "
                "files have moved, give --study-folder."
            )
        return Report.read(report)


def _pages(stored: Report, new: Report) -> Iterator[str]:
    for name, content in new.files.items():
        is_page = not name.startswith(("figures/", "tables/"))
        if is_page and (line := first_difference(name, stored.files.get(name, b""), content)):
            yield line


def _changed(stored: Manifest, new: Manifest, key: str) -> list[str]:
    return [name for name, value in new[key].items() if stored[key].get(name) != value]


def _causes(stored: Manifest, new: Manifest) -> Iterator[str]:
    files = {
        name
        for entry, sources in new["sources"].items()
        for name, checksum in sources.items()
        if stored["sources"].get(entry, {}).get(name) != checksum
    }
    if data := _changed(stored, new, "data"):
        yield f"the data of {', '.join(data)} changed"
    elif splits := _changed(stored, new, "splits"):
        yield f"the splits of {', '.join(splits)} changed"
    if files:
        yield f"the study's files changed ({', '.join(sorted(files))})"
    if code := _changed(stored, new, "code"):
        yield f"skewbench's code changed ({', '.join(code)})"
    if libraries := _changed(stored, new, "versions"):
        pairs = (f"{n} {stored['versions'].get(n)} to {new['versions'][n]}" for n in libraries)
        yield f"versions changed ({', '.join(pairs)})"
