rule prepare:
    """Read one dataset, and split its rows."""
    input:
        key=f"{KEYS}/prepare/{{dataset}}.json",
        files=data_files,
    output:
        f"{RESULTS}/data/{{dataset}}.npz",
    log:
        f"{LOGS}/prepare/{{dataset}}.log",
    priority: session.priority
    conda:
        "../envs/shell.yaml"
    resources:
        **session.resources(is_prepared=False),
    params:
        script=session.script("prepare"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"


rule check:
    """Build every technique and model once. No fit starts until this and all data are sound."""
    input:
        key=f"{KEYS}/check.json",
        data=data_that_is_due,
    output:
        update(f"{RESULTS}/checked.json"),
    log:
        f"{LOGS}/check.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        script=session.script("check"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
