# study -> datasets and splits -> predictions -> scores and tables -> figures -> report
from skewbench.workflow.session import Session

# The study is the --configfile, or a module's config, or else config/config.yaml.
session = Session(workflow, config, is_module=bool(__name__))
RESULTS = f"results/{session.name}"
LOGS = f"logs/{session.name}"
REPORT = f"reports/{session.name}"
# A job's key file is written anew whenever its output is not current.
KEYS = f"{RESULTS}/keys"


wildcard_constraints:
    dataset="[a-z0-9_-]+",
    part="[0-9]+-of-[0-9]+",


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        f"{RESULTS}/published/all.json",
        report(f"{REPORT}/index.html", category="Report"),


rule tables:
    input:
        f"{RESULTS}/published/tables.json",


rule predictions:
    input:
        [path for dataset in session.datasets for path in parts_of("fit", "predictions", dataset)],
