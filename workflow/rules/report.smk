rule render:
    """The HTML, Markdown and LaTeX."""
    input:
        key=f"{KEYS}/render.json",
        tables=f"{RESULTS}/tables.zip",
        figures=for_each_dataset(f"{RESULTS}/figures/{{dataset}}.zip"),
        overview=f"{RESULTS}/overview.zip",
    output:
        f"{RESULTS}/pages.zip",
    log:
        f"{LOGS}/render.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        script=session.script("render"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --tables {input.tables:q} --figures {input.figures:q} --overview {input.overview:q}"


rule publish:
    """Replace the report in one step. Its files are no outputs, which Snakemake would delete first."""
    input:
        key=f"{KEYS}/publish.json",
        checked=f"{RESULTS}/checked.json",
        tables=f"{RESULTS}/tables.zip",
        figures=for_each_dataset(f"{RESULTS}/figures/{{dataset}}.zip"),
        overview=f"{RESULTS}/overview.zip",
        pages=f"{RESULTS}/pages.zip",
    output:
        f"{RESULTS}/published/all.json",
    log:
        f"{LOGS}/publish.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        script=session.script("publish"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --tables {input.tables:q} --figures {input.figures:q} --overview {input.overview:q}"
        " --pages {input.pages:q} --checked {input.checked:q}"


rule publish_tables:
    """Publish the tables alone."""
    input:
        key=f"{KEYS}/publish_tables.json",
        checked=f"{RESULTS}/checked.json",
        tables=f"{RESULTS}/tables.zip",
    output:
        f"{RESULTS}/published/tables.json",
    log:
        f"{LOGS}/publish_tables.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        script=session.script("publish"),
    shell:
        "{params.script} --key {input.key:q} --output {output:q} > {log:q} 2>&1"
        " --tables {input.tables:q} --checked {input.checked:q}"


rule report_file:
    """Any file of the report is a target."""
    input:
        f"{RESULTS}/published/all.json",
    output:
        update(f"{REPORT}/{{file}}"),
    log:
        f"{LOGS}/report_file/{{file}}.log",
    localrule: True
    conda:
        "../envs/shell.yaml"
    params:
        mistake=f"{LOGS}/mistake.report_file.txt",
    shell:
        "ls {output:q} > {log:q} 2>&1 || {{ printf '%s is no file of the report.' {output:q}"
        " > {params.mistake:q}; exit 1; }}"
