import json

import pytest

import nerclust
from tests.helpers import write, write_lines


@pytest.mark.parametrize(
    ("tags", "scheme", "repaired"),
    [
        ("B-A I-A O I-A B-B", "IOB2", [4]),
        ("I-A I-A O I-A B-A", "IOB1", []),
        ("B-A E-A O E-A S-B", "IOBES", [4]),
        ("B-A L-A O U-A U-B", "BILOU", []),
        ("PER PER O PER LOC", "bare labels", []),
    ],
)
def test_check_names_the_layout_the_scheme_and_the_repairs(command, tags, scheme, repaired):
    write_lines("in", (f"w x {tag}" for tag in tags.split()))
    found = json.loads(command("check", "in", "--json").out)
    assert (found["scheme"], found["repaired_lines"]) == (scheme, repaired)
    assert (found["sentences"], found["tokens"], sum(found["entities"].values())) == (1, 5, 3)
    assert "tokens in column 1 and tags in 3" in command("check", "in").out


def test_coverage_counts_tokens_and_entity_tokens(command):
    write("in", "in O\nKo\u0308ln B-LOC\nin O\nUlm B-LOC\n")
    write("table", "in\t1\nKöln\t2\n")
    found = json.loads(command("check", "in", "--clusters", "table", "--json").out)
    assert found["coverage"] == {"table": {"tokens": 75, "entity_tokens": 50, "causes": []}}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (str.lower, "only the clustered text is lower-cased"),
        (lambda text: text.replace('"', "&quot;"), "Moses escapes"),
        (lambda text: text.replace(" .", ".").replace(" ,", ","), "not tokenised"),
        (lambda text: text[::-1], "another language"),
    ],
)
def test_check_and_training_name_the_cause_of_low_coverage(command, sample, spoil, cause):
    write("train", (sample / "test.conll").read_text("utf-8") + '\n"\tO\n')
    text = " ".join(token for each in nerclust.read_labelled("train") for token in each.tokens)
    write_lines("table", (f"{word}\t2" for word in spoil(text).split()))
    assert cause in command("check", "train", "--clusters", "table").out
    assert cause in command("train-ner", "train", "--clusters", "table", "-o", "run").err


def test_a_stray_escape_beside_plain_signs_is_no_fault(command):
    write("in", '" O\n&lt; O\nUlm B-LOC\n')
    write("table", '"\t1\n<\t1\nUlm\t2\n')
    found = json.loads(command("check", "in", "--clusters", "table", "--json").out)
    assert found["coverage"]["table"]["causes"] == []


def test_training_warns_of_new_types_and_of_shared_sentences(command):
    write("train", "Ulm B-LOC\n\nBonn B-LOC\n")
    write("test", "Ulm B-LOC\n\nAnna B-PER\n")
    warnings = command("train-ner", "train", "--test", "test", "-o", "run").err
    assert "test has types that training lacks: 'PER'" in warnings
    assert "1 of the 2 test sentences are also in training" in warnings
