"""Write redacted documents to files that give no name away, and note in the key which those are."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.errors import UsageError, log, printable
from nerclust.formats.input_file import InputFile
from nerclust.formats.labelled import counted
from nerclust.formats.office.editable import Editable
from nerclust.io.files import StrPath, new_file, write_text
from nerclust.io.folders import FreshNames
from nerclust.io.json_text import json_line
from nerclust.redaction import key
from nerclust.redaction.files import redacted_content
from nerclust.redaction.placeholders import filled

_TELLING = ".txt", ".json", ".jsonl", ".csv", ".docx", ".xlsx", ".pdf", ".eml"
MARK = "\ufeff"
TEXTS = "text", "brat"  # the formats whose files are written as they were

_SUFFIXES = re.compile(
    r"(\.(txt|text|md|rst|tex|html?|xml|eml|log|srt|vtt))?(\.(gz|bz2|xz|zst))?$", re.I
)
_ANY_SUFFIX = re.compile(r"(\.\w{2,7})?(\.(gz|bz2|xz|zst))?$")


class Found(NamedTuple):
    """A document whose `predicted` spans are to be replaced, with its file."""

    file: InputFile
    document: Document
    hides_id: bool = False


class Outputs:
    """The files of one job, in a `folder` or else at `path`.

    They are numbered on from those of the `earlier` key, unless `cleaned` gives each part of a path
    its new name. `note` gets each record for the key.
    """

    def __init__(
        self,
        path: StrPath,
        folder: Path | None,
        earlier: Sequence[Document],
        cleaned: Callable[[str], str] | None,
        note: Callable[[Document], object] | None,
    ) -> None:
        self._path, self._folder, self._cleaned, self._note = path, folder, cleaned, note
        names = (
            str(one.extra.get(n)) for one in earlier for n in (key.REDACTED_AS, key.REDACTED_IN)
        )
        numbers = (re.fullmatch(r"(?:\[ID-)?(\d{1,12})(?:\]|\..*)", name) for name in names)
        self._numbers = count(1 + max((int(number[1]) for number in numbers if number), default=0))
        self._names = FreshNames()

    def write(self, file: InputFile, found: Iterable[Found]) -> None:
        """Write a file of the same kind, but records as JSON Lines."""
        name = self._new_name(file) if self._folder else Path(self._path).name
        path = self._folder / name if self._folder else self._path
        if file.opened:
            self._write_edited(path, name, file, file.opened, iter(found))
        elif file.format in TEXTS:
            encoding, marks = file.stored_as
            notes = {key.REDACTED_AS: name, key.ENCODING: encoding, key.MARKS: marks}
            texts = (self._noted(replace(one.document, id=file.id), notes) for one in found)
            write_text(path, chain([MARK * marks], texts), encoding)
        else:
            write_text(path, self._lines(found, {key.REDACTED_IN: name, key.READ_FROM: file.id}))
        if self._folder and not self._note:
            log.info(printable(f"{file.name} became {Path(self._path, name)}"))

    def _write_edited(
        self, path: StrPath, name: str, file: InputFile, opened: Editable, found: Iterator[Found]
    ) -> None:
        suffix = Path(name).suffix.lower()
        if suffix in _TELLING and suffix not in (opened.suffix, Path(file.id).suffix.lower()):
            raise UsageError(f"{file.name} is written as {opened.suffix}, and not as {suffix}")
        document, file.opened = next(found).document, None
        content = redacted_content(file, opened, document)
        self._noted(
            document, {key.REDACTED_AS: name, key.EDITED: True, key.ENCODING: file.options.encoding}
        )
        next(found, None)  # If it was the last, this finishes the key.
        with new_file(path) as output:
            output.write(content)
        if left_out := counted(opened.left_out):
            log.warning(f"{file.name}: left out, as they cannot be checked: {left_out}")

    def _new_name(self, file: InputFile) -> str:
        known = (_SUFFIXES if file.format in TEXTS else _ANY_SUFFIX).search(file.id)
        assert known
        stem, suffix = file.id[: known.start()], known[0]
        if file.format not in TEXTS:
            suffix = file.opened.suffix if file.opened else f".jsonl{known[2] or ''}"
        if self._cleaned:
            return self._names.fresh(
                "/".join(map(self._cleaned, PurePosixPath(stem).parts)), suffix
            )
        return f"{next(self._numbers):04}{suffix or '.txt'}"

    def _lines(self, found: Iterable[Found], notes: dict[str, object]) -> Iterator[str]:
        for _, document, hides_id in found:
            id = f"[ID-{next(self._numbers)}]" if hides_id else document.id
            text = self._noted(document, notes | ({key.REDACTED_AS: id} if hides_id else {}))
            yield json_line({"id": id, "text": text})

    def _noted(self, document: Document, notes: dict[str, object]) -> str:
        if self._note:
            theirs = {
                name: value for name, value in document.extra.items() if name not in key.NOTES
            }
            self._note(replace(document, extra=theirs | notes, relations=(), unlabelled=()))
        return filled(document)
