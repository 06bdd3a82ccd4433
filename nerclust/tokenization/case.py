"""Give words their usual spelling where their case says nothing."""

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.documents.batch import Words
from nerclust.documents.characters import ALPHA, APOSTROPHE, HYPHEN, LOWER, UPPER, kinds_of
from nerclust.documents.strings import END, Strings, code_points
from nerclust.tokenization.frequencies import KnownWords

# Where a word stands: in capitals among others that are not, alone or beside another in capitals;
# or in a sentence that has one case, after its first word or as that.
_ALONE, _IN_NAME, _IN_SENTENCE, _FIRST = range(4)
_ACRONYM, _UNKNOWN_ACRONYM = 3, 5  # letters, up to which a word that stands alone is one
_ACRONYM_BIAS = 5  # A longer one stays unless another spelling is this many times as common.
_STEM, _STEM_SHARE = 5, 1e-4  # the fewest letters of a stem, and what it counts for each cut off


def recased(words: Words, sentence_starts: Ints, known: KnownWords) -> Words:
    """Respell all words of a sentence that has one case, and elsewhere those in capitals.

    The types must be as `Strings.split` gives them.
    """
    (types, ids), kinds = words, kinds_of(words.types.characters)
    cases = np.bitwise_or.reduceat(kinds & (UPPER | LOWER), types.starts)
    signs = np.add.reduceat(kinds & (ALPHA | HYPHEN | APOSTROPHE) == 0, types.starts, dtype=int)
    is_word = (cases != 0) & (signs == 1) & (types.lengths > 1)  # One sign is its `END`.

    token_cases, firsts = cases[ids], sentence_starts[:-1]
    has_one_case = np.bitwise_or.reduceat(token_cases, firsts) != UPPER | LOWER
    has_one_case &= np.add.reduceat(is_word[ids], firsts, dtype=int) > 1
    is_blind = np.repeat(has_one_case, np.diff(sentence_starts)) & (token_cases != 0)
    is_capitals = (is_word & (cases == UPPER))[ids]
    if not len(tokens := np.flatnonzero(is_blind | is_capitals)):
        return words

    sentences = np.searchsorted(firsts, tokens, side="right")
    is_first = np.diff(sentences, prepend=0) > 0
    runs = np.cumsum(is_first | (np.diff(tokens, prepend=0) > 1))
    long_words = np.bincount(runs, types.lengths[ids[tokens]] > _ACRONYM)
    in_name = ((np.bincount(runs) > 1) & (long_words > 0))[runs]
    places = np.where(is_blind[tokens], _IN_SENTENCE + is_first, in_name)
    pairs, numbers = np.unique(4 * ids[tokens].astype(int) + places, return_inverse=True)
    respelled, ids = _respelled(types.take(pairs // 4), pairs % 4, known), ids.copy()
    ids[tokens] = types.size + numbers
    return Words(Strings.chained([types, respelled]), ids)


def _respelled(words: Strings, places: Ints, known: KnownWords) -> Strings:
    """Choose the commonest spelling of each part between hyphens. An unknown one is a name."""
    joined = words.joined()
    characters = code_points(joined)
    marks = characters[(characters == ord("-")) | (characters == ord(END))]
    begins_word = np.append(True, marks[:-1] == ord(END))
    places, parts = places[np.cumsum(begins_word) - 1], joined.replace("-", END)
    lower = parts.replace("İ", "i").lower()
    sharp = lower.replace("ss", "ß")
    # Each spelling in lower case comes right after its capitalised one.
    texts = lower.title(), lower, sharp.title(), sharp, parts.upper()
    spellings = list(map(Strings.split, texts))
    scores = np.array([_score(spelling, known) for spelling in spellings])

    lengths, is_alone = spellings[0].lengths, places == _ALONE
    scores[4] += 1e-15 * (lengths <= np.where(is_alone, _UNKNOWN_ACRONYM, _ACRONYM))
    scores[4] *= np.where(is_alone, np.where(lengths <= _ACRONYM, 1e15, _ACRONYM_BIAS), 1)
    scores[[1, 3]] *= (places >= _IN_SENTENCE) | ((places == _IN_NAME) & (lengths <= _ACRONYM))
    best = scores.argmax(axis=0)
    best -= best % 2 * (begins_word & (places == _FIRST))
    chosen = Strings.chained(spellings).take(best * len(best) + np.arange(len(best)))
    return Strings.split(chosen.joined(marks))


def _score(spelling: Strings, known: KnownWords) -> Floats:
    """Of an unknown word, the stems show a little."""
    score = known.frequencies(spelling.hashes())
    for cut in 1, 2:
        stems = spelling._replace(ends=spelling.ends - cut)
        score += _STEM_SHARE**cut * (stems.lengths >= _STEM) * known.frequencies(stems.hashes())
    return score
