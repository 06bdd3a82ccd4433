import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2, IOBES

import nerclust
from nerclust import Document, Span
from nerclust.evaluation.mistakes import find_mistakes, scores_by_novelty
from nerclust.evaluation.predictions import predictions_text
from nerclust.evaluation.scores import score
from tests.helpers import write, write_lines


def test_spans_are_scored_from_raw_text_so_tokenising_errors_count(run, sample):
    text = "Er wohnt in Hamburg. Sie wohnt in Hamburg-Nord.\n\nEr wohnt in Hamburg."
    gold = {(12, 19, "LOC"), (34, 41, "LOC"), (49, 68, "X")}
    found = {(each.start, each.end, each.type) for each in run.entities(text)}
    assert (34, 46, "LOC") in found
    path = write("gold", json.dumps({"text": text, "label": sorted(gold)}))
    scores = nerclust.evaluate(run, path)
    assert scores.f1 == pytest.approx(200 * len(gold & found) / (len(gold) + len(found)))
    assert scores.support == 3


def test_runs_that_tokenise_differently_compare_on_spans():
    write("dev", json.dumps({"text": "in Bad-Ems", "label": [[3, 10, "LOC"]]}))
    whole = nerclust.train_ner(write("a", "in O\nBad-Ems B-LOC\n\n" * 20), "whole", dev="dev")
    apart = nerclust.train_ner(
        write("b", "in O\nBad O\n- O\nEms B-LOC\n\n" * 20), "apart", dev="dev"
    )
    assert nerclust.compare(apart, whole)[0].gain == 100
    assert nerclust.evaluate(whole, "dev") == whole.scores["dev"][0]


@pytest.mark.parametrize(("prefixes", "scheme"), [("BI", IOB2), ("BIES", IOBES)])
@given(data=st.data())
def test_strict_scores_equal_seqevals(prefixes, scheme, data):
    gold = [
        "B-A",
        f"{'E' if 'E' in prefixes else 'I'}-A",
        "O",
        f"{'S' if 'S' in prefixes else 'B'}-B",
    ]
    tags = st.sampled_from(["O", *(f"{prefix}-{name}" for prefix in prefixes for name in "AB")])
    found = [gold, data.draw(st.lists(tags, min_size=4, max_size=4))]
    lines = [line for each in found for line in (*map("w {} {}".format, gold, each), "")]
    expected = f1_score([gold] * 2, found, mode="strict", scheme=scheme)
    scores = nerclust.evaluate(write_lines("f", lines), strict=True)
    assert (scores.f1, scores.signature[:12]) == (pytest.approx(100 * expected), "mode:strict|")


def test_only_strict_scoring_refuses_an_entity_that_starts_with_i(command):
    write("f", "in O O\nUlm B-LOC I-LOC\n")
    assert [
        json.loads(command("evaluate", "f", "--json", *flag).out)["f1"]
        for flag in ([], ["--strict"])
    ] == [100, 0]
    assert nerclust.evaluate(write("f", "in O O\nUlm I-LOC I-LOC\n"), strict=True).f1 == 100


def document(gold, found):
    spans, predicted = ([Span(*span) for span in side] for side in (gold, found))
    return Document("a b c d e f", spans, predicted=predicted)


def test_mistakes_are_sorted_by_kind_and_names_by_novelty():
    gold = (0, 1, "X"), (2, 3, "X"), (4, 7, "X"), (8, 9, "X")
    found = (0, 1, "X"), (2, 3, "Y"), (6, 7, "X"), (10, 11, "X")
    kinds = [(m.kind, (m.gold or m.found).start) for m in find_mistakes([document(gold, found)])]
    assert kinds == [("mistyped", 2), ("wrongly bounded", 4), ("spurious", 10), ("missed", 8)]
    seen, unseen = scores_by_novelty([document(gold, found)], {"a", "cd"}.__contains__).values()
    assert (seen.precision, seen.recall, unseen.f1, unseen.support) == (100, 50, 0, 2)


def test_an_entity_inside_one_that_was_found_is_just_missed():
    (mistake,) = find_mistakes([document([(0, 5, "X"), (2, 3, "Y")], [(0, 5, "X")])])
    assert (mistake.kind, mistake.gold.text) == ("missed", "b")


edges = st.tuples(st.integers(0, 5), st.integers(0, 5)).map(sorted)
span_sets = st.sets(
    st.tuples(edges, st.sampled_from("XY")).map(lambda s: (2 * s[0][0], 2 * s[0][1] + 1, s[1]))
)


@given(span_sets, span_sets)
def test_nested_results_are_scored_as_sets_and_survive_their_file(gold, found):
    tagged = document(sorted(gold), sorted(found, key=lambda span: (span[0], -span[1])))
    scores = score([tagged])
    assert scores.f1 == pytest.approx(200 * len(gold & found) / max(len(gold) + len(found), 1))
    write("f", predictions_text([tagged]))
    assert nerclust.evaluate("f") == scores


def test_every_command_counts_nested_gold_entities(sample, command):
    text = "Er wohnt in Hamburg."
    write("dev", json.dumps({"text": text, "label": [[12, 19, "LOC"], [9, 19, "X"], [0, 19, "X"]]}))
    run = nerclust.train_ner(sample / "train.conll", "run", dev="dev")
    scores = nerclust.evaluate(run=run, gold="dev")
    assert (scores.support, scores.f1) == (3, 50)
    assert scores == run.scores["dev"][0] == run.evaluate(nerclust.read_documents("dev"))
    for unit in "entity", "token", "sentence":
        outcome = command("compare", "run", "run", "--unit", unit, "--json", "--html", "page")
        assert json.loads(outcome.out)["comparisons"][0]["f1_candidate"] == 50
    assert nerclust.evaluate(run, "dev", types="LOC").f1 == 100


def test_scores_ignore_what_nobody_labelled(run):
    text = "Er wohnt in Hamburg. Sie wohnt in Hamburg."
    record = {"text": text, "entities": [{"start": 12, "end": 19, "type": "LOC"}]}
    assert nerclust.evaluate(run, write("gold", json.dumps(record))).precision == 50
    write("gold", json.dumps(record | {"unlabelled": [[21, 42]]}))
    assert nerclust.evaluate(run, "gold").precision == 100


def test_a_mistyped_keyword_names_itself_and_its_function(run):
    with pytest.raises(TypeError, match=r"^train_ner\(\) .* 'cluster'; did you mean 'clusters'"):
        nerclust.train_ner("train", "run", cluster="clusters")
    with pytest.raises(TypeError, match=r"^evaluate\(\) .* 'tag_col'; did you mean 'tag_column'"):
        nerclust.evaluate(run, "gold", tag_col=2)
