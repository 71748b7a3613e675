"""The entry point of every rule: `job.py OUTPUT` does the planned job that writes OUTPUT."""

import sys

from skewbench.workflow.launch import launch

sys.exit(launch(sys.argv[1]))
