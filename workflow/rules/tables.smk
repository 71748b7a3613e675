SCORES = session.results + "/scores/{dataset}.{key}.zip"
TABLES = session.results + "/tables/study.{key}.zip"


rule score:
    input:
        session.inputs(SCORES),
    output:
        SCORES,
    log:
        session.logs + "/score/{dataset}.{key}.log",
    threads: 1
    resources:
        mem_mb=session.memory(SCORES),
        runtime=session.minutes(SCORES),
    message:
        "Scoring {wildcards.dataset}"
    shell:
        LOGGED_JOB


rule tabulate:
    input:
        session.inputs(TABLES),
    output:
        TABLES,
    log:
        session.logs + "/tabulate/study.{key}.log",
    localrule: True
    threads: 1
    message:
        "Writing the tables"
    shell:
        LOGGED_JOB
