"""Tell whether a text has been seen before, however it was split, spaced or numbered."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from unicodedata import normalize

import regex

from nerclust.documents.document import Document, document_batches
from nerclust.tokenization.tokenizer import Tokenizer

_DIGITS = re.compile(r"\d+")
_NO_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_TELLING = 20  # letters. A shorter sentence may stand inside another by chance.


def fingerprint(tokens: Iterable[str]) -> bytes:
    """A hash of a text that ignores its case, its spacing and its numbers.

    >>> fingerprint(["Seite", "3", "f."]) == fingerprint(["SEITE", "12", "f", "."])
    True
    """
    text = _DIGITS.sub("0", _folded(tokens))
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest()


def fingerprints(documents: Iterable[Document], tokenizer: Tokenizer) -> Iterator[bytes]:
    """The fingerprints of the documents, and of each of their sentences."""
    for batch in document_batches(documents):
        for document in tokenizer.tokenized(batch):
            yield from map(fingerprint, [document.tokens(), *document.sentence_tokens()])


class KnownSentences:
    """Finds sentences again by their letters, even where a text is split into other sentences.

    >>> known = KnownSentences([["Der", "Rat", "tagt", "heute", "in", "Bad", "Ems"], ["Ja", "."]])
    >>> sorted(known.among([["Kurz:", "Der", "Rat", "tagt"], ["heute in Bad Ems."], ["Ja gut."]]))
    [0, 1]
    """

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._known = set[str]()  # the letters of each, or its signs if it has none
        self._lengths = defaultdict[str, set[int]](set)  # of the long ones, by how they begin
        for text in map(_folded, sentences):
            letters = _NO_LETTERS.sub("", text)
            self._known.add(letters or text)
            if len(letters) >= _TELLING:
                self._lengths[letters[:_TELLING]].add(len(letters))

    def among(self, sentences: Sequence[Sequence[str]]) -> set[int]:
        """The numbers of the sentences that are known, hold a known one, or are a part of it."""
        texts = list(map(_folded, sentences))
        parts = [_NO_LETTERS.sub("", text) for text in texts]
        found = {n for n, letters in enumerate(parts) if (letters or texts[n]) in self._known}
        text, ends = "".join(parts), list(accumulate(map(len, parts)))
        for start in range(len(text)):
            for length in self._lengths.get(text[start : start + _TELLING], ()):
                if start + length <= len(text) and text[start : start + length] in self._known:
                    last = bisect_left(ends, start + length)
                    found.update(range(bisect_right(ends, start), last + 1))
        return found


def _folded(tokens: Iterable[str]) -> str:
    return "".join(normalize("NFKC", "".join(tokens)).casefold().split())
