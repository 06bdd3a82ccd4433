"""Cluster features for other people's taggers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from nerclust.corpus.tokens import normalized
from nerclust.errors import UsageError
from nerclust.features.clusters import CACHED_WORDS, Features, cluster_features
from nerclust.files import StrPaths, path_list
from nerclust.tables.reading import read_lookups

_Describe = Callable[[str], tuple[Features, Features, Features]]
_NO_WORD: tuple[Features, Features, Features] = {}, {}, {}


class ClusterFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The cluster features of `train-ner`, as a scikit-learn transformer that needs no fitting.

    `clusters` are cluster folders or table files. They are read on first use, and a pickle made
    after that holds them.
    """

    def __init__(self, clusters: StrPaths, language: str | None = None, encoding: str = "utf-8"):
        self.clusters = clusters
        self.language = language
        self.encoding = encoding

    def fit(self, X: object = None, y: object = None) -> Self:
        self._describer()
        return self

    def transform(self, X: Iterable[Sequence[str]]) -> list[list[Features]]:
        """A dict of features for each token of each sentence."""
        describe, sentences = self._describer(), []
        for tokens in X:
            lent = [_NO_WORD, *map(describe, normalized(tokens)), _NO_WORD]
            rows = zip(lent, lent[1:], lent[2:], strict=False)
            sentences.append([{**own[1], **before[0], **after[2]} for before, own, after in rows])
        return sentences

    def augment(
        self, sentences: Iterable[Sequence[str]], features: Iterable[Iterable[Any]]
    ) -> list[list[Any]]:
        """Copies of your features, a dict or a list of strings for each token, with ours added."""
        ours, theirs = self.transform(sentences), list(map(list, features))
        if list(map(len, ours)) != list(map(len, theirs)):
            raise UsageError("features must have an entry for each token of each sentence")
        return [list(map(_joined, *pair)) for pair in zip(theirs, ours, strict=True)]

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_cached"}

    def _describer(self) -> _Describe:
        settings = path_list(self.clusters), self.language, self.encoding
        if getattr(self, "_settings", None) != settings:
            self._lookups, self._settings = read_lookups(*settings), settings
            self.__dict__.pop("_cached", None)
        if not hasattr(self, "_cached"):
            describe = partial(cluster_features, lookups=self._lookups)
            self._cached: _Describe = lru_cache(CACHED_WORDS)(describe)
        return self._cached


def _joined(theirs: Any, ours: Features) -> Any:
    if isinstance(theirs, str):
        raise UsageError("a token's features are a dict or a list of strings, not one string")
    if isinstance(theirs, Mapping):
        return {**ours, **theirs}
    return [*theirs, *map("=".join, ours.items())]
