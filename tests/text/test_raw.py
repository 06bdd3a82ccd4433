"""Text that nobody has called raw is tokenised if it is, and tables are never taken for prose."""

import json
import zipfile
from pathlib import Path

import pytest

import nerclust
from tests.helpers import contents, records, table, write, write_lines

RAW = ["Er wohnt in Hamburg.", "Sie kam, sah und ging!", "Es regnet (wieder) in Hamburg."]
SPLIT = ["Er wohnt in Hamburg .", "Sie kam , sah und ging !", "Es regnet ( wieder ) in Hamburg ."]
IDS = [f"s{number}\t{line}" for number, line in enumerate(RAW)]
CSV = ["id,text", *(f'{number},"{line}"' for number, line in enumerate(RAW))]


def classes(*inputs, **options):
    return contents(nerclust.cluster(list(inputs), "out", k=2, **options), "*.2.tsv").popitem()[1]


def tokens_of(outcome):
    return [line.split("\t")[0] for line in outcome.out.splitlines() if "\t" in line]


def test_tag_splits_raw_text_whatever_it_writes(command, run):
    outcome = command("tag", run.path, write_lines("raw.txt", RAW))
    assert (tokens_of(outcome), outcome.err) == (" ".join(SPLIT).split(), "")
    first = records(command("tag", run.path, "raw.txt", "--format", "jsonl").out)[0]
    assert [entity["text"] for entity in first["entities"]] == ["Hamburg"]


def test_tag_keeps_the_tokens_that_it_is_given(command, run):
    lines = ["Er wohnt bzw. lebt in a/b .", "Er wohnt in Hamburg.", "Ja , gut ."]
    assert tokens_of(command("tag", run.path, write_lines("f", lines))) == " ".join(lines).split()
    outcome = command("tag", run.path, write_lines("f", RAW), "--input-format", "lines")
    assert tokens_of(outcome) == " ".join(RAW).split()


UNTIDY = [
    ("f", "Sie regiert die EU.", "Sie regiert die EU ."),
    ("f", "वह घर में है।", "वह घर में है ।"),
    ("f", "Où ? Ici ! Il vit à Lyon.", "Où ? Ici ! Il vit à Lyon ."),
    ("f", "<p>Er wohnt in Ulm.</p>", "Er wohnt in Ulm ."),
    ("f", "Er wohnt in **Ulm**", "Er wohnt in Ulm"),
    ("f", "<html><style>\np { top : 0 ; }\n</style>\nIn Ulm.", "In Ulm ."),
    ("f.md", "# Ulm\n", "Ulm"),
    ("f", "Er lebt in U.S. bzw. Ulm !", "Er lebt in U.S. bzw. Ulm !"),
    ("f", "<s> Er wohnt in <unk> a/b </s>", "<s> Er wohnt in <unk> a/b </s>"),
]


@pytest.mark.parametrize(("name", "text", "tokens"), UNTIDY)
def test_short_texts_and_markup_show_whether_they_are_raw(command, run, name, text, tokens):
    assert tokens_of(command("tag", run.path, write(name, text))) == tokens.split()
    nerclust.cluster(f"de={name}", "out", k=2, mono=write("more", "a b c\n"))
    assert set(table("out/de.2.tsv")) == {*tokens.split(), *"abc"}


def test_cluster_joins_wrapped_lines():
    wrapped = ["Gestern kam sie nach Frank-", "reich. Dort traf sie", "ihren Bruder."]
    split = ["Gestern kam sie nach Frankreich .", "Dort traf sie ihren Bruder ."]
    assert classes(write_lines("a.de", wrapped)) == classes(write_lines("b.de", split))


def test_a_bad_file_in_an_archive_is_named_as_the_user_knows_it():
    with zipfile.ZipFile("texts.zip", "w") as archive:
        archive.writestr("a.md", "")
        archive.writestr("b.png", b"\x89PNG")
    with pytest.raises(nerclust.DataError, match=r"^texts\.zip/b\.png: is not text"):
        classes("de=texts.zip")


def test_a_raw_line_is_split_after_many_that_show_nothing(command, run):
    outcome = command("tag", run.path, write_lines("f", [*["Es regnet a/b"] * 30, RAW[0]]))
    assert tokens_of(outcome)[-8:] == ["Es", "regnet", "a/b", *SPLIT[0].split()]


def test_tag_splits_the_cells_of_a_table_without_a_header(command, run):
    outcome = command("tag", run.path, write("f", "Anna,Hamburg,gut\nOtto,Bremen,gut\n"))
    assert "Hamburg" in tokens_of(outcome)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("raw.de", RAW),
        ("ids.de", IDS),
        ("rows.de.csv", CSV),
        ("rows.de.jsonl", [json.dumps({"text": line}) for line in RAW]),
    ],
)
def test_cluster_finds_the_words_in_any_text(name, lines):
    assert classes(write_lines(name, lines)) == classes(write_lines("split.de", SPLIT))


def test_cluster_takes_a_folder_and_an_archive():
    Path("texts/more").mkdir(parents=True)
    files = [
        write_lines("texts/a.txt", RAW[:1]),
        write_lines("texts/more/b.csv", CSV[:1] + CSV[2:]),
    ]
    with zipfile.ZipFile("texts.zip", "w") as archive:
        for file in files:
            archive.write(file)
    assert classes("de=texts") == classes("de=texts.zip") == classes(write_lines("t.de", SPLIT))


def test_cluster_takes_the_column_that_is_named():
    path = write_lines("rows.de.csv", ["id,body", *CSV[1:]])
    with pytest.raises(nerclust.DataError, match=r"has no column 'text'.*--text-key"):
        classes(path)
    assert classes(path, text_key="body") == classes(write_lines("t.de", SPLIT))


def test_cluster_refuses_two_sides_without_their_languages():
    with pytest.raises(nerclust.DataError, match=r"two sides.*de-en=pairs"):
        classes(write_lines("pairs", [f"{line} ||| So it is ." for line in SPLIT]))


def test_text_with_links_keeps_its_tokens(command):
    files = write_lines("t.de", RAW), write_lines("t.en", ["a b"] * 3), "--links"
    mono = "--mono", write("more", "Sie wohnt in Bremen.")
    outcome = command("cluster", *files, write("l", "0-0\n" * 3), *mono, "-k", 2, "-o", "out")
    assert "warning" not in outcome.err
    assert {"Hamburg.", "Bremen"} <= set(table("out/de.2.tsv"))


@pytest.mark.parametrize(("lines", "cause"), [(CSV, "like a CSV table"), (IDS, "has an ID before")])
def test_a_table_is_refused_where_lines_must_be_sentences(command, clusters, lines, cause):
    write_lines("f.de", lines), write_lines("f.en", lines)
    for words in (
        ["align", "f.de", "f.en"],
        ["annotate", clusters.path, "f.de", "--format", "moses"],
    ):
        outcome = command(*words)
        assert (outcome.code, cause in outcome.err) == (1, True)


def test_the_name_of_a_language_is_refused_with_its_code(command, run):
    outcome = command("tag", run.path, write_lines("f", RAW), "--language", "German")
    assert (outcome.code, "give de, not 'German'" in outcome.err) == (2, True)
