"""The numba settings that all kernels share.

Kernels release the GIL, so plain threads run them in parallel. They allocate nothing: without
numba's reference counting they compile faster and threads do not fight over the counters.

numba's cache notices only changes to a kernel's own file. After editing a helper that kernels in
other files call, delete `__pycache__`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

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


class _QuickCache(FunctionCache):
    """Loads a kernel without first importing numba's whole compiler, which takes half a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return self._load_overload(sig, target_context)


def _cached(function: Function, **options: Any) -> Function:
    compiled: Any = _compile(function, **options)
    with suppress(RuntimeError):  # Neither the package nor the home folder can be written.
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return _cached(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and let it reorder floating-point arithmetic."""
    return _cached(function, fastmath=_REORDER)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and has its caller's arithmetic."""
    return _compile(function, forceinline=True, no_cpython_wrapper=True)


@intrinsic
def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [address, *flags]
        )

    return types.void(array, types.intp), generate


# In a kernel, start to load `array.flat[index]` into the cache. The index may be out of range.
prefetch = cast(Callable[[Any, int], None], _prefetch)
