"""Cluster features for other people's taggers."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from nerclust.corpus.tokens import normalized
from nerclust.features.clusters import cluster_window
from nerclust.features.window import Features, Window
from nerclust.files import StrPaths, path_list
from nerclust.tables.reading import Lookup, read_lookups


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
        self._window()
        return self

    def transform(self, X: Iterable[Sequence[str]]) -> list[list[Features]]:
        """A dict of features for each token of each sentence."""
        window, sentences = self._window(), []
        for tokens in X:
            features: list[Features] = [{} for _ in tokens]
            window.add_to(features, normalized(tokens))
            sentences.append(features)
        return sentences

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_cached"}

    def _window(self) -> Window:
        settings = path_list(self.clusters), self.language, self.encoding
        if getattr(self, "_settings", None) != settings:
            self._lookups: list[Lookup] = read_lookups(*settings)
            self._settings, self._cached = settings, cluster_window(self._lookups)
        elif not hasattr(self, "_cached"):
            self._cached = cluster_window(self._lookups)
        return self._cached
