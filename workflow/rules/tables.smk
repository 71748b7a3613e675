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
    priority: session.priority
    conda:
        "../envs/shell.yaml"
    resources:
        **session.resources(),
    params:
        script=session.script("score"),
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
    priority: session.priority
    conda:
        "../envs/shell.yaml"
    resources:
        **session.resources(),
    params:
        script=session.script("explain"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --predictions {input.predictions:q} --scores {input.scores:q}"


rule tabulate:
    """The CSV files, with the effects and ranks across datasets."""
    input:
        key=f"{KEYS}/tabulate.json",
        scores=for_each_dataset(f"{RESULTS}/scores/{{dataset}}.json"),
        importance=for_each_dataset(f"{RESULTS}/importance/{{dataset}}.json"),
        reproduced=reproduction(),
    output:
        f"{RESULTS}/tables.zip",
    log:
        f"{LOGS}/tabulate.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        script=session.script("tabulate"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --scores {input.scores:q} --importance {input.importance:q}"
        " --reproduced {input.reproduced:q}"
