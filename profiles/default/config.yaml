# Snakemake reads this for every run of the Snakefile.
nolock: true # the workflow holds its own lock, which cannot outlive a killed run
rerun-incomplete: true
rerun-triggers: [mtime] # every other change rewrites a key file
scheduler: greedy
scheduler-subsample: 100 # or choosing the next job takes longer as the study grows
quiet: [host]
