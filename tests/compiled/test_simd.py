import numpy as np
import pytest

from nerclust.compiled.jit import kernel
from nerclust.compiled.simd import (
    LANES,
    _checked_load,
    _checked_store,
    aligned_zeros,
    exp,
    fill,
    lane_max,
    lane_sum,
    load,
    log,
    maximum,
    store,
)


@kernel
def _each_operation(rows, out):
    a, b = load(rows, 0, LANES), load(rows, 1, 0)
    store(out, 0, 0, (a + b) * a - b * 3)
    store(out, 1, 0, maximum(a, b))
    store(out, 2, 0, exp(a))
    store(out, 3, 0, fill(lane_sum(a)))
    store(out, 4, 0, fill(lane_max(b)))
    store(out, 5, 0, log(a / b))


def test_vectors_compute_as_numpy_does():
    rows, out = aligned_zeros(2, LANES + 1), aligned_zeros(6, LANES)
    assert (rows.shape, rows.ctypes.data % 64) == ((2, 2 * LANES), 0)
    rows[:] = np.random.default_rng(0).uniform(-40, 0, rows.shape)
    _each_operation(rows, out)
    a, b = rows[0, LANES:], rows[1, :LANES]
    assert out[:2].tolist() == [((a + b) * a - b * 3).tolist(), np.maximum(a, b).tolist()]
    assert out[2] == pytest.approx(np.exp(a), rel=1e-4, abs=0)
    assert (out[3, 5], out[4, 5]) == (pytest.approx(a.sum()), b.max())
    assert out[5] == pytest.approx(np.log(a / b), abs=2e-5)


@kernel
def _checked_copy(rows, source, target):
    _checked_store(rows, *target, _checked_load(rows, *source))


def test_a_check_of_bounds_changes_no_lane():
    rows = aligned_zeros(2, LANES)
    rows[0] = [*range(LANES - 1), np.nan]
    _checked_copy(rows, (0, 0), (1, 0))
    assert rows[1].tobytes() == rows[0].tobytes()


@pytest.mark.parametrize("outside", [(-1, 0), (2, 0), (0, -1), (0, 1)])
def test_a_vector_that_is_partly_outside_fails_the_check(outside):
    for places in ((0, 0), outside), (outside, (0, 0)):
        with pytest.raises(IndexError):
            _checked_copy(aligned_zeros(2, LANES), *places)
