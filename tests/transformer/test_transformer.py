import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust import DataError
from nerclust.transformer.pieces import windows
from nerclust.transformer.source import Source
from nerclust.transformer.transformer import Transformer
from tests.helpers import token_lists
from tests.transformer.models import plain_states, states


@pytest.fixture
def sentences(sample):
    return [words[:6] for words in token_lists(sample / "parallel.de")[:40]]


def test_a_word_is_the_mean_of_its_pieces_at_two_thirds_of_the_depth(model, sentences):
    for words, found in zip(sentences[:3], states(model, sentences), strict=False):
        assert found == pytest.approx(plain_states(model, words), abs=0.005)


def test_states_depend_neither_on_other_sentences_nor_on_threads(model, sentences):
    together = states(model, sentences, threads=3)
    assert states(model, sentences[7:8], threads=1)[0].tobytes() == together[7].tobytes()


@given(st.integers(0, 200), st.integers(8, 40))
def test_windows_keep_each_piece_once_with_a_margin(length, size):
    own = list(windows(length, size))
    assert [at for window in own for at in range(window.first, window.last)] == [*range(length)]
    for start, stop, first, last in own:
        assert stop - start <= size
        assert first - start >= min(size // 8, first)
        assert stop - last >= min(size // 8, length - last)


def test_every_word_of_a_long_or_odd_sentence_has_its_own_state(model):
    words = ["in", "Hamburg", "", " ", "\u200b", "x" * 5000, "[SEP]"] * 60
    (found, empty), (changed,) = states(model, [words, []]), states(model, [[*words[:-1], "und"]])
    assert (found.shape, empty.shape, np.isfinite(found).all()) == ((420, 40), (0, 40), True)
    assert (found[-1] != changed[-1]).any()


def test_a_cache_spares_the_network_and_is_private(model, sentences, monkeypatch):
    first = states(model, sentences, cache="cache")
    monkeypatch.delattr(Transformer, "_computed")
    assert np.array_equal(states(model, sentences[::-1], cache="cache")[0], first[-1])
    assert Path("cache/states.sqlite").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "value",
    [
        "substr(value, 1, length(value) - 80)",  # a word too few
        "substr(value, 1, 7)",
        "zeroblob(length(value))",
        "(select value from states where rowid = 1)",
        "cast(value as text) || 'x'",
        "null",
        "7",
    ],
)
def test_damaged_states_are_computed_again(model, sentences, value, monkeypatch):
    first = np.vstack(states(model, sentences, cache="cache"))
    with closing(sqlite3.connect("cache/states.sqlite")) as database, database:
        database.execute(f"update states set value = {value}")
    assert np.array_equal(np.vstack(states(model, sentences, cache="cache")), first)
    monkeypatch.delattr(Transformer, "_computed")
    assert np.array_equal(np.vstack(states(model, sentences, cache="cache")), first)


@pytest.mark.parametrize("kept", [0, 100, 9000])
def test_a_damaged_cache_is_made_again(model, sentences, kept):
    first, file = np.vstack(states(model, sentences, cache="cache")), Path("cache/states.sqlite")
    file.write_bytes(file.read_bytes()[:kept] + b"damaged" * 100)
    assert np.array_equal(np.vstack(states(model, sentences, cache="cache")), first)
    assert file.stat().st_mode & 0o077 == 0


def test_a_cache_gives_no_states_of_another_tokeniser(model, sentences):
    shutil.copytree(model, "model")
    cased = np.vstack(states("model", sentences, cache="cache"))
    Path("model/tokenizer_config.json").write_text('{"do_lower_case": true}')
    lower = np.vstack(states("model", sentences, cache="cache"))
    assert np.array_equal(lower, np.vstack(states("model", sentences)))
    assert not np.array_equal(lower, cased)


def test_pickled_weights_and_a_models_own_code_are_never_loaded(model):
    shutil.copytree(model, "odd")
    Path("odd/model.safetensors").rename("odd/pytorch_model.bin")
    with pytest.raises(DataError, match="never loaded"):
        Source.of("odd")
    Path("odd/config.json").write_text(json.dumps({"model_type": "own", "auto_map": {}}))
    with pytest.raises(DataError, match="never run"):
        Source.of("odd")


def test_a_missing_extra_is_named(command, sample, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    outcome = command("train-ner", sample / "train.conll", "--encoder", "any", "-o", "run")
    assert (outcome.code, "`transformers` extra" in outcome.err) == (2, True)
