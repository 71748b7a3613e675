# study -> datasets and splits -> fits -> scores and tables -> figures -> report
from skewbench.workflow.session import Session

session = Session(workflow)
# Every rule runs the same script, which looks its output up in the plan.
JOB = "{session.command} {output:q}"
LOGGED_JOB = JOB + " > {log:q} 2>&1"


include: "workflow/rules/data.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        session.plan.goals["all"],


rule tables:
    input:
        session.plan.goals["tables"],


onstart:
    session.start()


onsuccess:
    session.succeed()
