import re

import pytest

import nerclust
from nerclust.clusters.lookups import read_table
from tests.helpers import table, token_lists, write


@pytest.mark.parametrize(
    "content",
    [
        "Köln\t7\n#\t12\n",
        "Köln\t7\t31\n#\t12\t4",
        "Köln 7\n# 12\n",
        '"word"\t"class"\n"Köln"\t7\n"#"\t12\n',
        "\ufeffword\tclass\r\nKo\u0308ln\t7\t\r\n\r\n#\t12\r\n",
    ],
)
def test_flat_tables(content):
    assert read_table(write("t", content)) == {"Köln": "7", "#": "12"}


def test_brown_paths_even_where_words_are_numbers():
    found = read_table(write("t", "00\t10\t5\n01\tKöln\t3\n1\t1\t9\n"))
    whole_paths = {word: prefixes.split()[0] for word, prefixes in found.items()}
    assert whole_paths == {"10": "00", "Köln": "01", "1": "1"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t: the file has no words"),
        ("a\t1\nb\n", "t:2: expected"),
        ("a\tB-PER\n", "t:1: expected"),
        ("a\t1\nb\t2\t7\nc\t1\t5\n", "t:1: expected"),
        ("\t1\t9\n\t2\t7\n", "t:1: has only numbers where its words should be"),
    ],
)
def test_bad_tables_are_refused(content, message):
    with pytest.raises(nerclust.DataError, match=re.escape(message)):
        read_table(write("t", content))


def test_brown_export_gives_each_class_one_path(command, clusters):
    assert command("export", clusters.path, "--format", "brown", "-k", 8, "-o", "paths").code == 0
    ours, paths = table(clusters.tables()[8]), read_table("paths")
    assert paths.keys() == ours.keys()
    assert len({(ours[word], paths[word]) for word in ours}) == len(set(paths.values())) == 8


def test_mkcls_export_keeps_class_zero_free(clusters):
    nerclust.export(clusters, "classes", format="mkcls", language="en")
    exported = {word: int(number) - 1 for word, number in token_lists("classes")}
    assert exported == table(clusters.tables("en")[20])
