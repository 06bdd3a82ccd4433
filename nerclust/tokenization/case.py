"""Give words their usual spelling where their case says nothing."""

import numpy as np

from nerclust.compiled.arrays import Floats, Ids, Ints
from nerclust.compiled.jit import kernel
from nerclust.documents.batch import Words
from nerclust.documents.characters import ALPHA, APOSTROPHE, HYPHEN, LOWER, UPPER, kinds_of
from nerclust.documents.strings import END, Strings, code_points
from nerclust.tokenization.frequencies import KnownWords

# Where a word stands: in capitals among others that are not, alone or beside another in capitals;
# or in a sentence that has one case, after its first word or as that.
_ALONE, _IN_NAME, _IN_SENTENCE, _FIRST = range(4)
_CASES, _IS_WORD, _IS_LONG = UPPER | LOWER, 1, 2
_ACRONYM, _UNKNOWN_ACRONYM = 3, 5  # letters, up to which a word that stands alone is one
_ACRONYM_BIAS = 5  # A longer one stays unless another spelling is this many times as common.
_STEM, _STEM_SHARE = 5, 1e-4  # the fewest letters of a stem, and what it counts for each cut off


def recased(words: Words, sentence_starts: Ints, known: KnownWords) -> Words:
    """Respell all words of a sentence that has one case, and elsewhere those in capitals."""
    types, ids = words
    looks, (tokens, places) = np.empty(types.size, np.int32), np.empty((2, len(ids)), np.int64)
    _look_at(types.starts, types.ends, kinds_of(types.characters), looks)
    if not (count := _find_blind(looks, ids, sentence_starts, tokens, places)):
        return words
    tokens, places = tokens[:count], places[:count]
    pairs, numbers = np.unique(4 * ids[tokens].astype(int) + places, return_inverse=True)
    respelled, ids = _respelled(types.take(pairs // 4), pairs % 4, known), ids.copy()
    ids[tokens] = types.size + numbers
    return Words(Strings.chained([types, respelled]), ids)


@kernel
def _look_at(starts: Ints, ends: Ints, kinds: Ids, looks: Ids) -> None:
    """Fill in the cases of each type, whether it `_IS_WORD`, and whether it `_IS_LONG`."""
    for word in range(len(starts)):
        cases, has_sign, length = 0, False, ends[word] - starts[word]
        for at in range(np.uint64(starts[word]), np.uint64(ends[word])):
            cases |= kinds[at] & _CASES
            has_sign |= kinds[at] & (ALPHA | HYPHEN | APOSTROPHE) == 0
        is_word = cases != 0 and length > 1 and not has_sign
        looks[word] = cases + _IS_WORD * is_word + _IS_LONG * (length > _ACRONYM)


@kernel
def _find_blind(looks: Ids, ids: Ids, sentence_starts: Ints, tokens: Ints, places: Ints) -> int:
    """List the tokens whose case says nothing, with where they stand. Return their number."""
    count = 0
    for sentence in range(len(sentence_starts) - 1):
        first, stop = sentence_starts[sentence], sentence_starts[sentence + 1]
        cases, words = 0, 0
        for word in ids[first:stop]:
            cases, words = cases | looks[word] & _CASES, words + (looks[word] & _IS_WORD != 0)
        has_one_case, begun = cases != _CASES and words > 1, count
        run, run_looks = count, 0  # of neighbours in capitals
        for token in range(first, stop):
            look = looks[ids[token]]
            if has_one_case and look & _CASES:
                tokens[count], places[count] = token, _FIRST if count == begun else _IN_SENTENCE
                count += 1
            elif look & (_CASES | _IS_WORD) == UPPER | _IS_WORD:
                tokens[count], places[count] = token, _ALONE
                count, run_looks = count + 1, run_looks | look
                if count > run + 1 and run_looks & _IS_LONG:
                    at = count - 1
                    while at >= run and places[at] == _ALONE:
                        places[at], at = _IN_NAME, at - 1
            else:
                run, run_looks = count, 0
    return count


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
    spellings = Strings.split("".join(texts))
    scores = _score(spellings, known).reshape(len(texts), -1)

    lengths, is_alone = spellings.lengths[: len(places)], places == _ALONE
    scores[4] += 1e-15 * (lengths <= np.where(is_alone, _UNKNOWN_ACRONYM, _ACRONYM))
    scores[4] *= np.where(is_alone, np.where(lengths <= _ACRONYM, 1e15, _ACRONYM_BIAS), 1)
    scores[[1, 3]] *= (places >= _IN_SENTENCE) | ((places == _IN_NAME) & (lengths <= _ACRONYM))
    best = scores.argmax(axis=0)
    best -= best % 2 * (begins_word & (places == _FIRST))
    chosen = spellings.take(best * len(best) + np.arange(len(best)))
    return Strings.split(chosen.joined(marks))


def _score(spelling: Strings, known: KnownWords) -> Floats:
    """Of an unknown word, the stems show a little."""
    score = known.frequencies(spelling.hashes())
    for cut in 1, 2:
        stems = spelling._replace(ends=spelling.ends - cut)
        score += _STEM_SHARE**cut * (stems.lengths >= _STEM) * known.frequencies(stems.hashes())
    return score
