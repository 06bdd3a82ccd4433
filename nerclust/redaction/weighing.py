"""Weigh a tagger's doubt about a word against the rest of the word's document."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints, Mask, Singles
from nerclust.documents.batch import BETWEEN, Words, starts_of
from nerclust.documents.chances import Chances
from nerclust.documents.document import Document, chances_of
from nerclust.documents.span import Span
from nerclust.documents.strings import Strings, code_points
from nerclust.taggers.mentions import SURE
from nerclust.taggers.person import is_person
from nerclust.taggers.step import Request, Step

DEFAULT_THRESHOLD = 0.04
MOST_DOUBT = 0.1  # the share of doubtful tokens, on text that a tagger fits

_NEAR_MISS = 0.99 * DEFAULT_THRESHOLD  # A word that stays is still shown for review.
_CALM_TOKENS = 30  # Each text counts as this much longer, as a short one shows little.
_STEEPNESS, _HIGHEST_BAR = 3, 0.3
_BESIDE_SURE, _REPEATED = 2, 1.5  # how many times over a chance counts
_LONGEST_SMALL_WORD, _LONGEST_ABBREVIATION = 3, 4  # letters
_SMALL_WORD_BAR, _PART_BAR = 0.1, DEFAULT_THRESHOLD / 2


def is_doubtful(chances: Chances) -> Mask:
    """For each token, whether only the low threshold would have it replaced."""
    return (chances.inside > DEFAULT_THRESHOLD) & (chances.inside <= SURE)


class Weighing(Step):
    """Revises the chances of doubtful tokens, so that the default threshold takes the right ones.

    A token that the tagger is sure of is never changed.
    """

    needs_chances = True

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        parts = list(map(chances_of, documents))
        sizes, chances = [len(part.starts) for part in parts], Chances.joined(parts)
        if not len(chances.inside):
            return list(documents)
        numbers, texts = np.repeat(np.arange(len(parts)), sizes), [d.text for d in documents]
        shifts, characters = starts_of(texts)[numbers], code_points(BETWEEN.join(texts))
        types, ids = Words.of(Strings(characters, chances.starts + shifts, chances.ends + shifts))
        revised = _revised(_Tokens(types.tolist(), ids, numbers), chances)
        ranges = pairwise(accumulate(sizes, initial=0))
        return [
            replace(d, chances=revised.part(*own)) for d, own in zip(documents, ranges, strict=True)
        ]


class _Tokens(NamedTuple):
    """The different words of some documents, and for each token its word and its document."""

    words: list[str]
    ids: Ids
    documents: Ints

    def are(self, test: Callable[[str], bool]) -> Mask:
        return np.fromiter(map(test, self.words), bool, len(self.words))[self.ids]

    def places(self) -> Ints:
        """A number for each token, which it shares with those of its word in its document."""
        return np.unique(self.documents * len(self.words) + self.ids, return_inverse=True)[1]


def _revised(tokens: _Tokens, chances: Chances) -> Chances:
    doubts = np.bincount(tokens.documents, is_doubtful(chances))
    shares = doubts / (np.bincount(tokens.documents) + _CALM_TOKENS)
    bars = np.minimum(_STEEPNESS * (shares - MOST_DOUBT), _HIGHEST_BAR)[tokens.documents]
    chances = _with_stops(tokens, chances._replace(inside=_raised(tokens, chances)))
    is_ordinary = _is_ordinary(tokens, chances, bars)
    lowered = np.where(is_ordinary, chances.inside.clip(max=_NEAR_MISS), chances.inside)
    return chances._replace(inside=lowered)


def _raised(tokens: _Tokens, chances: Chances) -> Singles:
    """The chances, with more for a word that is suspected elsewhere or is beside a sure entity.

    A sure name says nothing here, as its other mentions are found by name.
    """
    inside, places = chances.inside, tokens.places()
    counts = np.bincount(places)[places]
    is_long = tokens.are(str.isalpha) & (chances.ends - chances.starts > _LONGEST_SMALL_WORD)
    is_name = (inside > SURE) & ~tokens.are(str.islower)
    means = np.bincount(places, inside * ~is_name)[places] / counts
    repeated = np.where(is_long & (counts > 1), _REPEATED * means, 0)
    is_beside = np.logical_or(*_neighbours(inside > SURE, chances.is_first))
    beside = np.where(is_beside, _BESIDE_SURE * inside, 0)
    # It takes a token over the threshold, but does not make it look likely.
    raised = np.maximum(repeated, beside).clip(max=2 * DEFAULT_THRESHOLD)
    return np.asarray(np.maximum(inside, raised), np.float32)


def _neighbours(mask: Mask, is_first: Mask) -> tuple[Mask, Mask]:
    """For each token, the mask's value for the one before it and after it in its sentence."""
    return np.roll(mask, 1) & ~is_first, np.roll(mask & ~is_first, -1)


def _with_stops(tokens: _Tokens, chances: Chances) -> Chances:
    """A stop goes with its abbreviation if that and the next word go, as in `Dr. med. Kern`."""
    inside, tags = chances.inside.copy(), chances.tags.copy()
    numbers = {label: number for number, label in enumerate(chances.labels)}
    is_inner = ~chances.is_first[2:] & (tokens.documents[:-2] == tokens.documents[1:-1])
    for stop in (1 + np.flatnonzero(tokens.are(".".__eq__)[1:-1] & is_inner)).tolist():
        chance, word = min(inside[stop - 1], inside[stop + 1]), tokens.words[tokens.ids[stop - 1]]
        is_short = word.isalpha() and len(word) <= _LONGEST_ABBREVIATION
        label = f"I-{chances.labels[tags[stop - 1]][2:]}"
        if is_short and chance > inside[stop] and label in numbers:
            inside[stop], tags[stop] = chance, numbers[label]
    return chances._replace(inside=inside, tags=tags)


def _is_ordinary(tokens: _Tokens, chances: Chances, bar: Floats) -> Mask:
    """Which tokens are plainly ordinary words, in sentences that have both cases.

    One kind is a small word such as `of`, unless it joins two that go. The other has a chance below
    its `bar`, or in lower case below twice that: on unfamiliar text a tagger doubts every word that
    it does not know. Numbers and the words that lead up to a sure entity are of neither kind.
    """
    inside, sentences = chances.inside, np.cumsum(chances.is_first, dtype=np.int64)
    is_word = tokens.are(lambda word: word.isalpha() or not any(map(str.isdigit, word)))
    is_lower, is_title = is_word & tokens.are(str.islower), tokens.are(str.istitle)
    in_prose = _any_in(sentences, is_lower) & _any_in(sentences, is_title)
    is_small = is_lower & (chances.ends - chances.starts <= _LONGEST_SMALL_WORD)
    is_small &= inside <= _SMALL_WORD_BAR
    goes = inside > DEFAULT_THRESHOLD
    is_loose = is_small & ~np.logical_and(*_neighbours(goes, chances.is_first))
    is_alone = ~_any_in(np.cumsum(~goes | chances.is_first, dtype=np.int64), inside > SURE)
    is_low = inside <= np.where(is_lower, np.minimum(2 * bar, SURE), bar)
    return np.asarray(in_prose & (is_loose | (is_word & is_alone & is_low)))


def _any_in(groups: Ints, mask: Mask) -> Mask:
    """For each token, whether the mask holds for any token of its group."""
    return np.asarray(np.bincount(groups, mask)[groups] > 0)


class OrdinaryParts(Step):
    """Takes back other mentions such as `Court`, for `Regional Court`, that the model sees as none.

    Those of people and of listed names stay, as do those of whole names.
    """

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        return [document.with_predicted(_without_parts(document)) for document in documents]


def _without_parts(document: Document) -> list[Span]:
    if (chances := document.chances) is None:
        return document.entities
    text, spans = document.text, document.entities
    whole = {text[s.start : s.end].casefold() for s in spans if (s.confidence or 0) > SURE}
    is_unlikely = (chances.inside < _PART_BAR) & np.isin(chances.starts, [s.start for s in spans])
    starts, ends = chances.starts[is_unlikely].tolist(), chances.ends[is_unlikely].tolist()
    unlikely = set(zip(starts, ends, strict=True))
    return [
        span
        for span in spans
        if (span.start, span.end) not in unlikely
        or span.confidence != SURE  # which is that of another mention
        or is_person(span.type)
        or text[span.start : span.end].casefold() in whole
    ]
