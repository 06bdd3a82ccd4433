"""Train the target language's tagger on projected, glossed, self-labelled and real labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from nerclust.documents.document import Sentence
from nerclust.documents.iob import UNKNOWN_TAG, token_spans
from nerclust.features.encoder import Encoder
from nerclust.tagging.learners.adagrad import AdagradModel
from nerclust.tagging.learners.learner import Model, TrainingSet
from nerclust.tagging.learners.registry import ALGORITHMS
from nerclust.tagging.learners.stacked import StackedModel
from nerclust.tagging.tagger import Tagger
from nerclust.tagging.trainer import Advance, training_set
from nerclust.tokenization.tokenizer import Tokenizer

ADAGRAD = ALGORITHMS["adagrad"]
_NOISY = {"dropout": 0.45, "rare_count": 8, "miss_cost": 1.5}  # for labels that have errors
_STEPS = 200_000  # sentences that a model learns from, over 4 to 20 epochs
_SURE = 0.7  # the least marginal of a tag that self-training keeps


class TargetTrainer:
    """Encodes the sentences once for all seeds."""

    def __init__(
        self,
        encoder: Encoder,
        projected: Sequence[Sentence],
        glossed: Sequence[Sentence],
        unlabelled: Sequence[Sequence[str]],
        labelled: Sequence[Sentence],
    ) -> None:
        self._encoder, self._projected, self._unlabelled = encoder, len(projected), unlabelled
        noisy = [*projected, *glossed]
        tokens = [*(each.tokens for each in noisy), *unlabelled]
        self._noisy = training_set(encoder, tokens, [each.tags for each in noisy])
        self._gold = training_set(encoder, [s.tokens for s in labelled], [s.tags for s in labelled])
        self.models = 1 + bool(unlabelled) + 2 * bool(labelled)  # that `train` makes

    def train(self, seed: int, advance: Advance) -> Model:
        data = self._noisy
        blank = [[UNKNOWN_TAG] * len(tokens) for tokens in self._unlabelled]
        model = _fit(data._replace(tags=[*data.tags, *blank]), seed, advance)
        if self._unlabelled:
            tags = [*data.tags, *self._self_labelled(model)]
            added = (
                n for n in range(len(data.tags), len(tags)) if any(t[:1] == "B" for t in tags[n])
            )
            model = _fit(
                data._replace(tags=tags, sentences=[*data.sentences, *added]), seed, advance
            )
        if not self._gold.tags:
            return model
        # A teacher that saw only real target text errs in other ways, and so adds to the first.
        native = data._replace(tags=[*data.tags, *blank], sentences=range(self._projected))
        teachers = model, _fit(native, seed, advance)
        return StackedModel.train(self._gold, ADAGRAD, seed, advance, teachers)

    def _self_labelled(self, model: Model) -> list[list[str]]:
        """The model's tags for the unlabelled text, where it is sure of them."""
        tags, marginals = Tagger(self._encoder, model, Tokenizer()).decode(self._unlabelled, True)
        sure = [
            tag if p >= _SURE else UNKNOWN_TAG for tag, p in zip(tags, marginals or (), strict=True)
        ]
        for first, stop, _ in token_spans(tags):
            if UNKNOWN_TAG in sure[first:stop]:
                sure[first:stop] = [UNKNOWN_TAG] * (stop - first)
        return [sure[a:b] for a, b in pairwise(accumulate(map(len, self._unlabelled), initial=0))]


def _fit(data: TrainingSet, seed: int, advance: Advance) -> AdagradModel:
    epochs = min(max(_STEPS // len(data.sentences), 4), 20)
    return AdagradModel.train(
        data, replace(ADAGRAD, settings=_NOISY | {"epochs": epochs}), seed, advance
    )
