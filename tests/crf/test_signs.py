from copy import copy
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust import Document
from nerclust.crf import signs
from nerclust.documents.batch import Words
from nerclust.documents.tags import token_spans
from tests.helpers import batch_of

NAMES = [f"{a}{b}" for a in ("Ber", "Kol", "Dan", "Wil", "Tor") for b in ("ta", "mo", "ik", "sen")]
PATTERNS = (
    "wir grüßen N/B-PER , gut !",
    "wir grüßen N/B-PER M/I-PER .",
    "wir grüßen N/B-PER M/I-PER N/I-PER , gut",
    "aktien von N/B-ORG !/I-ORG steigen",
    "code in C/B-LANG +/I-LANG +/I-LANG läuft",
    "es gilt §/B-LAW 5/I-LAW (/I-LAW a/I-LAW )/I-LAW hier",
    "es kostet €/B-SUM 5/I-SUM oder 50/B-SUM %/I-SUM mehr",
    "die band ★/B-ORG spielt Plan B . gut",
)


@cache
def tagger():
    documents = []
    for name, other in zip(NAMES, reversed(NAMES), strict=True):
        for pattern in PATTERNS:
            cells = [cell.partition("/") for cell in pattern.split()]
            document = Document.from_tokens([{"N": name, "M": other}.get(w, w) for w, *_ in cells])
            spans = token_spans([tag or "O" for *_, tag in cells])
            document.spans = [document.token_span(*span) for span in spans]
            documents.append(document)
    return nerclust.train_ner(documents, language="de", seeds=1, threads=1)


def found(text, run=None):
    (spans,) = (run or tagger()).pipe([text])
    return [span.text for span in spans]


@pytest.mark.parametrize("sign", "😀 👩\u200d🚒 🇩🇪 👍🏽 1️⃣ ❤️ ℹ️ ✓ • → │ | * ~ ^^ -- !!!".split())  # noqa: SIM905
def test_a_sign_joins_no_name_and_is_none(sign):
    assert found(f"wir grüßen Berta {sign}, gut") == ["Berta"]
    assert found(f"wir grüßen {sign}, gut") == []


def test_an_emoji_parts_two_names_at_any_threshold():
    text = "wir grüßen Berta 😀 Kolmo, gut"
    assert "Berta" in found(text)
    bold = copy(tagger()).add_steps([], 1e-6, "utf-8")
    assert "Kolmo" in (marked := " ".join(found(text, bold)))
    assert "😀" not in marked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aktien von Berta! steigen", ["Berta!"]),
        ("code in C++ läuft", ["C++"]),
        ("es gilt § 7 (a) hier", ["§ 7 (a)"]),
        ("es kostet ¥ 5 oder 50 ‰ mehr", ["¥ 5", "50 ‰"]),
        ("die band ★ spielt", ["★"]),
    ],
)
def test_signs_stay_where_the_training_data_has_them(text, expected):
    assert found(text) == expected


def test_given_tokens_keep_their_tags_and_the_tokenisers_do_not():
    run, text = tagger(), "wir grüßen Berta 😀 , gut"
    assert run.tag([text.split()]) == [["O", "O", "B-PER", "I-PER", "O", "O"]]
    documents = [
        Document.from_tokens(text.split()),
        *run.model.tokenizer.tokenized([Document(text)]),
    ]
    assert [found(document) for document in documents] == [["Berta 😀"], ["Berta"]]


def test_an_initials_stop_does_not_part_a_name():
    assert found("wir grüßen Berta B. Kolmo.") == ["Berta B. Kolmo"]


def slow_role(before, token, after):
    if token == "🙂" or (token in "!?" and {before, after} & {"!", "?"}):
        return signs._STRAY
    if (before, token) == ("R", ".") and after:
        return signs._INITIALS_STOP
    is_word = token.isalnum() or (token == "%" and "5" in (before, after))
    return signs._NO_SIGN if is_word else signs._SIGN


TOKENS = st.sampled_from(["Ulm", "R", "5", "%", "!", "?", ".", ",", "„", "...", "🙂"])


@given(st.lists(st.lists(TOKENS, min_size=1, max_size=6), min_size=1, max_size=3))
def test_each_token_has_the_role_that_its_neighbours_give_it(sentences):
    batch = batch_of(sentences)
    is_raw, no_words = np.ones(batch.tokens.size, bool), np.zeros(0, np.int64)
    found = signs.Signs.among(Words.of(batch.tokens), is_raw, batch.sentence_starts, no_words)
    windows = (zip([None, *own], own, [*own[1:], None], strict=False) for own in sentences)
    assert found.roles.tolist() == [slow_role(*window) for own in windows for window in own]
