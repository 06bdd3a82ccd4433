"""Give the words of a language without vectors those of their translations."""

import numpy as np
from scipy.sparse import csr_array

from nerclust.clustering.exchange.statistics import WordLinks
from nerclust.clustering.vectors.files import Rows
from nerclust.clusters.vectors import Vectors


def carried(links: WordLinks, vectors: Vectors) -> Rows:
    """Each word's is the sum of those that it is linked to, once for each link."""
    rows = np.array([vectors.row_of.get(word, -1) for word in links.others])[links.pairs.right]
    known = links.pairs.take(rows >= 0)
    words, own = np.unique(known.left, return_inverse=True)  # The commonest come first.
    used, theirs = np.unique(rows[rows >= 0], return_inverse=True)
    counts = csr_array((known.counts.astype(np.float32), (own, theirs)), (len(words), len(used)))
    sums = counts @ vectors.matrix[used].astype(np.float32)
    return Rows([links.words[word] for word in words.tolist()], sums)
