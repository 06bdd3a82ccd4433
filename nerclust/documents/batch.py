"""Many documents as a few arrays, which is how kernels read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.hashing import mixed, with_text
from nerclust.compiled.jit import kernel
from nerclust.documents.document import Document
from nerclust.documents.strings import Strings, code_points

BETWEEN = "\u2029"  # two texts. It is Unicode's own end of a paragraph.

SECTION = 100_000  # characters. Stored runs depend on it.

_PART_TOKENS = 400_000


class Words(NamedTuple):
    """Word types, and the number of each token's."""

    types: Strings
    ids: Ids

    @classmethod
    def of(cls, tokens: Strings) -> Self:
        """The different tokens, in order of appearance."""
        slots = np.zeros(2 << tokens.size.bit_length(), np.int32)
        ids, types = np.empty(tokens.size, np.int32), np.empty((3, tokens.size), np.int64)
        count = _number(*tokens, slots, ids, types)
        return cls(Strings(tokens.characters, types[0, :count], types[1, :count]), ids)


@kernel
def _number(characters: Ids, starts: Ints, ends: Ints, slots: Ids, ids: Ids, types: Ints) -> int:
    """Fill in `ids` and each type's start, end and hash. A slot has 1 + the number of a type."""
    count, mask = 0, len(slots) - 1
    for token in range(len(ids)):
        code = with_text(0, characters, starts[token], ends[token])
        slot = np.uint64(mixed(code) & mask)
        while slots[slot] and types[2, np.uint32(slots[slot] - 1)] != code:
            slot = np.uint64(np.int64(slot) + 1 & mask)
        if not slots[slot]:
            types[0, count], types[1, count], types[2, count] = starts[token], ends[token], code
            slots[slot] = count = count + 1
        ids[token] = slots[slot] - 1
    return count


@dataclass(frozen=True)
class Batch:
    """Offsets count in `characters`, which has each document's text and `BETWEEN` after it.

    >>> batch = Batch.of([Document.from_tokens(["Ulm", "ruft"]), Document.from_tokens(["Ulm"])])
    >>> batch.tokens.tolist(), batch.sentence_starts.tolist()
    (['Ulm', 'ruft', 'Ulm'], [0, 2, 3])
    """

    characters: Ids
    document_starts: Ints  # offsets, and then the number of characters
    token_starts: Ints
    token_ends: Ints
    sentence_starts: Ints  # the first token of each sentence, and then the number of tokens

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        """The documents must have their tokens."""
        texts = [document.text for document in documents]
        text_starts = starts_of(texts)
        first_tokens = np.cumsum([0, *(len(document.token_starts) for document in documents)])
        return cls(
            code_points(BETWEEN.join([*texts, ""])),
            text_starts,
            _joined([document.token_starts for document in documents], text_starts),
            _joined([document.token_ends for document in documents], text_starts),
            np.append(0, _joined([document.sentence_ends for document in documents], first_tokens)),
        )

    @property
    def tokens(self) -> Strings:
        return Strings(self.characters, self.token_starts, self.token_ends)

    @cached_property
    def first_tokens(self) -> Ints:
        """Of each document, and then the number of tokens."""
        return self.token_starts.searchsorted(self.document_starts)

    @cached_property
    def section_starts(self) -> Ints:
        """The first token of each section, and then the number of tokens.

        A section is the sentences that begin in one stretch of `SECTION` characters of a document.
        It is all the context that a token has.
        """
        offsets = self.token_starts[self.sentence_starts[:-1]]
        documents = self.document_starts[
            np.searchsorted(self.document_starts, offsets, "right") - 1
        ]
        stretches = offsets - (offsets - documents) % SECTION
        return self.sentence_starts[np.flatnonzero(np.diff(stretches, prepend=-1, append=-2))]

    def with_tokens(self, documents: Sequence[Document]) -> list[Document]:
        """Copies of the batch's documents that have its tokens and sentences."""
        firsts = self.first_tokens
        sentences = np.searchsorted(self.sentence_starts, firsts)
        shifts = np.repeat(self.document_starts[:-1], np.diff(firsts))
        starts, ends = (self.token_starts - shifts).tolist(), (self.token_ends - shifts).tolist()
        stops = (self.sentence_starts[1:] - np.repeat(firsts[:-1], np.diff(sentences))).tolist()
        ranges = zip(
            documents, pairwise(firsts.tolist()), pairwise(sentences.tolist()), strict=True
        )
        return [
            replace(
                doc,
                token_starts=starts[a:b],
                token_ends=ends[a:b],
                sentence_ends=stops[c:d],
                was_raw=True,
            )
            for doc, (a, b), (c, d) in ranges
        ]

    def parts(self, tokens: int = _PART_TOKENS) -> Iterator[Self]:
        """Cut the batch between sections, so that the features of a part take little memory."""
        if 0 < len(self.token_starts) <= tokens:
            yield self
            return
        starts, sections = self.sentence_starts, self.section_starts
        firsts = sections[np.searchsorted(sections, np.arange(0, starts[-1], tokens))]
        cuts = np.searchsorted(starts, firsts)
        for first, stop in pairwise(sorted({*cuts.tolist(), len(starts) - 1})):
            kept = slice(starts[first], starts[stop])
            yield replace(
                self,
                token_starts=self.token_starts[kept],
                token_ends=self.token_ends[kept],
                sentence_starts=starts[first : stop + 1] - starts[first],
            )


def _joined(rows: Sequence[Sequence[int]], shifts: Ints) -> Ints:
    """All rows in one array, with each row's shift added to it."""
    lengths = list(map(len, rows))
    values = np.fromiter(chain.from_iterable(rows), np.int64, sum(lengths))
    return values + np.repeat(shifts[:-1], lengths)


def starts_of(texts: Sequence[str]) -> Ints:
    """The `document_starts` of a batch of these."""
    return np.array([0, *accumulate([len(text) + 1 for text in texts])])
