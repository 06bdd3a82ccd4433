"""Two machine instructions that numba lacks. Only kernels can call them."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _address(context: Any, builder: Any, array: Any, arguments: Any) -> Any:
    data = context.make_array(array)(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


@intrinsic
def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments)
        operands = [builder.bitcast(address, ir.IntType(8).as_pointer())]
        operands += [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), operands)

    return types.void(array, types.intp), generate


@intrinsic
def _atomic_add(_typing: Any, array: Any, index: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments)
        builder.atomic_rmw("add", address, arguments[2], "monotonic")

    return types.void(array, types.intp, types.int64), generate


# Start to load `array.flat[index]` into the cache. The index may be out of range.
prefetch = cast(Callable[[Any, int], None], _prefetch)
# `array.flat[index] += amount` for 64-bit integers, safe among threads.
atomic_add = cast(Callable[[Any, int, int], None], _atomic_add)
