"""Find the words that a redaction has left though they may be names, for a person to look at."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from nerclust.documents.document import Document

_WORD = regex.compile(r"\p{L}(?:[\p{L}\p{M}\xad]|[-'’]\p{Lu})++")
_IN_SENTENCE = regex.compile(r"(?<=(?:[\w,;]|\b(?:\p{Lu}\p{L}?|Mrs|Prof)\.) )")
_NEAR = 5  # A token was nearly replaced if it has more than the threshold divided by this.
_FEW, _SHARE = 3, 0.1  # of the documents: a rare word is in no more than the greater of these


class Suspect(NamedTuple):
    """Words that were left. The `weight` only puts the likeliest names first."""

    start: int
    end: int
    type: str  # a guess, or empty
    weight: float


def near_misses(document: Document, threshold: float) -> list[Suspect]:
    """The tokens that were left, though they came near the threshold."""
    if (chances := document.chances) is None:
        return []
    near, hidden = (chances.inside > threshold / _NEAR).nonzero()[0], document.entities
    columns = chances.starts, chances.ends, chances.tags, chances.inside
    ends = [span.end for span in hidden]
    return [
        Suspect(start, end, chances.labels[tag][2:], 0.6 + chance)
        for start, end, tag, chance in zip(*(c[near].tolist() for c in columns), strict=True)
        if (at := bisect_right(ends, start)) == len(hidden) or hidden[at].start >= end
        if any(map(str.isalnum, document.text[start:end]))
    ]


class CapitalisedWords:
    """Knows which capitalised words are rare in a job, or were replaced somewhere in it."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._most = max(_FEW, _SHARE * len(documents))
        self._documents_with, self._type_of = Counter[str](), dict[str, str]()
        for document in documents:
            self._documents_with.update({word[0] for word in _words_left(document)})
            for span in document.entities:
                words = _WORD.findall(document.text, span.start, span.end)
                self._type_of.update(dict.fromkeys(words, span.type))

    def left_in(self, document: Document) -> Iterator[Suspect]:
        for match in _words_left(document):
            word, count = match[0], self._documents_with[match[0]]
            if not word[0].isupper() or self._documents_with[word.lower()] >= count:
                continue
            if word in self._type_of:
                yield Suspect(*match.span(), self._type_of[word], 2 if count <= self._most else 0.9)
            elif count <= self._most:
                is_inside = _IN_SENTENCE.match(document.text, match.start())
                yield Suspect(*match.span(), "", 1 if is_inside else 0.5)


def joined(text: str, suspects: Iterable[Suspect]) -> list[Suspect]:
    """Make one of those that overlap, and of capitalised neighbours, as in `Ida Berg`."""
    result: list[Suspect] = []
    for suspect in sorted(suspects):
        if result and _belong_together(text, last := result[-1], suspect):
            weights, type = (last.weight, suspect.weight), last.type or suspect.type
            weight = sum(weights) if suspect.start == last.start else max(weights) + 0.1
            result[-1] = Suspect(last.start, max(last.end, suspect.end), type, weight)
        else:
            result.append(suspect)
    return result


def _belong_together(text: str, first: Suspect, second: Suspect) -> bool:
    are_capitalised = text[first.start].isupper() and text[second.start].isupper()
    return second.start <= first.end or (are_capitalised and text[first.end : second.start] == " ")


def _words_left(document: Document) -> Iterator[regex.Match[str]]:
    done = 0
    for span in document.entities:
        yield from _WORD.finditer(document.text, done, span.start)
        done = span.end
    yield from _WORD.finditer(document.text, done)
