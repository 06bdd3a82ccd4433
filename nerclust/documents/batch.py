"""Many documents as a few arrays, which is how kernels read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.jit import SCRAMBLE, kernel
from nerclust.documents.document import Document

_PART_TOKENS = 200_000


class Words(NamedTuple):
    """The different tokens of a batch, in order of appearance, and the number of each token's."""

    types: list[str]
    ids: Ids


@dataclass(frozen=True)
class Batch:
    """Offsets count in `text`, which has each document's text and a line break after it.

    >>> batch = Batch.of([Document.from_tokens(["Ulm", "ruft"]), Document.from_tokens(["Ulm"])])
    >>> batch.words.types, batch.words.ids.tolist(), batch.sentence_starts.tolist()
    (['Ulm', 'ruft'], [0, 1, 0], [0, 2, 3])
    """

    text: str
    characters: Ids  # the code points of `text`
    document_starts: Ints  # offsets, and then the length of `text`
    token_starts: Ints
    token_ends: Ints
    sentence_starts: Ints  # the first token of each sentence, and then the number of tokens

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        """The documents must have their tokens."""
        text = "\n".join([*(document.text for document in documents), ""])
        text_starts = np.cumsum([0, *(len(document.text) + 1 for document in documents)])
        first_tokens = np.cumsum([0, *(len(document.token_starts) for document in documents)])
        return cls(
            text,
            np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32),
            text_starts,
            _joined([document.token_starts for document in documents], text_starts),
            _joined([document.token_ends for document in documents], text_starts),
            np.append(0, _joined([document.sentence_ends for document in documents], first_tokens)),
        )

    @cached_property
    def words(self) -> Words:
        count = len(self.token_starts)
        ids, firsts = np.empty(count, np.int32), np.empty(count, np.int32)
        slots = np.zeros(2 << count.bit_length(), np.int32)
        found = _number_words(
            self.characters, self.token_starts, self.token_ends, slots, firsts, ids
        )
        starts, ends = self.token_starts[firsts[:found]], self.token_ends[firsts[:found]]
        edges = zip(starts.tolist(), ends.tolist(), strict=True)
        return Words([self.text[start:end] for start, end in edges], ids)

    def parts(self) -> Iterator[Self]:
        """Cut the batch between sentences, so that the features of a part take little memory."""
        starts = self.sentence_starts
        cuts = np.searchsorted(starts, np.arange(0, starts[-1], _PART_TOKENS))
        for first, stop in pairwise(sorted({*cuts.tolist(), len(starts) - 1})):
            tokens = slice(starts[first], starts[stop])
            yield replace(
                self,
                token_starts=self.token_starts[tokens],
                token_ends=self.token_ends[tokens],
                sentence_starts=starts[first : stop + 1] - starts[first],
            )


def _joined(rows: Sequence[Sequence[int]], shifts: Ints) -> Ints:
    """All rows in one array, with each row's shift added to it."""
    lengths = list(map(len, rows))
    values = np.fromiter(chain.from_iterable(rows), np.int64, sum(lengths))
    return values + np.repeat(shifts[:-1], lengths)


@kernel
def _number_words(
    characters: Ids, starts: Ints, ends: Ints, slots: Ids, firsts: Ids, ids: Ids
) -> int:
    """Fill in each token's word and each word's first token, and return the number of words.

    `slots` is an empty hash table, which gets 1 + the number of each word.
    """
    words = 0
    for token in range(len(starts)):
        word, code = characters[starts[token] : ends[token]], 0
        for character in word:
            code = (code ^ character) * SCRAMBLE
        slot = (code >> 32) & (len(slots) - 1)
        while slots[slot]:
            first = firsts[slots[slot] - 1]
            known, same = characters[starts[first] : ends[first]], 0
            while same < min(len(word), len(known)) and word[same] == known[same]:
                same += 1
            if same == len(word) == len(known):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            firsts[words] = token
            words += 1
            slots[slot] = words
        ids[token] = slots[slot] - 1
    return words
