"""What a tagger makes of the rest of a document, and of entities that nest."""

import json
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust import Document, Span
from nerclust.crf.learners.adagrad import AdagradModel
from nerclust.crf.nesting import merged, nested_layers
from nerclust.documents import batch as batches
from nerclust.documents.batch import Batch
from nerclust.features.layout import Layout
from nerclust.features.matrix import DENSE_UNIT
from nerclust.features.mentions import Mentions
from nerclust.tokenization.normalizer import as_given
from nerclust.tokenization.tokenizer import by_rules
from tests.helpers import records, write_lines


def invented(rng):
    return "".join(rng.choice("bdfgklmnprst") + rng.choice("aeiou") for _ in range(3)).title()


def letter(rng):
    """Only the first mention of a name tells what it is, and only its key tells a number's type."""
    parts, person, thing = [], invented(rng), invented(rng)
    parts += ["Frau ", (person, "PER"), f" schreibt. Das {thing} steht dort. "]
    for name in rng.sample([(person, "PER"), thing], 2):
        parts += ["Wir sehen ", name, " heute. "]
    for key, type in rng.sample([("Akte", "FILE"), ("Konto", "BANK")], 2):
        parts += [f"\n\n{key}: so wie immer die ", (str(rng.randrange(1000, 9999)), type)]
    text, spans = "", []
    for part in parts:
        if isinstance(part, tuple):
            spans.append(Span(len(text), len(text) + len(part[0]), part[1]))
        text += part if isinstance(part, str) else part[0]
    return Document(text, spans)


def letters(count, seed):
    rng = random.Random(seed)
    return [letter(rng) for _ in range(count)]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("letters")
    nerclust.write_documents(letters(150, 0), folder / "train.jsonl", format="spans")
    return {
        context: nerclust.train_ner(folder / "train.jsonl", folder / f"{context}", context=context)
        for context in (True, False)
    }


def test_other_mentions_and_layout_are_used_by_default(runs):
    assert runs[True].evaluate(letters(40, 1)).f1 > 97
    assert runs[False].evaluate(letters(40, 1)).f1 < 85


def test_a_model_over_other_features_keeps_the_weights_of_those_that_it_had():
    model = AdagradModel(np.array([7, 3]), ["O"], np.float32([[1], [2]]), np.float32([[4], [5]]))
    other = model.over(np.array([3, 9, 7]))
    assert (other.states.tolist(), other.transitions.tolist()) == ([[2], [0], [1]], [[4], [5]])


def test_a_documents_result_depends_on_no_other_document(runs, command):
    documents = letters(30, 2)
    documents.append(Document(f"Wir sehen {documents[0].spans[0].text} heute."))
    alone = [next(runs[True].predict([document])).predicted for document in documents]
    assert [document.predicted for document in runs[True].predict(documents)] == alone
    write_lines("in.jsonl", [json.dumps({"text": document.text}) for document in documents * 400])
    one, two = (
        command("tag", runs[True].path, "in.jsonl", "--format", "spans", "--threads", threads).out
        for threads in (1, 2)
    )
    assert one == two
    assert [len(record["entities"]) for record in records(one)] == [*map(len, alone)] * 400


def test_a_long_document_is_read_in_sections_whatever_its_batch(runs, monkeypatch):
    monkeypatch.setattr(batches, "SECTION", 500)
    text = "\n\n".join(document.text for document in letters(30, 3))
    whole = runs[True].entities(text)
    assert runs[True].entities(text[:1500])[:10] == whole[:10]
    monkeypatch.setattr(Batch.parts, "__defaults__", (70,))
    assert list(runs[True].pipe(["Wir sehen das.", text]))[1] == whole


def test_a_file_of_sentences_is_no_document(run):
    assert (run.meta["options"]["context"], run.model.reads_documents) == (False, False)


@given(st.lists(st.lists(st.lists(st.sampled_from("abAc"), min_size=1), min_size=1), min_size=1))
def test_mentions_are_pooled_as_a_plain_loop_pools_them(texts):
    documents = [Document.joined(list(map(Document.from_tokens, text))) for text in texts]
    batch = Batch.of(documents)
    places = [
        (number, sentence, word.lower())
        for number, text in enumerate(texts)
        for sentence, words in enumerate(text)
        for word in words
    ]
    chances = np.random.default_rng(0).choice([0, 0, 0.25, 0.5, 1], len(places))
    marginals = np.stack([chances / 2, chances / 2, 1 - chances], axis=1).astype(np.float32)
    values = Mentions.of(batch, as_given(batch)).values(marginals, ["B-X", "I-X", "O"])

    def pooled(token, pool, beside):
        if not 0 <= token < len(places) or places[token][:2] != places[beside][:2]:
            return 0
        same = (at for at, place in enumerate(places) if place[::2] == places[token][::2])
        return pool([chances[at] for at in same if at != token] or [0])

    for at, row in enumerate(values * DENSE_UNIT):
        wanted = (at, np.mean), (at, max), (at - 1, np.mean), (at + 1, np.mean)
        assert row == pytest.approx([pooled(*pair, at) for pair in wanted], abs=0.021)


@given(st.lists(st.sampled_from(["Ort", "Name", ":", ": ", " ", "\n\n", "(", "Ulm "]), min_size=1))
def test_tokens_share_layout_features_just_if_they_share_their_layout(pieces):
    text = "x " + "".join(pieces)
    batch = by_rules("de").batch([text])
    gaps, _, keys, _ = Layout().token_hashes(batch, as_given(batch))
    tokens, between = (
        batch.tokens.tolist(),
        zip(batch.token_ends, batch.token_starts[1:], strict=False),
    )
    kinds = ["line", *("line" if "\n" in text[a:b] else a < b for a, b in between), "line"]
    wanted_keys, key, reach = [], None, 0
    for at, token in enumerate(tokens):
        reach = 0 if kinds[at] == "line" else reach
        wanted_keys.append(key if at < reach else None)
        if token == ":" and kinds[at] != "line":
            key, reach = tokens[at - 1].lower(), at + 17
    for codes, wanted in (gaps, [*pairwise(kinds)]), (keys, wanted_keys):
        assert len({*codes}) == len({*wanted}) == len({*zip(codes, wanted, strict=True)})


def two_layers(name, count, seed):
    rng, lines = random.Random(seed), []
    for _ in range(count):
        rows = rng.choice(
            [
                [("Die", "O", "O"), ("Uni", "B-ORG", "O"), (invented(rng), "I-ORG", "B-LOC")],
                [("Wir", "O", "O"), ("in", "O", "O"), (invented(rng), "B-LOC", "O")],
            ]
        )
        lines += ["\t".join([str(number), *row]) for number, row in enumerate(rows, 1)] + [""]
    return write_lines(name, lines)


@pytest.mark.parametrize("algorithm", ["adagrad", "pa"])
def test_nested_entities_are_learned_stored_and_scored_by_layer(command, algorithm):
    train, dev = two_layers("train.tsv", 80, 0), two_layers("dev.tsv", 20, 1)
    flags = "--tag-column", "3,4", "--algorithm", algorithm, "--threads", 1
    assert command("train-ner", train, "--dev", dev, *flags, "-o", "run").code == 0
    run = nerclust.open_run("run")
    assert [span.key for span in run.entities("Die Uni Ulm")] == [(4, 11, "ORG"), (8, 11, "LOC")]
    assert run.tag([["Die", "Uni", "Ulm"]]) == [["O", "B-ORG", "I-ORG"]]
    assert run.scores["dev"][0].layered.f1 == 100
    assert "in the right layer" in command("evaluate", "run", dev, *flags[:2]).out


def test_without_the_flag_only_the_outer_layer_is_read_and_one_model_trained():
    run = nerclust.train_ner(two_layers("train.tsv", 80, 0), "run")
    assert len(run.model.cascade.layers) == 1


def test_an_inner_entity_found_as_an_outer_one_is_wrong_by_the_official_metric():
    rows = ["Uni\tB-ORG\tO", "Ulm\tI-ORG|B-LOC\tB-LOC"]
    scores = nerclust.evaluate(predictions=write_lines("predicted", rows))
    assert (scores.precision, scores.layered.precision) == (100, 0)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 5)), max_size=6), st.integers(1, 3))
def test_each_layer_is_flat(places, count):
    document = Document("x" * 15, [Span(start, start + size, "X") for start, size in places])
    layers = nested_layers(document.spans, count)
    assert len(layers) == count
    for layer in layers:
        assert all(a.end <= b.start for a, b in pairwise(layer))
        assert {*layer} <= {*document.spans}


def test_of_entities_that_cross_or_nest_as_never_seen_the_surer_stays():
    outer, inner = Span(0, 9, "ORG", confidence=0.9), Span(4, 9, "LOC", confidence=0.6)
    seen = {("ORG", "LOC", False)}
    assert merged([[outer], [inner]], seen) == [outer, inner]
    assert merged([[outer], [inner]], set()) == [outer]
    assert merged([[outer], [replace(inner, end=12)]], seen) == [outer]
