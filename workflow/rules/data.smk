rule prepare:
    """Read one dataset, and split its rows."""
    input:
        key=f"{KEYS}/prepare/{{dataset}}.json",
        files=data_files,
    output:
        f"{RESULTS}/data/{{dataset}}.npz",
    log:
        f"{LOGS}/prepare/{{dataset}}.log",
    params:
        script=session.script("prepare"),
    conda:
        "../envs/shell.yaml"
    priority: session.priority
    resources:
        **session.resources(is_prepared=False),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"


rule check:
    """Build every technique and model once. No fit starts until this and all data are sound."""
    input:
        key=f"{KEYS}/check.json",
        data=ancient(for_each_dataset(f"{RESULTS}/data/{{dataset}}.npz")),
    output:
        f"{RESULTS}/checked.json",
    log:
        f"{LOGS}/check.log",
    params:
        script=session.script("check"),
    conda:
        "../envs/shell.yaml"
    localrule: True
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
