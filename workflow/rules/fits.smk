rule fit:
    """Predict the test rows, for one part of a dataset's methods, folds and seeds.

    Plain fits go through results/.fits/, so no job or study does one that another has done.
    """
    input:
        key=f"{KEYS}/fit/{{dataset}}/{{part}}.json",
        data=f"{RESULTS}/data/{{dataset}}.npz",
        checked=ancient(f"{RESULTS}/checked.json"),
    output:
        f"{RESULTS}/predictions/{{dataset}}/{{part}}.npz",
    log:
        f"{LOGS}/fit/{{dataset}}/{{part}}.log",
    params:
        script=session.script("fit"),
    conda:
        "../envs/shell.yaml"
    priority: session.priority
    resources:
        **session.resources(),
        attempt=lambda wildcards, attempt: attempt,
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --checked {input.checked:q} --attempt {resources.attempt}"
