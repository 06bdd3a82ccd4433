"""Keep emoji and stray punctuation out of the entities of raw text.

A model takes an unknown sign for a rare word, and rare words are names.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import regex

from nerclust.compiled.arrays import Ids, Ints, Mask, Signed, Singles
from nerclust.compiled.hashing import HashIndex, hashed
from nerclust.compiled.jit import kernel
from nerclust.crf.learners.learner import Decoded, SequenceModel
from nerclust.crf.paths import NO_ENTITY, entity_stop, label_table
from nerclust.documents.batch import Words
from nerclust.documents.characters import ALNUM, DIGIT, UPPER, kinds_of
from nerclust.documents.scripts import JOINER
from nerclust.documents.strings import END, Strings
from nerclust.documents.tags import OUTSIDE

_WORD, _NUMBER, _INITIAL, _MARK, _UNIT, _SHOUT, _STOP, _ORNAMENT = range(8)  # the kinds of words
# The roles of tokens. A unit beside a number, as in `§ 5` or `50 %`, is no sign. Strays are
# ornaments and runs such as `?!`, and are in no entity. An initial's stop is inside a sentence.
_NO_SIGN, _SIGN, _STRAY, _INITIALS_STOP = range(4)
_KINDS = {"!": _SHOUT, "?": _SHOUT, ".": _STOP}
_AS_EMOJI, _KEYCAP = "\ufe0f", "\u20e3"
_EMOJI_ENDINGS = ord(_AS_EMOJI), ord(_KEYCAP)
_IS_SIGN = regex.compile(rf"[\p{{P}}\p{{S}}{JOINER}]+|[\d#*ℹ][{_AS_EMOJI}{_KEYCAP}]+", regex.V1)
# Pictures, arrows, bullets and bars. Signs that stand for letters, as `™` and `№` do, are none.
_IS_ORNAMENT = regex.compile(
    r"[[\p{So}\p{Extended_Pictographic}\p{Emoji_Modifier}\p{InArrows}\p{InSupplementalArrowsA}"
    rf"\p{{InSupplementalArrowsB}}\p{{InGeometricShapes}}|•‣⁃∙{_AS_EMOJI}{_KEYCAP}]"
    r"--[©®°〒\p{NFKC_QC=No}]]",
    regex.V1,
)
_IS_UNIT, _IS_CURRENCY = regex.compile(r"[\p{Sc}§%‰°№]+"), regex.compile(r"\p{Sc}")
_NEVER_LAST = regex.compile(r"[,;&/(\[{]")
_NEVER_ALONE = regex.compile(r"[\p{Ps}\p{Pe}\p{Quotation_Mark}\p{Pd},;:.!?<>/&]")
_CLOSING = dict(zip("([{<«„“", ")]}>»“”", strict=True))


class Signs(NamedTuple):
    """The tokens of raw text that have neither letters nor digits.

    An ornament is an emoji, arrow, bullet or bar that was not common in the training data.
    """

    words: Words  # of all tokens, with a comma in place of each ornament
    roles: Signed  # of each token

    @classmethod
    def among(cls, words: Words, is_raw: Mask, sentence_starts: Ints, common_words: Ints) -> Self:
        types, ids = words
        kinds, roles = _kinds(types, common_words), np.empty(len(ids), np.int8)
        if _find_roles(kinds, ids, is_raw, sentence_starts, roles):
            with_comma = Strings.chained([types, Strings.split(f",{END}")])
            is_ornament = (kinds[ids] == _ORNAMENT) & is_raw
            words = Words(with_comma, np.where(is_ornament, np.int32(types.size), ids))
        return cls(words, roles)


def _kinds(types: Strings, common_words: Ints) -> Signed:
    """The kind of each word type."""
    kinds, firsts = np.empty(types.size, np.int8), types.characters.take(types.starts, mode="clip")
    if _sort_words(*types, kinds_of(firsts), _single_kinds(), kinds):
        (odd,) = (kinds == _ORNAMENT).nonzero()
        kinds[odd] = list(map(_kind, types.take(odd).tolist()))
        if len(ornaments := odd[kinds[odd] == _ORNAMENT]):
            kinds[ornaments[np.isin(types.take(ornaments).hashes(), common_words)]] = _MARK
    return kinds


@cache
def _single_kinds() -> Signed:
    """Those of the first characters of Unicode, as words."""
    return np.array([_kind(chr(code)) for code in range(256)], np.int8)


@kernel
def _sort_words(
    characters: Ids, starts: Ints, ends: Ints, firsts: Ids, singles: Signed, kinds: Signed
) -> bool:
    """`firsts` are the properties of the first characters.

    A word that may be a sign, and is not among the `singles`, is taken for an ornament.
    Return whether there is any ornament.
    """
    has_ornament = False
    for word in range(len(starts)):
        last, is_single = characters[ends[word] - 1], ends[word] == starts[word] + 1
        if not firsts[word] & ALNUM or last in _EMOJI_ENDINGS:
            kinds[word] = singles[last] if is_single and last < len(singles) else _ORNAMENT
        elif firsts[word] & UPPER and is_single:
            kinds[word] = _INITIAL
        else:
            kinds[word] = _NUMBER if firsts[word] & DIGIT else _WORD
        has_ornament |= kinds[word] == _ORNAMENT
    return has_ornament


@kernel
def _find_roles(
    kinds: Signed, ids: Ids, is_raw: Mask, sentence_starts: Ints, roles: Signed
) -> bool:
    """Fill in each token's role, and return whether any is an ornament."""
    has_ornament = False
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        for token in range(first, stop):
            kind, role = kinds[ids[token]], _NO_SIGN
            if kind >= _MARK and is_raw[token]:
                before = kinds[ids[token - 1]] if token > first else _WORD
                after = kinds[ids[token + 1]] if token + 1 < stop else _WORD
                if kind == _ORNAMENT or (kind == _SHOUT and _SHOUT in (before, after)):
                    role = _STRAY
                elif kind == _STOP and before == _INITIAL and token + 1 < stop:
                    role = _INITIALS_STOP
                elif kind != _UNIT or _NUMBER not in (before, after):
                    role = _SIGN
                has_ornament |= kind == _ORNAMENT
            roles[token] = role
    return has_ornament


@lru_cache(1 << 10)
def _kind(word: str) -> int:
    if not _IS_SIGN.fullmatch(word):
        return _WORD
    if _IS_ORNAMENT.search(word):
        return _ORNAMENT
    return _UNIT if _IS_UNIT.fullmatch(word) else _KINDS.get(word, _MARK)


class Trimmer:
    """Takes the signs out of a model's entities that its training data did not have there.

    Training raises a word's weight for a label only where the word has that label. So the weights
    show, in a stored run too, that `!` may be in an organisation, but not in a person.
    """

    def __init__(self, labels: Sequence[str], model: SequenceModel | None = None) -> None:
        self._model, self._labels = model, labels
        self._may_have = lru_cache(1 << 12)(self._has_weight)

    def trim(self, decoded: Decoded, signs: Signs, sentence_starts: Ints) -> None:
        """Change the path and the marginals in place."""
        if OUTSIDE not in self._labels:
            return
        path, outside = decoded.path, self._labels.index(OUTSIDE)
        (names, inside_of), changed = label_table(tuple(self._labels)), np.zeros(len(path), bool)
        edged = np.empty((len(path), 2), np.int64)
        count = _settle(path, inside_of, outside, signs.roles, sentence_starts, changed, edged)
        if count:
            tokens = [
                token for first, stop in edged[:count].tolist() for token in range(first, stop)
            ]
            words = iter(signs.words.types.take(signs.words.ids[tokens]).tolist())
            for first, stop in edged[:count].tolist():
                own = list(islice(words, stop - first))
                kept = self._kept(own, signs.roles[first:stop].tolist(), names[path[first]])
                for cut in slice(first, first + kept.start), slice(first + kept.stop, stop):
                    path[cut], changed[cut] = outside, True
        if decoded.marginals is not None and len(sure := changed.nonzero()[0]):
            decoded.marginals[sure] = path[sure, None] == np.arange(len(self._labels))

    def _kept(self, words: Sequence[str], is_sign: Sequence[int], type: str) -> range:
        """What is left of an entity without the stray signs at its edges."""
        first, stop = 0, len(words)
        while stop and is_sign[stop - 1] and not self._may_end(words[:stop], type):
            stop -= 1
        while first < stop and is_sign[first] and not self._may_begin(words[first:stop], type):
            first += 1
        return range(first, stop)

    def _may_end(self, words: Sequence[str], type: str) -> bool:
        *before, sign = words
        if not before:
            is_name = not _NEVER_ALONE.fullmatch(sign) and self._may_have(sign, f"B-{type}")
            return is_name or bool(_IS_CURRENCY.match(sign))
        closes = sign in map(_CLOSING.get, before)
        return closes or (not _NEVER_LAST.match(sign) and self._may_have(sign, f"I-{type}"))

    def _may_begin(self, words: Sequence[str], type: str) -> bool:
        sign, *after = words
        return _CLOSING.get(sign) in after or self._may_have(sign, f"B-{type}")

    def _has_weight(self, sign: str, label: str) -> bool:
        if not self._weights:
            return True
        features, weights = self._weights
        (row,) = features.rows(np.array([hashed(f"word={sign}").code]))
        return row >= 0 and label in self._labels and weights[row, self._labels.index(label)] > 0

    @cached_property
    def _weights(self) -> tuple[HashIndex, Singles] | None:
        weights = self._model.state_weights() if self._model else None
        return weights and (HashIndex(weights[0]), weights[1])


@kernel
def _settle(
    path: Ids,
    inside_of: Ints,
    outside: int,
    roles: Signed,
    starts: Ints,
    changed: Mask,
    edged: Ints,
) -> int:
    """Take the strays out, and join `Thomas R` and `Bauer` over their stop.

    Then list the entities that have a sign at an edge, and return their number.
    """
    for token in range(len(path)):
        if roles[token] == _STRAY:
            path[token], changed[token] = outside, True
    for token in range(len(path)):
        if roles[token] == _INITIALS_STOP:
            inside = inside_of[path[token - 1]]
            if inside >= 0 and inside == inside_of[path[token + 1]]:
                path[token] = path[token + 1] = inside
                changed[token] = changed[token + 1] = True
    count = 0
    for sentence in range(len(starts) - 1):
        first = starts[sentence]
        while first < starts[sentence + 1]:
            stop = entity_stop(path, inside_of, first, starts[sentence + 1])
            if inside_of[path[first]] != NO_ENTITY and (roles[first] or roles[stop - 1]):
                edged[count, 0], edged[count, 1], count = first, stop, count + 1
            first = stop
    return count
