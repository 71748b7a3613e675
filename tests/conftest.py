import os

from skewbench.kernels import pin_kernels

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"  # as in the workflow; it must be set before NumPy loads
pin_kernels()
