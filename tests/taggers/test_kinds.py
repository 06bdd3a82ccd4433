"""Taggers without a model, `rules:FILE` and functions, in each command."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import nerclust
from nerclust.serving.served import ServedTagger
from tests.helpers import records, write, write_lines

pytestmark = pytest.mark.usefixtures("sample_here")

TEXT = "Ida Berg fährt von BAD EMS zum Hamburg Hbf, Az. 12/34."
RULES = (
    "Ida Berg\tPER",
    "Bad Ems\tLOC",
    "Ems\tLOC",
    "Hamburg\tLOC",
    "Hamburg Hbf\tO",
    "/\\d+\\/\\d+/\tCASE",
)
FOUND = [("Ida Berg", "PER"), ("BAD EMS", "LOC"), ("12/34", "CASE")]


@pytest.fixture
def rules():
    write("letter.txt", TEXT)
    return f"rules:{write_lines('names.tsv', RULES)}"


def places(texts):
    return [[(*m.span(), "LOC") for m in re.finditer("Hamburg|Berlin", text)] for text in texts]


def tagged(outcome):
    assert outcome.code == 0, outcome.err
    return [(e["text"], e["type"]) for record in records(outcome.out) for e in record["entities"]]


@pytest.mark.parametrize("flags", [("--format", "spans"), ("--format", "jsonl", "--tokenize")])
def test_rules_tag_alone(command, rules, flags):
    assert tagged(command("tag", rules, "letter.txt", *flags)) == FOUND
    assert tagged(command("tag", rules, "letter.txt", "--types", "LOC", *flags)) == FOUND[1:2]


def test_further_rules_overrule_the_first(command, rules):
    more = write("more.tsv", "Ida Berg\tORG\nBad Ems\tO\n")
    outcome = command("tag", rules, "letter.txt", "--format", "spans", "--rules", more)
    assert tagged(outcome) == [("Ida Berg", "ORG"), ("12/34", "CASE")]


def test_an_opened_tagger_has_the_methods_of_a_run_and_pickles(rules):
    tagger = pickle.loads(pickle.dumps(nerclust.open_tagger(rules)))
    assert tagger.types == ["CASE", "LOC", "PER"]
    assert [(span.text, span.type) for span in tagger.entities(TEXT)] == FOUND
    assert tagger.entities("Ems") == [nerclust.Span(0, 3, "LOC", "Ems", 1.0)]
    assert tagger.tag([["In", "Bad", "Ems"]]) == [["O", "B-LOC", "I-LOC"]]


def test_an_earlier_taggers_predictions_are_replaced(rules, run):
    (document,) = run.predict([nerclust.Document("Er wohnt in Berlin.")])
    assert document.predicted
    (again,) = nerclust.open_tagger(rules).predict([document])
    assert (again.predicted, again.doubt) == ([], None)


def test_rules_and_a_function_with_the_same_names_score_alike(command):
    write("places.tsv", "/Hamburg|Berlin/\tLOC\n")
    outcome = command("evaluate", "rules:places.tsv", "test.conll", "--json", "--html", "page.html")
    scores = nerclust.evaluate(places, "test.conll")
    assert 0 < json.loads(outcome.out)["f1"] == scores.f1
    assert (scores.types["PER"].recall, len(scores.thresholds)) == (0, 0)


def test_rules_and_functions_redact(rules):
    write("letter.txt", f'{TEXT} Frau BERG, <a href="?q=Bad+Ems">ida@example.org</a>')
    nerclust.redact(rules, "letter.txt", "out.txt", html="review.html")
    assert Path("out.txt").read_text() == (
        "[PER-1] fährt von [LOC-1] zum Hamburg Hbf, Az. [CASE-1]. "
        'Frau [PER-1], <a href="?q=[LOC-1]">[EMAIL-1]</a>'
    )
    nerclust.redact(places, write("letter.txt", "Hamburg, HAMBURG"), "out.txt")
    assert Path("out.txt").read_text() == "[LOC-1], [LOC-1]"


@pytest.mark.parametrize("teacher", ["rules:places.tsv", places])
def test_any_tagger_teaches(teacher):
    write("places.tsv", "Hamburg\tLOC\nBerlin\tLOC\n")
    student = nerclust.distil(teacher, "text.de", rename={"LOC": "place"})
    assert [span.key for span in student.entities("Er wohnt in Hamburg.")] == [(12, 19, "place")]
    assert student.sides_text().splitlines()[1].startswith("teacher")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("select RULES text.de -n 3", "`select` needs each token's chance"),
        ("tag RULES text.de --threshold 0.1", "--threshold needs each token's chance"),
        ("serve RULES --port 0 --learn labels.jsonl", "cannot learn further"),
        ("tag RULES text.de --types LOK", "choose from CASE, LOC, PER"),
        ("tag RULES text.de -o names.tsv", "choose another output"),
        ("tag rule:names.tsv text.de", "there are `hf:`, `rules:`, `spacy:`"),
        ("tag rules: text.de", "after its colon"),
        ("tag rules:nothing.tsv text.de", "nothing.tsv: No such file"),
        ("evaluate RULES", "evaluate TAGGER GOLD"),
    ],
)
def test_what_a_tagger_cannot_do_is_refused_with_the_cause(command, rules, arguments, cause):
    outcome = command(*arguments.replace("RULES", rules).split())
    assert outcome.code
    assert cause in outcome.err


def test_a_function_may_take_one_text_and_its_spans_are_tidied():
    def untidy(text):
        return [
            (3, 8, "LOC"),
            nerclust.Span(np.int64(0), np.int64(2), "X", confidence=np.float32(0.5)),
            [3, 8, "LOC"],
            (2, 3, "X"),
            (0, 2, "O"),
        ]

    found = nerclust.open_tagger(untidy).entities("In  Ulm ")
    assert found == [nerclust.Span(0, 2, "X", "In", 0.5), nerclust.Span(4, 7, "LOC", "Ulm")]
    assert json.dumps([found[0].start, found[0].confidence]) == "[0, 0.5]"


def test_a_type_that_a_function_never_finds_is_named_by_redact(caplog):
    nerclust.redact(places, write("letter.txt", "In Hamburg."), "out.txt", types=["LOK", "EMAIL"])
    assert "--types names LOK, which" in caplog.text


def test_a_functions_spans_grow_to_given_tokens_and_cut_raw_ones(capsys):
    assert nerclust.open_tagger(places).tag([["Hamburger", "ruft"]]) == [["B-LOC", "O"]]
    nerclust.tag(places, [nerclust.Document("Hamburger")], "-")
    assert capsys.readouterr().out == "Hamburg\tB-LOC\ner\tO\n\n"


@pytest.mark.parametrize(
    "answer", [None, "Secret", [], [(0, 3, "PER")], [["Secret"]], [[(0, 99, "PER")]], [[(0, 3)]]]
)
def test_a_functions_wrong_answer_is_refused_without_the_text(answer):
    with pytest.raises(nerclust.UsageError) as caught:
        nerclust.open_tagger(lambda texts: answer).entities("Secret")
    assert "Secret" not in str(caught.value)


def test_types_limit_a_run_and_not_its_rules(command, run):
    write("letter.txt", "Frau Anna Schmidt wohnt in Hamburg. Es regnet.")
    flags = "--format", "spans", "--types", "LOC", "--rules", write("more.tsv", "regnet\tRAIN\n")
    outcome = command("tag", run.path, "letter.txt", *flags)
    assert tagged(outcome) == [("Hamburg", "LOC"), ("regnet", "RAIN")]
    chosen = tagged(
        command("select", run.path, "text.de", "-n", 30, "--format", "jsonl", "--types", "ORG")
    )
    assert {type for _, type in chosen} == {"ORG"}


def test_types_are_renamed_before_they_are_chosen(command, rules):
    flags = "--rename", "PER=name", "--rename", "LOC=name", "--rename", "CASE=LOC"
    outcome = command("tag", rules, "letter.txt", "--format", "spans", *flags, "--types", "name")
    assert tagged(outcome) == [("Ida Berg", "name"), ("BAD EMS", "name")]
    assert "choose from LOC, name" in command("tag", rules, "-", *flags, "--types", "PER").err
    assert "--rename names PRE" in command("tag", rules, "letter.txt", "--rename", "PRE=P").err
    text = write("letter.txt", "Hamburg, ida@example.org")
    nerclust.redact(places, text, "out.txt", rename={"LOC": "A", "EMAIL": "B"}, types=["A", "B"])
    assert Path("out.txt").read_text() == "[A-1], [B-1]"


def test_a_server_renames_but_then_cannot_learn(command, run):
    served = ServedTagger(run, run.request_for(["place"], {"LOC": "place"}))
    text = [nerclust.Document("Frau Anna Schmidt wohnt in Hamburg.")]
    assert [span.type for span in served.tag(text)[0].predicted] == served.types == ["place"]
    assert served.redact(text)[0]["text"] == "Frau Anna Schmidt wohnt in [place-1]."
    assert served.version != ServedTagger(run, run.request_for(["LOC"])).version
    outcome = command("serve", run.path, "--port", 0, "--learn", "a.jsonl", "--rename", "LOC=place")
    assert "leave out --rename" in outcome.err


def test_the_documented_functions_around_other_models_teach():
    class Gliner:
        def predict_entities(self, text, labels):
            return [{"start": a, "end": b, "label": labels[1]} for a, b, _ in places([text])[0]]

    def ask(prompt):
        return "Here they are:\nHamburg | place\nBerlin | place\nAtlantis | place\nEr | pronoun"

    page = (Path(__file__).parents[2] / "docs/tagging.md").read_text("utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.S)), {"model": Gliner(), "ask": ask})
    for student in "from-gliner", "from-llm":
        entities = nerclust.open_run(student).entities("Er wohnt in Hamburg.")
        assert [span.key for span in entities] == [(12, 19, "place")]
