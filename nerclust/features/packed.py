"""Word vectors as a run holds them. A large matrix has several components in each byte."""

from typing import NamedTuple, Self

import numpy as np

from nerclust.clusters.vectors import Quantized, Vectors
from nerclust.compiled.arrays import Bytes, Ids, Singles
from nerclust.compiled.intrinsics import prefetch
from nerclust.compiled.jit import kernel
from nerclust.features.group import VECTOR_UNIT
from nerclust.io.stored import Files, NewFiles, npy_bytes, read_npy

_ENOUGH_BYTES = 24_000_000
_MOST_SHARED = 3  # components in a byte. Each then has six levels, which costs no accuracy.
_SAMPLE = 20_000  # rows from which the levels are chosen
_VALUES = np.arange(256).astype(np.uint8).view(np.int8)  # of each byte


class Packed(NamedTuple):
    """Word `n` has row `rows[n]` of `codes`. Its byte `b` at place `p` stands for `book[p, b]`."""

    rows: Ids
    codes: Bytes
    book: Singles

    @classmethod
    def of(cls, vectors: Vectors, shrink: bool) -> Self:
        """The pieces of a tokeniser are never shrunk, since words are made from them."""
        matrix = vectors.matrix
        shared = min(-(-matrix.size // _ENOUGH_BYTES), _MOST_SHARED)
        if shared == 1 or vectors.tokenizer or not shrink:
            book = np.tile(_VALUES[:, None] * np.float32(VECTOR_UNIT), (matrix.shape[1], 1, 1))
            return cls(vectors.rows, matrix.view(np.uint8), book)
        count, places = int(256 ** (1 / shared)), -(-matrix.shape[1] // shared)
        codes, book = (
            np.zeros((len(matrix), places), np.uint8),
            np.zeros((places, 256, shared), np.float32),
        )
        digits = np.empty((matrix.shape[1], 256), np.uint8)
        for component, sample in enumerate(matrix[:: 1 + len(matrix) // _SAMPLE].T):
            levels, (place, digit) = _levels(sample, count), divmod(component, shared)
            digits[component] = np.abs(_VALUES[:, None] - levels).argmin(axis=1) * count**digit
            book[place, :, digit] = levels[np.arange(256) // count**digit % count] * VECTOR_UNIT
        _pack(np.ascontiguousarray(matrix.view(np.uint8)), digits, shared, codes)
        return cls(vectors.rows, codes, book)

    def vectors(self, words: Ids, size: int) -> Singles:
        """A row of `size` components for each word; zeros for one that is negative."""
        unpacked = np.empty((len(words), size), np.float32)
        _unpack(*self, words, unpacked)
        return unpacked

    def save(self, files: NewFiles, name: str) -> None:
        for field, array in self._asdict().items():
            files[f"{name}.{field}.npy"] = npy_bytes(array)

    @classmethod
    def load(cls, files: Files, name: str) -> Self:
        return cls(*(read_npy(files, f"{name}.{field}.npy") for field in cls._fields))


def _levels(sample: Quantized, count: int) -> Singles:
    """The values with the least squared error (Lloyd 1982)."""
    weights = np.bincount(sample.view(np.uint8), minlength=256) + 1e-9
    levels = np.quantile(sample, (np.arange(count) + 0.5) / count) + np.arange(count) * 1e-3
    for _ in range(20):
        nearest = np.abs(_VALUES[:, None] - levels).argmin(axis=1)
        mass = np.bincount(nearest, weights, count)
        means = np.bincount(nearest, weights * _VALUES, count) / np.maximum(mass, 1e-12)
        levels = np.where(mass > 0, means, levels)
    return levels.astype(np.float32)


@kernel
def _pack(matrix: Bytes, digits: Bytes, shared: int, codes: Bytes) -> None:
    for row in range(len(matrix)):
        for place in range(codes.shape[1]):
            for component in range(place * shared, min((place + 1) * shared, matrix.shape[1])):
                codes[row, place] += digits[component, matrix[row, component]]


@kernel
def _unpack(rows: Ids, codes: Bytes, book: Singles, words: Ids, unpacked: Singles) -> None:
    shared, size = np.uint64(book.shape[2]), np.uint64(unpacked.shape[1])
    for at in range(len(words)):
        prefetch(rows, words[min(at + 16, len(words) - 1)])
        ahead = rows[max(words[min(at + 8, len(words) - 1)], 0)] * codes.shape[1]
        for line in range(0, codes.shape[1] + 63, 64):
            prefetch(codes, ahead + line)
        row, scale = np.uint64(rows[max(words[at], 0)]), np.float32(words[at] >= 0)
        for digit in range(shared):
            for place in range((size + shared - digit - np.uint64(1)) // shared):
                unpacked[at, place * shared + digit] = scale * book[place, codes[row, place], digit]
