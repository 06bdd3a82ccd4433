"""Weigh a tagger's doubt about a word against the rest of the word's document."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nerclust.compiled.arrays import Ints, Mask, Singles
from nerclust.documents.chances import Chances
from nerclust.documents.document import Document, chances_of
from nerclust.documents.span import Span
from nerclust.taggers.mentions import SURE
from nerclust.taggers.person import is_person
from nerclust.taggers.step import Request, Step

DEFAULT_THRESHOLD = 0.04
MOST_DOUBT = 0.1  # the share of doubtful tokens, on text that a tagger fits

_NEAR_MISS = 0.99 * DEFAULT_THRESHOLD  # A word that stays is still shown for review.
_CALM_TOKENS = 30  # Each text counts as this much longer, as a short one shows little.
_STEEPNESS, _HIGHEST_BAR = 3, 0.3
_BESIDE_SURE = 2  # A chance counts this many times over beside a sure entity.
_LONGEST_SMALL_WORD, _LONGEST_ABBREVIATION = 3, 4  # letters
SMALL=.5
PART=.02
WHOLE=1

def is_doubtful(chances: Chances) -> Mask:
    """For each token, whether only the low threshold would have it replaced."""
    return (chances.inside > DEFAULT_THRESHOLD) & (chances.inside <= SURE)


class Weighing(Step):
    """Revises the chances of doubtful tokens, so that the default threshold takes the right ones.

    A token that the tagger is sure of is never changed.
    """

    needs_chances = True

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        return [replace(d, chances=_revised(d.text, chances_of(d))) for d in documents]


def _revised(text: str, chances: Chances) -> Chances:
    if not len(chances.inside):
        return chances
    places = zip(chances.starts.tolist(), chances.ends.tolist(), strict=True)
    words = [text[start:end] for start, end in places]
    share = is_doubtful(chances).sum() / (len(words) + _CALM_TOKENS)
    chances = _with_stops(words, chances._replace(inside=_raised(words, chances)))
    is_ordinary = _is_ordinary(words, chances, min(_STEEPNESS * (share - MOST_DOUBT), _HIGHEST_BAR))
    lowered = np.where(is_ordinary, chances.inside.clip(max=_NEAR_MISS), chances.inside)
    return chances._replace(inside=lowered)


def _raised(words: Sequence[str], chances: Chances) -> Singles:
    """Each word has at least its mean chance in the document, and more beside a sure entity."""
    inside, numbers = chances.inside, dict[str, int]()
    ids = np.array([numbers.setdefault(word, len(numbers)) for word in words])
    is_long = np.array([word.isalpha() and len(word) > _LONGEST_SMALL_WORD for word in numbers])
    means = (is_long * np.bincount(ids, inside) / np.bincount(ids))[ids]
    is_beside = np.logical_or(*_neighbours(inside > SURE, chances.is_first))
    beside = is_beside * (_BESIDE_SURE * inside).clip(max=2 * DEFAULT_THRESHOLD)
    return np.maximum(inside, np.maximum(means, beside).clip(max=SURE), dtype=np.float32)


def _neighbours(mask: Mask, is_first: Mask) -> tuple[Mask, Mask]:
    """For each token, the mask's value for the one before it and after it in its sentence."""
    return np.roll(mask, 1) & ~is_first, np.roll(mask & ~is_first, -1)


def _with_stops(words: Sequence[str], chances: Chances) -> Chances:
    """A stop goes with its abbreviation if that and the next word go, as in `Dr. med. Kern`."""
    inside, tags = chances.inside.copy(), chances.tags.copy()
    numbers = {label: number for number, label in enumerate(chances.labels)}
    for stop in range(1, len(words) - 1):
        if words[stop] != "." or chances.is_first[stop + 1]:
            continue
        chance = min(inside[stop - 1], inside[stop + 1])
        is_short = words[stop - 1].isalpha() and len(words[stop - 1]) <= _LONGEST_ABBREVIATION
        label = f"I-{chances.labels[tags[stop - 1]][2:]}"
        if is_short and chance > inside[stop] and label in numbers:
            inside[stop], tags[stop] = chance, numbers[label]
    return chances._replace(inside=inside, tags=tags)


def _is_ordinary(words: Sequence[str], chances: Chances, bar: float) -> Mask:
    """Which tokens are plainly ordinary words, in sentences that have both cases.

    One kind is a small word such as `of`, unless it joins two that go. The other has a chance below
    the `bar`, or in lower case below twice that: on unfamiliar text a tagger doubts every word that
    it does not know. Numbers and the words that lead up to a sure entity are of neither kind.
    """
    inside, sentences = chances.inside, np.cumsum(chances.is_first)
    is_word = np.array([not any(map(str.isdigit, word)) for word in words])
    is_lower = is_word & np.array(list(map(str.islower, words)))
    in_prose = _any_in(sentences, is_lower) & _any_in(sentences, np.array(list(map(str.istitle, words))))
    is_small = is_lower & (chances.ends - chances.starts <= _LONGEST_SMALL_WORD)
    goes = inside > DEFAULT_THRESHOLD
    is_loose = is_small & ~np.logical_and(*_neighbours(goes, chances.is_first)) & (inside <= SMALL)
    is_alone = ~_any_in(np.cumsum(~goes | chances.is_first), inside > SURE)
    is_low = inside <= np.where(is_lower, min(2 * bar, SURE), bar)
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
    is_unlikely = chances.inside < PART
    unlikely = set(zip(chances.starts[is_unlikely].tolist(), chances.ends[is_unlikely].tolist(), strict=True))
    return [
        span
        for span in spans
        if (span.start, span.end) not in unlikely
        or span.confidence != SURE
        or is_person(span.type)
        or (WHOLE and text[span.start : span.end].casefold() in whole)
    ]
