"""brat's standoff format: `NAME.txt` has a document's text, and `NAME.ann` its spans."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError, excerpt, log
from nerclust.formats.format import InputFile
from nerclust.formats.spans.offsets import RawDocument, RawSpan, set_spans
from nerclust.io.atomic import replace_atomically, temporary_beside
from nerclust.io.files import StrPath, is_stream, read_chunks

_ENTITY = re.compile(r"T\S+\s+(\S+) (\d{1,18} \d{1,18}(?:;\d{1,18} \d{1,18})*)(?:\s(.*))?")
_OTHER = re.compile(r"([REAMN#]\S*|\*)\s")  # relations, events, attributes and notes
_LINE = re.compile(r"[^\r\n]+")


def matches(file: InputFile) -> bool:
    path = Path(file.path)
    is_text = path.suffix == ".txt" and file.options.labelled
    return path.suffix == ".ann" or (is_text and path.with_suffix(".ann").is_file())


def read(file: InputFile) -> Iterator[list[Document]]:
    file.layout, file.scheme, encoding = "brat", "character spans", file.options.encoding
    text = "".join(read_chunks(Path(file.path).with_suffix(".txt"), encoding))
    notes = InputFile(Path(file.path).with_suffix(".ann"), file.options)
    spans, first_line = [], 0
    for number, line in enumerate(notes.lines() if file.options.labelled else (), 1):
        if match := _ENTITY.fullmatch(line):
            edges = [int(edge) for edge in re.split("[ ;]", match[2])]
            spans.append(RawSpan(min(edges), max(edges), match[1], None, match[3], len(edges) > 2))
            gaps = "".join(text[a:b] for a, b in zip(edges[1::2], edges[2::2], strict=False))
            file.repairs["discontinuous spans, joined with their gaps"] += bool(gaps.strip())
            first_line = first_line or number
        elif line.strip() and not _OTHER.match(line):
            raise DataError(
                f"{notes.name}:{number}: expected `T1 TAB type start end TAB text`; "
                f"found {excerpt(line)}"
            )
    document = Document(text, id=file.id.removesuffix(Path(file.id).suffix))
    documents = set_spans([RawDocument(document, spans, first_line)], notes)
    file.repairs += notes.repairs
    yield documents


def save(path: StrPath, batches: Iterable[list[Document]]) -> None:
    """The folder must be new, as an old one may hold somebody's annotations."""
    target = Path(path).resolve()
    if is_stream(path):
        raise UsageError("--format brat writes a folder; name it with -o")
    if target.is_file() or (target.exists() and any(target.iterdir())):
        raise DataError(f"{path}: exists and is not an empty folder; choose another output")
    types = set[str]()
    with temporary_beside(target, folder=True) as folder:
        for document in chain.from_iterable(batches):
            name = re.sub(r"[^\w.-]", "_", str(document.id).removesuffix(".txt"))[-60:].lstrip(".")
            names = (f"{name or '_'}{f'-{n}' * (n > 1)}" for n in count(1))
            name = next(each for each in names if not (folder / f"{each}.txt").exists())
            (folder / f"{name}.txt").write_bytes(document.text.encode())
            (folder / f"{name}.ann").write_bytes("".join(_lines(document)).encode())
            types.update(span.type for span in document.spans)
        listed = "".join(f"{_one_word(name)}\n" for name in sorted(types))
        settings = f"[entities]\n{listed}[relations]\n[events]\n[attributes]\n"
        (folder / "annotation.conf").write_bytes(settings.encode())
        replace_atomically(folder, target)
    if any(" " in name for name in types):
        log.warning(f"{path}: brat's types cannot hold spaces, so these became underscores")


def _lines(document: Document) -> Iterator[str]:
    """A span that runs over several lines has a fragment on each."""
    for number, (start, end, name, _) in enumerate(document.spans, 1):
        fragments = list(_LINE.finditer(document.text, start, end))
        offsets = ";".join(f"{each.start()} {each.end()}" for each in fragments)
        yield f"T{number}\t{_one_word(name)} {offsets}\t{' '.join(each[0] for each in fragments)}\n"


def _one_word(name: str) -> str:
    return name.replace(" ", "_")
