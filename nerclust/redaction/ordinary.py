"""Tell the doubt that a tagger has about a word from the doubt that it has about a whole text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nerclust.compiled.arrays import Mask
from nerclust.documents.chances import Chances
from nerclust.documents.document import Document, chances_of
from nerclust.taggers.mentions import SURE
from nerclust.taggers.step import Request, Step

DEFAULT_THRESHOLD = 0.04

_CALM_TOKENS = 30  # Each text counts as this much longer, as a short one shows little.
_HIGHEST_BAR = 0.3
_LOWER_CASE_FACTOR = 2
_LONGEST_ABBREVIATION = 4  # letters
PROSE = 1


def is_doubtful(chances: Chances) -> Mask:
    """For each token, whether only the low threshold would have it replaced."""
    return (chances.inside > DEFAULT_THRESHOLD) & (chances.inside <= SURE)


class OrdinaryWords(Step):
    """Clears the chances of words that are no more doubtful than their document is.

    On text unlike its training data, a tagger doubts every word that it does not know. So a word
    needs a chance above the share of doubtful tokens, and one in lower case twice that. This leaves
    out what may be a name though its chance is low: a number, a word beside a sure entity, and a
    line without words in lower case, as in an address or a list of names.
    """

    needs_chances = True

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        return [replace(d, chances=_revised(d.text, chances_of(d))) for d in documents]


def _revised(text: str, chances: Chances) -> Chances:
    if not len(chances.inside):
        return chances
    places = zip(chances.starts.tolist(), chances.ends.tolist(), strict=True)
    words = [text[start:end] for start, end in places]
    chances = _with_stops(words, chances)
    inside, sentences = chances.inside, np.cumsum(chances.is_first)
    is_word = np.array([not any(map(str.isdigit, word)) for word in words])
    is_lower = is_word & np.array(list(map(str.islower, words)))
    stretches = np.cumsum((inside <= DEFAULT_THRESHOLD) | chances.is_first)
    is_alone = ~np.isin(stretches, stretches[inside > SURE])
    in_prose = np.bincount(sentences, is_lower)[sentences] >= PROSE
    is_cased = np.bincount(sentences, list(map(str.istitle, words)))[sentences] > 0
    bar = min(is_doubtful(chances).sum() / (len(words) + _CALM_TOKENS), _HIGHEST_BAR)
    bars = np.where(is_lower & is_cased, min(_LOWER_CASE_FACTOR * bar, SURE), bar)
    is_ordinary = is_word & is_alone & in_prose & (inside <= bars)
    lowered = np.where(is_ordinary, inside.clip(max=0.99 * DEFAULT_THRESHOLD), inside)
    return chances._replace(inside=lowered)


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
