"""WebAnno TSV 3, which INCEpTION exports too. Only its layer of named entities is read."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.errors import DataError, excerpt
from nerclust.formats.input_file import InputFile
from nerclust.formats.repairs import trimmed_spans

_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t")
_ANNOTATION = re.compile(r"((?:\\.|[^|\\\[])+)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*]|->)")
_FIRST_LAYER_COLUMN = 3


def matches(file: InputFile) -> bool:
    return is_webanno(file.head)


def is_webanno(lines: Sequence[str]) -> bool:
    return "".join(lines[:1]).lstrip('"').startswith("#FORMAT=WebAnno TSV 3")


def read(file: InputFile) -> Iterator[list[Document]]:
    """Each header begins a document, so that files may be joined."""
    lines = file.lines()
    file.layout, file.scheme = "WebAnno TSV", "numbered spans"
    starts = [at for at, line in enumerate(lines) if not at or is_webanno([line])]
    documents = [_document(lines[a:b], a + 1, file) for a, b in pairwise([*starts, len(lines)])]
    if len(documents) == 1:
        documents[0].id = file.id
    yield documents


class _Text:
    """Puts the text together from the rows, which count their offsets in UTF-16 units."""

    def __init__(self) -> None:
        self.pieces, self.starts, self.ends = list[str](), list[int](), list[int]()
        self.sentence_starts = list[int]()
        self._sentence, self._units = "", (0, 0)

    def add_token(self, token: str, sentence: str, units: tuple[int, int]) -> tuple[int, int]:
        gap = "" if not self.pieces or units[0] == self._units[1] else " "
        if sentence != self._sentence:
            gap = "\n" if self.pieces else ""
            self.sentence_starts.append(len(self.starts))
        self.starts.append((self.ends[-1] if self.ends else 0) + len(gap))
        self.ends.append(self.starts[-1] + len(token))
        self.pieces += gap, token
        self._sentence, self._units = sentence, units
        return self.starts[-1], self.ends[-1]

    def part_of_token(self, units: tuple[int, int]) -> tuple[int, int]:
        """A row such as `1-3.1` is a part of the token before it."""
        token = self.pieces[-1].encode("utf-16-le")
        start, end = (
            self.starts[-1]
            + len(token[: 2 * max(unit - self._units[0], 0)].decode("utf-16-le", "ignore"))
            for unit in units
        )
        return start, max(start, end)


def _document(lines: Sequence[str], first_line: int, file: InputFile) -> Document:
    """The tokens of one entity share a number, as in `PER[4]`."""
    column, text = _type_column(lines, file), _Text()
    entities: dict[object, tuple[int, int, str]] = {}
    for number, line in enumerate(lines, first_line):
        if not line.strip() or line.lstrip('"').startswith("#"):
            continue
        cells, row = line.split("\t"), _ROW.match(line)
        if not row or len(cells) <= (column or 2) or not (text.pieces if row[2] else cells[2]):
            raise DataError(
                f"{file.name}:{number}: expected a row of WebAnno TSV, such as "
                f"`1-1 0-3 Ulm * LOC`; found {excerpt(line)}"
            )
        if file.options.labelled and "\0" in cells[2]:
            raise DataError(f"{file.name}:{number}: a token holds the character NUL; remove it")
        units = int(row[3]), int(row[4])
        if row[2]:
            start, end = text.part_of_token(units)
        else:
            start, end = text.add_token(_ESCAPE.sub(r"\1", cells[2]), row[1], units)
        for name, id in _ANNOTATION.findall(cells[column]) if column else ():
            if name.strip() not in ("_", ""):
                key = id or (number, name)
                first, last, _ = entities.get(key, (start, end, ""))
                entities[key] = min(first, start), max(last, end), _type(name)
    document = Document(
        "".join(text.pieces),
        token_starts=text.starts,
        token_ends=text.ends,
        sentence_ends=[*text.sentence_starts[1:], len(text.starts)] if text.starts else [],
        offset=None,
    )
    spans = [Span(*entity) for entity in entities.values()]
    document.spans = trimmed_spans(document.text, spans, file, first_line)
    return document.fitted(document.spans)


def _type(name: str) -> str:
    """`*` is an entity without a type."""
    return "ENTITY" if name == "*" else " ".join(_ESCAPE.sub(r"\1", name).split())


def _type_column(lines: Sequence[str], file: InputFile) -> int | None:
    """Each layer of spans has a column for each of its features. A layer that is empty has none."""
    declared = [line.strip().split("|") for line in lines[:100] if line.startswith("#T_")]
    features = [
        (layer, feature)
        for layer, *names in declared
        for feature in names or [""]
        if layer.startswith("#T_SP=")
    ]
    if not (file.options.labelled and features):
        return None
    own = [at for at, (layer, _) in enumerate(features) if layer.endswith("NamedEntity")]
    own = own or [at for at, (layer, _) in enumerate(features) if "webanno.custom" in layer]
    chosen = [at for at in own if features[at][1] == "value"] or own
    if file.options.tag_column:
        column = max(file.options.tag_column - 1, _FIRST_LAYER_COLUMN)
    elif len(chosen) > 1:
        raise DataError(
            f"{file.name}: it is not clear which layer has the entities; give --tag-column"
        )
    elif chosen:
        column = _FIRST_LAYER_COLUMN + chosen[0]
    else:
        return None
    file.layout = f"WebAnno TSV, with types in column {column + 1}"
    file.unread["other columns"] += sum(max(len(layer) - 1, 1) for layer in declared) - 1
    return column
