"""The layout of raw text: what touches a token, and the key before it, as in `Name: Ida`."""

from collections.abc import Sequence

import numpy as np

from nerclust.compiled.arrays import Ids, Ints, Mask
from nerclust.compiled.hashing import hashed, with_character
from nerclust.compiled.jit import SCRAMBLE, helper, kernel
from nerclust.documents.batch import Batch, Words
from nerclust.documents.strings import Strings
from nerclust.features.forms import LOWERED, SHAPE, Forms
from nerclust.features.group import FeatureGroup

_SPACE, _TOUCH, _LINE = range(3)
_REACH = 16  # tokens after a colon that see its key
_GAPS, _KEY, _COLON = (hashed(text).code for text in ("gaps=", "key=", ":"))


class Layout(FeatureGroup):
    """A line break counts only between sentences, so it does not matter how a text was wrapped."""

    name, version = "layout", 1

    def token_hashes(self, batch: Batch, words: Words) -> Sequence[Ints]:
        forms, count = Forms.of(words.types), len(words.ids)
        begins_sentence, gaps = np.zeros(count + 1, bool), np.empty(count + 1, np.int32)
        begins_sentence[batch.sentence_starts] = True
        _find_gaps(batch.tokens, begins_sentence, gaps)
        gaps[batch.section_starts] = _LINE
        codes = np.zeros((4, count), np.int64)
        lowers, shapes = (forms.strings(form).hashes() for form in (LOWERED, SHAPE))
        _hash_layout(gaps, words.ids, lowers, shapes, codes)
        return list(codes)


@kernel
def _find_gaps(tokens: Strings, begins_sentence: Mask, gaps: Ids) -> None:
    """Fill in what lies before each token but the first."""
    for token in range(1, len(tokens.starts)):
        gaps[token] = _TOUCH
        for at in range(tokens.ends[token - 1], tokens.starts[token]):
            character = tokens.characters[at]
            if begins_sentence[token] and (character == 10 or character == 13):
                gaps[token] = _LINE
            elif character <= 32 or character == 160:
                gaps[token] = _LINE if gaps[token] == _LINE else _SPACE


@helper
def _paired(first: int, second: int) -> int:
    return (first ^ first >> 31) * SCRAMBLE + second


@kernel
def _hash_layout(gaps: Ids, words: Ids, lowers: Ints, shapes: Ints, codes: Ints) -> None:
    """A token gets its two gaps and its key, each alone and with its shape."""
    key, reach = 0, 0
    for token in range(len(words)):
        shape, around = shapes[words[token]], 3 * gaps[token] + gaps[token + 1]
        if around != _SPACE:
            codes[0, token] = with_character(_GAPS, around)
            codes[1, token] = _paired(codes[0, token], shape)
        reach = 0 if gaps[token] == _LINE else reach
        if token < reach:
            codes[2, token], codes[3, token] = key, _paired(key, shape)
        if lowers[words[token]] == _COLON and gaps[token] != _LINE:
            key, reach = _paired(_KEY, lowers[words[token - 1]]), token + _REACH + 1
