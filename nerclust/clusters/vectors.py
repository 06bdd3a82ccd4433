"""Compact word vectors with their k-means clusters, as cluster folders and runs hold them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nerclust.compiled.arrays import Ids
from nerclust.errors import import_extra
from nerclust.io.npz import pack_words, unpack_words
from nerclust.io.stored import Files, NewFiles, npy_bytes, npz_bytes, read_npy, read_npz

Quantized = NDArray[np.int8]

LENGTH = 254  # of a quantised vector. Few of a unit vector's components exceed a half.


def quantize(vectors: NDArray[Any]) -> Quantized:
    """Scale rows to `LENGTH`, and round them to bytes."""
    scale = LENGTH / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    if vectors.shape[-1] < 32:  # The components of so short a vector are large.
        scale /= 2
    return np.rint(vectors * scale).clip(-127, 127).astype(np.int8)  # type: ignore[no-any-return]


def nearest(vectors: Quantized, centroids: NDArray[np.float32]) -> NDArray[np.int64]:
    """By cosine. The products are small whole numbers, so the result is exact on any machine."""
    return (vectors.astype(np.float32) @ centroids.T).argmax(axis=-1)  # type: ignore[no-any-return]


class Vectors:
    """Word `i` has row `rows[i]` of `matrix` and of `clusters`, which has a column for each K.

    Words may share a row. With a `tokenizer`, which is a Hugging Face one as JSON, row `n` is that
    of its piece `n`, and any other word is the mean of its pieces.
    """

    def __init__(
        self,
        words: Sequence[str],
        rows: Ids,
        matrix: Quantized,
        clusters: NDArray[np.int16],
        centroids: Sequence[Quantized],
        tokenizer: str = "",
    ) -> None:
        self.words, self.rows, self.matrix = words, rows, np.asarray(matrix)
        self.clusters, self.centroids, self.tokenizer = clusters, centroids, tokenizer

    def __reduce__(self) -> tuple[object, ...]:
        """Users' pickles of `ClusterFeatures` hold this call, so it must keep working."""
        arrays = self.rows, self.matrix, self.clusters, self.centroids
        return Vectors, (self.words, *arrays, self.tokenizer)

    @cached_property
    def row_of(self) -> dict[str, int]:
        """Empty for the vectors of a stored run, which have no words."""
        return dict(zip(self.words, self.rows.tolist(), strict=True)) if self.words else {}

    def from_pieces(self, word: str) -> tuple[Quantized, list[int]] | None:
        """A word's vector and its clusters, unless none of its pieces is known."""
        tokenizer, centroids = self._composer
        pieces = tokenizer.encode(f" {word}", add_special_tokens=False).ids
        if not (
            pieces := [
                each for each in pieces if each < len(self.matrix) and self.matrix[each].any()
            ]
        ):
            return None
        vector = quantize(self.matrix[pieces].sum(axis=0))
        return vector, [int(nearest(vector, each)) for each in centroids]

    def save(self, files: NewFiles, name: str) -> None:
        files[f"{name}.npy"] = npy_bytes(self.matrix)
        arrays: dict[str, NDArray[Any]] = {"rows": self.rows, "clusters": self.clusters}
        arrays |= {"words": pack_words(list(self.words)), "tokenizer": pack_words([self.tokenizer])}
        arrays |= {f"centroids{number}": each for number, each in enumerate(self.centroids)}
        files[f"{name}.npz"] = npz_bytes(arrays)

    @classmethod
    def load(cls, files: Files, name: str) -> Self:
        arrays = read_npz(files[f"{name}.npz"])
        return cls(
            unpack_words(arrays["words"]) if arrays["words"].size else [],
            arrays["rows"],
            read_npy(files, f"{name}.npy"),
            arrays["clusters"],
            [arrays[f"centroids{number}"] for number in range(arrays["clusters"].shape[1])],
            arrays["tokenizer"].tobytes().decode(),
        )

    @cached_property
    def _composer(self) -> tuple[Any, list[NDArray[np.float32]]]:
        return load_tokenizer(self.tokenizer), [each.astype(np.float32) for each in self.centroids]


def load_tokenizer(text: str) -> Any:
    tokenizers = import_extra("tokenizers", "huggingface", "a Hugging Face model")
    tokenizer = tokenizers.Tokenizer.from_str(text)
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from version 1
