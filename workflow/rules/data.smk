DATA = session.results + "/data/{dataset}.{key}.zip"
CHECKED = session.results + "/checked/study.{key}.zip"


rule prepare:
    input:
        session.inputs(DATA),
    output:
        DATA,
    log:
        session.logs + "/prepare/{dataset}.{key}.log",
    threads: 1
    resources:
        mem_mb=session.memory(DATA),
        runtime=session.minutes(DATA),
    message:
        "Reading and splitting {wildcards.dataset}"
    shell:
        LOGGED_JOB


rule check:
    input:
        session.inputs(CHECKED),
    output:
        CHECKED,
    log:
        session.logs + "/check/study.{key}.log",
    localrule: True
    threads: 1
    message:
        "Checking techniques and models"
    shell:
        LOGGED_JOB
