"""Gather a sentence's translation options from the phrase table."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Mask
from nerclust.compiled.jit import kernel
from nerclust.translation import features
from nerclust.translation.language_model import MARKERS, UNKNOWN, joined
from nerclust.translation.model import TranslationModel
from nerclust.translation.phrases import REORDERING, TRANSLATION
from nerclust.translation.scoring import Options, Scorer, estimate
from nerclust.translation.source import Source
from nerclust.translation.text import without_chinese
from nerclust.translation.trie import MISSING, ROOT, Trie, child

OPTIONS_PER_SPAN = 20

_SHORTLIST = 50  # how many translations of a source phrase are rescored with the language models


class Vocabulary:
    """A model's word ids and packed language models, which do not depend on the weights."""

    def __init__(self, model: TranslationModel) -> None:
        self.source = {word: number for number, word in enumerate(model.table.source_words)}
        self.ngrams, self.roots = joined([reader.model.ngrams for reader in model.readers])
        self._lm_vocabularies = []
        for language_model, cluster_of in model.readers:
            id_of = {word: n for n, word in enumerate(language_model.words) if n >= len(MARKERS)}
            if cluster_of:
                id_of = {word: id_of.get(cluster, UNKNOWN) for word, cluster in cluster_of.items()}
            self._lm_vocabularies.append(id_of)
        self.target = {word: number for number, word in enumerate(model.table.target_words)}
        self.readings = self.read(model.table.target_words)

    def read(self, words: list[str]) -> Ids:
        """Return each word's id in each language model, with shape (words, models)."""
        numbers = [[id_of.get(word, UNKNOWN) for id_of in self._lm_vocabularies] for word in words]
        return np.array(numbers, np.int32).reshape(len(words), len(self._lm_vocabularies))


class Chooser:
    """Collects and prunes translation options, like Moses's `ttable-limit`.

    A word that is copied from source position i has its target id, or `len(target_words) + i` if it
    is not in the target vocabulary.
    """

    def __init__(self, model: TranslationModel, vocabulary: Vocabulary) -> None:
        self._table, self._settings, self._vocabulary = model.table, model.settings, vocabulary
        weights = np.array(list(model.settings.weights.values()))
        self.scorer = Scorer(weights, vocabulary.ngrams, vocabulary.roots)
        self._pairs = lru_cache(1 << 16)(self._best_pairs)

    def options(self, source: Source) -> tuple[Options, list[str]]:
        """Return the sentence's options, and the form that each source word takes if copied."""
        length, language = len(source.words), self._settings.target_language
        ids = [self._vocabulary.source.get(word.lower(), MISSING) for word in source.words]
        words, borders = np.array(ids, np.int32), np.zeros(length + 1, bool)
        words[list(source.kept)] = MISSING
        borders[[at for span in (*source.walls, *source.zones) for at in span]] = True
        matches = np.empty((length * features.MAX_PHRASE, 3), np.int32)
        matches = matches[: _match(self._table.source, self._table.starts, words, borders, matches)]
        rows = [self._pairs(node) for node in matches[:, 2].tolist()]
        spans = np.repeat(matches[:, :2], list(map(len, rows)), axis=0)
        found = self._table_options(np.concatenate([np.zeros(0, np.int64), *rows]), spans, length)
        copies = [without_chinese(word, language) for word in source.words]
        untranslated = np.setdiff1d(np.arange(length), spans[spans[:, 1] == spans[:, 0] + 1, 0])
        return _merged(found, self._copy_options(copies, untranslated)), copies

    def _best_pairs(self, node: int) -> Ints:
        pairs = np.arange(self._table.starts[node], self._table.starts[node + 1])
        if len(pairs) <= OPTIONS_PER_SPAN:
            return pairs
        weights = self.scorer.weights[: features.LANGUAGE_MODELS]
        plain = (self._features(pairs) * weights).sum(axis=1)
        pairs = pairs[np.argsort(-plain, kind="stable")[:_SHORTLIST]]
        estimates = self._table_options(pairs, np.zeros((len(pairs), 2), np.int32), 0).estimates
        return pairs[np.argsort(-estimates, kind="stable")[:OPTIONS_PER_SPAN]]

    def _features(self, pairs: Ints) -> Floats:
        scores, shared = self._table.mixed(pairs, self._settings.share)
        values = np.zeros((len(pairs), features.LANGUAGE_MODELS))
        values[:, TRANSLATION] = np.log(scores[:, TRANSLATION])
        values[:, features.AFTER :] = np.log(scores[:, REORDERING])
        values[:, features.SHARED] = shared
        return values

    def _table_options(self, pairs: Ints, spans: Ids, length: int) -> Options:
        words, starts = self._table.target.spell(self._table.targets[pairs])
        readings = self._vocabulary.readings[words]
        return self._scored_options(length, spans, starts, words, readings, self._features(pairs))

    def _copy_options(self, copies: list[str], positions: Ints) -> Options:
        known, lower = self._vocabulary.target, [copy.lower() for copy in copies]
        shown = [at for at in positions.tolist() if copies[at]]
        words = np.array([known.get(lower[at], len(known) + at) for at in shown], np.int32)
        values = np.zeros((len(positions), features.LANGUAGE_MODELS))
        values[:, features.COPIED], values[:, features.AFTER :] = 1, np.log(1 / 3)
        spans = np.column_stack([positions, positions + 1]).astype(np.int32)
        starts = np.append(0, np.cumsum(np.isin(positions, shown)))
        readings = self._vocabulary.read([lower[at] for at in shown])
        return self._scored_options(len(copies), spans, starts, words, readings, values)

    def _scored_options(
        self, length: int, spans: Ids, starts: Ints, words: Ids, readings: Ids, values: Floats
    ) -> Options:
        values[:, features.PHRASES], values[:, features.WORDS] = 1, np.diff(starts)
        options = Options(length, spans, starts, words, readings, values, np.empty(len(spans)))
        estimate(self.scorer, options)
        return options


def _merged(first: Options, second: Options) -> Options:
    """Merge two sets of options, sorted by start, end and descending estimate for the decoder."""
    pairs: Iterable[Any] = zip(first[1:], second[1:], strict=True)
    spans, _, words, readings, values, estimates = (np.concatenate(pair) for pair in pairs)
    order = np.lexsort((-estimates, spans[:, 1], spans[:, 0]))
    old = np.append(first.starts, first.starts[-1] + second.starts[1:])
    sizes = np.diff(old)[order]
    starts = np.append(0, np.cumsum(sizes))
    tokens = np.repeat(old[order] - starts[:-1], sizes) + np.arange(starts[-1])
    parts = words[tokens], readings[tokens], values[order], estimates[order]
    return Options(first.length, spans[order], starts, *parts)


@kernel
def _match(trie: Trie, starts: Ids, words: Ids, borders: Mask, matches: Ids) -> int:
    """Write (start, end, trie node) for each source phrase in the table. Returns their number.

    A phrase may not cross a wall or a zone boundary, which `borders` marks.
    """
    found = 0
    for start in range(len(words)):
        node = ROOT
        for end in range(start + 1, len(words) + 1):
            node = child(trie, node, words[end - 1])
            if node == MISSING:
                break
            if starts[node] < starts[node + 1]:
                matches[found, 0], matches[found, 1], matches[found, 2] = start, end, node
                found += 1
            if borders[end]:
                break
    return found
