"""`hf:NAME`, a Hugging Face model for token classification."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nerclust.compiled.arrays import Singles
from nerclust.crf.learners.learner import Decoded
from nerclust.documents.span import tidy_type
from nerclust.documents.strings import Strings
from nerclust.documents.tags import PREFIXED, respelled
from nerclust.errors import DataError
from nerclust.taggers.published import PublishedStep, Reading, labels_for
from nerclust.taggers.step import Step
from nerclust.tokenization.normalizer import Normalizer
from nerclust.tokenization.tokenizer import for_any_language
from nerclust.transformer.loading import transformers
from nerclust.transformer.places import folder_of

_NO_ENTITY = re.compile(r"([BI]-)?[O0]|OUT(SIDE)?|[<\[]?(PAD|CLS|SEP)[\]>]?", re.IGNORECASE)
_NAMELESS = re.compile(r"(LABEL_)?\d+")


def open_step(name: str, encoding: str) -> Step:
    if Path(name).is_dir():
        return HuggingFaceStep(name, str(Path(name).absolute()))
    if "/" not in name:
        raise DataError(
            f"{name}: is no folder; a name at Hugging Face has its owner, as in dslim/bert-base-NER"
        )
    return HuggingFaceStep(name, name)


class HuggingFaceStep(PublishedStep):
    """Finds entities with a transformer."""

    _revision: str | None = None  # of a download

    def _load(self) -> object:
        transformers()
        folder = folder_of(self._place, self._revision)
        self._revision = None if Path(self._place).is_dir() else folder.name
        from nerclust.transformer.classifier import Classifier

        model = Classifier(folder, self._name, bool(self._revision))
        self._scheme = Scheme(model.labels, self._name)
        self.types, self.labels = self._scheme.types, [self._scheme.labels]
        self.identity, self.tokenizer = [*model.checksums, *model.labels], for_any_language()
        # Most right words are more than one piece, so they cannot be told from slips of OCR.
        words = Strings.of(model.cutter.whole_words()).hashes()
        self._normalizer = Normalizer([], words, mends=False)
        return model

    def _labelled(self, sentences: Sequence[Reading]) -> Decoded:
        chances = self._model.chances([sentence.words for sentence in sentences], self.threads)
        return self._scheme.decoded(chances, [len(sentence.words) for sentence in sentences])


class Scheme:
    """Turns a model's labels into IOB2, from IOB1, IOBES, BILOU, BMES or bare types.

    >>> scheme = Scheme(["O", "U-PER", "I-PER"], "model")
    >>> path, _ = scheme.decoded(np.eye(3, dtype="f")[[1, 2, 2, 0]], [4])
    >>> [scheme.labels[label] for label in path]
    ['B-PER', 'B-PER', 'I-PER', 'O']
    """

    def __init__(self, given: Sequence[str], name: str) -> None:
        if all(map(_NAMELESS.fullmatch, given)):
            raise DataError(
                f"{name}: its labels have no names, but only numbers such as {given[0]}; write "
                'tags such as "O" and "B-PER" into the `id2label` of its config.json'
            )
        usual = respelled(given)
        tags = {n: usual.get(g, g) for n, g in enumerate(given) if not _NO_ENTITY.fullmatch(g)}
        if not 0 < len(tags) < len(given):
            raise DataError(
                f"{name}: needs the label O for words outside entities, and others for those in "
                "them; choose a model for named entities, or mend `id2label` in its config.json"
            )
        parts = {number: _parts(tag) for number, tag in tags.items()}
        self.types = sorted({type for _, type in parts.values()})
        self.labels = labels_for(self.types)
        self._numbers, self._closes = np.zeros(len(given), np.int32), np.zeros(len(given), bool)
        for number, (prefix, type) in parts.items():
            self._numbers[number] = self.labels.index(f"{'B' if prefix in 'BSU' else 'I'}-{type}")
            self._closes[number] = prefix in "ELSU"

    def decoded(self, chances: Singles, lengths: Sequence[int]) -> Decoded:
        """Each word takes its likeliest label. The sentences have these `lengths`."""
        best = chances.argmax(axis=1)
        path, marginals = self._numbers[best], np.zeros((len(best), len(self.labels)), np.float32)
        for column, number in enumerate(self._numbers):
            marginals[:, number] += chances[:, column]
        # An `I-` that has no entity to continue begins one.
        open_labels = np.roll(np.where(self._closes[best], 0, path + path % 2), 1)
        open_labels[np.cumsum(lengths) - lengths] = 0
        for inside in range(2, len(self.labels), 2):
            begins = open_labels != inside
            marginals[begins, inside - 1] += marginals[begins, inside]
            marginals[begins, inside] = 0
            path[begins & (path == inside)] -= 1
        return Decoded(path, marginals)


def _parts(tag: str) -> tuple[str, str]:
    match = PREFIXED.fullmatch(tag)
    return (match[1].upper(), tidy_type(match[2])) if match else ("I", tidy_type(tag))
