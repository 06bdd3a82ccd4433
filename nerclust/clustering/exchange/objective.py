"""The terms of the objective in bits, computed afresh for meta.json."""

from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.sparse import Pairs


class LinkTerms(NamedTuple):
    avi: float
    entropies: tuple[float, float]  # of each language's classes; near 0 means a collapse


def mutual_information(bigrams: Floats, drop_diagonal: bool = False) -> float:
    """I(C; C'). The paper's printed form leaves same-class bigrams out of the joint entropy."""
    shares = bigrams / bigrams.sum()
    margins = _entropy(shares.sum(axis=0)) + _entropy(shares.sum(axis=1))
    return margins - _entropy(shares) + drop_diagonal * _entropy(shares.diagonal())


def class_links(links: Pairs, left: Ids, right: Ids, k: int) -> Ints:
    cells = left[links.left] * k + right[links.right]
    return np.bincount(cells, links.counts, k * k).reshape(k, k).astype(np.int64)


def link_terms(links: Pairs, left: Ids, right: Ids, k: int) -> LinkTerms:
    """AVI = H(C|D) + H(D|C), where pairs of classes are weighted by their link counts."""
    shares = class_links(links, left, right, k) / max(links.counts.sum(), 1)
    entropies = _entropy(shares.sum(axis=1)), _entropy(shares.sum(axis=0))
    return LinkTerms(max(0.0, 2 * _entropy(shares) - sum(entropies)), entropies)


def _entropy(shares: Floats) -> float:
    shares = shares[shares > 0]
    return float((shares * np.log2(1 / shares)).sum())
