"""For scikit-learn: cluster features as a transformer, and entity F1 as a scorer."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from nerclust.clusters.language import for_text
from nerclust.clusters.lookups import read_lookups
from nerclust.documents.tags import to_iob2
from nerclust.documents.tokens import check_sentence
from nerclust.errors import UsageError
from nerclust.features.dicts import FeatureDicts, Features
from nerclust.features.registry import lookup_groups
from nerclust.features.state_classes import StateClasses, in_context, read_state_classes
from nerclust.io.files import StrPath, StrPaths, path_list


class ClusterFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The cluster features of `train-ner`, as a scikit-learn transformer that needs no fitting.

    Args:
        clusters: Cluster folders or table files. They are read on first use, and a pickle made
            after that holds them.
        language: The language whose tables to use; by default that of the first sentences that it
            is given.
        encoding: The encoding of table files.
        dense: Whether tokens also get the components of their word vectors.
        cache: For clusters that were made with an encoder, a folder that keeps its states.

    >>> (sentence,) = ClusterFeatures(clusters).transform([["in", "Ulm"]])
    >>> sentence[0]["cluster0.0"] == sentence[1]["cluster0.0[-1]"]
    True
    """

    # For pickles from before these were there.
    dense = False
    cache: StrPath | None = None
    _classes: Sequence[StateClasses] = ()

    _awaits_text = False  # The tables were read before any sentence could show their language.

    def __init__(
        self,
        clusters: StrPaths,
        language: str | None = None,
        encoding: str = "utf-8",
        dense: bool = False,
        cache: StrPath | None = None,
    ):
        self.clusters = clusters
        self.language = language
        self.encoding = encoding
        self.dense = dense
        self.cache = cache

    def fit(self, X: object = None, y: object = None) -> Self:
        self._dicts(list(X) if isinstance(X, Iterable) else [])
        return self

    def transform(self, X: Iterable[Sequence[str]]) -> list[list[Features]]:
        """A dict of features for each token of each sentence."""
        sentences = list(map(check_sentence, X))
        features = list(map(self._dicts(sentences), sentences))
        for own, more in zip(
            features, in_context(self._classes, sentences, self.cache), strict=False
        ):
            for token, classes in zip(own, more, strict=True):
                token |= classes
        return features

    def augment(
        self, sentences: Iterable[Sequence[str]], features: Iterable[Iterable[Any]]
    ) -> list[list[Any]]:
        """Copies of your features, a dict or a list of strings for each token, with ours added."""
        ours, theirs = self.transform(sentences), list(map(list, features))
        if list(map(len, ours)) != list(map(len, theirs)):
            raise UsageError("features must have an entry for each token of each sentence")
        return [list(map(_joined, *pair)) for pair in zip(theirs, ours, strict=True)]

    def fit_transform(self, X: Iterable[Sequence[str]], y: object = None) -> list[list[Features]]:
        return self.transform(X)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: state[name] for name in state if name not in ("_cached", "_awaits_text")}

    def _dicts(self, sentences: Sequence[Sequence[str]]) -> FeatureDicts:
        """Read the tables once. Pickles hold `_lookups`, `_classes` and `_settings` as they are."""
        settings = path_list(self.clusters), self.language, self.encoding
        if getattr(self, "_settings", None) != settings or (self._awaits_text and sentences):
            self._awaits_text = not (self.language or sentences)
            tokens = chain.from_iterable(map(check_sentence, sentences))
            sources = settings[0] if self.language else for_text(settings[0], tokens)
            self._classes = read_state_classes(sources, self.language)
            self._lookups, self._settings = read_lookups(sources, *settings[1:]), settings
            self.__dict__.pop("_cached", None)
        cached = self.__dict__.setdefault("_cached", {})
        if self.dense not in cached:
            if self.dense and not self._lookups.vectors:
                raise UsageError("dense=True needs a cluster folder that was made with --vectors")
            cached[self.dense] = FeatureDicts(lookup_groups(self._lookups, self.dense))
        return cached[self.dense]  # type: ignore[no-any-return]


def _joined(theirs: Any, ours: Features) -> Any:
    if isinstance(theirs, str):
        raise UsageError("a token's features are a dict or a list of strings, not one string")
    if isinstance(theirs, Mapping):
        return {**ours, **theirs}
    if not all(isinstance(value, str) for value in ours.values()):
        raise UsageError("with dense=True, a token's features must be a dict")
    return [*theirs, *(f"{key}={value}" for key, value in ours.items())]


def entity_f1(estimator: Any, X: Any, y: Sequence[Sequence[str]]) -> float:
    """Entity F1 from 0 to 1, for `scoring=`. A CRF's own `score` is token accuracy.

    Args:
        estimator: A fitted tagger with `predict`.
        X: What it predicts from, for each sentence.
        y: The gold tags of each sentence, in any scheme.

    >>> X, y = [[["in"], ["Ulm"]]] * 9, [["O", "B-LOC"]] * 9
    >>> entity_f1(nerclust.CRF().fit(X, y), X, y)
    1.0
    """
    from seqeval.metrics import f1_score

    gold, predicted = ([to_iob2(tags) for tags in side] for side in (y, estimator.predict(X)))
    if list(map(len, gold)) != list(map(len, predicted)):
        raise UsageError("y must have a tag for each token of each sentence")
    return float(f1_score(gold, predicted, zero_division=0))
