"""What tables of all kinds share: cells that cost a few bytes each, and columns that go whole."""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import StringIO
from itertools import groupby, islice
from typing import Any

from nerclust.documents.span import Span, flattened, in_order
from nerclust.errors import DataError
from nerclust.formats.office.editable import BREAK, Edit, Editable

MAX_CELLS, MAX_TEXT = 20_000_000, 500_000_000  # and characters

_COVERED = 0.75  # A cell counts as replaced if this share of its letters and digits is.
_TITLE_ROWS = 10  # at most, above a header


class Places(Sequence[tuple[int, str]]):
    """Where each cell or other part begins in the text. Row 0 stands for a part that is no cell."""

    def __init__(self) -> None:
        self.starts, self.ends, self.rows, self.columns = (array("i") for _ in range(4))
        self.names = list[str]()

    def add(self, start: int, end: int, name: str, row: int = 0, column: int = 0) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.rows.append(row)
        self.columns.append(column)
        self.names.append(name)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, number: Any) -> Any:
        name, row = self.names[number], self.rows[number]
        return self.starts[number], cell_name(name, row, self.columns[number]) if row else name


class Table(Editable):
    """A file with cells, which are known by their numbers among the `cells`.

    Attributes:
        copies: The start and text of each piece that may repeat a cell, and so must share its fate.
        changed: The edits within each cell that has some.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.cells, self.copies = name, Places(), list[tuple[int, str]]()
        self.places = self.cells  # type: ignore[assignment]  # A list would fill the memory.
        self.changed, self._bodies = dict[int, list[Edit]](), list[range]()

    def begin(self, place: str) -> None:
        self.cells.add(self.length, self.length, place)

    def add_cells(
        self, sheet: str, cells: Iterable[tuple[int, int, str]], has_header: bool = True
    ) -> range:
        """Add a sheet's cells, each as its row, column and text, and give their numbers."""
        first, start, texts = len(self.cells), self.length, StringIO(newline="")
        for row, column, text in cells:
            if start + len(text) > MAX_TEXT or len(self.cells) > MAX_CELLS:
                raise too_large(self.name)
            self.cells.add(start, start + len(text), sheet, row, column)
            start += texts.write(text + BREAK)
        self.add(texts.getvalue())
        numbers = range(first, len(self.cells))
        rows = islice(groupby(numbers, self.cells.rows.__getitem__), _TITLE_ROWS)
        widths = [len(list(row)) for _, row in rows]
        header = next((at for at, width in enumerate(widths) if 2 * width > max(widths)), 0)
        self._bodies.append(numbers[sum(widths[: header + 1]) :] if has_header else numbers)
        return numbers

    def cell_text(self, cell: int) -> str:
        return self.text[self.cells.starts[cell] : self.cells.ends[cell]]

    def widened(self, spans: list[Span]) -> list[Span]:
        """With all of each column that is mostly replaced, and with the copies of the cells."""
        of_cell, others = defaultdict[int, list[Span]](list), list[Span]()
        for span in spans:
            if parts := list(self._within_cells(span.start, span.end)):
                for cell, start, end in parts:
                    is_all = (start, end) == (span.start, span.end)
                    of_cell[cell].append(span if is_all else self._moved(span, start, end))
            else:
                others.append(span)
        for body in self._bodies:
            columns = defaultdict[int, "array[int]"](lambda: array("i"))
            for cell in body:
                columns[self.cells.columns[cell]].append(cell)
            for column in columns.values():
                self._widen(column, of_cell)
        found = [*others, *(span for own in of_cell.values() for span in own)]
        return self._with_copies(found, of_cell)

    def _widen(self, column: Sequence[int], of_cell: dict[int, list[Span]]) -> None:
        covered = {cell: self._share(cell, of_cell[cell]) for cell in column if cell in of_cell}
        types = Counter(of_cell[c][0].type for c, share in covered.items() if share >= _COVERED)
        if types.total() < 2:
            return
        filled = [cell for cell in column if any(map(str.isalnum, self.cell_text(cell)))]
        if 2 * types.total() > len(filled):
            type = types.most_common(1)[0][0]
            for cell in filled:
                if covered.get(cell, 0) < 1:
                    text = self.cell_text(cell)
                    start = self.cells.ends[cell] - len(text.lstrip())
                    of_cell[cell] = [Span(start, start + len(text.strip()), type, text.strip())]

    def _share(self, cell: int, spans: Sequence[Span]) -> float:
        replaced = "".join(self.text[span.start : span.end] for span in spans)
        return sum(map(str.isalnum, replaced)) / (sum(map(str.isalnum, self.cell_text(cell))) or 1)

    def _with_copies(self, spans: list[Span], of_cell: dict[int, list[Span]]) -> list[Span]:
        wanted = {text for _, text in self.copies}
        cell_with = {text: cell for cell in of_cell if (text := self.cell_text(cell)) in wanted}
        added = [
            span.shifted(start - self.cells.starts[cell_with[text]])
            for start, text in self.copies
            if text in cell_with
            for span in of_cell[cell_with[text]]
        ]
        return flattened(in_order([*spans, *added]))

    def _moved(self, span: Span, start: int, end: int) -> Span:
        return replace(span, start=start, end=end, text=self.text[start:end])

    def _within_cells(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Each cell that a stretch of the text reaches, with the stretch's start and end in it."""
        starts, ends = self.cells.starts, self.cells.ends
        cell = max(bisect_right(starts, start) - 1, 0)
        while cell < len(starts) and starts[cell] < end:
            if self.cells.rows[cell] and max(start, starts[cell]) < min(end, ends[cell]):
                yield cell, max(start, starts[cell]), min(end, ends[cell])
            cell += 1

    def edited(self, edits: Sequence[Edit]) -> bytes:
        for start, end, text in edits:
            for cell, first, last in self._within_cells(start, end):
                offset = self.cells.starts[cell]
                self.changed.setdefault(cell, []).append(Edit(first - offset, last - offset, text))
        return super().edited(edits)


def cell_name(sheet: str, row: int, column: int) -> str:
    """Rows and columns count from 1.

    >>> cell_name("Cases", 2, 28), cell_name("", 2, 1)
    ('Cases!AB2', 'cell A2')
    """
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{sheet}!{letters}{row}" if sheet else f"cell {letters}{row}"


def unique(name: str, taken: set[str], filler: str = " ") -> str:
    """The name, filled up until no other has it in any case. It is then `taken`."""
    while name.casefold() in taken:
        name += filler
    taken.add(name.casefold())
    return name


def too_large(name: str) -> DataError:
    return DataError(f"{name}: has over {MAX_CELLS:,} cells or {MAX_TEXT:,} characters; split it")
