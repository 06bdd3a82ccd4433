"""What the steps of other libraries' models share. They read the same tidy words as a run does."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from nerclust.compiled.arrays import Mask
from nerclust.crf.learners.learner import Decoded, Marginals
from nerclust.crf.signs import Signs, Trimmer
from nerclust.documents.batch import Batch
from nerclust.documents.document import Document
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import DataError
from nerclust.io.progress import progress
from nerclust.taggers.tokenwise import TokenwiseStep
from nerclust.tokenization.normalizer import Normalizer

_PART_TOKENS = 20_000


class Reading(NamedTuple):
    """The words of a sentence, and whether a space follows each in the text."""

    words: list[str]
    spaces: Mask


class PublishedStep(TokenwiseStep):
    """Labels each sentence with a model that it loads from the `place`. Threads take turns.

    A pickle has only the place, where the same model must lie when it is used.
    """

    _normalizer: Normalizer

    def __init__(self, name: str, place: str) -> None:
        self._name, self._place, self._lock = name, place, Lock()
        self._model: Any = self._load()

    @abstractmethod
    def _load(self) -> Any:
        """Load the model, and set the `identity`, the `labels` and all else that it decides."""

    @abstractmethod
    def _labelled(self, sentences: Sequence[Reading]) -> Decoded:
        """The label of each word, and the chance of every label."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": None, "_normalizer": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=Lock())

    def _decoded(
        self, batch: Batch, documents: Sequence[Document], marginals: Marginals
    ) -> Iterator[tuple[Batch, list[Decoded]]]:
        were_raw = [document.is_raw or document.was_raw for document in documents]
        with progress(f"Tagging with {self._name}", len(batch.token_starts)) as advance:
            for part in batch.parts(_PART_TOKENS):
                with self._lock:
                    self._load_again()
                    decoded = self._of_part(part, np.repeat(were_raw, np.diff(part.first_tokens)))
                advance(len(part.token_starts))
                yield part, [decoded]

    def _of_part(self, part: Batch, is_raw: Mask) -> Decoded:
        starts, common = part.sentence_starts, self._normalizer.common_words
        signs = Signs.among(self._normalizer.words(part), is_raw, starts, common)
        words = signs.words.types.take(signs.words.ids).tolist()
        spaces = np.append(part.token_ends[:-1] < part.token_starts[1:], False)
        ranges = map(slice, starts[:-1], starts[1:])
        decoded = self._labelled([Reading(words[tokens], spaces[tokens]) for tokens in ranges])
        Trimmer(self.labels[0]).trim(decoded, signs, starts)
        return decoded

    def _load_again(self) -> None:
        if self._model is None:
            expected, model = self.identity, self._load()
            found, self.identity = self.identity, expected
            if found != expected:
                raise DataError(
                    f"{self._place}: is not the model that was opened; each machine needs the "
                    "same one there"
                )
            self._model = model


def labels_for(types: Sequence[str]) -> list[str]:
    """`O` is label 0, and each type has an odd number for its `B-`, and the next for its `I-`."""
    return [OUTSIDE, *(f"{prefix}-{type}" for type in types for prefix in "BI")]
