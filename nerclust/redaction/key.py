"""The key of a redaction: the original documents, with their placeholders and where they went."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.errors import DataError
from nerclust.formats.records import MALFORMED
from nerclust.formats.spans import native
from nerclust.io.atomic import locked
from nerclust.io.files import StrPath, is_stream, new_file, read_bytes, read_chunks
from nerclust.redaction.placeholders import PLACEHOLDER, with_titles
from nerclust.taggers.person import TITLES, as_read
from nerclust.taggers.spellings import DENSE, bases, plain

# The keys that a record has beside those of the `spans` format, and beside the user's.
REDACTED_AS = "redacted_as"  # a text's new file, or a record's new ID
REDACTED_IN, READ_FROM = "redacted_in", "read_from"  # a record's new file, and its old one
ENCODING, MARKS = "file_encoding", "byte_order_marks"  # of a text's file
EDITED = "file_was_edited"  # It is no plain text, so its record does not hold all of it.
LINKED = "linked_placeholders"  # They mean what they first meant in the key.
NOTES = REDACTED_AS, REDACTED_IN, READ_FROM, ENCODING, MARKS, EDITED, LINKED

Meanings = dict[str, list[Span]]  # for each placeholder, all mentions of what it stands for


def read_key(path: StrPath) -> list[Document]:
    """The records of a key. Their texts and spans are taken exactly as they were written."""
    records = []
    for number, line in enumerate("".join(read_chunks(path, any_length=True)).split("\n"), 1):
        try:
            if line.strip():
                records.append(_checked(native.from_record(json.loads(line), labelled=True)))
        except (*MALFORMED, RecursionError):
            raise DataError(
                f"{path}:{number}: is no record of a key, which `redact --key` writes"
            ) from None
    return records


def _checked(record: Document) -> Document:
    """The record with the text of each span, all of which must have a placeholder."""
    done, spans = 0, sorted(record.spans, key=lambda span: span.start)
    for span in spans:
        if not (done <= span.start <= span.end <= len(record.text) and span.extra[PLACEHOLDER]):
            raise ValueError
        done = span.end
    return replace(record, spans=spans)


def existing_key(path: StrPath | None) -> list[Document]:
    return read_key(path) if path and not is_stream(path) and Path(path).exists() else []


@contextmanager
def extended_key(path: StrPath, expected: int | None) -> Iterator[IO[bytes]]:
    """Yield a file for new records, which join those of the key once the block has succeeded.

    If the key must still have the `expected` number of records, another job may not add any.
    """
    with tempfile.TemporaryFile() as added:
        yield added
        added.seek(0)
        with locked(Path(path).resolve().parent), new_file(path, private=True, durable=True) as key:
            if expected is not None and len(existing_key(path)) != expected:
                raise DataError(f"{path}: another job has just added to it; start this one again")
            if not is_stream(path) and Path(path).exists():
                earlier = read_bytes(path, str(path))
                key.write(earlier if earlier[-1:] in b"\n" else earlier + b"\n")
            shutil.copyfileobj(added, key)


def meanings_in(key: Sequence[Document]) -> list[Meanings]:
    """What each record's placeholders stand for. Linked records share the lists of mentions."""
    firsts, meanings = Meanings(), []
    for record in key:
        own = Meanings()
        for span in record.entities:
            placeholder = span.extra[PLACEHOLDER]
            if record.extra.get(LINKED) or placeholder not in firsts:
                own[placeholder] = firsts.setdefault(placeholder, [])
            own.setdefault(placeholder, []).append(span)
        meanings.append(own)
    return meanings


def first_meanings(key: Sequence[Document]) -> list[Span]:
    """The mentions that a linked job goes on from."""
    firsts = Meanings()
    titled = [r.with_predicted([with_titles(r.text, s) for s in r.entities]) for r in key]
    for meanings in reversed(meanings_in(titled)):
        firsts |= meanings
    return [span for mentions in firsts.values() for span in mentions]


def fullest(mentions: Iterable[Span]) -> str:
    """The spelling that has the most words, and is otherwise the plainest and the commonest.

    >>> names = "BERG", "Berg, Ida", "I. Berg", "Ida\\nBerg", "Bergs"
    >>> fullest(Span(0, 0, "PER", name) for name in names)
    'Ida Berg'
    """
    counts = Counter(" ".join(as_read(span.text).split()) for span in mentions)
    keys = {name: [key for key in map(plain, name.split()) if key not in TITLES] for name in counts}
    known = {key for of_name in keys.values() for key in of_name}

    def fullness(name: str) -> tuple[int, ...]:
        words = sum(len(key) > 1 for key in keys[name])
        endings = sum(not known.isdisjoint(bases(key)) for key in keys[name])
        is_cased, accents = not (name.isupper() or name.islower()), not name.isascii()
        plainness = -endings, is_cased, "," not in name
        letters = len("".join(keys[name])) if DENSE.match(name) else 0
        return words, *plainness, len(keys[name]), letters, accents, counts[name], -len(name)

    return max(counts, key=fullness)
