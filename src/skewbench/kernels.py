"""One choice of numerical kernels for every recent x86 processor.

Kernels round differently, and so break ties among neighbours and tree splits differently.
"""

import os
from pathlib import Path

# The kernels for AVX2, and the flags of a processor that can run them.
KERNELS = {"OPENBLAS_CORETYPE": "Haswell", "NPY_ENABLE_CPU_FEATURES": "X86_V3"}
_FLAGS_NEEDED = {"avx2", "fma", "f16c", "bmi1", "bmi2", "abm", "movbe"}


def pin_kernels() -> None:
    """The libraries read these settings when NumPy is imported, so this must come first."""
    os.environ.update(unset_kernels())


def unset_kernels() -> dict[str, str]:
    """The settings that suit this processor, less those that the user has made."""
    processors = Path("/proc/cpuinfo")
    if not processors.exists() or not _FLAGS_NEEDED.issubset(processors.read_text().split()):
        return {}
    # NumPy refuses a list of features to enable beside one to disable.
    made = {name.replace("NPY_DISABLE", "NPY_ENABLE") for name in os.environ}
    return {name: value for name, value in KERNELS.items() if name not in made}
