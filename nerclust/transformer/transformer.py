"""Give each word of a sentence its state: the mean of its pieces' states in one layer."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerclust.io.executors import map_in_threads
from nerclust.io.files import StrPath
from nerclust.io.progress import progress
from nerclust.transformer.cache import StateCache
from nerclust.transformer.pieces import Window, pieces_of, special_pieces, windows
from nerclust.transformer.source import Source, transformers

if TYPE_CHECKING:
    from nerclust.transformer.network import Network

Halves = NDArray[np.float16]
Sentence = Sequence[str]

_WORDS_AT_ONCE = 12_000  # Fewer make small batches, and more take memory and lose more to a kill.


class Resources(NamedTuple):
    """How to compute states, which changes no result. `remember` is a cache in memory."""

    cache: StrPath | None = None
    threads: int | None = None
    remember: bool = False


class Transformer:
    """A sentence's states depend on no other sentence. Threads may share it, and take turns."""

    def __init__(self, source: Source, resources: Resources | None = None) -> None:
        self.source, self._lock = source, Lock()
        self.use(resources or Resources())

    def use(self, resources: Resources) -> None:
        cache, self._threads, remember = resources
        self._cache = StateCache(cache) if cache or remember else None

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds neither the weights nor any text's states."""
        return Transformer, (self.source,)

    def states(self, sentences: Sequence[Sentence]) -> Iterator[tuple[int, Halves]]:
        """Yield each sentence's number with a row for each word, the shortest sentences first."""
        order = sorted(range(len(sentences)), key=lambda number: len(sentences[number]))
        ends = np.cumsum([len(sentences[number]) for number in order])
        cuts = np.flatnonzero(np.diff(ends // _WORDS_AT_ONCE)) + 1
        with progress("Encoding", sum(map(len, sentences))) as advance:
            for part in np.split(np.array(order, int), cuts):
                own = [tuple(sentences[number]) for number in part]
                with self._lock:
                    found = self._recalled(own)
                yield from zip(part.tolist(), found, strict=True)
                advance(sum(map(len, own)))

    def _recalled(self, sentences: Sequence[tuple[str, ...]]) -> list[Halves]:
        keys = {sentence: self._key(sentence) for sentence in sentences}
        stored = {s: self._cache and self._cache.get(key) for s, key in keys.items()}
        if new := [sentence for sentence, value in stored.items() if sentence and not value]:
            made = dict(zip(new, (own.tobytes() for own in self._computed(new)), strict=True))
            if self._cache:
                self._cache.put((keys[sentence], value) for sentence, value in made.items())
            stored |= made
        shape = -1, self.source.dimensions
        return [np.frombuffer(stored[s] or b"", np.float16).reshape(shape) for s in sentences]

    def _key(self, sentence: Sentence) -> bytes:
        return hashlib.sha256(
            ascii((self.source.sha256, self.source.layer, sentence)).encode()
        ).digest()

    @cached_property
    def _network(self) -> "Network":
        transformers()
        from nerclust.transformer.network import Network

        return Network(self.source)

    def _computed(self, sentences: Sequence[Sentence]) -> Iterator[Halves]:
        network, types = self._network, list(dict.fromkeys(chain(*sentences)))
        pieces = dict(zip(types, pieces_of(network.tokenizer, types), strict=True))
        rows = [[piece for word in words for piece in pieces[word]] for words in sentences]
        for words, states in zip(sentences, self._of_pieces(network, rows), strict=True):
            counts = np.array([len(pieces[word]) for word in words])
            sums = np.add.reduceat(states, np.cumsum(counts) - counts, dtype=np.float32)
            yield (sums / counts[:, None].astype(np.float32)).astype(np.float16)

    def _of_pieces(self, network: "Network", rows: Sequence[list[int]]) -> list[Halves]:
        from nerclust.transformer.network import single_threaded

        before, after = special_pieces(network.tokenizer)
        results = [np.empty((len(row), self.source.dimensions), np.float16) for row in rows]

        def encode(batch: Sequence[tuple[int, Window]]) -> None:
            given = [before + rows[number][own.start : own.stop] + after for number, own in batch]
            for (number, own), states in zip(batch, network(np.array(given)), strict=True):
                shift = len(before) - own.start
                results[number][own.first : own.last] = states[own.first + shift : own.last + shift]

        size = network.longest - len(before) - len(after)
        batches = _batches(list(map(len, rows)), size, network.pieces_at_once)
        with single_threaded():
            list(map_in_threads(encode, batches, self._threads if network.device == "cpu" else 1))
        return results


def open_transformer(model: StrPath | None, resources: Resources) -> Transformer | None:
    """The `--encoder` of a command, if it has one."""
    return None if model is None else Transformer(Source.of(model), resources)


def _batches(lengths: Sequence[int], size: int, pieces: int) -> Iterator[list[tuple[int, Window]]]:
    """Equally long windows, each with the number of its sentence."""
    by_length = defaultdict[int, list[tuple[int, Window]]](list)
    for number, length in enumerate(lengths):
        for window in windows(length, size):
            by_length[window.stop - window.start].append((number, window))
    for length, own in sorted(by_length.items(), reverse=True):
        step = max(pieces // (length + 2), 1)
        yield from (own[first : first + step] for first in range(0, len(own), step))
