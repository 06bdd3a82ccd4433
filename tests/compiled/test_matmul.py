import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust.compiled.matmul import Packed

SIZES = st.integers(1, 70)


@given(SIZES, SIZES, SIZES, st.sampled_from([0, 1e-6, 1, 1e4]))
def test_the_product_is_numpys_and_each_row_stands_alone(count, width, outputs, outlier):
    random = np.random.default_rng(count)
    rows, weights = (random.normal(size=(n, width)).astype(np.float32) for n in (count, outputs))
    rows[0, 0], bias = outlier, random.normal(size=outputs).astype(np.float32)
    packed = Packed.of(weights, bias)
    found, lengths = packed.times(rows), [np.linalg.norm(own, axis=1) for own in (rows, weights)]
    assert (abs(found - (rows @ weights.T + bias)) <= 2e-4 * np.outer(*lengths) + 1e-6).all()
    assert packed.times(rows[-1:]).tolist() == found[-1:].tolist()


def test_equal_rows_do_not_overflow():
    ones = np.ones((1, 4096), np.float32)
    assert Packed.of(ones, np.zeros(1, np.float32)).times(ones)[0, 0] == pytest.approx(4096, 1e-3)
