"""Write a folder that brat can open: the texts, their annotations and a configuration."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from unicodedata import combining, normalize

import msgspec

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.formats.records import with_ids
from nerclust.formats.spans.brat import IDS, NO_DATABASE, SPELLINGS
from nerclust.io.files import StrPath
from nerclust.io.folders import FreshNames, new_folder

# brat splits its files at every character that Python takes for the end of a line.
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_REFERENCE = re.compile(r"(?<=[ :])[TER]\d\S*")


class _Configuration:
    """Collects what annotation.conf must declare. Its names hold only `[a-zA-Z0-9_-]`."""

    def __init__(self) -> None:
        self.types = dict[str, str]()
        self.relations, self.attributes = set[str](), defaultdict[str, set[str]](set)

    def type(self, name: str) -> str:
        if name not in self.types:
            plain = _plain(name)
            while plain in self.types.values():
                plain += "_"
            self.types[name] = plain
        return self.types[name]

    def save(self, folder: Path) -> None:
        lines = ["[entities]", *sorted(self.types.values()), "[relations]"]
        lines.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
        lines += (f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in sorted(self.relations))
        lines += "[events]", "[attributes]"
        for name, values in sorted(self.attributes.items()):
            choices = f", Value:{'|'.join(sorted(values))}" if values else ""
            lines.append(f"{name}\tArg:<ENTITY>{choices}")
        _write_lines(folder / "annotation.conf", lines)
        if labels := [f"{ours} | {name}" for name, ours in self.types.items() if ours != name]:
            _write_lines(folder / "visual.conf", [SPELLINGS, "[labels]", *labels, "[drawing]"])


def save(path: StrPath, batches: Iterable[list[Document]]) -> None:
    names, configuration, sources = FreshNames(), _Configuration(), set[Path | None]()
    with new_folder(path) as folder:
        for document in chain.from_iterable(batches):
            standoff = document.original_for("brat")
            sources.add(standoff.folder if standoff else None)
            name = names.fresh(_file_name(document))
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.txt").write_bytes(document.text.encode())
            _write_lines(folder / f"{name}.ann", _lines(document, configuration))
        configuration.save(folder)
        if len(sources) == 1 and (source := sources.pop()):
            _copy_configuration(source, folder, configuration)


def _copy_configuration(source: Path, folder: Path, ours: _Configuration) -> None:
    """A project's own configuration stays, unless a type has been renamed."""
    if (theirs := source / "annotation.conf").is_file():
        words = theirs.read_bytes().decode(errors="replace").split()
        if {*ours.types.values()} <= {*words}:
            for path in source.glob("*.conf"):
                shutil.copyfile(path, folder / path.name)


def _file_name(document: Document) -> str:
    """Only a document from brat keeps its subfolder."""
    id = str(document.id).removesuffix(".txt")
    parts = id.split("/") if document.original_for("brat") else [id]
    return "/".join(re.sub(r"[^\w.-]", "_", part)[-60:].lstrip(".") or "_" for part in parts)


def _plain(name: str) -> str:
    """Spell a name with the characters that brat allows.

    >>> _plain("Work of Art"), _plain("Gebäude"), _plain("人名")
    ('Work_of_Art', 'Gebaude', 'u4ebau540d')
    """
    letters = (letter for letter in normalize("NFKD", name) if not combining(letter))
    spelled = (f"u{ord(c):x}" if c.isalpha() and not c.isascii() else c for c in letters)
    return re.sub(r"[^a-zA-Z0-9_-]", "_", "".join(spelled)) or "_"


def _lines(document: Document, configuration: _Configuration) -> Iterator[str]:
    document = with_ids(document, lambda id: re.fullmatch(r"T\S+", str(id)), IDS)
    for span in document.entities:
        fragments = _fragments(document.text, span)
        offsets = ";".join(f"{part.start()} {part.end()}" for part in fragments)
        words = " ".join(part[0] for part in fragments)
        yield f"{span.extra['id']}\t{configuration.type(span.type)} {offsets}\t{words}"
    own = list(_other_lines(document, configuration))
    if standoff := document.original_for("brat"):
        own = _still_whole(standoff.lines, {span.extra["id"] for span in document.spans})
    yield from own


def _fragments(text: str, span: Span) -> list[re.Match[str]]:
    """A span that runs over several lines has a fragment on each."""
    parts = [(0, span.end - span.start)]
    with suppress(msgspec.ValidationError, IndexError):
        given = msgspec.convert(span.extra.get("fragments"), list[tuple[int, int]])
        if (given[0][0], given[-1][1]) == parts[0]:
            parts = given
    return [line for a, b in parts for line in _LINE.finditer(text, span.start + a, span.start + b)]


def _other_lines(document: Document, configuration: _Configuration) -> Iterator[str]:
    for number, link in enumerate(document.relations, 1):
        configuration.relations.add(name := _plain(link.type or "relation"))
        yield f"R{number}\t{name} Arg1:{link.from_id} Arg2:{link.to_id}"
    attributes, links, notes = count(1), count(1), count(1)
    for span in document.entities:
        id, given = span.extra["id"], span.extra.get("attributes")
        for name, value in given.items() if isinstance(given, dict) else ():
            values = [] if value is True else [_plain(str(value))]
            configuration.attributes[_plain(name)].update(values)
            yield " ".join([f"A{next(attributes)}\t{_plain(name)}", id, *values])
        if entry := "_".join(str(span.extra.get("kb_id") or "").split()):
            database = "" if ":" in entry else NO_DATABASE
            yield f"N{next(links)}\tReference {id} {database}{entry}\t{' '.join(span.text.split())}"
        if note := " ".join(str(span.extra.get("note") or "").split()):
            yield f"#{next(notes)}\tAnnotatorNotes {id}\t{note}"


def _still_whole(lines: Sequence[str], entities: set[str]) -> list[str]:
    """Leave out each line that refers to something which `--types` has left out."""
    while True:
        known = entities | {line.split()[0] for line in lines}
        kept = [line for line in lines if known.issuperset(_references(line))]
        if len(kept) == len(lines):
            return kept
        lines = kept


def _references(line: str) -> list[str]:
    """They stand after the line's own ID, and before its text."""
    return _REFERENCE.findall(line.split(None, 1)[-1].partition("\t")[0])


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(errors="replace"))
