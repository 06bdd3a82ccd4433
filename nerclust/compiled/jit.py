"""The numba settings that all kernels share.

Kernels release the GIL, so plain threads run them in parallel. They allocate nothing: without
numba's reference counting they compile faster and threads do not fight over the counters.

The options `_nrt` and `no_*_wrapper` are private to numba. They make `cluster`
a third faster, so tests/compiled/test_internals.py guards them, and pyproject.toml bounds numba.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit, types

from nerclust.compiled.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

SCRAMBLE = 0x2545F4914F6CDD1D  # for hashes: odd, and with its bits well mixed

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
    compiled: Any = _compile(function, **options)
    with suppress(RuntimeError):  # Neither the package nor the home folder can be written.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def _inlined(function: Function, **options: Any) -> Function:
    compiled: Any = _compile(function, forceinline=True, no_cpython_wrapper=True, **options)
    template = compiled.get_call_template

    def for_any_value(arguments: Any, keywords: Any) -> Any:
        """numba would compile it once more for each constant that it is called with."""
        return template(tuple(map(types.unliteral, arguments)), keywords)

    compiled.get_call_template = for_any_value
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return _cached(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and let it reorder floating-point arithmetic."""
    return _cached(function, fastmath=_REORDER)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and inline it.

    Left to itself, numba would give it the arithmetic of whichever caller it compiled first.
    """
    return _inlined(function, fastmath=False)


def vector_helper(function: Function) -> Function:
    """Compile a `helper`, and let it reorder floating-point arithmetic."""
    return _inlined(function, fastmath=_REORDER)
