"""Replace the report in one step. The output holds what the terminal says of it."""

from skewbench.archive.publish import publish
from skewbench.files import checksum, read_bundle, write_json
from skewbench.report.formats.terminal import answer_lines
from skewbench.tables.all_tables import read_tables
from skewbench.workflow.execution.bundles import files_in, read_tables_bundle
from skewbench.workflow.execution.running import running
from skewbench.workflow.freshness.provenance import provenance
from skewbench.workflow.terminal.outcome import failure_lines

with running("checked", "tables", "figures", "overview", "pages") as run:
    files, cards = read_tables_bundle(run.input("tables"))
    tables = read_tables(files)
    said = {
        "answer": answer_lines(run.study, cards, tables),
        "failures": failure_lines(tables["runs"]),
    }
    files |= files_in(
        read_bundle(p) for n in ("figures", "overview", "pages") for p in run.inputs[n]
    )
    used, report = provenance(run.plan), run.plan.report
    remarks = publish(
        report, run.study, run.folder, cards, files, used.sources, used.imported, used.code
    )
    run.manifest = checksum(report / "manifest.json")
    write_json(run.output, said | {"remarks": remarks})
