import bz2
import contextlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust import DataError, NerclustError, Sentence, read_labelled
from nerclust.documents.tags import to_iob2, token_spans
from tests.helpers import write

TOKENS = [["Ida", "Möhring", "fährt", "Bad", "Ems", "Trier", "an"], ["#", "2", "ist", "#Bonn", "O"]]
IOB2 = [["B-PER", "I-PER", "O", "B-LOC", "I-LOC", "B-LOC", "O"], ["O", "O", "O", "B-LOC", "O"]]
CLEAN = list(map(Sentence, TOKENS, IOB2))


def laid_out(row="{token}\t{tag}", head="", tags=IOB2):
    return "".join(
        head
        + "".join(
            row.format(token=token, tag=tag, n=n + 1, n0=n, s=s) + "\n"
            for n, (token, tag) in enumerate(zip(*sentence, strict=True))
        )
        + "\n"
        for s, sentence in enumerate(zip(TOKENS, tags, strict=True))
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
    "document id": laid_out("d1\t{token}\t{tag}"),
    "document and token ids": laid_out("d1\t{n}\t{token}\tNN\t{tag}"),
    "serial ids": laid_out("s{s}.w{n}\t{token}\t{tag}"),
    "sentence ids, no gaps": laid_out("{s}\t{token}\t{tag}").replace("\n\n", "\n"),
    "sentence ids last": laid_out("{token}\t{tag}\ts{s}").replace("\n\n", "\n"),
    "sentence ids, a stray gap": laid_out("{s}\t{token}\t{tag}")
    .replace("\n\n", "\n")
    .replace("\n0\tBad", "\n\n0\tBad"),
    "German header": "Wort\tKategorie\n" + laid_out(),
    "joined files": laid_out(head="token\ttag\n"),
    "a blank for O": laid_out().replace("\tO", "\t_"),
    "types apart": laid_out().replace("\tO", "\tO\t").replace("-", "\t"),
    "spaCy's tokens": "text,ent_iob,ent_type\n"
    + laid_out("{token},{tag}").replace(",O", ",O,").replace("-", ","),
    "ontonotes": "#begin document (a); part 000\n" + laid_out() + "#end document\n",
    "chunks in MISC": laid_out("{n}\t{token}" + "\t_" * 7 + "\tChunk=B-NP|NE={tag}"),
    "words": "\n".join(json.dumps({"words": s.tokens, "ner": s.tags}) for s in CLEAN),
    "title": "sep=;\nOur labels;;\n\nWord;Tag\n" + laid_out("{token};{tag}"),
    "documents of one sentence": laid_out("d{s}\t1\t{token}\t{tag}").replace("\n\n", "\n"),
    "counts, no gaps": laid_out("{n}\t{token}\t{tag}").replace("\n\n", "\n"),
    "header that orders": "label\tsentence\tword\n" + laid_out("{tag}\t{s}\t{token}"),
    "language prefix": laid_out("de:{token}\t{tag}"),
    "conllu": laid_out(
        "{n}\t{token}\t_\tX\t_\t_\t0\tdep\t_\tSpaceAfter=No|NE={tag}", "# text = a\n"
    )
    .replace("|NE=O", "")
    .replace("3\tfährt", "3-4\tfährtBad" + "\t_" * 8 + "\n2.1\tist" + "\t_" * 8 + "\n3\tfährt"),
    "csv": laid_out('"{token}",{tag}').replace("\n\n", "\n,\n"),
    "excel": "\ufeffSentence #;Word;Tag\r\n"
    + laid_out("Sentence: {s};{token};{tag}").replace("\n\n", "\n").replace("Sentence: 0;M", ";M"),
    "hipe": "TOKEN\tNE-COARSE-LIT\tNE-COARSE-METO\tMISC\n# hipe2022:document_id = a\n"
    + laid_out("{token}\t{tag}\tB-ORG\t_").replace("_\n\n", "EndOfSentence\n# segment = b\n"),
    "a sentence flag inside a name": "TOKEN\tNE-COARSE-LIT\tMISC\n"
    + laid_out("{token}\t{tag}\t_")
    .replace("_\n\n", "EndOfSentence\n")
    .replace("B-PER\t_", "B-PER\tEndOfSentence"),
    "bmes": laid_out(tags=scheme("B-PER E-PER O B-LOC M-LOC S-LOC O", "S-LOC")),
    "underscores": laid_out().replace("-", "_"),
    "underscores first": laid_out("{tag}\t{token}").replace("-", "_"),
    "underscores in JSON": "\n".join(
        json.dumps({"tokens": s.tokens, "tags": s.tags}).replace("-", "_") for s in CLEAN
    ),
    "type first": laid_out(tags=scheme("PER-B PER-E O LOC-B LOC-E LOC-S O", "LOC-S")),
    "type first, a dash for O": laid_out(
        "{n}\t{token}\t{tag}", tags=scheme("PER_B PER_I O LOC_B LOC_I LOC_B O", "LOC_B")
    ).replace("\tO\n", "\t-\n"),
    "uneven": laid_out("{token}\tN\t*\t{tag}")
    .replace("Bad\tN", "Bad\tN\tbad\tx")
    .replace("2\tN\t*", "2"),
    "small o": laid_out().replace("\tO", "\to"),
    "zero": laid_out().replace("\tO", "\t0"),
    "double hash": laid_out(head="## id-1\tsome text\n"),
    "nested": laid_out().replace("B-PER", "B-X|B-PER").replace("I-LOC", "B-X|I-LOC"),
    "tags first": laid_out("{tag}\t{token}"),
    "CR alone": laid_out().replace("\n", "\r"),
    "joined with byte-order marks": laid_out(head="\ufeff"),
    "empty token": laid_out().replace("an\tO\n", "\tO\nan\tO\n"),
    "webanno": "#FORMAT=WebAnno TSV 3.3\n#T_SP=pos.POS|PosValue\n"
    "#T_SP=ner.NamedEntity|identifier|value\n"
    + laid_out(
        "{s}-{n}\t{n}0-{n}5\t{token}\tNN\t*\t{tag}\t",
        "#Text=a\n",
        [["PER[1]", "X|PER[1]", "_", "LOC[2]", "LOC[2]", "LOC", "_"], ["_", "_", "_", "LOC", "_"]],
    ),
    "json array": json.dumps(
        [{"tokens": s.tokens, "tags": s.tokens, "labels": s.tags} for s in CLEAN], indent=1
    ),
    "json": "\n".join(json.dumps({"tokens": s.tokens, "ner_tags": s.tags}) for s in CLEAN),
}


@pytest.mark.parametrize("name", SAME)
def test_layouts_give_the_same_sentences(name):
    assert read_labelled(write("f", SAME[name])) == CLEAN


@pytest.mark.parametrize("type", ["VITAMIN-B", "VITAMIN_B", "E_MAIL", "S-BAHN"])
def test_a_type_may_look_like_a_tag(type):
    tags = [f"B-{type}", f"I-{type}", "O"]
    content = "".join(f"Plan-B\t{tag}\n" for tag in tags)
    assert read_labelled(write("f", content)) == [Sentence(["Plan-B"] * 3, tags)]


@pytest.mark.parametrize("separator", ["\t", " "])
def test_mecabs_rows_differ_in_length(separator):
    rows = "3 名詞 * B-DAT\n月 名詞 月 ガツ ガツ I-DAT\nの 助詞 の ノ ノ O\n"
    expected = [Sentence(["3", "月", "の"], ["B-DAT", "I-DAT", "O"])]
    assert read_labelled(write("f", rows.replace(" ", separator))) == expected


@pytest.mark.parametrize("between", ["", "\n"])
def test_sentence_ids_may_begin_again_in_each_document(between):
    documents = (laid_out(name + "\t{s}\t{token}\t{tag}").replace("\n\n", "\n") for name in "ab")
    assert read_labelled(write("f", between.join(documents))) == CLEAN * 2


def test_a_new_document_ends_a_sentence_though_the_sentence_id_stays():
    rows = [
        f"{ids}\t{word}\tO\n" for ids in ("a\t1", "b\t1", "b\t2") for word in ("es", "geht", "so")
    ]
    assert len(read_labelled(write("f", "".join(rows)))) == 3


def test_ten_columns_without_heads_may_hold_numbered_tags():
    rows = laid_out("{n}\t{token}" + "\tx" * 7 + "\t{tag}", tags=scheme("1 2 0 3 4 3 0", "3"))
    path = write("f", rows.replace("x\tO", "x\t0"))
    assert read_labelled(path, tag_names=["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]) == CLEAN


def test_a_first_token_that_is_also_a_heading_stays():
    assert read_labelled(write("f", "Text PER\nist O\nda O\n"))[0].tags == ["B-PER", "O", "O"]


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
        (
            laid_out().replace("fährt\tO", "fährt"),
            "f:3: expected 2 columns like the other lines, found 1",
        ),
        (laid_out().replace("#\tO", "#"), "f:9: expected 2 columns"),
        (laid_out().replace("I-PER", "X-PER"), "f:2: tag 'X-PER'"),
        (laid_out().replace("I-PER", "PER"), "f:2: tag 'PER'"),
        (laid_out().replace("I-PER", "I_PER"), "f:2: tag 'I_PER'"),
        (laid_out().replace("-", "_").replace("I_PER", "X_PER"), "f:2: tag 'X_PER'"),
        (laid_out("{token} x {tag}").replace("Bad", "Bad Neuen"), "f:4: expected 3 columns"),
        (laid_out().replace("Bad", "Bad\tNeuen"), "f:4: expected 2 columns"),
        (laid_out("{token}\tx\t{tag}").replace("O\nBad", "O\tBad"), "f:3: expected 3 columns"),
        (laid_out().encode("latin-1"), "f:2: this is not utf-8 text"),
        (laid_out("{token} {tag} B-X"), "columns 2 and 3 could each hold the tags"),
        ("Ida B\nMai I-PER\nist O\n", "f:1: tag 'B'"),
        ("mot\tétiquette\n" + laid_out(), "if this row names the columns, remove it"),
        ("Ida\tB-PER\nist\nda\n", "if only entities have a tag, give the other tokens O"),
        (laid_out().replace("I-PER", "I-PER B-LOC"), "f:2: expected one tag"),
        (laid_out().replace("I-PER", "I-PER # unsure"), "f:2: expected one tag"),
        (laid_out().replace("fährt\tO", "fährt\t"), "f:3: the tag is empty"),
        (laid_out().replace("\tO", "\t"), "f:3: the tag is empty"),
        (laid_out().replace("fährt\tO", "fährt\t_"), "f:3: tag '_'"),
        (laid_out("{n}\t{token}\t_\tX\t_\t_\t{s}\tdep\t_\t_"), "f:1: this CoNLL-U has no entity"),
        ("Ida PER\nist O\nKur VITAMIN_B\n", "f:3: tag 'VITAMIN_B'"),
        ('{"tokens": ["a", "b"], "ner_tags": ["O", -100]}', "f:1: tag '-100'"),
        ('{"tokens": ["a"], "ner_tags": [null]}', "f:1: expected JSON Lines"),
        pytest.param(
            json.dumps({"tokens": ["a"] * 50_001, "tags": ["O"] * 50_001}),
            "f:1: a sentence of over 50,000",
            id="sentence",
        ),
        (laid_out().replace("Ems", "E\0ms"), "f:5: a token holds the character NUL"),
        (laid_out().replace("I-LOC", "I-L\0C"), "f:5: tag 'I-L\\x00C' holds a character"),
        ('{"tokens": ["\\ud83c"], "tags": ["O"]}', "f:1: the text has half of a character"),
        ('{"tokens": ["a"], "tags": ["B-\\ud83c"]}', "f:1: tag 'B-\\ud83c' holds a character"),
        ('{"tokens": ["a", "b", "c"], "tags": ["NN", "VV", "ART"]}', "are they parts of speech?"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1\0\x08\6", "f: is not text"),
        (laid_out().encode("utf-16"), "give --encoding utf-16"),
        (laid_out().encode("utf-16-le"), "give --encoding utf-16"),
        pytest.param("a O\n" + "b" * 10_000_001, "f:2: the line has over 10,000,000", id="line"),
        ('[\n {"tokens": ["Ulm"], "ner_tags": ["O"]},\n {"tokens"]', "f:3: this is not valid JSON"),
        ('[{"tokens": ["Ulm"], "ner_tags": ["O"]},', "f:1: the JSON array does not end"),
        ("Ulm,NE\nist,VAFIN\n", "f: commas or semicolons stand between its columns"),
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


def test_untyped_tags_and_types_with_spaces_are_read():
    assert read_labelled(write("f", "Bad B\nEms I\nist O\n"))[0].tags == [
        "B-ENTITY",
        "I-ENTITY",
        "O",
    ]
    for gap in "\t ":
        content = "Das O\nBuch B-Work of Art\nist O\n".replace(" O\n", f"{gap}O\n").replace(
            " B", f"{gap}B"
        )
        assert read_labelled(write("f", content))[0].tags == ["O", "B-Work of Art", "O"]


def test_a_file_without_breaks_is_split_with_a_warning_and_no_entity_is_cut(caplog):
    sentences = read_labelled(
        write("f", "In O\nSt B-LOC\n. I-LOC\nIlgen I-LOC\n. O\n" * 30 + "a O\n" * 150)
    )
    assert [len(each.tokens) for each in sentences] == [5] * 30 + [100, 50]
    assert "f:1: has no empty lines between its sentences" in caplog.text


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (laid_out("{n}\t{tag}") * 2, "most tokens have digits"),
        (laid_out("{token}/NN\t{tag}") * 2, "most tokens hold '/'"),
        (laid_out("{token}\tB-NN") * 2, "are the tags parts of speech"),
        (laid_out("{token}\t{tag}\n") * 2, "nearly every sentence has one token"),
        (laid_out() + laid_out().replace("PER", "per"), "PER and per differ only in case"),
        (laid_out() * 2, None),
    ],
)
def test_data_that_cannot_be_meant_gets_a_warning_that_says_what_was_read(command, content, doubt):
    warning = command("check", write("f", content)).err
    assert (doubt in warning and "It was read as 2 columns" in warning) if doubt else not warning
