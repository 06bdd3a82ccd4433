import re
from pathlib import Path

import pytest

import nerclust
from tests.helpers import token_lists, write


@pytest.fixture
def table():
    return write("table", "Köln\t7\nin\t3\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "-DOCSTART- -X- O\r\n\r\nin APPR O\r\nKo\u0308ln  NE  I-LOC ",
            "-DOCSTART- -X- ? O\r\n\r\nin APPR 3 O\r\nKo\u0308ln  NE 7  I-LOC ",
        ),
        (
            "#\tsource\t[2009]\t\n1\tKölns\tB-LOC\tO\n2\t#\tO\tO\n\n",
            "#\tsource\t[2009]\t\n1\tKölns\t7\tB-LOC\tO\n2\t#\t?\tO\tO\n\n",
        ),
        ("New York\tB-LOC\n#\tO\n", "New York\t?\tB-LOC\n#\t?\tO\n"),
        ("in\nKöln\n\n\n", "in\t3\nKöln\t7\n\n\n"),
        ("in APPR\nKöln NE\n", "in APPR 3\nKöln NE 7\n"),
        ('{"tokens": ["in", "Köln"], "tags": ["O", "B-LOC"]}', "in 3 O\nKöln 7 B-LOC\n\n"),
    ],
)
def test_columns_go_before_the_tags_and_nothing_else_changes(command, table, before, after):
    assert command("annotate", table, write("in", before), "-o", "out").code == 0
    assert Path("out").read_bytes().decode() == after


def test_the_encoding_stays(command, clusters):
    write("in", "für O\nKöln B-LOC\n".encode("latin-1"))
    command("annotate", clusters.path, "in", "--encoding", "latin-1", "-o", "out")
    assert Path("out").read_bytes().startswith(b"f\xfcr ")


def test_the_template_names_every_column_but_the_tags(command, clusters, sample):
    command("annotate", clusters.path, sample / "test.conll", "-o", "out", "--template", "template")
    (width,) = {len(row) for row in token_lists("out") if row}
    columns = set(re.findall(r",(\d+)\]", Path("template").read_text()))
    assert columns == set(map(str, range(width - 1)))
    assert nerclust.read_labelled("out") == nerclust.read_labelled(sample / "test.conll")


def test_crfsuite_data_escapes_colons_and_backslashes(command, table):
    write("in", "a:1\\ O\nKöln B-LOC\n")
    first, second, *rest = command("annotate", table, "in", "--format", "crfsuite").out.split("\n")
    assert {"word=a\\:1\\\\", "cluster0.0[1]=7"} < set(first.split("\t"))
    assert (second.split("\t")[0], rest) == ("B-LOC", ["", ""])


def test_a_file_of_the_other_layout_is_refused(command, table):
    labelled, text = write("a", "in O\nKöln B-LOC\n"), write("b", "a\nb c\nd e f\n")
    assert "takes a sentence" in command("annotate", table, labelled, "--format", "moses").err
    assert "is this a sentence on each line" in command("annotate", table, text).err


def test_moses_factors_keep_lines_and_escape_bars(command, table):
    outcome = command("annotate", table, write("in", "in  Köln\n\n|\n"), "--format", "moses")
    assert outcome.out == "in|3  Köln|7\n\n&#124;|?\n"


@pytest.mark.parametrize(
    ("format", "line", "annotated"), [("columns", "Ulm O", "Ulm 7 O"), ("moses", "Ulm", "Ulm|7")]
)
def test_a_word_after_a_joined_files_mark_gets_its_cluster(command, format, line, annotated):
    files = write("table", "Ulm\t7\n"), write("joined", f"{line}\n\ufeff{line}\n")
    assert (
        command("annotate", *files, "--format", format).out == f"{annotated}\n\ufeff{annotated}\n"
    )
