"""What the Snakefile needs: the plan, the jobs, publishing and verifying."""
