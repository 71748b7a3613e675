"""Which failures are the machine's, and so are tried again."""

import pytest
from helpers import claims, read_frame
from in_memory import fit_one
from xgboost.core import XGBoostError

from skewbench.fitting.failures import is_the_machines_fault

OutOfMemoryError = type("OutOfMemoryError", (RuntimeError,), {})
ResourceExhaustedError = type("ResourceExhaustedError", (Exception,), {})
EXHAUSTED = [
    RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate(handle)"),
    RuntimeError("DefaultCPUAllocator: can't allocate memory"),
    RuntimeError("CUDA_ERROR_OUT_OF_MEMORY"),
    RuntimeError("RESOURCE_EXHAUSTED: while running the program"),
    XGBoostError("Memory allocation error on worker 0: cudaErrorMemoryAllocation"),
    XGBoostError("std::bad_alloc"),
    OutOfMemoryError("2 GiB were asked for"),
    ResourceExhaustedError("OOM with a tensor of shape [9, 9]"),
]


@pytest.mark.parametrize("error", EXHAUSTED, ids=str)
def test_a_lack_of_memory_is_found_however_it_is_wrapped(error):
    caused, during = ValueError("the fit failed"), ValueError("so did the clean-up")
    caused.__cause__ = error
    during.__cause__, during.__context__ = KeyError("device"), caused
    assert all(map(is_the_machines_fault, (error, caused, during, ExceptionGroup("all", [during]))))


def test_other_errors_last():
    error = RuntimeError("CUDA error: an illegal memory access was encountered")
    error.__cause__ = error
    assert not is_the_machines_fault(error)
    assert not is_the_machines_fault(ValueError("'memory' should be None or a string"))


def test_a_plugins_fit_is_marked_for_another_try(tmp_path):
    (tmp_path / "on_gpu.py").write_text(
        "class Sampler:\n"
        "    def fit_resample(self, X, y): raise RuntimeError('CUDA out of memory.')\n"
    )
    facts = fit_one(read_frame(tmp_path, claims()), "on_gpu.py:Sampler", folder=tmp_path).facts
    assert (facts.status, facts.retry) == ("failed", True)
