import bz2
import contextlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust import DataError, NerclustError, Sentence, read_labelled
from nerclust.data.tags import to_iob2, token_spans
from tests.helpers import write

TOKENS = [["Ida", "Möhring", "fährt", "Bad", "Ems", "Trier", "an"], ["#", "2", "ist", "#Bonn", "O"]]
IOB2 = [["B-PER", "I-PER", "O", "B-LOC", "I-LOC", "B-LOC", "O"], ["O", "O", "O", "B-LOC", "O"]]
CLEAN = list(map(Sentence, TOKENS, IOB2))


def laid_out(row="{token}\t{tag}", head="", tags=IOB2):
    return "".join(
        head
        + "".join(
            row.format(token=token, tag=tag, n=n + 1, n0=n) + "\n"
            for n, (token, tag) in enumerate(zip(*sentence, strict=True))
        )
        + "\n"
        for sentence in zip(TOKENS, tags, strict=True)
    )


def scheme(first, second):
    return [first.split(), ["O", "O", "O", second, "O"]]


SAME = {
    "tabs": laid_out(),
    "padded": laid_out("{token:12} {tag} "),
    "trailing tabs": laid_out("{token}\t{tag}\t\t"),
    "windows": "\ufeff" + laid_out().replace("\n", "\r\n"),
    "no last newline": laid_out().strip(),
    "blank lines with spaces": "\n" + laid_out().replace("\n\n", "\n \t\n\n"),
    "one line with a space": laid_out().replace("\t", " ", 1),
    "header": "Token\tLabel\n" + laid_out(),
    "conll 2003": "-DOCSTART- -X- -X- -X- O\n\n"
    + laid_out(
        "{token} x NN I-NC {tag}", tags=scheme("I-PER I-PER O I-LOC I-LOC B-LOC O", "I-LOC")
    ),
    "germeval": laid_out("{n}\t{token}\t{tag}\tB-ORG", "#\tsource\t[2009-10-23]\t\n"),
    "universal": laid_out("{n}\t{token}\t{tag}\t-\t-", "# sent_id = 1\n# text = a b\n"),
    "comments": laid_out("{token} _ _ {tag}", "# id = 7\n"),
    "numbered from zero": laid_out("{n0}\t{token}\t{tag}"),
    "iobes": laid_out(tags=scheme("B-PER E-PER O B-LOC E-LOC S-LOC O", "S-LOC")),
    "bilou": laid_out(tags=scheme("b-PER l-PER O b-LOC l-LOC u-LOC O", "u-LOC")),
    "empty cells": laid_out("{token}\t\t{tag}").replace("Ida\t\t", "Ida\tNE\t"),
    "all quoted": laid_out('"{token}"\t"{tag}"'),
    "other markers": laid_out("{n}\t{token}\t{tag}", "0\t-DOC-START-\tO\n-docstart-\n"),
    "json array": json.dumps(
        [{"tokens": s.tokens, "tags": s.tokens, "labels": s.tags} for s in CLEAN], indent=1
    ),
    "json": "\n".join(json.dumps({"tokens": s.tokens, "ner_tags": s.tags}) for s in CLEAN),
}


@pytest.mark.parametrize("name", SAME)
def test_layouts_give_the_same_sentences(name):
    assert read_labelled(write("f", SAME[name])) == CLEAN


def test_compressed_files_and_other_encodings():
    path = write("f.bz2", bz2.compress(laid_out().encode("latin-1")))
    assert read_labelled(path, encoding="latin-1") == CLEAN


def test_bare_labels_join_into_entities():
    assert read_labelled(write("f", "Bad LOC\nEms LOC\nist O\n"))[0].tags == ["B-LOC", "I-LOC", "O"]


def test_tab_separated_tokens_may_hold_spaces_and_types_hyphens():
    path = write("f", "New York\tB-GPE-CITY\n\xa0\tO\n")
    assert read_labelled(path) == [Sentence(["New York", "\xa0"], ["B-GPE-CITY", "O"])]


def test_a_spreadsheets_quotes_are_undone_and_other_quotes_stay():
    assert read_labelled(write("f", '""""\tO\n"a,b"\tB-X\n'))[0].tokens == ['"', "a,b"]
    assert read_labelled(write("f", '"\tO\n"a"\tB-X\n""""\tO\n'))[0].tokens == ['"', '"a"', '""""']


def test_a_space_can_be_a_token():
    assert read_labelled(write("f", "a\tO\n \tO\nb\tB-X\n"))[0].tokens == ["a", " ", "b"]


def test_options_settle_what_is_ambiguous():
    assert read_labelled(write("f", laid_out("{tag} {token}")), token_column=2) == CLEAN
    assert read_labelled(write("f", laid_out("{token} {tag} B-X")), tag_column=2) == CLEAN
    for content in "Ulm 1\nist 0\n", '{"tokens": ["Ulm", "ist"], "ner_tags": [1, 0]}':
        assert read_labelled(write("f", content), tag_names=["O", "B-LOC"])[0].tags == [
            "B-LOC",
            "O",
        ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "f: the file has no sentences"),
        (laid_out().replace("\n", "\r"), "f: its lines end in CR alone"),
        (
            laid_out().replace("fährt\tO", "fährt"),
            "f:3: expected 2 columns like the other lines, found 1",
        ),
        (laid_out().replace("#\tO", "#"), "f:9: expected 2 columns"),
        (laid_out().replace("I-PER", "X-PER"), "f:2: tag 'X-PER'"),
        (laid_out().replace("I-PER", "PER"), "f:2: tag 'PER'"),
        (laid_out().replace("fährt\tO", "fährt\t0"), "f:3: tag '0'"),
        (laid_out().replace("-", "_"), "f:1: tag 'B_PER'"),
        (laid_out().encode("latin-1"), "f:2: this is not utf-8 text"),
        (laid_out("{token} {tag} B-X"), "columns 2 and 3 could each hold the tags"),
        (laid_out("{tag} {token}"), "--token-column"),
        ("Ida B\nMai I\nist O\n", "f:1: tag 'B'"),
        ("Ida PER-B\nist O\n", "f:1: tag 'PER-B'"),
        ('{"tokens": ["a", "b"], "ner_tags": ["O", -100]}', "f:1: tag '-100'"),
        ('{"tokens": ["a"], "ner_tags": [null]}', "f:1: expected JSON Lines"),
        ("Ulm\tB-LOC\n\tO\nist\tO\n", "f:2: the token in column 1 is empty"),
        pytest.param(
            "a O\n\n" + "b B-X\n" * 50_001, "f:3: a sentence of over 50,000", id="sentence"
        ),
        pytest.param("a O\n" + "b" * 10_000_001, "f:2: the line has over 10,000,000", id="line"),
        ('[\n {"tokens": ["Ulm"], "ner_tags": ["O"]},\n {"tokens"]', "f:3: this is not valid JSON"),
        ('[{"tokens": ["Ulm"], "ner_tags": ["O"]},', "f:1: the JSON array does not end"),
        ('Ulm,B-LOC\n",",O\n\nist,O\n', "f: commas or semicolons stand between its columns"),
        ("Ulm NE\nist VAFIN\n", "f:1: no column holds tags"),
        ('{"tokens": ["Ulm"], "ner_tags": [5]}', "f:1: tag 5 is a number; give the tags' names"),
        ('{"tokens": ["Ulm"], "ner_tags": []}', "f:1: expected JSON Lines"),
    ],
)
def test_bad_files_are_refused_with_the_line(content, message):
    with pytest.raises(DataError, match=re.escape(message)):
        read_labelled(write("f", content))


@given(st.lists(st.sampled_from(["O", "A", *(f"{p}-{t}" for p in "BIESLU" for t in "AB")])))
def test_conversion_gives_valid_iob2_and_keeps_every_type(tags):
    converted = to_iob2(tags)
    assert [tag[-1] for tag in converted] == [tag[-1] for tag in tags]
    rebuilt = ["O"] * len(tags)
    for start, stop, name in token_spans(converted):
        rebuilt[start:stop] = [f"B-{name}", *[f"I-{name}"] * (stop - start - 1)]
    assert rebuilt == converted == to_iob2(converted)


@given(
    st.lists(
        st.sampled_from(["a", "1", "#", "O", "B-X", " ", "\t", "\n", "\n", "\r", "=", '{"tokens"'])
    )
)
def test_only_our_errors_escape(pieces):
    with contextlib.suppress(NerclustError):
        for sentence in read_labelled(write("f", "".join(pieces))):
            assert len(sentence.tokens) == len(sentence.tags) > 0
