"""CRFsuite as a learner, with guards against the ways in which it fails silently."""

import random
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pycrfsuite

from nerclust.compiled.arrays import Singles
from nerclust.documents.iob import OUTSIDE, to_iob2
from nerclust.errors import DataError
from nerclust.features.matrix import FeatureMatrix, named_features
from nerclust.tagging.learners.crfsuite_internals import fixed_shuffles, is_whole, scaled
from nerclust.tagging.learners.learner import Algorithm, Decoded, History, Model, TrainingSet

_FILE = "model.crfsuite"
# pa and ap do not train probabilities. These factors calibrate their marginals on GermEval.
_WEIGHT_SCALES = {"pa": 8, "ap": 1 / 8}


class CrfsuiteModel(Model):
    def __init__(self, content: bytes) -> None:
        self._content = content  # CRFsuite does not copy it.
        self._crf = pycrfsuite.Tagger()
        self._crf.open_inmemory(content)
        self._lock = threading.Lock()  # A CRFsuite tagger holds the sentence that it last tagged.

    def __reduce__(self) -> tuple[object, ...]:
        return CrfsuiteModel, (self._content,), {"history": self.history}

    @classmethod
    def train(
        cls, data: TrainingSet, algorithm: Algorithm, seed: int, advance: Callable[[float], None]
    ) -> Self:
        from sklearn_crfsuite import CRF

        settings = {**algorithm.settings, "all_possible_transitions": True}
        drawn = data.sample(np.random.default_rng(seed)) or data.sentences
        shuffled = random.Random(seed).sample(drawn, len(drawn))

        def features() -> Iterator[list[list[bytes]]]:
            """One sentence at a time, so that only CRFsuite holds them all."""
            for sentence in named_features(data.features, shuffled):
                yield sentence
                advance(0.3 / len(shuffled))

        class ProgressTrainer(pycrfsuite.Trainer):  # type: ignore[misc]
            def message(self, message: str) -> None:
                if self.logparser.feed(message) == "iteration":
                    advance(0.7 / settings["max_iterations"])

        with tempfile.TemporaryDirectory(prefix="nerclust-") as folder, fixed_shuffles():
            path = Path(folder) / _FILE
            crf = CRF(
                algorithm.name, model_filename=str(path), trainer_cls=ProgressTrainer, **settings
            )
            crf.fit(features(), (data.tags[sentence] for sentence in shuffled))
            content = path.read_bytes() if path.exists() else b""
        if not is_whole(content):
            raise DataError(f"CRFsuite could not write its model in {folder}; is the disk full?")
        model = cls(scaled(content, _WEIGHT_SCALES.get(algorithm.name, 1)))
        losses = [iteration["loss"] for iteration in crf.training_log_.iterations]
        model.history = History.of(losses, int(settings["max_iterations"]))
        return model

    def decode(self, features: FeatureMatrix, marginals: bool) -> Decoded:
        tags, probabilities = [], []
        for sentence in named_features(features, range(features.sentence_count)):
            with self._lock:
                labels = self._crf.tag(sentence) if sentence else []
                probabilities += self._marginals(sentence, labels) if marginals else []
            tags += to_iob2(labels)
        return Decoded(tags, probabilities if marginals else None)

    def state_weights(self) -> tuple[list[str], list[str], Singles]:
        features, labels = list(self._dump.attributes), self._crf.labels()
        weights = np.zeros((len(features), len(labels)), np.float32)
        row_of = {feature: row for row, feature in enumerate(features)}
        for (feature, label), weight in self._dump.state_features.items():
            weights[row_of[feature], labels.index(label)] = weight
        return features, labels, weights

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(self._content)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / _FILE).read_bytes())

    def _marginals(self, sentence: list[list[bytes]], labels: Sequence[str]) -> list[float]:
        found = [
            1.0 if label == OUTSIDE else self._crf.marginal(label, at)
            for at, label in enumerate(labels)
        ]
        # CRFsuite exponentiates the scores as they are, so large ones overflow and give NaN.
        if all(0 <= each < 1.00001 for each in found):
            return found
        return self._log_space_marginals(sentence, labels)

    def _log_space_marginals(
        self, sentence: list[list[bytes]], labels: Sequence[str]
    ) -> list[float]:
        """The forward-backward algorithm on the model's weights, slowly and without overflow."""
        names, dump = self._crf.labels(), self._dump
        moves = np.array([[dump.transitions.get((a, b), 0.0) for b in names] for a in names])
        scores = np.array(
            [
                [sum(dump.state_features.get((f, name), 0.0) for f in token) for name in names]
                for token in (list(map(bytes.decode, token)) for token in sentence)
            ]
        )
        forward, backward = scores.copy(), np.zeros_like(scores)
        for at in range(1, len(scores)):
            forward[at] += np.logaddexp.reduce(forward[at - 1, :, None] + moves, axis=0)
            backward[-at - 1] = np.logaddexp.reduce(moves + scores[-at] + backward[-at], axis=1)
        marginals = np.exp(forward + backward - np.logaddexp.reduce(forward[-1]))
        return [
            float(row[names.index(label)]) for row, label in zip(marginals, labels, strict=True)
        ]

    @cached_property
    def _dump(self) -> Any:
        return self._crf.info()
