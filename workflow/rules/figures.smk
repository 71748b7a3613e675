rule sketch:
    """What figures need and predictions do not hold: boundaries, and a sampler's rows."""
    input:
        key=f"{KEYS}/sketch/{{dataset}}/{{part}}.json",
        data=f"{RESULTS}/data/{{dataset}}.npz",
        predictions=predictions,
    output:
        f"{RESULTS}/sketches/{{dataset}}/{{part}}.npz",
    log:
        f"{LOGS}/sketch/{{dataset}}/{{part}}.log",
    priority: session.priority
    conda:
        "../envs/shell.yaml"
    resources:
        **session.resources(),
    params:
        script=session.script("sketch"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --predictions {input.predictions:q}"


rule draw:
    """One dataset's figures."""
    input:
        key=f"{KEYS}/draw/{{dataset}}.json",
        data=f"{RESULTS}/data/{{dataset}}.npz",
        predictions=predictions,
        scores=f"{RESULTS}/scores/{{dataset}}.json",
        importance=f"{RESULTS}/importance/{{dataset}}.json",
        sketches=sketches,
    output:
        f"{RESULTS}/figures/{{dataset}}.zip",
    log:
        f"{LOGS}/draw/{{dataset}}.log",
    priority: session.priority
    conda:
        "../envs/shell.yaml"
    resources:
        **session.resources(),
    params:
        script=session.script("draw"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --predictions {input.predictions:q} --scores {input.scores:q}"
        " --importance {input.importance:q} --sketches {input.sketches:q}"


rule overview:
    """The figures that span datasets."""
    input:
        key=f"{KEYS}/overview.json",
        tables=f"{RESULTS}/tables.zip",
    output:
        f"{RESULTS}/overview.zip",
    log:
        f"{LOGS}/overview.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        script=session.script("overview"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --tables {input.tables:q}"
