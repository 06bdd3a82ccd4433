"""What holds for every file with a layout, shown on a table."""

import gzip
from pathlib import Path

import pytest

import nerclust
from nerclust.formats.office.cells import Table
from nerclust.redaction import redactor
from tests.helpers import write

TABLE = "id,note\n1,Er wohnt in Hamburg.\n2,Ida Kern ruft an.\n3,nichts\n4,nichts\n"


def test_nothing_is_written_if_the_writer_leaves_a_name(monkeypatch):
    monkeypatch.setattr(Table, "edited", lambda self, edits: TABLE.encode())
    rules = f"rules:{write('names', 'Ida Kern')}"
    with pytest.raises(nerclust.DataError, match=r"in\.csv: a name would be left in"):
        nerclust.redact(rules, write("in.csv", TABLE), "out.csv", key="key")
    assert {path.name for path in Path().iterdir()} == {"names", "in.csv"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{\\rtf1 Ida}", "is RTF"),
        (b"\xd0\xcf\x11\xe0", "old binary"),
        (b"\x89PNG", "but a picture"),
    ],
)
def test_what_cannot_be_checked_is_refused_under_any_name(command, run, content, cause):
    outcome = command("redact", run.path, write("in.txt", content), "-o", "out")
    assert (outcome.code, cause in outcome.err, Path("out").exists()) == (1, True, False)


def test_a_table_is_not_written_under_another_kinds_name(command, run):
    assert "as .csv" in command("redact", run.path, write("in.csv", TABLE), "-o", "out.pdf").err


def test_workers_give_the_same_file_and_key(run, client):
    for name, scheduler in ("here", None), ("there", client.scheduler.address):
        nerclust.redact(run, write("in.csv", TABLE), "out.csv", key=name, scheduler=scheduler)
        assert "Hamburg" not in Path("out.csv").read_text()
    assert Path("here").read_text() == Path("there").read_text()


def test_a_table_in_blocks_gives_what_it_gives_whole(monkeypatch):
    rules = f"rules:{write('names', 'Ida Kern')}"
    write("in.csv", TABLE + "5,Frau Kern\n6,nichts\n7,a@example.org\n8,nichts\n")
    nerclust.redact(rules, "in.csv", "whole.csv")
    monkeypatch.setattr(redactor, "_BLOCK", 5)
    nerclust.redact(rules, "in.csv", "blocks.csv")
    assert Path("blocks.csv").read_text() == Path("whole.csv").read_text()
    assert Path("blocks.csv").read_text().count("[") == 3


def test_a_compressed_table_keeps_its_columns():
    Path("in").mkdir()
    Path("in/cases.csv.gz").write_bytes(gzip.compress(TABLE.encode()))
    nerclust.redact(f"rules:{write('names', 'Ida Kern')}", "in", "out", key="key")
    assert Path("out/0001.csv").read_text() == TABLE.replace("Ida Kern", "[NAME-1]")
    nerclust.restore("key", "out", "back")
    assert Path("back/cases.csv").read_text() == TABLE
