"""The features that a run may name, for `inspect`. All others would show its training text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ints, Singles
from nerclust.compiled.hashing import HashIndex
from nerclust.documents.batch import Batch, Words
from nerclust.documents.document import Document, thinned
from nerclust.documents.shapes import shape
from nerclust.documents.strings import Strings
from nerclust.features.featurizer import Featurizer
from nerclust.features.names import Namer
from nerclust.tokenization.normalizer import Normalizer

FREQUENT = 10  # different documents, or different words of entities
_STRONGEST = 60  # features for each label
_SAMPLE, _WINDOWS = 150_000, 8000  # tokens
_CLUSTER = re.compile(r"(\w+\.)(?:first\.)?(\w+)[^=]*=(\d+)")


class Glossary(NamedTuple):
    names: list[str]
    examples: dict[str, list[str]]  # of the clusters, under their plainest features

    def examples_of(self, feature: str) -> list[str]:
        return self.examples.get(_plainest(feature), [])


def glossary_of(
    featurizer: Featurizer,
    normalizer: Normalizer,
    keys: Ints,
    weights: Singles,
    training: Sequence[Document],
    earlier: Glossary | None = None,
) -> Glossary:
    """Name the strongest of the frequent features. The `training` documents have their tokens.

    An adapted run has no words in its tables, and so takes over the `earlier` run's glossary.
    """
    earlier = earlier or Glossary([], {})
    documents = thinned(list({document.text: document for document in training}.values()), _SAMPLE)
    batch, index, namer = Batch.of(documents), HashIndex(keys), Namer(featurizer.groups)
    words = normalizer.words(batch)
    types, spread = words.types.tolist(), _spread(documents, batch, words)
    features = featurizer.describe(words.types, index.rows).features
    word, column = np.nonzero((features >= 0) & (spread > 0)[:, None])
    counts = np.bincount(features[word, column], spread[word], len(keys))
    places = np.zeros((len(keys), 2), np.int64)
    places[features[word, column]] = np.stack([word, column], axis=1)
    frequent = np.flatnonzero(counts >= FREQUENT)
    strongest = np.unique(
        frequent[np.argsort(-weights[frequent], axis=0, kind="stable")[:_STRONGEST]]
    )
    names = {namer.of_word(types[at])[own] for at, own in places[strongest].tolist()}

    # A rare word shows its neighbours only its shape.
    shown = [w if n >= FREQUENT else shape(w) for w, n in zip(types, spread.tolist(), strict=True)]
    windows = Counter(
        _window_names(namer, batch, [shown[at] for at in words.ids[:_WINDOWS].tolist()])
    )
    names |= {name for name, count in windows.items() if count >= FREQUENT}
    names |= {name for group in featurizer.groups for name, _ in group.token_features(batch, words)}
    names |= {
        f"{name}[{at}]" for g in featurizer.groups for name in g.components for at in (-1, 0, 1)
    }
    named = sorted(filter(None, {*names, *earlier.names}))
    named = [
        name
        for name, row in zip(named, index.rows(Strings.of(named).hashes()), strict=True)
        if row >= 0
    ]
    examples = {key: own for group in featurizer.groups for key, own in group.examples().items()}
    examples |= earlier.examples
    return Glossary(named, {key: examples[key] for key in map(_plainest, named) if key in examples})


def _spread(documents: Sequence[Document], batch: Batch, words: Words) -> Ints:
    """In how many documents each word is. One that is ever in an entity counts only once."""
    numbers = np.repeat(np.arange(len(documents)), np.diff(batch.first_tokens))
    pairs = np.unique(numbers * words.types.size + words.ids)
    spread = np.bincount(pairs % words.types.size, minlength=words.types.size)
    for document, first in zip(documents, batch.first_tokens.tolist(), strict=False):
        for span in document.spans:
            start, stop = document.token_range(span.start, span.end)
            spread[words.ids[first + start : first + stop]] = 1
    return spread


def _window_names(namer: Namer, batch: Batch, tokens: Sequence[str]) -> Iterator[str | None]:
    starts = batch.sentence_starts[batch.sentence_starts <= len(tokens)].tolist()
    for first, stop in pairwise(starts):
        for names in namer.of_windows(tokens[first:stop]):
            yield from names


def _plainest(feature: str) -> str:
    match = _CLUSTER.match(feature)
    return f"{match[1]}{match[2]}={match[3]}" if match else ""
