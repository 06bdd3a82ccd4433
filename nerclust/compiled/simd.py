"""A vector of 16 single-precision numbers, for kernels whose rows are too short to auto-vectorise.

Vectors have `+`, `-`, `*` and `/`, also with a number on the right. In a `kernel`, each operation
rounds as IEEE 754 says, in a fixed order, so results do not depend on the processor's instructions.
"""

import ctypes
import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.extending import intrinsic, models, overload, register_model

from nerclust.compiled.arrays import Singles
from nerclust.compiled.jit import helper, vector_helper

LANES = 16  # 64 bytes, which is one cache line

Vector = Any

_CHECK_BOUNDS = bool(getattr(config, "BOUNDSCHECK", False))
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_LLVM_LANES = ir.VectorType(ir.IntType(32), LANES)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("Vector")
register_model(_VectorType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _LLVM_VECTOR)  # type: ignore[no-untyped-call]
)


def aligned_zeros(rows: int, columns: int) -> Singles:
    """A matrix whose rows are padded to whole vectors, each of which fills one cache line."""
    return _aligned(np.zeros, rows, columns)


def aligned_empty(rows: int, columns: int) -> Singles:
    return _aligned(np.empty, rows, columns)


def _aligned(new: Callable[..., Singles], rows: int, columns: int) -> Singles:
    width = -(-columns // LANES) * LANES
    flat = new(rows * width + LANES, np.float32)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(flat.data)) // 4 % LANES
    return flat[start : start + rows * width].reshape(rows, width)


def _address(context: Any, builder: Any, kind: Any, arguments: Any) -> Any:
    matrix = context.make_array(kind)(context, builder, arguments[0])
    row_start = builder.mul(arguments[1], builder.extract_value(matrix.shape, 1))
    first = builder.gep(matrix.data, [builder.add(row_start, arguments[2])])
    return builder.bitcast(first, _LLVM_VECTOR.as_pointer())


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_LLVM_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _LLVM_LANES(None))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@intrinsic
def _load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, matrix, arguments), align=4)

    return _VECTOR(matrix, types.intp, types.intp), generate


@intrinsic
def _store(_typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, matrix, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, _VECTOR), generate


@intrinsic
def _fill(_typing: Any, number: Any) -> Any:
    return _VECTOR(number), lambda context, builder, _, given: _as_vector(
        context, builder, given[0], number
    )


@intrinsic
def _split(_typing: Any, vector: Any) -> Any:
    """x = m * 2**e gives m, within a factor of sqrt(2) of 1, and e."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        bits, shift = builder.bitcast(given[0], _LLVM_LANES), _LLVM_LANES([23] * LANES)
        exponent = builder.ashr(builder.sub(bits, _LLVM_LANES([0x3F3504F3] * LANES)), shift)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), _LLVM_VECTOR)
        parts = mantissa, builder.sitofp(exponent, _LLVM_VECTOR)
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(_VECTOR, 2)(_VECTOR), generate  # type: ignore[no-untyped-call]


def _lane_by_lane(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
            return instruction(builder, given[0], _as_vector(context, builder, given[1], right))

        return _VECTOR(_VECTOR, right), generate

    return intrinsic(typed)


def _across_lanes(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        vector = given[0]
        for distance in 8, 4, 2, 1:
            partners = _LLVM_LANES([lane ^ distance for lane in range(LANES)])
            vector = instruction(builder, vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, ir.IntType(32)(0))

    def typed(_typing: Any, vector: Any) -> Any:
        return types.float32(_VECTOR), generate

    return intrinsic(typed)


def _define(function: Callable[[Any, Any], Any], instruction: Any) -> None:
    compiled = _lane_by_lane(instruction)

    def implementation(left: Any, right: Any) -> Any:
        return compiled(left, right)

    def choose(left: Any, right: Any) -> Any:
        return implementation if left == _VECTOR else None

    overload(function, jit_options={"forceinline": True})(choose)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)

fill = cast(Callable[[Any], Vector], _fill)
_mantissa_and_exponent = cast(Callable[[Vector], tuple[Vector, Vector]], _split)
maximum: Callable[[Vector, Any], Vector] = _lane_by_lane(_larger)
lane_sum: Callable[[Vector], np.float32] = _across_lanes(ir.IRBuilder.fadd)
lane_max: Callable[[Vector], np.float32] = _across_lanes(_larger)


@helper
def _check_bounds(matrix: Singles, row: int, column: int) -> None:
    if not (0 <= row < matrix.shape[0] and 0 <= column <= matrix.shape[1] - LANES):
        raise IndexError("vector is out of bounds")


@helper
def _checked_load(matrix: Singles, row: int, column: int) -> Vector:
    _check_bounds(matrix, row, column)
    return _load(matrix, row, column)  # type: ignore[call-arg]


@helper
def _checked_store(matrix: Singles, row: int, column: int, vector: Vector) -> None:
    _check_bounds(matrix, row, column)
    _store(matrix, row, column, vector)  # type: ignore[call-arg]


# `matrix[row, column:column + LANES]`, of a C-contiguous matrix.
load = cast(Callable[[Singles, Any, int], Vector], _checked_load if _CHECK_BOUNDS else _load)
store = cast(
    Callable[[Singles, Any, int, Vector], None], _checked_store if _CHECK_BOUNDS else _store
)


@helper
def exp(x: Vector) -> Vector:
    """For -40 <= x <= 0, to within 0.01%: a Taylor series for x / 128, squared seven times."""
    y = x * (1 / 128)
    power = (((((y * (1 / 720) + 1 / 120) * y + 1 / 24) * y + 1 / 6) * y + 1 / 2) * y + 1) * y + 1
    for _ in range(7):
        power = power * power
    return power


@vector_helper
def log(x: Vector) -> Vector:
    """For x > 0, to within 2e-5. Its last bits may depend on the processor."""
    mantissa, exponent = _mantissa_and_exponent(x)
    t = mantissa - 1
    series = (((t * 0.17513261 - 0.27350282) * t + 0.33734574) * t - 0.49923333) * t + 0.99991885
    return t * series + exponent * 0.69314718
