"""Learning from a list of names, and from labels that miss entities."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean

import pytest

import nerclust
from nerclust import Document
from nerclust.formats.options import ReadOptions
from nerclust.taggers.rules import Rules
from nerclust.teaching.name_list import labelled_by_list
from tests.helpers import contents, write, write_lines

STEMS = ["".join(parts) for parts in product("BDFGKLMPRSTW", "aeiou", ["ld", "nk", "rm", "st"])]
Random(0).shuffle(STEMS)
PEOPLE, TOWNS = [f"{stem}mann" for stem in STEMS], [f"{stem}hausen" for stem in STEMS]
NOUNS = [f"{stem}ung" for stem in STEMS]


def sentences(count, seed, names=slice(None)):
    """Each has a person, a town and a noun, which differ in their endings and their neighbours."""
    random, made = Random(seed), []
    for _ in range(count):
        person, town, noun = (random.choice(words[names]) for words in (PEOPLE, TOWNS, NOUNS))
        one = Document.from_tokens(f"Heute bringt {person} die {noun} nach {town} .".split())
        made.append(replace(one, spans=[one.token_span(2, 3, "PER"), one.token_span(6, 7, "LOC")]))
    return made


TEXT, DEV = sentences(600, 0, slice(200)), sentences(60, 1, slice(200, None))


@pytest.fixture
def names():
    rows = [*(f"{name}\tPER" for name in PEOPLE[::4]), *(f"{name}\tLOC" for name in TOWNS[::4])]
    return f"rules:{write_lines('names.tsv', rows)}"


def test_a_quarter_of_the_names_teach_the_rest_and_no_word_of_the_form(names):
    """All names of a type have the same neighbours, so their clusters are a matter of chance."""
    scores = [nerclust.distil(names, TEXT, seed=seed).evaluate(DEV) for seed in range(10)]
    assert nerclust.open_tagger(names).evaluate(DEV).recall < 35
    assert fmean(score.f1 for score in scores) > 90
    assert min(score.precision for score in scores) > 95


def test_the_new_names_are_shown(command, names):
    write_lines("text", (one.text for one in TEXT))
    outcome = command("distil", names, "text", "-o", "run")
    shown = [line.split()[:2] for line in outcome.out.split("commonest new")[1].splitlines()[1:]]
    assert len(shown) == 20
    new = {"PER": {*PEOPLE} - {*PEOPLE[::4]}, "LOC": {*TOWNS} - {*TOWNS[::4]}}
    assert all(name in new[type] for name, type in shown)


def test_threads_change_nothing(names):
    runs = [nerclust.distil(names, TEXT[:200], f"run{n}", seeds=2, threads=n) for n in (1, 2)]
    assert contents(runs[0]) == contents(runs[1])


def test_a_word_that_the_list_rules_out_is_learned_as_no_entity(names):
    student, listed = nerclust.distil(names, TEXT), nerclust.open_tagger(names)
    found = (span for one in TEXT for span in student.entities(one.tokens()))
    new = next(span.text for span in found if not listed.entities(span.text))
    write("names.tsv", Path("names.tsv").read_text() + f"{new}\tO\n")
    student = nerclust.distil(names, TEXT)
    assert new not in [span.text for one in TEXT for span in student.entities(one.tokens())]


@pytest.mark.parametrize("rows", [["Niemand\tPER"], [f"{n}\tX" for n in (*STEMS, *TOWNS[:9])]])
def test_a_list_that_hardly_matches_is_refused(rows):
    with pytest.raises(nerclust.DataError, match=r"few\.tsv: hardly matches the text"):
        nerclust.distil(f"rules:{write_lines('few.tsv', rows)}", TEXT)


def labels(listed, line):
    """The matches in the line that are labels, and those that are left open."""
    rules = Rules([*listed, "Ulm"], [*listed.values(), "LOC"])
    lines = [line, "so will es Ulm , und so will es wer will"] + ["in Ulm"] * 10
    documents = [Document.from_tokens(text.split()) for text in lines]
    first = labelled_by_list(rules, "list", documents, ReadOptions())[0]
    return [span.text for span in first.spans], [line[a:b] for a, b in first.unlabelled]


@pytest.mark.parametrize(
    ("listed", "line", "expected"),
    [
        ({"Will": "PER"}, "Will er , was Will will ?", ([], ["Will"])),
        ({"Aspirin": "DRUG"}, "Aspirin , or aspirin", (["Aspirin", "aspirin"], [])),
        ({"Paris": "LOC", "PARIS": "PER"}, "nach Paris", ([], ["Paris"])),
        ({"Bad Ems": "LOC", "Ems": "RIVER"}, "nach BAD EMS", (["BAD EMS"], [])),
        ({"EU": "ORG"}, "der EU-Gipfel der EU", (["EU"], [])),
        ({"WAS": "DISEASE"}, "It was WAS", (["WAS"], [])),
    ],
)
def test_only_the_matches_that_can_be_trusted_are_labels(listed, line, expected):
    assert labels(listed, line) == expected


def test_incomplete_labels_teach_the_entities_that_they_miss(command):
    random = Random(0)
    few = [replace(one, spans=[s for s in one.spans if random.random() < 0.2]) for one in TEXT]
    nerclust.convert(few, "few.jsonl", format="spans", empty="labelled")
    assert command("train-ner", "few.jsonl", "--incomplete", "-o", "run").code == 0
    assert nerclust.open_run("run").evaluate(DEV).f1 > 95
    assert nerclust.train_ner(few).evaluate(DEV).f1 < 50


def test_complete_labels_stay_as_they_are():
    runs = [nerclust.train_ner(TEXT, f"run{flag}", incomplete=flag) for flag in (False, True)]
    assert contents(runs[0], "model.npz") == contents(runs[1], "model.npz")


def test_new_names_are_shown_with_a_limit_of_words_too(names):
    assert "commonest new names" in nerclust.distil(names, TEXT, max_words=3000).sides_text()


def test_a_short_name_that_always_ends_its_sentence_is_no_abbreviation():
    text = [Document(f"Die {noun} kommt aus Kiel. Das ist gut.") for noun in NOUNS[:30]]
    write("few.tsv", "Kiel\tLOC\n")
    student = nerclust.distil("rules:few.tsv", text)
    assert [span.text for span in student.entities("Er kommt aus Kiel. Das ist gut.")] == ["Kiel"]
