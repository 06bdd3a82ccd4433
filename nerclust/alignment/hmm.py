"""The HMM aligner (Vogel et al. 1996), in both directions.

Each token of one side is emitted by a position on the other side, or by NULL. Jumps of up to
`REACH` positions have a weight each and all longer ones share one, so a transition is a short
convolution. A NULL emission keeps the previous position. The first jump starts just before the
sentence, and a final jump ends just past it.
"""

from typing import NamedTuple

import numpy as np

from nerclust.alignment.batches import TINY, Batch, pair_at
from nerclust.compiled.arrays import Floats, Singles
from nerclust.compiled.jit import vector_helper, vector_kernel

REACH = 7
NULL_PROBABILITY = 0.2

_NEAR = 2 * REACH + 1  # `jumps[REACH + d]` is the weight of jump d, and `jumps[_NEAR]` of the rest
_f32 = np.float32


class Scratch(NamedTuple):
    """Working space for forward-backward. Each matrix has a row per token.

    A row holds `REACH` zeros, the start state, the positions, and zero padding.
    """

    emissions: Singles
    leaving: Singles  # forward probability of each position, divided by the sum of its jump weights
    arriving: Singles  # backward probability, times the emission
    posteriors: Singles
    vectors: Singles


def new_scratch(longest: int) -> Scratch:
    width = longest + 32
    matrices = np.zeros((4, (longest + 2) * width), np.float32)
    return Scratch._make([*matrices, np.zeros((6, width), np.float32)])


def first_jumps() -> Singles:
    """The initial jump weights of both directions, which favour a jump of +1."""
    near = np.exp(-0.5 * np.abs(np.arange(-REACH, REACH + 1) - 1))
    return np.tile(np.append(near, near.min()), (2, 1)).astype(np.float32)


def new_statistics() -> Floats:
    """Zeroed counts, per direction, of how often each jump was taken and was available."""
    return np.zeros((2, 2, _NEAR + 1))


def estimate_jumps(statistics: Floats) -> Singles:
    jumps = (statistics[:, 0] + 1) / (statistics[:, 1] + 1 / first_jumps())
    # The convolution adds to the long jumps' weight; subtracting would lose precision.
    jumps = np.maximum(jumps, jumps[:, _NEAR:])
    return (jumps / jumps.max(axis=1, keepdims=True)).astype(np.float32)  # type: ignore[no-any-return]


@vector_helper
def _convolve(source: Singles, taps: Singles, base: np.float32, out: Singles, size: int) -> None:
    for at in range(size):
        total = base
        for tap in range(_NEAR):
            total += taps[tap] * source[at + tap]
        out[at] = total


@vector_helper
def _forward_backward(
    nulls: Singles, positions: int, jumps: Singles, scratch: Scratch, statistics: Floats
) -> None:
    """Compute `scratch.posteriors` from `scratch.emissions`. `nulls` become posteriors in place."""
    size = (positions + 8) & ~7
    stride, far = size + REACH + 1, jumps[_NEAR]
    ahead, behind, norms = scratch.vectors[0], scratch.vectors[1], scratch.vectors[2]
    state, spread, exposure = scratch.vectors[3], scratch.vectors[4], scratch.vectors[5]
    for tap in range(_NEAR):
        ahead[tap], behind[tap] = jumps[_NEAR - 1 - tap] - far, jumps[tap] - far
    for at in range(size + 2 * REACH):
        spread[at] = REACH < at <= REACH + positions
    _convolve(spread, behind, far * _f32(positions), norms, size)
    for at in range(size):
        norms[at] = _f32(1 - NULL_PROBABILITY) / norms[at]
        state[at], exposure[at] = at == 0, 0

    for token in range(len(nulls)):
        row = token * stride
        leaving, emissions = scratch.leaving[row + REACH :], scratch.emissions[row + REACH :]
        reached, mass, total = scratch.posteriors[row + REACH :], _f32(0), _f32(0)
        for at in range(REACH + 1):
            leaving[size + at] = scratch.arriving[row + REACH + size + at] = 0
        for at in range(size):
            leaving[at] = state[at] * norms[at]
            mass += leaving[at]
        _convolve(scratch.leaving[row:], ahead, far * mass, reached, size)
        stay = _f32(NULL_PROBABILITY) * nulls[token]
        for at in range(size):
            state[at] = reached[at] * emissions[at] + stay * state[at]
            total += state[at]
        scale = _f32(1) / total
        nulls[token] = stay * scale
        for at in range(size):
            state[at] = state[at] * scale + TINY
            emissions[at] *= scale

    total = _f32(0)
    for at in range(size):
        jump = positions + 1 - at
        spread[at] = 0 if jump < 1 else far if jump > REACH else jumps[REACH + jump]
        total += spread[at] * state[at]
    for at in range(size):
        state[at] = spread[at] / total  # from here on, the backward probability

    linked = _f32(0)
    for token in range(len(nulls) - 1, -1, -1):
        row = token * stride
        arriving, emissions = scratch.arriving[row + REACH :], scratch.emissions[row + REACH :]
        posteriors, leaving = scratch.posteriors[row + REACH :], scratch.leaving[row + REACH :]
        mass, total = _f32(0), _f32(0)
        for at in range(size):
            arriving[at] = state[at] * emissions[at]
            posteriors[at] *= arriving[at]
            mass += arriving[at]
            total += posteriors[at]
        _convolve(scratch.arriving[row:], behind, far * mass, spread, size)
        stay = nulls[token]
        nulls[token], linked = max(_f32(1) - total, _f32(0)), linked + total
        for at in range(size):
            exposure[at] += leaving[at] * spread[at]
            state[at] = norms[at] * spread[at] + stay * state[at] + TINY

    if len(statistics):
        _count_jumps(len(nulls) * stride, positions, linked, jumps, scratch, statistics)


@vector_helper
def _count_jumps(
    cells: int,
    positions: int,
    linked: np.float32,
    jumps: Singles,
    scratch: Scratch,
    statistics: Floats,
) -> None:
    norms, exposure, leaving = scratch.vectors[2], scratch.vectors[5], scratch.leaving[REACH:]
    statistics[0, _NEAR] += linked
    for at in range(positions + 1):
        exposure[at] *= norms[at] / _f32(1 - NULL_PROBABILITY)
        statistics[1, _NEAR] += exposure[at] * positions
    for tap in range(_NEAR):
        arriving, taken, available = scratch.arriving[tap:], _f32(0), _f32(0)
        for cell in range(cells):
            taken += leaving[cell] * arriving[cell]
        for at in range(max(0, 1 + REACH - tap), min(positions, positions + REACH - tap) + 1):
            available += exposure[at]
        statistics[0, tap] += taken * jumps[tap]
        statistics[0, _NEAR] -= taken * jumps[tap]
        statistics[1, tap] += available
        statistics[1, _NEAR] -= available


@vector_kernel
def infer(batch: Batch, jumps: Singles, scratch: Scratch, statistics: Floats) -> None:
    """Turn the batch's probabilities into each direction's posteriors.

    Adds to `statistics[direction]`, unless that is empty.
    """
    for line in range(len(batch.cell_starts) - 1):
        pair = pair_at(batch, line)
        for direction in range(2):
            cells, nulls = (
                (pair.backward, pair.left_null) if direction else (pair.forward, pair.right_null)
            )
            if not len(cells):
                for token in range(len(nulls)):
                    nulls[token] = 0
                continue
            positions = pair.columns if direction else pair.rows
            token_step, step = (pair.columns, 1) if direction else (1, pair.columns)
            size = (positions + 8) & ~7
            stride = size + REACH + 1
            for token in range(len(nulls)):
                emissions, source = (
                    scratch.emissions[token * stride + REACH :],
                    cells[token * token_step :],
                )
                for at in range(8):
                    emissions[np.uint64(size - 8 + at)] = 0
                emissions[0] = 0
                for at in range(positions):
                    emissions[at + 1] = source[np.uint64(at * step)]
            _forward_backward(nulls, positions, jumps[direction], scratch, statistics[direction])
            for token in range(len(nulls)):
                posteriors, out = (
                    scratch.posteriors[token * stride + REACH + 1 :],
                    cells[token * token_step :],
                )
                for at in range(positions):
                    out[np.uint64(at * step)] = posteriors[at]
