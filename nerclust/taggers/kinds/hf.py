"""`hf:NAME`, a Hugging Face model for token classification."""

from collections.abc import Sequence
from pathlib import Path

from nerclust.crf.learners.learner import Decoded
from nerclust.documents.strings import Strings
from nerclust.errors import DataError
from nerclust.taggers.published import PublishedStep, Reading
from nerclust.taggers.scheme import Scheme
from nerclust.taggers.step import Step
from nerclust.tokenization.normalizer import Normalizer
from nerclust.tokenization.tokenizer import for_any_language
from nerclust.transformer.loading import transformers
from nerclust.transformer.places import folder_of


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
