"""CRFsuite, with guards against the ways in which it fails silently."""

import ctypes
import os
import random
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pycrfsuite

from nerclust.corpus.labelled import Sentence
from nerclust.corpus.tags import to_iob2
from nerclust.corpus.tokens import normalized
from nerclust.errors import DataError
from nerclust.features.clusters import cluster_window
from nerclust.features.spelling import spelling_features
from nerclust.features.window import Features
from nerclust.tables.reading import Lookup
from nerclust.tagging.algorithms import ALGORITHMS

# A stored run must give the same tags for ever. Once released, any change to the features needs a
# new number, with the old features kept for the runs that name the old one.
FEATURE_SET = 1

_C_RANDOM = threading.Lock()


class Extractor:
    def __init__(self, lookups: Sequence[Lookup]) -> None:
        self._clusters = cluster_window(lookups)

    def __call__(self, tokens: Sequence[str]) -> list[Features]:
        words = normalized(tokens)
        features = spelling_features(words)
        self._clusters.add_to(features, words)
        return features


class Tagger:
    """`model` must be whole: CRFsuite crashes on a damaged one."""

    def __init__(self, model: bytes, extractor: Extractor) -> None:
        self._model, self._extractor = model, extractor  # CRFsuite does not copy the bytes.
        self._crf = pycrfsuite.Tagger()
        self._crf.open_inmemory(self._model)

    def tag(self, tokens: Sequence[str]) -> list[str]:
        return to_iob2(self._crf.tag(self._extractor(tokens))) if len(tokens) else []


def train_model(
    sentences: Sequence[Sentence],
    extractor: Extractor,
    algorithm: str,
    seed: int,
    advance: Callable[[float], None],
) -> bytes:
    """Calls `advance` with the share of the work done since its last call."""
    from sklearn_crfsuite import CRF

    settings = ALGORITHMS[algorithm]

    class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
        def message(self, message: str) -> None:
            if message.startswith("***** "):  # the heading of an iteration's log
                advance(1 / settings["max_iterations"])

    shuffled = random.Random(seed).sample(sentences, len(sentences))
    with tempfile.TemporaryDirectory(prefix="nerclust-") as folder:
        path = Path(folder) / "model"
        crf: Any = CRF(algorithm, model_filename=str(path), trainer_cls=Trainer, **settings)
        with _C_RANDOM:  # CRFsuite shuffles with C's rand(), which it never seeds.
            ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(1)
            crf.fit((extractor(each.tokens) for each in shuffled), (each.tags for each in shuffled))
        model = path.read_bytes() if path.exists() else b""
    if len(model) < 8 or int.from_bytes(model[4:8], "little") != len(model):  # the header's size
        raise DataError(
            f"CRFsuite could not write its model in {tempfile.gettempdir()}; is it full?"
        )
    return model
