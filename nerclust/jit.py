"""The numba settings that all kernels share.

Kernels release the GIL, so plain threads run them in parallel. They allocate nothing: without
numba's reference counting they compile faster and threads do not fight over the counters.

numba's cache notices only changes to a kernel's own file. After editing a helper that kernels in
other files call, delete `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_SETTINGS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
# Enough freedom to vectorise sums and maxima. The order of a sum is still fixed at compile time.
_REORDER = {"contract", "reassoc", "nnan", "ninf", "nsz"}


def _compile(function: Function, **options: Any) -> Function:
    return cast(Function, njit(**_SETTINGS, **options)(function))


def _cached(function: Function, **options: Any) -> Function:
    try:
        return _compile(function, cache=True, **options)
    except RuntimeError:  # Neither the package nor the home folder can be written.
        return _compile(function, **options)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return _cached(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and let it reorder floating-point arithmetic."""
    return _cached(function, fastmath=_REORDER)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and has its caller's arithmetic."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True)
