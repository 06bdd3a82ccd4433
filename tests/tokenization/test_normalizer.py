import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust.clusters.vectors import Vectors
from nerclust.documents.strings import Strings
from nerclust.features.group import VECTOR_UNIT
from nerclust.features.packed import Packed
from nerclust.tokenization.normalizer import Normalizer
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
