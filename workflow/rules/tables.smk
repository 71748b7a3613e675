rule score:
    """One dataset's scores, intervals and verdicts."""
    input:
        key=f"{KEYS}/score/{{dataset}}.json",
        data=f"{RESULTS}/data/{{dataset}}.npz",
        predictions=predictions,
    output:
        f"{RESULTS}/scores/{{dataset}}.json",
    log:
        f"{LOGS}/score/{{dataset}}.log",
    params:
        script=session.script("score"),
    conda:
        "../envs/shell.yaml"
    priority: session.priority
    resources:
        **session.resources(),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --predictions {input.predictions:q}"


rule explain:
    """Which columns drive a dataset's recommended method."""
    input:
        key=f"{KEYS}/explain/{{dataset}}.json",
        data=f"{RESULTS}/data/{{dataset}}.npz",
        predictions=predictions,
        scores=f"{RESULTS}/scores/{{dataset}}.json",
    output:
        f"{RESULTS}/importance/{{dataset}}.json",
    log:
        f"{LOGS}/explain/{{dataset}}.log",
    params:
        script=session.script("explain"),
    conda:
        "../envs/shell.yaml"
    priority: session.priority
    resources:
        **session.resources(),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --predictions {input.predictions:q} --scores {input.scores:q}"


rule tabulate:
    """The CSV files, with the effects and ranks across datasets."""
    input:
        key=f"{KEYS}/tabulate.json",
        scores=for_each_dataset(f"{RESULTS}/scores/{{dataset}}.json"),
        importance=for_each_dataset(f"{RESULTS}/importance/{{dataset}}.json"),
    output:
        f"{RESULTS}/tables.zip",
    log:
        f"{LOGS}/tabulate.log",
    params:
        script=session.script("tabulate"),
    conda:
        "../envs/shell.yaml"
    localrule: True
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --scores {input.scores:q} --importance {input.importance:q}"
