"""Count words and bigrams in a stream of text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.sparse import Csr, PairCounter, Pairs, count_pairs
from nerclust.errors import DataError
from nerclust.io.executors import DaskPool, ThreadPool, ahead, meanwhile
from nerclust.io.progress import progress
from nerclust.text.files import Text
from nerclust.text.vocabulary import BOUNDARY, Vocabulary, encode_block


class Shard(NamedTuple):
    """The bigram counts of one block of text, with word ids that are local to the block."""

    words: bytes
    bigrams: Pairs
    first: int  # The first and last tokens form bigrams with the neighbouring blocks.
    last: int


def count_shard(block: bytes) -> Shard | None:
    words, tokens = encode_block(block)
    if not len(tokens):
        return None
    return Shard(words, count_pairs(tokens[:-1], tokens[1:]), tokens[0], tokens[-1])


@dataclass(frozen=True)
class Counts:
    """One language's vocabulary, with its unigram and bigram counts.

    Word 0 is the sentence boundary. The others are sorted by frequency, then by first occurrence.
    The CSR matrix `bigrams` has a row for the boundary and for each of the `kept` most frequent
    words. If the vocabulary was pruned, all pruned words share one more row, like `<unk>`.
    """

    words: list[str]
    frequency: Ints
    kept: int
    bigrams: Csr


@dataclass(frozen=True)
class Counter:
    """Counts one language's texts. `check(words, bigrams)` may stop a count that grows too big."""

    texts: Sequence[Text]
    pool: ThreadPool | DaskPool
    check: Callable[[int, int], None]

    def count(self, min_count: int = 1, max_vocabulary: int | None = None) -> Counts:
        """Count words and bigrams.

        Pruning the vocabulary takes a second pass, so the pruned words' bigrams are never stored.
        """
        may_prune = min_count > 1 or max_vocabulary is not None
        vocabulary, bigrams, seen = Vocabulary(), PairCounter(), np.zeros(0, np.int64)
        for left, right, counts in ahead(self._bigrams(vocabulary), self.pool.size > 1):
            if (size := right.max() + 1) > len(seen):
                seen = np.pad(seen, (0, size))
            np.add.at(seen, right, counts)
            if not may_prune:
                bigrams.add(left, right, counts)
            self.check(len(vocabulary), len(bigrams))
        order = np.append(BOUNDARY, 1 + np.argsort(-seen[1 : len(vocabulary)], kind="stable"))
        frequency = seen[order]
        kept = min(int(np.sum(frequency[1:] >= min_count)), max_vocabulary or len(order))
        to_csr = partial(_to_csr, bigrams, np.argsort(order).astype(np.int32))
        with meanwhile(to_csr, self.pool.size > 1 and not may_prune) as table:
            words = np.array(vocabulary.words(), object)[order].tolist()
            del vocabulary
            rows = np.minimum(np.arange(len(words), dtype=np.int32), kept + 1)
            return Counts(
                words, frequency, kept, self.recount(words, rows) if may_prune else table()
            )

    def recount(self, words: list[str], row_of: Ids) -> Csr:
        """Count the text's bigrams again, with each `words[i]` mapped to the id `row_of[i]`."""
        vocabulary, bigrams = Vocabulary(), PairCounter()
        vocabulary.add(" ".join([*words, ""]).encode())
        for left, right, counts in self._bigrams(vocabulary):
            if len(vocabulary) > len(words):
                raise DataError(
                    f"the {self.texts[0].language} text changed while it was being read"
                )
            bigrams.add(row_of[left], row_of[right], counts)
            self.check(len(words), len(bigrams))
        return _to_csr(bigrams, np.arange(row_of.max() + 1, dtype=np.int32))

    def _bigrams(self, vocabulary: Vocabulary) -> Iterator[Pairs]:
        for text in self.texts:
            previous, found = BOUNDARY, 0
            with progress(f"Counting {text.name}"):
                for shard in filter(None, self.pool.map(count_shard, text.blocks())):
                    ids = vocabulary.add(shard.words)
                    left = np.append(ids[shard.bigrams.left], np.int32(previous))
                    right = np.append(ids[shard.bigrams.right], ids[shard.first])
                    counts = np.append(shard.bigrams.counts, 1)
                    counts[(left == BOUNDARY) & (right == BOUNDARY)] = 0  # empty lines
                    previous, found = ids[shard.last], found + counts.sum()
                    yield Pairs(left, right, counts)
            if not found:
                raise DataError(f"{text.name}: the file has no text")


def _to_csr(bigrams: PairCounter, row_of: Ids) -> Csr:
    """Build the CSR matrix. Transposing sorts each row, so the counting order has no effect."""
    left, right, counts = bigrams.pop()
    by_right = Csr.from_pairs(row_of[right], row_of[left], counts, len(row_of))
    del left, right, counts
    return by_right.transposed(len(row_of))
