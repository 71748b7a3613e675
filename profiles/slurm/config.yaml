executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
retries: 2 # each attempt asks for more memory and time, and keeps the fits already done
