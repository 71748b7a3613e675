PAGES = session.results + "/pages/study.{key}.zip"
PUBLISHED = session.results + "/published/{target}.{key}.zip"


rule render:
    input:
        session.inputs(PAGES),
    output:
        PAGES,
    log:
        session.logs + "/render/study.{key}.log",
    localrule: True
    threads: 1
    message:
        "Rendering the pages"
    shell:
        LOGGED_JOB


# The report's own files are not outputs: Snakemake would delete them before replacing them.
rule publish:
    input:
        session.inputs(PUBLISHED),
    output:
        PUBLISHED,
    localrule: True
    threads: 1
    message:
        "Publishing the report"
    shell:
        JOB
