# Snakemake is not on conda-forge, so the libraries come from the same lock that `make` uses.
name: skewbench
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - -r requirements.lock
      - -e .
