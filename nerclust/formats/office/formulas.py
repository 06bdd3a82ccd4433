"""The strings in a workbook's formulas, and the names by which these refer to its parts."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import chain, count

from nerclust.formats.office.cells import Table, unique
from nerclust.formats.office.editable import BREAK

SHEET, DEFINED, COLUMN, STYLE = "sheet", "defined", "column", "style"  # kinds of names

_LONGEST_SHEET = 31
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"]|"")*+")"""
    r"|(?P<quoted>'(?:[^']|'')*+')(?=!)"
    r"|\#[A-Z/0_]++[!?]?|\[\d+\](?=!)|\[\#[\w ]*+\]"
    r"|(?P<sheets>(?:\[\d+\])?(?![A-Z]{1,3}\d+:)[\w.]++(?::[\w.]++)?)(?=!)"
    r"|\[@?(?P<column>(?:'.|[^\[\]'])++)\]"
    r"|\$?[A-Z]{1,3}\$?\d{1,7}(?![\w.!])|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}(?![\w.!(])|\$?\d+:\$?\d+"
    r"|(?P<number>\d++)(?![\w.])|[\d.]++(?:[Ee][-+]?\d+)?"
    r"|_xl\w\w\.|(?:TRUE|FALSE)\b|(?P<defined>[\w\\][\w.\\?]*+)(?P<call>\()?"
)
_PLACEHOLDER = r"\[([^\[\]]+)-(\d+)\]"


class Formulas:
    """Adds each string and each name to a workbook's text, and gives what has become of them.

    A sheet's name has a placeholder as `{PER-1}`, and a defined name as `_PER.1_`.
    """

    def __init__(self, table: Table, is_ours: bool) -> None:
        self._table, self._is_ours = table, is_ours
        self._taken = defaultdict[str, set[str]](set)
        self._renamed = dict[tuple[str, str], str]()

    def add_name(self, kind: str, name: str, is_in_text: bool = False) -> None:
        if name.casefold() in self._taken[kind] or name.startswith("_xl"):
            return
        self._taken[kind].add(name.casefold())
        if not is_in_text:
            self._table.add(self._shown(kind, name), partial(self.rename, kind, name))
            self._table.add(BREAK)

    def _shown(self, kind: str, name: str) -> str:
        if self._is_ours and kind == SHEET:
            return re.sub(r"\{([^{}]+-\d+)\}(?: +$)?", r"[\1]", name)
        if kind != DEFINED:
            return name
        parts = re.split(r"_([A-Z][A-Z_]*)\.(\d+)_", name) if self._is_ours else [name]
        marks = (f"[{type}-{n}]" for type, n in zip(parts[1::3], parts[2::3], strict=True))
        return "".join(words.replace("_", " ") + next(marks, "") for words in parts[::3])

    def rename(self, kind: str, old: str, new: str) -> None:
        if (kind, old.casefold()) in self._renamed:
            return
        if kind == SHEET:
            new = _sheet_name(new, self._taken[kind])
        elif kind == DEFINED:
            new = re.sub(r"[^\w.]", "_", re.sub(_PLACEHOLDER, r"_\1.\2_", new))
            is_invalid = re.match(r"[\d.]|([A-Z]{1,3}\d+|R|C)?$", new, re.I)
            new = unique(f"_{new}" if is_invalid else new, self._taken[kind], "_")
        else:
            new = unique(new, self._taken[kind])
        self._renamed[kind, old.casefold()] = new

    def name(self, kind: str, old: str) -> str:
        return self._renamed.get((kind, old.casefold()), old)

    def add(self, formula: str) -> dict[int, str] | None:
        """Add what a formula holds. If it has constants, the result gets their edits by offset."""
        edits, end, table = dict[int, str](), 0, self._table
        tokens = [token for token in _TOKEN.finditer(formula) if token.lastgroup]
        for token in tokens:
            if text := _constant(token):
                if end and formula[end : token.start()].strip() != "&":  # Joined ones read as one.
                    table.add(BREAK)
                table.copies.append((table.length, text))
                table.add(text, partial(edits.__setitem__, token.start()))
                end = token.end()
        table.add(BREAK if end else "")

        def added(kind: str, name: str) -> str:
            self.add_name(kind, name)
            return name

        for token in tokens:
            if not token["call"]:
                _with_names(token, added)
        return edits if end else None

    def written(self, formula: str, edits: dict[int, str] | None = None) -> str:
        def new(token: re.Match[str]) -> str:
            if edits and token.start() in edits:
                return '"' + edits[token.start()].replace('"', '""') + '"'
            return _with_names(token, self.name)

        return _TOKEN.sub(new, formula) if edits or self._renamed else formula


def is_constant(formula: str) -> bool:
    """Whether it refers to nothing, and so gives its result away by itself."""
    tokens = _TOKEN.finditer(formula)
    return all(t["string"] or t["call"] or re.fullmatch(r"[\d.]+", t[0]) for t in tokens)


def _constant(token: re.Match[str]) -> str:
    """A round or a short number is arithmetic, and stands for nobody."""
    if token["string"]:
        return token[0][1:-1].replace('""', '"')
    return token[0] if token["number"] and len(token[0].strip("0")) > 4 else ""


def _with_names(token: re.Match[str], new: Callable[[str, str], str]) -> str:
    if token["quoted"] or token["sheets"]:
        whole = token["sheets"] or token[0][1:-1].replace("''", "'")
        book = re.match(r"(\[\d+\])?", whole)[0]  # type: ignore[index]
        sheets = book + ":".join(new(SHEET, one) for one in whole[len(book) :].split(":"))
        if sheets == whole:
            return token[0]
        return "'" + sheets.replace("'", "''") + "'"
    if token["column"]:
        old = re.sub("'(.)", r"\1", token["column"])
        escaped = re.sub(r"[\[\]#'@]", r"'\g<0>", name := new(COLUMN, old))
        return (
            token[0]
            if name == old
            else f"{token.string[token.start() : token.start('column')]}{escaped}]"
        )
    if token["defined"]:
        return new(DEFINED, token["defined"]) + (token["call"] or "")
    return token[0]


def _sheet_name(text: str, taken: set[str]) -> str:
    """A name that Excel allows. If it is too long, the words around the placeholders give way."""
    text = re.sub(r"[\\/?*:\0-\x1f]", "_", text).replace("[", "{").replace("]", "}").strip("'")
    parts = re.split(r"(\{[^{}]*\})", text or "_")
    for filler in chain(["", " ", "  "], map(" {}".format, count(4))):
        for at in reversed(range(0, len(parts), 2)):
            if (excess := len("".join(parts) + filler) - _LONGEST_SHEET) > 0:
                parts[at] = parts[at][:-excess].rstrip("'")
        name = "".join(parts)[: _LONGEST_SHEET - len(filler)] + filler
        if name.casefold() not in taken:
            break
    return unique(name, taken)
