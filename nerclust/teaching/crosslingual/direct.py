"""A CRF on a multilingual encoder's states, which tags the target with the source's labels."""

from collections.abc import Sequence
from dataclasses import replace

from nerclust.crf.cascade import Advance
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.learners.registry import ALGORITHMS
from nerclust.documents.document import Document, sentences_of, thinned
from nerclust.features.featurizer import Featurizer
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.training.trainer import Trainer, learning_job
from nerclust.transformer.transformer import Transformer

_MOST_LABELLED, _MOST_TEXT = 200_000, 100_000  # tokens. Encoding more would take long.
_ADAGRAD = ALGORITHMS["adagrad"]


class Direct:
    """It sees no words, since what it would learn of the source's misleads it in the target."""

    def __init__(self, transformer: Transformer, labels: Sequence[Document]) -> None:
        self.sentences = thinned(list(sentences_of(labels)), _MOST_LABELLED)
        blind = Trainer.of(Tokenizer(), Featurizer([]), self.sentences, workers=1)
        self._trainer = blind.with_states(transformer, self.sentences)
        self._lessons, self.groups = (
            self._trainer.lessons(self.sentences),
            self._trainer.featurizer.groups,
        )

    def learn(self, seed: int, advance: Advance) -> AdagradModel:
        return AdagradModel.train(self._lessons.data, _ADAGRAD, seed, advance)

    def labelled(self, sentences: Sequence[Document], seed: int) -> list[Document]:
        """Some of these sentences, with its tags as their labels."""
        if not sentences:
            return []
        job = learning_job(self._lessons, _ADAGRAD, seed, {"text": thinned(sentences, _MOST_TEXT)})
        (trained,) = self._trainer.run("Tagging the target's text", [job])
        return [
            replace(sentence, spans=sentence.entities, predicted=None, unlabelled=())
            for sentence in trained.predictions["text"]
        ]
