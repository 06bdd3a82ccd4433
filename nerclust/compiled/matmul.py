"""Multiply by a matrix of weights in 16-bit integers, which x86 does twice as fast as in floats.

Each row of both sides is scaled to one length. By the Cauchy-Schwarz inequality no sum can then
overflow, and outliers cost little precision, though they ruin 8 bits. Integer sums are exact, so a
row's result depends neither on the other rows nor on the processor.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self, cast

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from nerclust.compiled.arrays import Ids, Singles
from nerclust.compiled.jit import kernel
from nerclust.compiled.simd import LANES, aligned_zeros, fill, lane_sum, load, store

_LENGTH = 32_000
# The size of a tile of the result, whose sums fill the registers.
_ROWS, _COLUMNS = (12, 32) if binding.get_host_cpu_features().get("avx512bw") else (6, 16)
_BLOCK = 48  # rows, which stay in the cache while all weights pass by
_INT = ir.IntType(32)
_SUMS, _FLOATS = ir.VectorType(_INT, _COLUMNS), ir.VectorType(ir.FloatType(), _COLUMNS)
_variable: Any = cgutils.alloca_once_value
_SHORTS, _WIDE = ir.VectorType(ir.IntType(16), 2 * _COLUMNS), ir.VectorType(_INT, 2 * _COLUMNS)


class Packed(NamedTuple):
    """Weights for `times`. An entry of `panels` is two neighbours in a row, as 16 bits each."""

    panels: Ids  # for `_COLUMNS` rows each, their entries column by column
    finish: Singles  # Its rows are the value of a 1, and the bias.
    outputs: int

    @classmethod
    def of(cls, weights: Singles, bias: Singles) -> Self:
        pairs, units = _rounded(weights, _COLUMNS)
        panels = aligned_zeros(pairs.size // _COLUMNS, _COLUMNS).view(np.int32)
        panels = panels.reshape(-1, pairs.shape[1], _COLUMNS)
        panels[:] = pairs.reshape(-1, _COLUMNS, pairs.shape[1]).transpose(0, 2, 1)
        finish = aligned_zeros(2, len(pairs))
        finish[:, : len(weights)] = units[: len(weights)], bias
        return cls(panels, finish, len(weights))

    def times(self, rows: Singles) -> Singles:
        """`rows @ weights.T + bias`.

        >>> Packed.of(np.float32([[1, 2, 3]]), np.float32([1])).times(np.ones((1, 3))).round(2)
        array([[7.]], dtype=float32)
        """
        pairs, units = _rounded(rows, _ROWS)
        if pairs.shape[1] != self.panels.shape[1]:
            raise ValueError("the rows and the weights differ in width")
        result = np.empty((len(pairs), self.finish.shape[1]), np.float32)
        _multiply(pairs, units, self, aligned_zeros(_ROWS, _COLUMNS), result)
        return np.ascontiguousarray(result[: len(rows), : self.outputs])


def _rounded(rows: Singles, multiple: int) -> tuple[Ids, Singles]:
    """The rows as pairs of integers, with zeros up to a `multiple` of rows, and their units."""
    if rows.shape[1] % LANES:
        rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % LANES)))
    shorts = np.zeros((len(rows) + -len(rows) % multiple, rows.shape[1]), np.int16)
    units = np.zeros(len(shorts), np.float32)
    _round(np.ascontiguousarray(rows, np.float32), shorts, units)
    return shorts.view(np.int32), units


@kernel
def _round(rows: Singles, shorts: NDArray[np.int16], units: Singles) -> None:
    for row in range(len(rows)):
        squares = fill(1e-30)
        for column in range(0, rows.shape[1], LANES):
            squares = squares + load(rows, row, column) * load(rows, row, column)
        units[row] = np.sqrt(lane_sum(squares)) / _LENGTH
        scale, source, target = np.float32(1) / units[row], rows[row], shorts[row]
        for column in range(len(source)):
            target[column] = np.int32(np.rint(source[column] * scale))


@intrinsic
def _tile(_typing: Any, pairs: Any, panel: Any, sums: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        rows, weights, result = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, given, strict=True)
        )
        width = builder.extract_value(rows.shape, 1)
        totals = [_variable(builder, _SUMS(None)) for _ in range(_ROWS)]
        with cgutils.for_range(builder, width) as loop:
            column = builder.load(_vector_at(builder, weights, _SUMS, loop.index), align=4)
            for row, total in enumerate(totals):
                at = builder.add(builder.mul(width, width.type(row)), loop.index)
                pair = builder.load(builder.gep(rows.data, [at]))
                first = builder.insert_element(_SUMS(None), pair, _INT(0))
                spread = builder.shuffle_vector(first, first, _SUMS(None))
                products = _sums_of_products(builder, column, spread)
                builder.store(builder.add(builder.load(total), products), total)
        for row, total in enumerate(totals):
            place = _vector_at(builder, result, _FLOATS, width.type(row))
            builder.store(builder.sitofp(builder.load(total), _FLOATS), place, align=4)

    return types.void(pairs, panel, sums), generate


def _vector_at(builder: Any, array: Any, kind: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [index])


def _sums_of_products(builder: Any, left: Any, right: Any) -> Any:
    """LLVM knows this pattern as one instruction."""
    wide = (builder.sext(builder.bitcast(side, _SHORTS), _WIDE) for side in (left, right))
    products = builder.mul(*wide)
    lanes = (_SUMS(list(range(first, 2 * _COLUMNS, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, own) for own in lanes))


# The products of the first `_ROWS` rows of `pairs` with one panel.
_multiply_tile = cast(Callable[[Ids, Ids, Singles], None], _tile)


@kernel
def _multiply(pairs: Ids, units: Singles, weights: Packed, sums: Singles, result: Singles) -> None:
    for block in range(0, len(pairs), _BLOCK):
        for panel in range(len(weights.panels)):
            for first in range(block, min(block + _BLOCK, len(pairs)), _ROWS):
                _multiply_tile(pairs[first:], weights.panels[panel], sums)
                for lane in range(0, _COLUMNS, LANES):
                    column = panel * _COLUMNS + lane
                    scales, bias = load(weights.finish, 0, column), load(weights.finish, 1, column)
                    for row in range(_ROWS):
                        products = load(sums, row, lane) * units[first + row] * scales
                        store(result, first + row, column, products + bias)
