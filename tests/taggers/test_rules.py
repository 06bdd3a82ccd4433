import json
import re
from itertools import combinations_with_replacement
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.taggers import patterns
from nerclust.taggers.names import Names
from tests.helpers import records, write, write_lines

WORDS = st.lists(st.sampled_from(["ab", "AB", "abc", "c", "ß", "SS"]), min_size=1, max_size=3)


def found(run, text, *rules):
    ruled = nerclust.open_run(run, rules=write_lines("rules", rules))
    return [(span.text, span.type) for span in ruled.entities(text)]


@given(st.lists(WORDS, min_size=1), st.lists(WORDS), st.sampled_from([" ", "  ", "\n", "\xa0"]))
def test_names_match_as_a_plain_search_for_whole_words_does(names, parts, gap):
    def key(words):
        return len(words), "".join(words).casefold()

    text = gap.join(word for part in parts for word in part)
    words, wanted = list(re.finditer(r"\w+", text)), {}
    number_of = {key(name): number for number, name in enumerate(names)}
    for first, last in combinations_with_replacement(words, 2):
        if (own := key(text[first.start() : last.end()].split())) in number_of:
            wanted[first.start()] = first.start(), last.end(), number_of[own]
    assert Names(list(map(" ".join, names))).find(text) == list(wanted.values())


@pytest.mark.parametrize(
    "written",
    ["ZORA  MAAß", "zora\r\nmaass", "Zo\xadra Maaß", "Zo-\nra Maaß", "Zora</b> <i>Maa&szlig;"],
)
def test_a_name_matches_however_it_is_written(run, written):
    assert (written, "X") in found(run, f"es war {written} dort", "Zora Maaß\tX")


def test_a_name_matches_only_whole_words(run):
    assert found(run, "es regnet", "reg\tX", "net\tX") == []


def test_a_name_keeps_its_final_hyphen(run):
    assert found(run, "die ost- und west- kurve", "Ost-\tX", "West\tX") == [
        ("ost-", "X"),
        ("west", "X"),
    ]


def test_a_file_with_only_a_header_is_refused(run):
    with pytest.raises(nerclust.DataError, match="rules"):
        found(run, "name", "name\ttype")


def test_rules_overrule_the_tagger(run):
    text = "Er wohnt in Hamburg. Az. 12/345 gilt."
    assert ("Hamburg", "LOC") in found(run, text, "nichts\tX")
    assert ("Hamburg", "LOC") not in found(run, text, "hamburg\tO")
    assert found(run, text, "Hamburg\tCITY")[0] == ("Hamburg", "CITY")
    assert ("12/345", "FILE") in found(run, text, r"/az\. (?P<entity>\d+/\d+)/i" + "\tFILE")


def test_rules_apply_to_given_tokens_and_to_scores(run, command):
    write_lines("rules", ["es regnet\tX"])
    tagged = command("tag", run.path, write("t", "Es regnet heute\n"), "--rules", "rules")
    assert tagged.out == "Es\tB-X\nregnet\tI-X\nheute\tO\n\n"
    assert nerclust.evaluate(run, write("gold", tagged.out), rules="rules").f1 == 100


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("/(a/\tX", "is no pattern"),
        ("/a\tX", "expected `/pattern/ TAB type`"),
        ("/(a{1000}){1000}/\tX", "repeats more than"),
        ("/(a|a)+$/\tX", "the pattern took over"),
        ("Ida Kern PER", "put a tab between"),
    ],
)
def test_a_bad_rule_is_named_with_its_line(run, command, monkeypatch, line, message):
    monkeypatch.setattr(patterns, "_SECONDS", 0.05)
    write_lines("rules", ["Ulm\tLOC", line])
    outcome = command(
        "tag", run.path, write("t", "a" * 60 + "!\n"), "--rules", "rules", "-o", "out"
    )
    assert (outcome.code, Path("out").exists()) == (1, False)
    assert "rules:2: " in outcome.err
    assert message in outcome.err


def test_a_lower_threshold_marks_more_and_evaluate_says_how_much(run, sample, command):
    gold = nerclust.read_labelled(sample / "test.conll")
    table = json.loads(command("evaluate", run.path, sample / "test.conll", "--json").out)
    before = set()
    for row in table["thresholds"][::4]:
        flags = "--threshold", row["threshold"], "--format", "jsonl"
        tagged = records(command("tag", run.path, sample / "test.conll", *flags).out)
        marked, wanted = (
            {(n, at) for n, tags in enumerate(rows) for at, tag in enumerate(tags) if tag != "O"}
            for rows in ([record["tags"] for record in tagged], [s.tags for s in gold])
        )
        assert before < marked
        assert row["recall"] == pytest.approx(100 * len(marked & wanted) / len(wanted))
        assert row["precision"] == pytest.approx(100 * len(marked & wanted) / len(marked))
        before = marked


@pytest.mark.parametrize("threshold", [0, 1, 10, "nan"])
def test_a_threshold_must_be_a_chance(run, command, threshold):
    assert command("tag", run.path, write("t", "Ulm\n"), "--threshold", threshold).code == 2
