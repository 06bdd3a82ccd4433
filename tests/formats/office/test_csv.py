"""CSV and TSV files keep all but the edited cells, byte for byte."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nerclust
from nerclust.formats.office.cells import cell_name
from tests.helpers import write_lines

CELLS = ["Ida Kern", '"Ida Kern"', '"a, ""Ida Kern""\nb"', "", '""', '5" Ida Kern', "- Ida Kern"]
CELLS += ["'-Ida Kern", '"open', " Ida Kern ", "4", "+49 731 1619900", "-4", "x;y"]


@pytest.fixture(autouse=True)
def _names():
    write_lines("names.tsv", ["Ida Kern\tPER", "Otto Holm\tPER", "Jörg Maaß\tPER"])


def there_and_back(content, name="in.csv", run="rules:names.tsv", **options):
    Path("key").unlink(missing_ok=True)
    Path(name).write_bytes(content)
    nerclust.redact(run, name, f"out-{name}", key="key", **options)
    nerclust.restore("key", f"out-{name}", f"back-{name}")
    return Path(f"out-{name}").read_bytes(), Path(f"back-{name}").read_bytes()


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_the_dialect_and_the_encoding_stay(mark, encoding):
    table = mark + 'Fall;Text;Tage\r\n1;"{}, ""früh""\nwach";4,5\r\n2;Befund von {} da;6'
    original = table.format("Jörg Maaß", "Ida Kern").encode(encoding)
    Path("names.tsv").write_text("Jörg Maaß\tPER\nIda Kern\tPER", "utf-8" if mark else encoding)
    redacted, back = there_and_back(original, encoding="utf-8" if mark else encoding)
    assert (redacted, back) == (table.format("[PER-1]", "[PER-2]").encode(encoding), original)


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=4))
def test_restore_gives_the_same_bytes(rows):
    original = "\n".join(map(",".join, [["a", "b", "c"], *rows])).encode()
    redacted, back = there_and_back(original)
    assert (b"Kern" in redacted, back) == (False, original)


def test_a_column_that_is_mostly_replaced_goes_whole_but_for_its_header():
    rows = ["Wer\tText", "Ida Kern\tBefund von Ida Kern", "Otto Holm\tBefund von Otto Holm"]
    redacted, _ = there_and_back("\n".join([*rows, "Zora Neu\tgut", "-\t"]).encode(), "in.tsv")
    assert redacted.decode().split("\n") == [
        "Wer\tText",
        "[PER-1]\tBefund von [PER-1]",
        "[PER-2]\tBefund von [PER-2]",
        "[PER-3]\tgut",
        "-\t",
    ]


def test_neither_a_placeholder_nor_a_restored_name_is_a_formula():
    def finds(text):
        return [(*match.span(), "PER") for match in re.finditer(r"=EVIL\(\)|Ida", text)]

    redacted, back = there_and_back(b"a,\n=EVIL(),=Ida\n", run=finds)
    assert (redacted, back) == (b"a,\n'=[PER-1](),'=[PER-2]\n", b"a,\n'=EVIL(),'=Ida\n")


def test_a_wrong_encoding_is_refused_with_its_line():
    with pytest.raises(nerclust.DataError, match=r"in.csv:2: this is not utf-8"):
        there_and_back("a,b\nJörg,1".encode("cp1252"))


def test_columns_are_lettered():
    assert [cell_name("S", 1, n) for n in (26, 27, 703)] == ["S!Z1", "S!AA1", "S!AAA1"]
