"""BLEU (Papineni et al. 2002) on word ids, fast enough for tuning."""

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.jit import kernel

ORDER = 4


def statistics(words: Ids, starts: Ints, reference: Ids) -> Ints:
    """Return a row of BLEU's sufficient statistics for each hypothesis.

    A row holds the clipped matches of orders 1 to 4, the n-gram totals, and the reference length.
    """
    found = np.zeros((len(starts) - 1, 2 * ORDER + 1), np.int64)
    _count_matches(words, starts, reference, np.empty(len(reference), np.int64), found)
    found[:, ORDER:-1] = np.maximum(np.diff(starts)[:, None] - np.arange(ORDER), 0)
    found[:, -1] = len(reference)
    return found


def bleu(totals: Ints) -> Floats:
    """BLEU in percent, from summed `statistics` on the last axis. Zero counts become 0.1."""
    counts = np.maximum(totals, 0.1)
    precision = np.log(counts[..., :ORDER] / np.maximum(counts[..., ORDER:-1], 1)).mean(axis=-1)
    brevity = np.minimum(1 - counts[..., -1] / counts[..., ORDER], 0)
    return np.asarray(100 * np.exp(precision + brevity))


@kernel
def _count_matches(words: Ids, starts: Ints, reference: Ids, taken: Ints, found: Ints) -> None:
    """Count clipped matches. Bit n of `taken[i]` marks the reference's (n+1)-gram at i as used."""
    for number in range(len(found)):
        for at in range(len(taken)):
            taken[at] = 0
        for token in range(starts[number], starts[number + 1]):
            matched = 0
            for at in range(len(reference)):
                for n in range(min(ORDER, starts[number + 1] - token, len(reference) - at)):
                    if words[token + n] != reference[at + n]:
                        break
                    if not (matched | taken[at]) >> n & 1:
                        matched, taken[at] = matched | 1 << n, taken[at] | 1 << n
                        found[number, n] += 1
