"""numba's settings, and the kernels and array types that several packages share."""
