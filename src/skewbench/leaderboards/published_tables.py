"""Reading the tables of the report that a study extends."""

from pathlib import Path

from skewbench.archive.manifest import redefined_metrics
from skewbench.archive.reports import open_report
from skewbench.leaderboards.joining import Published, taken_rows
from skewbench.leaderboards.opening import JOINED_TABLES, published_manifest, report_folder
from skewbench.plugins.sources import NUMERICAL, versions
from skewbench.study.schema import Study
from skewbench.tables.all_tables import TABLES, read_tables


def read_published(study: Study, folder: Path) -> Published:
    taken, manifest = study.extends, published_manifest(study, folder)
    assert taken and manifest
    files = open_report(report_folder(taken.report, taken.version, folder)).files
    wanted = {TABLES[name].path for name in JOINED_TABLES}
    tables = read_tables({path: files[path] for path in wanted & files.keys()})
    redefined = redefined_metrics(manifest)
    tables = {name: TABLES[name].without(redefined, tables[name]) for name in JOINED_TABLES}
    was, now = manifest["versions"], versions(*NUMERICAL.values())
    return Published(
        {name: taken_rows(study, table) for name, table in tables.items()},
        {kind: manifest[kind] for kind in ("data", "splits")},
        [
            f"{name} {was[name]} (here {now[name]})"
            for name in now
            if was.get(name, now[name]) != now[name]
        ],
    )
