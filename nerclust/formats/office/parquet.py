"""A Parquet file. It is built anew from its values, so no old metadata or statistics survive."""

import heapq
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from nerclust.errors import DataError, import_extra
from nerclust.formats.office.cells import MAX_CELLS, MAX_TEXT, Table, too_large, unique
from nerclust.formats.office.editable import BREAK, Editable, Given, with_edits

Build = Callable[[], Any]  # gives the new Arrow array, or the new fields with their arrays

_BATCH_ROWS = 1024
_FIRST_ROW = 2  # as in a spreadsheet, below the columns' names
_NO_TIME = re.compile(r"(?: 00:00:00)?(?:\.0+)?$")


def read(given: Given, open_file: object) -> Editable:
    arrow = import_extra("pyarrow", "parquet", "Parquet")
    try:
        return _Parquet(given, arrow, import_extra("pyarrow.parquet", "parquet", "Parquet"))
    except (arrow.ArrowException, OSError, ValueError):
        raise DataError(f"{given.name}: is no Parquet file, or is damaged") from None


class _Parquet(Table):
    """Each leaf of a column of lists, maps or records counts as a column."""

    suffix = ".parquet"

    def __init__(self, given: Given, arrow: Any, parquet: Any) -> None:
        super().__init__(given.name)
        self._arrow, self._parquet = arrow, parquet
        self._leaves = list[Iterator[tuple[int, int, int, str]]]()
        self._positions = array("i")  # of each cell in its leaf
        self._new = defaultdict[int, dict[int, str]](dict)  # by leaf and position
        table = self._table(parquet.ParquetFile(arrow.BufferReader(given.content)))
        self.begin("the columns' names")
        columns = [column.combine_chunks() for column in table.columns]
        self._build = self._fields(table.schema, columns, np.arange(len(table)) + _FIRST_ROW)
        self._numbers = self.add_cells("", self._filled(), has_header=False)

    def _table(self, file: Any) -> Any:
        about, batches, size = file.metadata, list[Any](), 0
        packed = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        if about.num_rows * about.num_columns > MAX_CELLS or packed > MAX_TEXT:
            raise too_large(self.name)
        for batch in file.iter_batches(_BATCH_ROWS):
            batch.validate(full=True)
            batches.append(batch)
            if (size := size + batch.nbytes) > MAX_TEXT:
                raise too_large(self.name)
        return self._arrow.Table.from_batches(batches, file.schema_arrow)

    def _fields(self, fields: Any, columns: Sequence[Any], rows: Any) -> Build:
        names = [field.name for field in fields]
        for number, name in enumerate(names):
            self.add(name, partial(names.__setitem__, number))
            self.add(BREAK)
        builds = [self._column(column, rows) for column in columns]

        def build() -> tuple[list[Any], list[Any]]:
            arrays, taken = [one() for one in builds], {field.name.casefold() for field in fields}
            new = []
            for old, name, values in zip(fields, names, arrays, strict=True):
                label = name if name == old.name else unique(name, taken)
                new.append(self._arrow.field(label, values.type, old.nullable))
            return new, arrays

        return build

    def _column(self, values: Any, rows: Any) -> Build:
        arrow, types, type = self._arrow, self._arrow.types, values.type
        if isinstance(type, arrow.BaseExtensionType):
            if type.extension_name == "arrow.uuid":
                return lambda: values
            return self._column(values.storage, rows)
        if types.is_dictionary(type):  # It may have entries that no row uses.
            plain = self._column(values.dictionary_decode(), rows)

            def encoded() -> Any:
                new = plain().dictionary_encode()
                fits = len(new.dictionary) <= len(values.dictionary)
                indices = new.indices.cast(type.index_type) if fits else new.indices
                return arrow.DictionaryArray.from_arrays(
                    indices, new.dictionary, ordered=type.ordered
                )

            return encoded
        if types.is_struct(type):
            inner = self._fields(type, values.flatten(), rows)

            def records() -> Any:
                fields, arrays = inner()
                return arrow.StructArray.from_arrays(arrays, fields=fields, mask=values.is_null())

            return records
        return self._lists(values, rows) if types.is_nested(type) else self._leaf(values, rows)

    def _lists(self, values: Any, rows: Any) -> Build:
        arrow, type, mask = self._arrow, values.type, values.is_null()
        if is_map := arrow.types.is_map(type):
            values = values.cast(arrow.list_(arrow.struct([type.key_field, type.item_field])))
        lengths = import_extra("pyarrow.compute", "parquet", "Parquet").list_value_length(values)
        lengths = lengths.fill_null(0).to_numpy()
        offsets, items = arrow.array([0, *lengths.cumsum().tolist()]), values.flatten()
        parts = items.flatten() if is_map else [items]
        builds = [self._column(part, rows.repeat(lengths)) for part in parts]

        def build() -> Any:
            new = [one() for one in builds]
            if is_map:
                return arrow.MapArray.from_arrays(offsets, *new, mask=mask)
            lists = arrow.LargeListArray.from_arrays(offsets, *new, mask=mask)
            field = type.value_field.with_type(new[0].type).with_name("element").remove_metadata()
            if arrow.types.is_large_list(type):
                return lists.cast(arrow.large_list(field))
            return lists.cast(arrow.list_(field, getattr(type, "list_size", -1)))

        return build

    def _leaf(self, values: Any, rows: Any) -> Build:
        arrow, type, leaf = self._arrow, values.type, len(self._leaves) + 1
        if arrow.types.is_boolean(type) or arrow.types.is_null(type):
            return lambda: values
        is_binary = "binary" in str(type)
        if is_binary:
            kept = [data if _is_text(data) else b"" for data in values.to_pylist()]
            if dropped := kept.count(b"") - values.to_pylist().count(b""):
                self.left_out["binary values"] += dropped
                type = arrow.binary()
            values = arrow.array(kept, type)

        def texts() -> Iterator[str | None]:
            for start in range(0, len(values), _BATCH_ROWS):
                for text in values.slice(start, _BATCH_ROWS).cast(arrow.string()).to_pylist():
                    yield (
                        _NO_TIME.sub("", text) if text and arrow.types.is_timestamp(type) else text
                    )

        def build() -> Any:
            if not (new := self._new.get(leaf)):
                return values
            is_text = "string" in str(type) or (is_binary and "fixed" not in str(type))
            edited = [new.get(position, text) for position, text in enumerate(texts())]
            return arrow.array(edited, type if is_text else arrow.string())

        self._leaves.append((int(rows[at]), leaf, at, t) for at, t in enumerate(texts()) if t)
        return build

    def _filled(self) -> Iterator[tuple[int, int, str]]:
        for row, leaf, position, text in heapq.merge(*self._leaves):
            self._positions.append(position)
            yield row, leaf, text

    def content(self) -> bytes:
        for cell, edits in self.changed.items():
            position = self._positions[cell - self._numbers.start]
            self._new[self.cells.columns[cell]][position] = with_edits(self.cell_text(cell), edits)
        arrow, written = self._arrow, self._arrow.BufferOutputStream()
        try:
            fields, arrays = self._build()
            self._parquet.write_table(arrow.table(arrays, schema=arrow.schema(fields)), written)
        except (arrow.ArrowException, ValueError):
            raise DataError(f"{self.name}: its columns cannot be written; save it as CSV") from None
        return bytes(written.getvalue())


def _is_text(data: bytes | None) -> bool:
    return not data or not re.search("[\0-\b\ufffd]", data.decode(errors="replace"))
