"""By how much f(n) = n ln n grows: exactly for moves, and roughly but fast for proposals."""

import numpy as np

from nerclust.compiled.jit import helper, vector_helper
from nerclust.compiled.simd import Vector, fill, log

SMALL = 4096
_N_LOG_N = np.arange(SMALL + 1) * np.log(np.maximum(np.arange(SMALL + 1), 1))
_f32 = np.float32


@helper
def n_log_n(n: float) -> float:
    return _N_LOG_N[np.uint32(n)] if n < SMALL else n * np.log(n)  # type: ignore[no-any-return]


@helper
def n_log_n_change(old: float, new: float) -> float:
    """f(new) - f(old). For a small change of a large count, a series needs only one logarithm."""
    middle, change = (old + new) / 2, new - old
    if middle < SMALL or abs(change) > middle / 256:
        return n_log_n(new) - n_log_n(old)
    return change * (1 + np.log(middle) - (change / middle) ** 2 / 24)  # type: ignore[no-any-return]


@vector_helper
def _log(x: np.float32) -> np.float32:
    """ln x to within 2e-5, by operations that vectorise."""
    bits = _f32(x).view(np.int32)
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # leaves a factor within sqrt(2) of 1
    t = np.int32(bits - (exponent << 23)).view(np.float32) - _f32(1)
    series = _f32(0.33734574) + t * (_f32(-0.27350282) + t * _f32(0.17513261))
    series = _f32(0.99991885) + t * (_f32(-0.49923333) + t * series)
    return _f32(t * series + _f32(exponent) * _f32(0.69314718))


@vector_helper
def growth(count: float, added: float) -> np.float32:
    """f(n + c) - f(n) for c > 0, to within 0.004 c, with one logarithm and no cancellation.

    It is c (1 + ln I), where I is the identric mean of n and n + c. The square of I is
    n (n + c) + w c**2, where w rises from exp(-2) at n = 0 to 1/6.
    """
    n, c = _f32(count), _f32(added)
    w = _f32(1 / 6) - _f32(0.03133138) * c / (c + _f32(20) * n)
    return c + _f32(0.5) * c * _log(n * (n + c) + w * c * c)


@vector_helper
def growths(n: Vector, c: np.float32) -> Vector:
    """`growth` for many counts."""
    w = fill(c * c * _f32(1 / 6)) - fill(c * c * c * _f32(0.03133138)) / (n * 20 + c)
    return log(n * (n + c) + w) * (c * _f32(0.5)) + c
