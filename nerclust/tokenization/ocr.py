"""Mend the words that OCR has misread."""

import numpy as np

from nerclust.compiled.arrays import Ids, Ints
from nerclust.compiled.hashing import with_character
from nerclust.compiled.jit import SCRAMBLE, kernel
from nerclust.documents.strings import END, Strings
from nerclust.tokenization.frequencies import KnownWords

# What is seen, and what is meant. So is `rn` for `m`.
_LOOK_ALIKES = "ce ec un nu 1l 1i li il Il lI 0o fs 5s bh hb".split()  # noqa: SIM905
_SHORTEST, _LONGEST = 3, 30  # letters
_COMMON = 1e-5  # the least frequency of a word that is meant
_ENOUGH_WORDS = 50_000  # With fewer, an unknown `Hans` may well be right, and no misread `Haus`.
_R, _N, _M = map(ord, "rnm")
_MERGED = 0  # in place of a letter that is meant: each `rn` is an `m`
# For each letter, the up to two that may be meant. The last row stands for all that follow.
_MEANT = np.array(
    [
        [*(ord(pair[1]) for pair in _LOOK_ALIKES if pair[0] == chr(code)), 0, 0][:2]
        for code in range(128)
    ]
)


def mended(words: Strings, known: KnownWords) -> Strings:
    """Replace an unknown word by the commonest that differs in one letter which looks alike."""
    if known.size < _ENOUGH_WORDS:
        return words
    codes = words.hashes()
    if not len(unknown := (known.frequencies(codes) == 0).nonzero()[0]):
        return words
    guesses = np.empty((4, _most_guesses(words.starts, words.ends, unknown)), np.int64)
    count = _guess(*words, codes, unknown, _MEANT, guesses)
    scores = known.frequencies(guesses[3, :count])
    if not len(likely := (scores > _COMMON).nonzero()[0]):
        return words
    numbers, places, letters, _ = guesses
    likely = likely[np.lexsort([-scores[likely], letters[likely] == _MERGED])]
    changed, firsts = np.unique(numbers[likely], return_index=True)
    best = zip(places[likely[firsts]].tolist(), letters[likely[firsts]].tolist(), strict=True)
    texts = (
        word.replace("rn", "m") if letter == _MERGED else word[:at] + chr(letter) + word[at + 1 :]
        for word, (at, letter) in zip(words.take(changed).tolist(), best, strict=True)
    )
    return words.replaced(changed, Strings.split(END.join([*texts, ""])))


@kernel
def _most_guesses(starts: Ints, ends: Ints, unknown: Ints) -> int:
    count = 0
    for word in unknown:
        count += 2 * min(ends[word] - starts[word], _LONGEST) + 1
    return count


@kernel
def _guess(
    text: Ids, starts: Ints, ends: Ints, codes: Ints, unknown: Ints, meant: Ints, guesses: Ints
) -> int:
    """Fill in each guess's word, place, letter and hash, and return their number."""
    count = 0
    for word in unknown:
        start, end, power = starts[word], ends[word], 1
        if not _SHORTEST <= end - start <= _LONGEST:
            continue
        for at in range(end - 1, start - 1, -1):
            for letter in meant[min(text[at], len(meant) - 1)]:
                guesses[0, count], guesses[1, count], guesses[2, count] = word, at - start, letter
                guesses[3, count] = codes[word] + (letter - text[at]) * power
                count += letter != 0
            power *= SCRAMBLE
        code, at = 0, start
        while at < end:
            is_pair = at + 1 < end and text[at] == _R and text[at + 1] == _N
            code, at = with_character(code, _M if is_pair else text[at]), at + 1 + is_pair
        guesses[0, count], guesses[1, count], guesses[2, count] = word, 0, _MERGED
        guesses[3, count], count = code, count + (code != codes[word])
    return count
