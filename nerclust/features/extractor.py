"""All the features of `train-ner`."""

from collections.abc import Sequence
from functools import lru_cache

from nerclust.corpus.tokens import normalized
from nerclust.features.clusters import CACHED_WORDS, cluster_features
from nerclust.features.gazetteer import Gazetteer
from nerclust.features.spelling import context_features, spelling_features
from nerclust.tables.reading import Lookups

# A stored run must give the same tags for ever. Once released, any change to the features needs a
# new number, with the old features kept for the runs that name the old one.
FEATURE_SET = 1

_NO_WORD: list[list[bytes]] = [[]] * 5


class Extractor:
    """Gives each token a list of bytes, which CRFsuite takes four times as fast as a dict."""

    def __init__(self, lookups: Lookups, gazetteers: Sequence[Gazetteer] = ()) -> None:
        self.lookups, self.gazetteers = lookups, gazetteers
        self._lent = lru_cache(CACHED_WORDS)(self._describe)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Extractor, (self.lookups, self.gazetteers)

    def __call__(self, tokens: Sequence[str]) -> list[list[bytes]]:
        words = normalized(tokens)
        lent = [_NO_WORD, _NO_WORD, *map(self._lent, words), _NO_WORD, _NO_WORD]
        rows = zip(context_features(words), *(lent[slot:] for slot in range(5)), strict=False)
        features = [
            [*a[0], *b[1], *own[2], *c[3], *d[4], *map(str.encode, context)]
            for context, a, b, own, c, d in rows
        ]
        for number, gazetteer in enumerate(self.gazetteers):
            for at, feature in gazetteer.features(words):
                features[at].append(f"gazetteer{number}.{feature}".encode())
        return features

    def _describe(self, word: str) -> list[list[bytes]]:
        slots = spelling_features(word)
        for slot, features in zip(slots[1:4], cluster_features(word, self.lookups), strict=True):
            slot += map("=".join, features.items())
        return [list(map(str.encode, slot)) for slot in slots]
