FIGURES = session.results + "/figures/{dataset}.{key}.zip"
OVERVIEW = session.results + "/overview/study.{key}.zip"


rule draw:
    input:
        session.inputs(FIGURES),
    output:
        FIGURES,
    log:
        session.logs + "/draw/{dataset}.{key}.log",
    threads: 1
    resources:
        mem_mb=session.memory(FIGURES),
        runtime=session.minutes(FIGURES),
    message:
        "Drawing {wildcards.dataset}"
    shell:
        LOGGED_JOB


rule draw_overview:
    input:
        session.inputs(OVERVIEW),
    output:
        OVERVIEW,
    log:
        session.logs + "/overview/study.{key}.log",
    localrule: True
    threads: 1
    message:
        "Drawing the overview"
    shell:
        LOGGED_JOB
