"""Starting Snakemake, and running each job."""
