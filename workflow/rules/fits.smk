rule reproduce:
    """With `extends`: check the splits, and refit a sample of the published results."""
    input:
        key=f"{KEYS}/reproduce.json",
        data=for_each_dataset(f"{RESULTS}/data/{{dataset}}.npz"),
        checked=f"{RESULTS}/checked.json",
    output:
        f"{RESULTS}/reproduced.json",
    log:
        f"{LOGS}/reproduce.log",
    conda:
        "../envs/shell.yaml"
    params:
        script=session.script("reproduce"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --checked {input.checked:q}"


rule fit:
    """Predict the test rows, for one part of a dataset's methods, folds and seeds.

    Plain fits go through results/.fits/, so no job or study does one that another has done.
    """
    input:
        key=f"{KEYS}/fit/{{dataset}}/{{part}}.json",
        data=f"{RESULTS}/data/{{dataset}}.npz",
        checked=check_if_due,
    output:
        f"{RESULTS}/predictions/{{dataset}}/{{part}}.npz",
    log:
        f"{LOGS}/fit/{{dataset}}/{{part}}.log",
    priority: session.priority
    conda:
        "../envs/shell.yaml"
    resources:
        **session.resources(),
        attempt=lambda wildcards, attempt: attempt,
    params:
        script=session.script("fit"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --data {input.data:q} --attempt {resources.attempt}"
