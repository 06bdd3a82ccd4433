"""Run a network over sentences of any length, a window at a time and on several cores."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nerclust.compiled.arrays import Ints, Singles
from nerclust.io.executors import map_in_threads
from nerclust.transformer.pieces import Cutter, Window, batches
from nerclust.transformer.products import single_threaded

_PIECES_AT_ONCE = {"cpu": 384, "cuda": 16_384}


class OverPieces(Protocol):
    """A network that gives a vector for each piece of equally long rows."""

    device: str

    def __call__(self, pieces: Ints) -> Singles: ...


def outputs_of(
    sentences: Sequence[Sequence[str]],
    cutter: Cutter,
    network: OverPieces,
    threads: int | None,
    dtype: DTypeLike,
) -> Iterator[tuple[NDArray[Any], Ints]]:
    """For each sentence, a row for each of its pieces, and how many pieces each word has."""
    types = list(dict.fromkeys(chain(*sentences)))
    pieces = dict(zip(types, cutter.pieces(types), strict=True))
    rows = [[piece for word in words for piece in pieces[word]] for words in sentences]
    kept: list[dict[int, NDArray[Any]]] = [{} for _ in rows]  # by their first pieces

    def run(batch: Sequence[tuple[int, Window]]) -> None:
        given = [cutter.before + rows[n][w.start : w.stop] + cutter.after for n, w in batch]
        for (number, window), outputs in zip(batch, network(np.array(given)), strict=True):
            start, _, first, last = window
            shift = len(cutter.before) - start
            kept[number][first] = outputs[first + shift : last + shift].astype(dtype)

    work = batches(list(map(len, rows)), cutter.size, _PIECES_AT_ONCE[network.device])
    with single_threaded():
        list(map_in_threads(run, work, threads if network.device == "cpu" else 1))
    for words, parts in zip(sentences, kept, strict=True):
        outputs = np.concatenate([parts.pop(first) for first in sorted(parts)])
        yield outputs, np.array([len(pieces[word]) for word in words])
