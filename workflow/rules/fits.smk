FITS = session.results + "/fits/{dataset}/{technique}/list.{key}.zip"


rule fit:
    input:
        session.inputs(FITS),
    output:
        FITS,
    log:
        session.logs + "/fit/{dataset}/{technique}.{key}.log",
    threads: 1
    resources:
        mem_mb=session.memory(FITS),
        runtime=session.minutes(FITS),
    message:
        "Fitting {wildcards.technique} on {wildcards.dataset}"
    shell:
        LOGGED_JOB
