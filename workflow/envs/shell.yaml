# What the rules' commands need besides Python. Python and its libraries are always those that run
# Snakemake, since the Snakefile imports skewbench and keys every job on their versions.
# environment.yml makes such an environment.
channels: [conda-forge, nodefaults]
dependencies: [coreutils]
