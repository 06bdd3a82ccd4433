from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust.clusters.vectors import Vectors
from nerclust.compiled.hashing import HashIndex
from nerclust.documents.batch import Words
from nerclust.documents.characters import kinds_of
from nerclust.documents.strings import Strings
from nerclust.features.group import VECTOR_UNIT
from nerclust.features.packed import Packed
from nerclust.tokenization import case, ocr
from nerclust.tokenization.frequencies import KnownWords
from nerclust.tokenization.normalizer import Normalizer
from nerclust.tokenization.tidy import tidy_words
from tests.helpers import batch_of

KNOWN = (
    "der in wer Wer von Straße Ulm SPD US Präsident Müller Uwe MÜLLER who Berlin Hamburg olympique"
)
NORMALIZER = Normalizer(
    [], Strings.of([*KNOWN.split(), *map("w{}".format, range(50_000))]).hashes()
)


def read(*sentences):
    types, ids = NORMALIZER.words(batch_of(sentences))
    return types.take(ids).tolist()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("„ DER US-PRÄSIDENT IN DER STRASSE", "„ Der US-Präsident in der Straße"),
        ("wer in der spd quandt olympiques", "Wer in der SPD Quandt olympiques"),
        ("Der UWE VON QUANDT in der WHO , XI ZR", "Der Uwe von Quandt in der WHO , XI ZR"),
        ("Der UWE MÜLLER und A. B.", "Der Uwe Müller und A. B."),
        ("In Bcrlin , Harnburg , U1m und Bcnn", "In Berlin , Hamburg , Ulm und Bcnn"),
        ("In M&uuml;ller Ber\xadlin Hamburg¹ m²", "In Müller Berlin Hamburg m²"),
        ("東京 へ 2024", "東京 へ 2024"),
    ],
)
def test_a_token_is_looked_up_as_it_is_usually_spelled(given, expected):
    assert read(given.split()) == expected.split()


def test_a_small_vocabulary_mends_nothing():
    types, _ = Normalizer([], Strings.of(["Haus"]).hashes()).words(batch_of([["Hans"]]))
    assert types.tolist() == ["Hans"]


@given(st.lists(st.lists(st.text("ulmULMsßİ1-.\xad\0", max_size=4), max_size=4), max_size=4))
def test_a_sentence_is_read_the_same_in_any_company(sentences):
    assert read(*sentences) == [word for sentence in sentences for word in read(sentence)]


@pytest.mark.parametrize(
    ("room", "size", "error"), [(10_000, 10, 1e-6), (5000, 5, 0.12), (99, 4, 0.26)]
)
def test_a_large_matrix_shrinks_with_little_error(monkeypatch, room, size, error):
    monkeypatch.setattr("nerclust.features.packed._ENOUGH_BYTES", room)
    matrix = (np.random.default_rng(0).normal(size=(1000, 10)) * np.arange(5, 25, 2)).astype(
        np.int8
    )
    rows = np.arange(1000, dtype=np.int32)
    packed = Packed.of(Vectors([], rows[::-1].copy(), matrix, rows, []), shrink=True)
    *found, missing = packed.vectors(np.append(rows, np.int32(-1)), 10) / VECTOR_UNIT
    assert (packed.codes.shape[1], missing.any()) == (size, False)
    assert np.linalg.norm(found - matrix[::-1]) < error * np.linalg.norm(matrix)


def slow_places(sentence):
    """For each token whose case says nothing, where it stands."""
    is_word = [
        len(w) > 1 and w.replace("-", "a").isalpha() and w.upper() != w.lower() for w in sentence
    ]
    text = "".join(sentence)
    if (text.isupper() or text.islower()) and sum(is_word) > 1:
        cased = [at for at, word in enumerate(sentence) if word.upper() != word.lower()]
        return {at: case._FIRST if at == cased[0] else case._IN_SENTENCE for at in cased}
    places = {}
    for in_capitals, run in groupby(
        range(len(sentence)), lambda at: is_word[at] and sentence[at].isupper()
    ):
        tokens = list(run)
        is_name = len(tokens) > 1 and any(len(sentence[at]) > 3 for at in tokens)
        places |= dict.fromkeys(
            tokens if in_capitals else (), case._IN_NAME if is_name else case._ALONE
        )
    return places


@given(
    st.lists(
        st.sampled_from(["ULM", "BONN", "A", "Ulm", "in", "A-B", "A1", ",", "--"]),
        min_size=1,
        max_size=7,
    )
)
def test_the_tokens_to_recase_are_those_of_the_plain_rules(sentence):
    batch = batch_of([["Er", "EU"], sentence])
    types, ids = Words.of(batch.tokens)
    looks, (tokens, places) = np.empty(types.size, np.int32), np.empty((2, len(ids)), np.int64)
    case._look_at(types.starts, types.ends, kinds_of(types.characters), looks)
    count = case._find_blind(looks, ids, batch.sentence_starts, tokens, places)
    assert dict(zip(tokens[1:count] - 2, places[1:count], strict=True)) == slow_places(sentence)


def slowly_mended(word, known):
    if word in known or len(word) < 3:
        return word
    swaps = [
        word[:at] + meant + word[at + 1 :]
        for at in range(len(word))
        for seen, meant in ocr._LOOK_ALIKES
        if word[at] == seen
    ]
    merged = word.replace("rn", "m")
    return min({*swaps} & {*known}, key=known.index, default=merged if merged in known else word)


OCR_WORDS = st.lists(st.text("rnmu1li", min_size=2, max_size=4), max_size=30, unique=True)


@given(OCR_WORDS, OCR_WORDS)
def test_a_slip_of_ocr_is_mended_as_by_trying_every_letter(words, known):
    known = [*known, "rum", "mil", "lin", "nil"]
    known, words = list(dict.fromkeys(known)), [*words, "rurn", "1il", "l1n"]
    lists = KnownWords([HashIndex(Strings.of(known).hashes())])
    lists.size = ocr._ENOUGH_WORDS
    assert ocr.mended(Strings.of(words), lists).tolist() == [slowly_mended(w, known) for w in words]


@given(st.lists(st.text("aé²&;<>\\ ,„\xad\u0301ﬁ", min_size=1, max_size=5), min_size=1, max_size=4))
def test_a_word_that_is_taken_as_plain_is_tidy(tokens):
    types, ids = Normalizer([], np.zeros(0, np.int64)).words(batch_of([tokens]))
    assert types.take(ids).tolist() == [tidy_words(f"{token}\0")[:-1] for token in tokens]
