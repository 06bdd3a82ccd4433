"""Give each word of a sentence its state: the mean of its pieces' states in one layer."""

import hashlib
from collections.abc import Iterator, Sequence
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerclust.io.files import StrPath
from nerclust.io.progress import progress
from nerclust.transformer.cache import StateCache
from nerclust.transformer.pieces import Cutter
from nerclust.transformer.source import Encoder, Source, open_encoder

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
        self._parts: tuple[Cutter, Network] | None = None
        self.use(resources or Resources())

    def use(self, resources: Resources) -> None:
        cache, self._threads, remember = resources
        self._cache = StateCache(cache) if cache or remember else None

    def load(self, encoder: Encoder | None = None) -> "tuple[Cutter, Network]":
        """Its two parts, which are loaded once: from this `encoder`, or wherever they are found."""
        if self._parts is None:
            encoder = encoder or self.source.find()
            from nerclust.transformer.network import Network

            self._parts = encoder.cutter, Network(encoder)
        return self._parts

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
                given = [tuple(sentences[number]) for number in part]
                with self._lock:
                    found = self._recalled(given)
                yield from zip(part.tolist(), found, strict=True)
                advance(sum(map(len, given)))

    def _recalled(self, sentences: Sequence[tuple[str, ...]]) -> list[Halves]:
        keys = {sentence: self._key(sentence) for sentence in sentences if sentence}
        stored = self._cache.get(keys.values()) if self._cache else {}
        if new := [sentence for sentence, key in keys.items() if key not in stored]:
            computed = zip(new, self._computed(new), strict=True)
            made = {keys[sentence]: states.tobytes() for sentence, states in computed}
            if self._cache:
                self._cache.put(made)
            stored |= made
        values = (stored[keys[sentence]] if sentence else b"" for sentence in sentences)
        return [np.frombuffer(v, np.float16).reshape(-1, self.source.dimensions) for v in values]

    def _key(self, sentence: Sentence) -> bytes:
        source = self.source
        tokenizer = source.tokenizer or f"unpinned {self.load()[0].checksum}"
        described = source.sha256, tokenizer, source.layer, sentence
        return hashlib.sha256(ascii(described).encode()).digest()

    def _computed(self, sentences: Sequence[Sentence]) -> Iterator[Halves]:
        from nerclust.transformer.outputs import outputs_of

        for states, counts in outputs_of(sentences, *self.load(), self._threads, np.float16):
            sums = np.add.reduceat(states, np.cumsum(counts) - counts, dtype=np.float32)
            yield (sums / counts[:, None].astype(np.float32)).astype(np.float16)


def open_transformer(model: StrPath | None, resources: Resources) -> Transformer | None:
    """The `--encoder` of a command, if it has one. One that is of no use is refused at once."""
    if model is None:
        return None
    encoder = open_encoder(model)
    transformer = Transformer(encoder.source, resources)
    transformer.load(encoder)
    return transformer
