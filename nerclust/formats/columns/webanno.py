"""WebAnno TSV 3, which INCEpTION exports too. Only its layer of named entities is read."""

import re
from collections.abc import Iterator, Sequence

from nerclust.documents.document import Document, Span
from nerclust.errors import DataError, excerpt
from nerclust.formats.format import InputFile
from nerclust.formats.spans.offsets import tidied

_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t\d+-\d+\t")
_ANNOTATION = re.compile(r"((?:\\.|[^|\\\[])+)(?:\[(\d+)\])?")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*]|->)")


def matches(file: InputFile) -> bool:
    return is_webanno(file.head)


def is_webanno(lines: Sequence[str]) -> bool:
    return "".join(lines[:1]).lstrip('"').startswith("#FORMAT=WebAnno TSV 3")


def read(file: InputFile) -> Iterator[list[Document]]:
    """A row such as `1-3.1` is a part of the token before it, and an entity there labels it all."""
    lines, sentences = file.lines(), dict[str, list[tuple[str, str]]]()
    given = file.options.tag_column if file.options.labelled else 3
    column = max(given, 3) - 1 if given else _type_column(lines, file.name)
    file.layout, file.scheme = f"WebAnno TSV, with types in column {column + 1}", "numbered spans"
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip('"').startswith("#"):
            continue
        cells, row = line.split("\t"), _ROW.match(line)
        if not row or len(cells) <= column or not cells[2] or (row[2] and row[1] not in sentences):
            raise DataError(
                f"{file.name}:{number}: expected a row of WebAnno TSV, such as "
                f"`1-1 0-3 Ulm * LOC`; found {excerpt(line)}"
            )
        rows = sentences.setdefault(row[1], [])
        token, before = rows.pop() if row[2] else (_ESCAPE.sub(r"\1", cells[2]), "_")
        rows.append((token, f"{before}|{cells[column]}" if file.options.labelled else "_"))
    yield [_document(rows, file) for rows in sentences.values()]


def _type_column(lines: Sequence[str], name: str) -> int:
    """Each layer of spans has a column for each of its features."""
    features = [
        (layer, feature)
        for line in lines[:100]
        if line.startswith("#T_SP=")
        for layer, *names in [line.strip().split("|")]
        for feature in names or [""]
    ]
    own = [at for at, (layer, _) in enumerate(features) if layer.endswith("NamedEntity")]
    own = own or [at for at, (layer, _) in enumerate(features) if "webanno.custom" in layer]
    chosen = [at for at in own if features[at][1] == "value"] or own
    if len(chosen) != 1:
        raise DataError(f"{name}: it is not clear which layer has the entities; give --tag-column")
    return 3 + chosen[0]


def _document(rows: Sequence[tuple[str, str]], file: InputFile) -> Document:
    """The tokens of one entity share a number, as in `PER[4]`. `*` is an entity without a type."""
    document, spans = Document.from_tokens([token for token, _ in rows]), dict[object, Span]()
    for at, (_, cell) in enumerate(rows):
        for name, number in _ANNOTATION.findall(cell):
            if name.strip() not in ("_", ""):
                label = "ENTITY" if name == "*" else " ".join(_ESCAPE.sub(r"\1", name).split())
                first = spans.setdefault(
                    number or (at, name), Span(document.token_starts[at], 0, label)
                )
                spans[number or (at, name)] = first._replace(end=document.token_end(at))
    document.spans = tidied(document.text, list(spans.values()), file)
    return document
