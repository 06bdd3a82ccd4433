"""Reduce a source's vectors by PCA, quantise them to bytes, and cluster them by k-means."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from unicodedata import normalize

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize as unit_rows
from threadpoolctl import threadpool_limits

from nerclust.clustering.vectors.files import Rows
from nerclust.clustering.vectors.sources import VectorSource
from nerclust.clusters.folder import Table
from nerclust.clusters.vectors import Quantized, Vectors, nearest, quantize
from nerclust.compiled.arrays import Ids
from nerclust.errors import DataError, UsageError, log
from nerclust.io.executors import ThreadPool
from nerclust.io.progress import progress, track

DIMENSIONS = 128
PIECE_DIMENSIONS = 256  # A transformer's embeddings spread what they know over more.
DEFAULT_K = 100, 400, 1500
_SAMPLE = 100_000  # rows that PCA and k-means are fitted on
_BLOCK = 10_000


def cluster_vectors(
    source: VectorSource,
    k: Sequence[int] | None,
    max_words: int | None,
    seed: int,
    pool: ThreadPool,
) -> Vectors:
    # Sums by several BLAS or OpenMP threads depend on their number.
    with threadpool_limits(1):
        with progress(f"Reading {source.name}"):
            blocks = source.blocks if source.tokenizer else _first(source.blocks, max_words)
            row_of, matrix = _reduced(blocks, source)
        rows = np.fromiter(row_of.values(), np.int32, len(row_of))
        if not source.tokenizer:
            matrix, rows = _distinct(matrix, rows)
        sizes = k or [size for size in DEFAULT_K if size <= len(matrix)] or [len(matrix) // 3 + 2]
        if max(sizes) > len(matrix):
            raise UsageError(
                f"{source.name} has {len(matrix)} different vectors, too few for -k {max(sizes)}"
            )
        sample = _sample(matrix, np.random.default_rng(seed))
        centroids = [k_means(sample, size, seed) for size in track(sizes, "Clustering vectors")]
        parts = [matrix[first : first + _BLOCK] for first in range(0, len(matrix), _BLOCK)]
        clusters = [
            np.concatenate([*pool.map(partial(nearest, centroids=each.astype(np.float32)), parts)])
            for each in centroids
        ]
    columns = np.column_stack(clusters).astype(np.int16)
    return Vectors(list(row_of), rows, matrix, columns, centroids, source.tokenizer)


def tables_of(vectors: Vectors, name: str) -> list[Table]:
    """Vectors have no counts, so these follow Zipf's law. OpenNLP drops a count below 6."""
    counts = 6 + 1_000_000 // np.arange(1, len(vectors.words) + 1)
    return [
        Table(
            name,
            len(each),
            list(vectors.words),
            column[vectors.rows].astype(np.int32),
            counts,
            _bit_strings(each),
        )
        for each, column in zip(vectors.centroids, vectors.clusters.T, strict=True)
    ]


def _first(blocks: Iterable[Rows], count: int | None) -> Iterator[Rows]:
    for words, vectors in blocks:
        yield Rows(words[:count], vectors[:count])
        if count is not None and (count := count - len(words)) <= 0:
            return


def _reduced(blocks: Iterator[Rows], source: VectorSource) -> tuple[dict[str, int], Quantized]:
    """Normalise, centre, project and normalise again. PCA is fitted on the first, commonest words.

    Returns each word's row, and all rows. Of a word that is listed twice, the first row counts.
    """
    head = list[Rows]()
    while sum(len(each.words) for each in head) < _SAMPLE and (block := next(blocks, None)):
        head.append(block)
    sample = np.concatenate([each.vectors for each in head])[:_SAMPLE] if head else np.zeros((0, 0))
    if len(sample := sample[sample.any(axis=1)]) < 2:
        raise DataError(f"{source.name}: has fewer than two vectors")
    dimensions = PIECE_DIMENSIONS if source.tokenizer else DIMENSIONS
    pca = PCA(min(dimensions, *sample.shape), svd_solver="covariance_eigh").fit(unit_rows(sample))
    row_of, parts, rows = dict[str, int](), [], 0
    for words, vectors in chain(head, blocks):
        filled = np.count_nonzero(vectors, axis=1) > 0
        if len(words):
            parts.append(quantize(pca.transform(unit_rows(vectors)) * filled[:, None]))
        for row in np.flatnonzero(filled).tolist():
            if [words[row]] == words[row].split():  # Tokens and tables have no spaces.
                row_of.setdefault(normalize("NFC", words[row]), rows + row)
        rows += len(words)
    if not row_of:
        raise DataError(f"{source.name}: every word has a space in it; is its header wrong?")
    if rows > len(row_of) and not source.tokenizer:
        log.info(
            f"{source.name}: left out {rows - len(row_of):,} words "
            "that are repeated, hold a space or have only zeros"
        )
    return row_of, np.concatenate(parts)


def _distinct(matrix: Quantized, rows: Ids) -> tuple[Quantized, Ids]:
    """Keep only the rows in use, and equal ones once."""
    number_of = dict[bytes, int]()
    numbers = [number_of.setdefault(matrix[row].tobytes(), len(number_of)) for row in rows.tolist()]
    return matrix[rows[np.unique(numbers, return_index=True)[1]]], np.array(numbers, np.int32)


def _sample(matrix: Quantized, random: np.random.Generator) -> Quantized:
    """Half are the commonest words, and half are drawn from all others."""
    if len(matrix) <= _SAMPLE:
        return matrix
    half = _SAMPLE // 2
    return matrix[[*range(half), *half + random.choice(len(matrix) - half, half, replace=False)]]


def k_means(sample: Quantized, k: int, seed: int) -> Quantized:
    """Careful starts matter only with few rows, and cost too much with many."""
    starts = {"n_init": 10} if len(sample) * k < 100_000 else {"init": "random", "n_init": 1}
    means = KMeans(k, max_iter=15, random_state=seed % 2**32, **starts).fit(
        sample.astype(np.float32)
    )
    return quantize(means.cluster_centers_)


def _bit_strings(centroids: Quantized) -> list[str]:
    """Each cluster's path in the tree of Ward's method."""
    count = len(centroids)
    paths = [""] * (2 * count - 1)
    for node, (left, right, _, _) in reversed(list(enumerate(linkage(centroids, "ward"), count))):
        paths[int(left)], paths[int(right)] = paths[node] + "0", paths[node] + "1"
    return paths[:count]
