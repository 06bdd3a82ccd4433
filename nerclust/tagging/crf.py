"""CRFsuite, with guards against the ways in which it fails silently."""

import ctypes
import os
import random
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pycrfsuite

from nerclust.corpus.labelled import Sentence
from nerclust.corpus.passages import Passage
from nerclust.corpus.tags import spans, to_iob2
from nerclust.errors import DataError
from nerclust.features.extractor import Extractor
from nerclust.tagging.algorithms import Algorithm
from nerclust.tagging.weights import scaled

_C_RANDOM = threading.Lock()


@dataclass(frozen=True)
class Entity:
    """Characters `start` to `end` of its text. `confidence` is that of its least certain tag."""

    text: str
    type: str
    start: int
    end: int
    confidence: float


class Tagger:
    """`model` must be whole: CRFsuite crashes on a damaged one."""

    def __init__(self, model: bytes, extractor: Extractor) -> None:
        self._model, self._extractor = model, extractor  # CRFsuite does not copy the bytes.
        self._crf = pycrfsuite.Tagger()
        self._crf.open_inmemory(self._model)

    def tag(self, tokens: Sequence[str]) -> list[str]:
        return to_iob2(self._crf.tag(self._extractor(tokens))) if len(tokens) else []

    def find(self, passage: Passage) -> tuple[list[str], list[Entity]]:
        """The tags, and the entities with their places in the passage's text."""
        labels = self._crf.tag(self._extractor(passage.words)) if passage.words else []
        tags, entities = to_iob2(labels), []
        for first, stop, name in spans(tags):
            start = passage.starts[first]
            end = passage.starts[stop - 1] + len(passage.words[stop - 1])
            least = min(self._crf.marginal(labels[at], at) for at in range(first, stop))
            # Large weights can overflow, when the model is quite sure.
            confidence = round(least, 4) if 0 <= least < 1 else 1.0
            entities.append(Entity(passage.text[start:end], name, start, end, confidence))
        return tags, entities


def train_model(
    sentences: Sequence[Sentence],
    extractor: Extractor,
    algorithm: Algorithm,
    seed: int,
    advance: Callable[[float], None],
) -> bytes:
    """Calls `advance` with the share of the work done since its last call."""
    from sklearn_crfsuite import CRF

    settings = {**algorithm.settings, "all_possible_transitions": True}
    shuffled = random.Random(seed).sample(sentences, len(sentences))

    def features() -> Iterator[list[list[bytes]]]:
        """One sentence at a time, so that only CRFsuite holds them all."""
        for sentence in shuffled:
            yield extractor(sentence.tokens)
            advance(0.3 / len(shuffled))

    class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
        def message(self, message: str) -> None:
            if message.startswith("***** "):  # the heading of an iteration's log
                advance(0.7 / settings["max_iterations"])

    with tempfile.TemporaryDirectory(prefix="nerclust-") as folder:
        path = Path(folder) / "model"
        crf: Any = CRF(algorithm.name, model_filename=str(path), trainer_cls=Trainer, **settings)
        with _C_RANDOM:  # CRFsuite shuffles with C's rand(), which it never seeds.
            ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(1)
            crf.fit(features(), (sentence.tags for sentence in shuffled))
        model = path.read_bytes() if path.exists() else b""
        stated_size = int.from_bytes(model[4:8], "little")
        if len(model) < 8 or stated_size != len(model):
            raise DataError(f"CRFsuite could not write its model in {folder}; is the disk full?")
    return scaled(model, algorithm.scale)
