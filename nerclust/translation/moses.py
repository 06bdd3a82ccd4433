"""Phrase and reordering tables in Moses's text format: `source ||| target ||| scores`."""

import os
from array import array
from collections.abc import Collection, Iterator
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Ids
from nerclust.errors import DataError, excerpt
from nerclust.io.files import StrPath, read_lines
from nerclust.text.bitext import Sentences
from nerclust.text.escapes import escaped, unescaped
from nerclust.translation.features import MAX_PHRASE
from nerclust.translation.phrases import REORDERING, SCORES, TRANSLATION, PhraseTable, row_starts
from nerclust.translation.trie import Trie, number_phrases, spelled

_PAIRS_AT_ONCE = 100_000


def table_lines(table: PhraseTable, share: float, reordering: bool) -> Iterator[str]:
    """Yield the lines of the phrase table, or of the reordering table.

    An interpolated phrase table has a fifth score: e for pairs that both models have, else 1.
    """
    sources = np.repeat(np.arange(len(table.starts) - 1, dtype=np.int32), np.diff(table.starts))
    words = list(map(escaped, table.source_words)), list(map(escaped, table.target_words))
    for first in range(0, len(sources), _PAIRS_AT_ONCE):
        pairs = slice(first, first + _PAIRS_AT_ONCE)
        scores, shared = table.mixed(pairs, share)
        scores = scores[:, REORDERING if reordering else TRANSLATION]
        if table.scores.shape[1] > 1 and not reordering:
            scores = np.column_stack([scores, np.exp(shared.astype(np.float32))])
        line = "%s ||| %s |||" + " %.6g" * scores.shape[1] + "\n"
        left = spelled(table.source, sources[pairs], words[0])
        right = spelled(table.target, table.targets[pairs], words[1])
        yield "".join(line % row for row in zip(left, right, *scores.T.tolist(), strict=True))


class _Phrases:
    def __init__(self) -> None:
        self.id_of: dict[str, int] = {}
        self._tokens, self._starts = array("i"), array("q", [0])

    def add(self, words: list[str]) -> None:
        self._tokens.extend([self.id_of.setdefault(word, len(self.id_of)) for word in words])
        self._starts.append(len(self._tokens))

    def numbered(self) -> tuple[Trie, Ids]:
        phrases = Sentences(np.array(self._tokens), np.array(self._starts))
        return number_phrases(phrases, len(self.id_of))


def read_tables(phrases: StrPath, reordering: StrPath | None, encoding: str) -> PhraseTable:
    """Read Moses's tables, lower-cased. Pairs without reordering scores get uniform ones."""
    sides, values = (_Phrases(), _Phrases()), (array("f"), array("f"))
    for path, widths, numbers in (phrases, (4, 5), values[0]), (reordering, (6,), values[1]):
        for left, right, scores in _rows(path, widths, encoding) if path else ():
            sides[0].add(left)
            sides[1].add(right)
            numbers.extend(scores[: min(widths)])
    if not values[0]:
        raise DataError(f"{os.fspath(phrases)}: the file has no phrase pairs")
    (source, sources), (target, targets) = (side.numbered() for side in sides)
    keys, others = np.split(sources.astype(np.int64) << 32 | targets, [len(values[0]) // 4])
    pairs, row = np.unique(keys, return_index=True)
    table = np.full((len(pairs), 1, SCORES), 1 / 3, np.float32)
    table[:, 0, TRANSLATION] = np.array(values[0]).reshape(-1, 4)[row]
    _, pair, row = np.intersect1d(pairs, others, return_indices=True)
    table[pair, 0, REORDERING] = np.array(values[1]).reshape(-1, 6)[row]
    starts = row_starts((pairs >> 32).astype(np.int32), source)
    words = list(sides[0].id_of), list(sides[1].id_of)
    return PhraseTable(*words, source, target, starts, pairs.astype(np.int32), table.clip(1e-30))


def _rows(
    path: StrPath, widths: Collection[int], encoding: str
) -> Iterator[tuple[list[str], list[str], list[float]]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            *texts, numbers = normalize("NFC", line).lower().split("|||")[:3]
            source, target = (unescaped(text).split() for text in texts)
            scores = list(map(float, numbers.split()))
            valid = len(scores) in widths and all(0 <= score <= 3 for score in scores)
        except ValueError:
            valid = False
        if not valid or not all(0 < len(side) <= MAX_PHRASE for side in (source, target)):
            raise DataError(
                f"{os.fspath(path)}:{number}: expected `source ||| target |||` and {min(widths)} "
                f"probabilities, with at most {MAX_PHRASE} words a side; found {excerpt(line)}"
            )
        yield source, target, scores
