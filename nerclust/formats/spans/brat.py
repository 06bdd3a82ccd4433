"""Read brat's standoff format: `NAME.txt` has a document's text, and `NAME.ann` its spans."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from nerclust.documents.document import Document, Original
from nerclust.documents.span import Relation, Span
from nerclust.errors import DataError, excerpt
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import forget_plain_ids
from nerclust.formats.spans.offsets import settled
from nerclust.io.files import read_chunks, read_lines

SPAN_KEYS = "id", "kb_id", "attributes", "note", "fragments"
IDS = "T{}"
NO_DATABASE = "KB:"  # brat's links name a database, so this stands before one that has none.
SPELLINGS = "# Each type, and its spelling outside brat"  # the first line of our visual.conf

_OFFSETS = r"\d{1,18}[ \t]\d{1,18}"
_ENTITY = re.compile(
    rf"(T\S+)\s+([^\t ]+|[^\t]+?(?=\t))\s({_OFFSETS}(?:;{_OFFSETS})*)(?:\s(.*))?", re.S
)
_RELATION = re.compile(r"(R\S*)\s+(\S+) \S+:(T\S+) \S+:(T\S+)\s*")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) (T\S+)(?: (\S+))?\s*")
_LINK = re.compile(r"N\S*\s+\S+ (T\S+) (\S+)(?:\s.*)?")
_NOTE = re.compile(r"#\S*\s+\S+ (T\S+)\t(.*)")
_OTHER = re.compile(r"([REAMN#]\S*|\*)\s")  # relations, events, attributes and notes


class Standoff(NamedTuple):
    """The lines of an .ann file that are no entities, and the folder with its configuration."""

    lines: list[str]
    folder: Path


def matches(file: InputFile) -> bool:
    path = Path(file.path)
    is_text = path.suffix == ".txt" and (file.options.labelled or file.options.keeps_spans)
    return path.suffix == ".ann" or (is_text and path.with_suffix(".ann").is_file())


def read(file: InputFile) -> Iterator[list[Document]]:
    file.layout, file.scheme, path = "brat", "character spans", Path(file.path)
    text = "".join(read_chunks(path.with_suffix(".txt"), file.options.encoding, unchanged=True))
    document = Document(text, id=file.id.removesuffix(Path(file.id).suffix))
    if not file.options.labelled:
        yield [document]
        return
    notes, others, first_line = InputFile(path.with_suffix(".ann"), file.options), [], 0
    spelling = _spellings(path.parent)
    for number, line in _whole_lines(notes.lines(), text):
        if match := _ENTITY.fullmatch(line):
            span = _span(match, text)
            document.spans.append(replace(span, type=spelling.get(span.type, span.type)))
            first_line = first_line or number
        elif _OTHER.match(line):
            others.append(line)
        else:
            raise DataError(
                f"{notes.name}:{number}: expected `T1 TAB type start end TAB text`; "
                f"found {excerpt(line)}"
            )
    parts = {"events and other annotations": _take_keys(document, others)}
    document.original = Original(["brat"], Standoff(others, path.parent), parts)
    if not others:
        forget_plain_ids(document, IDS)
    gapped = sum("fragments" in span.extra for span in document.spans)
    file.repairs["discontinuous spans, which take in their gaps"] += gapped
    documents = settled([(first_line, document)], notes)
    file.repairs += notes.repairs
    yield documents


def _whole_lines(lines: Sequence[str], text: str) -> list[tuple[int, str]]:
    """Number the lines, and join an entity's to those in which the words of its span go on."""
    whole, letters = list[tuple[int, str]](), "".join(text.split())
    for number, line in enumerate(lines, 1):
        if whole and (entity := _ENTITY.fullmatch(whole[-1][1])) and line.strip():
            span = _span(entity, text)
            is_short = len(span.text) < span.end - span.start
            if is_short and "".join(f"{span.text}{line}".split()) in letters:
                whole[-1] = whole[-1][0], f"{whole[-1][1]}\n{line}"
                continue
        if line.strip():
            whole.append((number, line))
    return whole


def _span(match: re.Match[str], text: str) -> Span:
    """A span with words in its gaps lists its `fragments`, counted from its own start."""
    edges = [int(edge) for edge in re.split(r"[ \t;]", match[3])]
    start, fragments = min(edges), sorted(zip(edges[::2], edges[1::2], strict=True))
    extra: dict[str, Any] = {"id": match[1]}
    if any(text[end:later].strip() for (_, end), (later, _) in pairwise(fragments)):
        extra["fragments"] = [[first - start, last - start] for first, last in fragments]
    return Span(start, max(edges), match[2], match[4] or "", extra=extra)


def _take_keys(document: Document, lines: Sequence[str]) -> int:
    """Give spans their attributes, links, notes and relations. Return how many lines are left."""
    keys = {span.extra["id"]: dict(span.extra) for span in document.spans}
    relations, left = [], 0
    for line in lines:
        if (match := _RELATION.fullmatch(line)) and {match[3], match[4]} <= keys.keys():
            relations.append(Relation(match[3], match[4], match[2], {"id": match[1]}))
        elif (match := _ATTRIBUTE.fullmatch(line)) and match[2] in keys:
            keys[match[2]].setdefault("attributes", {})[match[1]] = match[3] or True
        elif (match := _LINK.fullmatch(line)) and _lacks(keys, match[1], "kb_id"):
            keys[match[1]]["kb_id"] = match[2].removeprefix(NO_DATABASE)
        elif (match := _NOTE.fullmatch(line)) and _lacks(keys, match[1], "note"):
            keys[match[1]]["note"] = match[2]
        else:
            left += 1
    document.spans = [
        replace(span, extra={**keys[span.extra["id"]], **span.extra}) for span in document.spans
    ]
    document.relations = relations
    return left


def _lacks(keys: Mapping[str, Mapping[str, Any]], id: str, key: str) -> bool:
    return id in keys and key not in keys[id]


def _spellings(folder: Path) -> dict[str, str]:
    """The types that we had to spell otherwise for brat."""
    path = folder / "visual.conf"
    if not path.is_file() or not path.read_bytes().startswith(SPELLINGS.encode()):
        return {}
    return dict(line.split(" | ", 1) for line in read_lines(path) if " | " in line)
