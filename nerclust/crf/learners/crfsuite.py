"""CRFsuite as a learner, with guards against the ways in which it fails silently."""

import random
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np

from nerclust.crf.learners.chain import ChainModel, keys_of
from nerclust.crf.learners.crfsuite_internals import fixed_shuffles, is_whole, unpacked
from nerclust.crf.learners.learner import Algorithm, History, TrainingSet
from nerclust.documents.tags import UNKNOWN_TAG
from nerclust.errors import DataError
from nerclust.features.matrix import feature_ids
from nerclust.io.stored import Files

_FILE = "model.crfsuite"
# pa and ap do not train probabilities. These factors calibrate their marginals on GermEval.
_WEIGHT_SCALES = {"pa": 8, "ap": 1 / 8}


class CrfsuiteModel(ChainModel):
    """A CRF whose weights CRFsuite has trained. The kernels of chain.py decode with them."""

    @classmethod
    def train(
        cls, data: TrainingSet, algorithm: Algorithm, seed: int, advance: Callable[[float], None]
    ) -> Self:
        import pycrfsuite
        from sklearn_crfsuite import CRF

        settings = {**algorithm.settings, "all_possible_transitions": True}
        drawn = data.sample(np.random.default_rng(seed)) or data.sentences
        shuffled = random.Random(seed).sample(drawn, len(drawn))
        stretches = [_labelled_stretches(data.tags[sentence]) for sentence in shuffled]
        pairs = zip(shuffled, stretches, strict=True)
        tags = [data.tags[sentence][stretch] for sentence, parts in pairs for stretch in parts]

        def features() -> Iterator[list[list[bytes]]]:
            """One sentence at a time, so that only CRFsuite holds them all."""
            names = np.array([b"%d" % n for n in range(data.features.feature_count)], object)
            for sentence, parts in zip(shuffled, stretches, strict=True):
                tokens = [names.take(ids).tolist() for ids in feature_ids(data.features, sentence)]
                yield from (tokens[stretch] for stretch in parts)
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
            crf.fit(features(), tags)
            content = path.read_bytes() if path.exists() else b""
        if not is_whole(content):
            raise DataError(f"CRFsuite could not write its model in {folder}; is the disk full?")
        numbers, labels, states, transitions = unpacked(content)
        keys, scale = (
            data.features.keys[list(map(int, numbers))],
            _WEIGHT_SCALES.get(algorithm.name, 1),
        )
        model = cls(keys, labels, scale * states, scale * transitions)
        losses = [iteration["loss"] for iteration in crf.training_log_.iterations]
        model.history = History.of(losses, int(settings["max_iterations"]))
        return model

    @classmethod
    def load(cls, files: Files, name: str) -> Self:
        if name in files:
            return super().load(files, name)
        names, labels, states, transitions = unpacked(files[_FILE])  # before format version 3
        return cls(keys_of(names), labels, states, transitions)


def _labelled_stretches(tags: Sequence[str]) -> list[slice]:
    """The stretches of tokens that have a tag. CRFsuite can learn only from these."""
    if UNKNOWN_TAG not in tags:
        return [slice(None)]
    runs = groupby(range(len(tags)), key=lambda token: tags[token] != UNKNOWN_TAG)
    stretches = (list(tokens) for is_labelled, tokens in runs if is_labelled)
    return [slice(tokens[0], tokens[-1] + 1) for tokens in stretches]
