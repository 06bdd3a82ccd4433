"""Parquet files keep their columns, and nothing else of the old file."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import nerclust
from tests.helpers import write_lines

UNTOUCHED = {
    "days": pa.array([4, None, 6], pa.int8()),
    "flag": [True, False, None],
    "price": [Decimal("1.50")] * 3,
    "vector": pa.array([[0.5, 1], [2, 3], [4, 5]], pa.list_(pa.float32(), 2)),
    "ward": pa.DictionaryArray.from_arrays(pa.array([0, 0, 0], pa.int8()), ["north", "Ida Kern"]),
}


def redacted(table):
    write_lines("names.tsv", ["Ida Kern\tPER", "Otto Holm\tPER"])
    pq.write_table(table, "in.parquet", compression="none")
    nerclust.redact("rules:names.tsv", "in.parquet", "out.parquet", key="key")
    return pq.read_table("out.parquet")


def test_every_cell_is_redacted_and_restored():
    texts = {
        "who": ["Ida Kern", "Otto Holm", "Zora Neu"],
        "Ida Kern": [["a", "bei Ida Kern"], None, []],
        "visit": [{"by": "von Otto Holm", "n": 1}, None, {"by": None, "n": 2}],
        "pairs": pa.array([[("Ida Kern", 1)], None, []], pa.map_(pa.string(), pa.int64())),
        "bytes": [b"mit Ida Kern", None, b""],
    }
    redacted(pa.table(texts | UNTOUCHED, metadata={"by": "Ida Kern"}))
    old, new = pq.read_table("in.parquet"), pq.read_table("out.parquet")
    assert new["who"].to_pylist() == ["[PER-1]", "[PER-2]", "[PER-3]"]
    assert (new.schema.types, new.schema.metadata) == (old.schema.types, None)
    assert "Kern" not in f"{new.to_pydict()} {new['ward'].chunk(0).dictionary}"
    nerclust.restore("key", "out.parquet", "back.parquet")
    assert pq.read_table("back.parquet").to_pydict() == old.to_pydict()


def test_numbers_and_dates_are_read_as_they_are_shown():
    born, seen = [date(1980, 3, 4), None], [datetime(2020, 1, 2), None]
    table = {"born": born, "seen": seen, "number": [7311619900, 4], "scan": [b"\x89PNG\0", None]}
    assert redacted(pa.table(table)).to_pydict() == {
        "born": ["[DATE-1]", None],
        "seen": ["[DATE-2]", None],
        "number": ["[ACCOUNT-1]", "4"],
        "scan": [b"", None],
    }


def test_a_damaged_file_is_refused():
    redacted(pa.table(UNTOUCHED))
    Path("in.parquet").write_bytes(Path("in.parquet").read_bytes()[:-20])
    with pytest.raises(nerclust.DataError, match="damaged"):
        nerclust.redact("rules:names.tsv", "in.parquet", "again.parquet")
