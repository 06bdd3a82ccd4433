"""Tries that give ids to word sequences, for phrase tables and language models."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.jit import helper
from nerclust.text.bitext import Sentences

ROOT, MISSING = 0, -1

_NODES_AT_ONCE = 100_000


class Trie(NamedTuple):
    """An array trie. Node `n` is the sequence of node `parent[n]` followed by `word[n]`.

    Nodes are sorted by length, and the unigram `w` is node `w + 1`. The children of `n` are the
    nodes `first[n]` to `first[n + 1]`, sorted by word.
    """

    parent: Ids
    word: Ids
    first: Ids

    def levels(self) -> list[slice]:
        """The nodes of each length, from 1."""
        found, start = [], 1
        while start < len(self.word):
            found.append(slice(start, start := int(self.first[start])))
        return found

    def spell(self, nodes: Ids) -> Sentences:
        columns = []
        while nodes.any():
            columns.append(self.word[nodes])
            nodes = self.parent[nodes]
        words = np.array(columns[::-1], np.int32).reshape(len(columns), len(nodes)).T
        used = words != MISSING
        return Sentences(words[used], np.append(0, np.cumsum(used.sum(axis=1))))


def spelled(trie: Trie, nodes: Ids, words: Sequence[str]) -> Iterator[str]:
    """The text of each node."""
    for first in range(0, len(nodes), _NODES_AT_ONCE):
        tokens, starts = trie.spell(nodes[first : first + _NODES_AT_ONCE])
        texts = [words[token] for token in tokens.tolist()]
        yield from (" ".join(texts[start:end]) for start, end in pairwise(starts.tolist()))


def number_prefixes(tokens: Ids, starts: Ints, lengths: Ints, words: int) -> tuple[Trie, Ids]:
    """Build a trie of all prefixes of the token spans given by `starts` and `lengths`.

    Also returns `nodes`, where `nodes[n - 1, i]` is the node of the first n tokens of span `i`, or
    the root if the span is shorter.
    """
    nodes = np.zeros((max(lengths.max(initial=0), 1), len(starts)), np.int32)
    nodes[0] = tokens[starts] + 1
    parents, labels = [np.zeros(words + 1, np.int32)], [np.arange(-1, words, dtype=np.int32)]
    for level in range(1, len(nodes)):
        longer = np.flatnonzero(lengths > level)
        keys = nodes[level - 1, longer].astype(np.int64) << 32 | tokens[starts[longer] + level]
        distinct, which = np.unique(keys, return_inverse=True)
        nodes[level, longer] = sum(map(len, labels)) + which
        parents.append((distinct >> 32).astype(np.int32))
        labels.append(distinct.astype(np.int32))
    parent = np.concatenate(parents)
    first = np.cumsum(np.append(1, np.bincount(parent[1:], minlength=len(parent))), dtype=np.int32)
    return Trie(parent, np.concatenate(labels), first), nodes


def number_ngrams(text: Sentences, longest: int, words: int) -> tuple[Trie, Ids]:
    """Build a trie of the text's n-grams, up to order `longest`.

    Also returns `nodes`, where `nodes[n - 1, t]` is the node of the n-gram that starts at token
    `t`, or the root if the sentence ends first.
    """
    positions = np.arange(len(text.tokens))
    left = np.repeat(text.starts[1:], text.lengths()) - positions
    return number_prefixes(text.tokens, positions, np.minimum(left, longest), words)


def number_phrases(phrases: Sentences, words: int) -> tuple[Trie, Ids]:
    """Build a trie of non-empty phrases, and return it with each phrase's node."""
    lengths = phrases.lengths()
    trie, nodes = number_prefixes(phrases.tokens, phrases.starts[:-1], lengths, words)
    return trie, nodes[lengths - 1, np.arange(len(lengths))]


@helper
def child(trie: Trie, node: int, word: int) -> int:
    low, count = trie.first[node], trie.first[node + 1] - trie.first[node]
    if count == 0:
        return MISSING
    while count > 1:
        half = count // 2
        low += half * (trie.word[low + half] <= word)
        count -= half
    return low if trie.word[low] == word else MISSING
