"""IBM Model 2 with the diagonal prior of fast_align (Dyer et al. 2013), in both directions."""

import numpy as np

from nerclust.alignment.batches import MAX_LENGTH, Batch, pair_at
from nerclust.compiled.arrays import Singles
from nerclust.compiled.jit import vector_helper, vector_kernel

TENSION = 4.0
NULL_PROBABILITY = 0.08

_f32 = np.float32


def new_scratch() -> Singles:
    return np.empty((5, MAX_LENGTH), np.float32)


@vector_kernel
def infer(batch: Batch, scratch: Singles) -> None:
    """Turn the batch's probabilities into posteriors.

    The prior exp(-tension |i/m - j/n|) is the lesser of a/b and b/a, with a = exp(tension i/m) and
    b = exp(tension j/n), so no cell needs an exponential.
    """
    rising, falling, prior_sums, sums = scratch[0], scratch[1], scratch[2], scratch[3]
    odds = _f32(NULL_PROBABILITY / (1 - NULL_PROBABILITY))
    for line in range(len(batch.cell_starts) - 1):
        pair = pair_at(batch, line)
        if not len(pair.forward):
            _fill(pair.left_null, 0.0)
            _fill(pair.right_null, 0.0)
            continue
        column_step, row_step = np.exp(TENSION / pair.columns), np.exp(TENSION / pair.rows)
        power = 1.0
        for j in range(pair.columns):
            power *= column_step
            rising[j], falling[j], prior_sums[j], sums[j] = power, 1 / power, 0, 0
        power = 1.0
        for i in range(pair.rows):
            power *= row_step
            up, down, prior_sum, total = _f32(power), _f32(1 / power), _f32(0), _f32(0)
            forward, backward = pair.forward[i * pair.columns :], pair.backward[i * pair.columns :]
            priors = scratch[4]
            for j in range(pair.columns):
                priors[j] = min(up * falling[j], down * rising[j])
            for j in range(pair.columns):
                backward[j] *= priors[j]
                prior_sum += priors[j]
                total += backward[j]
            for j in range(pair.columns):
                forward[j] *= priors[j]
                prior_sums[j] += priors[j]
                sums[j] += forward[j]
            null = odds * prior_sum * pair.left_null[i]
            scale = _f32(1) / (total + null)
            pair.left_null[i] = null * scale
            for j in range(pair.columns):
                backward[j] *= scale
        for j in range(pair.columns):
            null = odds * prior_sums[j] * pair.right_null[j]
            sums[j] = _f32(1) / (sums[j] + null)
            pair.right_null[j] = null * sums[j]
        for i in range(pair.rows):
            forward = pair.forward[i * pair.columns :]
            for j in range(pair.columns):
                forward[j] *= sums[j]


@vector_helper
def _fill(values: Singles, value: float) -> None:
    for index in range(len(values)):
        values[index] = value
