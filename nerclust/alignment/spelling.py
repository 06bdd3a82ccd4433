"""Spelling cues for the aligner: prefix stems, and string similarity across languages."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.jit import SCRAMBLE

# Latin, Greek, Cyrillic, Armenian and Georgian. A short prefix is not a useful stem in
# syllabic scripts, nor in Arabic and Hebrew, which put clitics in front.
_ALPHABETIC = frozenset(
    map(
        chr,
        [*range(0x61, 0x7B), *range(0xDF, 0x590), *range(0x10A0, 0x1100), *range(0x1E00, 0x2000)],
    )
)
_MARKS = re.compile(r"[\u0300-\u036f]")
_COMPARED_LETTERS = 12


def number_stems(words: Sequence[str], letters: int, stems: dict[str, int]) -> Ids:
    """The id of each word's stem; new ones are added to `stems`."""
    lowered = "\n".join(words).lower().replace("i\u0307", "i").split("\n")  # Turkish İ
    cut = [word[:letters] if word[:1] in _ALPHABETIC else word for word in lowered]
    return np.array([stems.setdefault(stem, len(stems)) for stem in cut], np.int32)


def signatures(stems: Sequence[str]) -> Ints:
    """Hash each stem's character bigrams, without accents, into a 63-bit set."""
    plain = _MARKS.sub("", normalize("NFKD", "\n".join(stems))).split("\n")
    letters = np.array(plain, f"U{_COMPARED_LETTERS}").view(np.uint32).reshape(len(stems), -1)
    padded = np.pad(letters, ((0, 0), (1, 1))).astype(np.int64)
    pairs = padded[:, :-1] << 21 | padded[:, 1:]
    bits = np.where(pairs > 0, 1 << (pairs * SCRAMBLE >> 32) % 63, 0)
    return np.bitwise_or.reduce(bits, axis=1)  # type: ignore[no-any-return]
