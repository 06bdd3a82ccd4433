"""Keep emoji and stray punctuation out of the entities of raw text.

A model takes an unknown sign for a rare word, and rare words are names.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import regex

from nerclust.compiled.arrays import Ids, Ints, Mask, Signed, Singles
from nerclust.compiled.hashing import HashIndex, hashed
from nerclust.crf.learners.learner import Decoded, SequenceModel
from nerclust.crf.paths import entity_ranges
from nerclust.documents.batch import Words
from nerclust.documents.characters import ALNUM, DIGIT, UPPER, kinds_of
from nerclust.documents.scripts import JOINER
from nerclust.documents.strings import END, Strings
from nerclust.documents.tags import OUTSIDE

_WORD, _MARK, _UNIT, _SHOUT, _STOP, _ORNAMENT = range(6)  # the kinds of tokens
_KINDS = {"!": _SHOUT, "?": _SHOUT, ".": _STOP}
_AS_EMOJI, _KEYCAP = "\ufe0f", "\u20e3"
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
    is_sign: Mask  # A unit beside a number, as in `§ 5` or `50 %`, is none.
    strays: Ints  # ornaments, and runs such as `?!`, which are in no entity
    stops: Ints  # those of initials, where the sentence goes on

    @classmethod
    def among(cls, words: Words, is_raw: Mask, sentence_starts: Ints, common_words: Ints) -> Self:
        types, ids = words
        firsts = kinds_of(types.characters.take(types.starts, mode="clip"))
        kinds = _kinds(types, firsts, common_words).take(ids) * is_raw
        is_sign, is_stray = kinds != _WORD, kinds == _ORNAMENT
        if is_stray.any():
            with_comma = Strings.chained([types, Strings.split(f",{END}")])
            words = Words(with_comma, np.where(is_stray, np.int32(types.size), ids))
        if len(units := np.flatnonzero(kinds == _UNIT)):
            neighbours = firsts[ids.take([units - 1, units + 1], mode="clip")]
            is_sign[units[(neighbours & DIGIT).any(axis=0)]] = False
        goes_on = np.ones(len(ids), bool)
        goes_on[sentence_starts[1:] - 1] = False
        shouts = np.flatnonzero((kinds == _SHOUT) & goes_on)
        shouts = shouts[kinds[shouts + 1] == _SHOUT]
        is_stray[shouts] = is_stray[shouts + 1] = True
        stops = np.flatnonzero((kinds[1:] == _STOP) & goes_on[1:] & goes_on[:-1]) + 1
        is_initial = (firsts & UPPER != 0) & (types.lengths == 1)
        return cls(words, is_sign, np.flatnonzero(is_stray), stops[is_initial[ids[stops - 1]]])


def _kinds(types: Strings, firsts: Ids, common_words: Ints) -> Signed:
    """The kind of each word type. `firsts` are the properties of their first characters."""
    lasts = types.characters.take(types.ends - 1, mode="clip")
    odd = np.flatnonzero(
        (firsts & ALNUM == 0) | (lasts == ord(_KEYCAP)) | (lasts == ord(_AS_EMOJI))
    )
    kinds = np.zeros(types.size, np.int8)
    kinds[odd] = list(map(_kind, types.take(odd).tolist()))
    if len(ornaments := np.flatnonzero(kinds == _ORNAMENT)):
        kinds[ornaments[np.isin(types.take(ornaments).hashes(), common_words)]] = _MARK
    return kinds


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

    def trim(self, decoded: Decoded, signs: Signs, sentence_starts: Ints) -> None:
        """Change the path and the marginals in place."""
        if OUTSIDE not in self._labels:
            return
        path = decoded.path
        self._relabel(decoded, signs.strays, OUTSIDE)
        for stop in signs.stops.tolist():  # `Thomas R` and `Bauer` are one name.
            before, after = (self._labels[path[token]][2:] for token in (stop - 1, stop + 1))
            if before == after and f"I-{before}" in self._labels:
                self._relabel(decoded, [stop, stop + 1], f"I-{before}")
        inside = np.flatnonzero(signs.is_sign & (path != self._labels.index(OUTSIDE)))
        if not len(inside):
            return
        firsts, stops, types, _ = entity_ranges(path, self._labels, sentence_starts[:-1], None)
        entities = np.searchsorted(stops, inside, side="right")
        at_edge = (inside == firsts[entities]) | (inside == stops[entities] - 1)
        for entity in np.unique(entities[at_edge]).tolist():
            tokens = range(firsts[entity], stops[entity])
            kept = self._kept(tokens, types[entity], signs)
            self._relabel(decoded, [token for token in tokens if token not in kept], OUTSIDE)

    def _relabel(self, decoded: Decoded, tokens: Ints | list[int], label: str) -> None:
        number = decoded.path[tokens] = self._labels.index(label)
        if decoded.marginals is not None:
            decoded.marginals[tokens] = np.arange(len(self._labels)) == number

    def _kept(self, tokens: range, type: str, signs: Signs) -> range:
        """What is left of an entity without the stray signs at its edges."""
        types, ids = signs.words
        words = types.take(ids[tokens.start : tokens.stop]).tolist()
        while tokens and signs.is_sign[tokens[-1]] and not self._may_end(words, type):
            tokens, words = tokens[:-1], words[:-1]
        while tokens and signs.is_sign[tokens[0]] and not self._may_begin(words, type):
            tokens, words = tokens[1:], words[1:]
        return tokens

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

    def _may_have(self, sign: str, label: str) -> bool:
        if not self._weights:
            return True
        features, weights = self._weights
        (row,) = features.rows(np.array([hashed(f"word={sign}").code]))
        return row >= 0 and label in self._labels and weights[row, self._labels.index(label)] > 0

    @cached_property
    def _weights(self) -> tuple[HashIndex, Singles] | None:
        weights = self._model.state_weights() if self._model else None
        return weights and (HashIndex(weights[0]), weights[1])
