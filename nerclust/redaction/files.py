"""Write a Word file, a table, a PDF or a mail with its placeholders, and check the result."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.formats.input_file import InputFile
from nerclust.formats.office.editable import Editable, Given, blocks_of, place_at
from nerclust.formats.office.kinds import open_file
from nerclust.redaction.placeholders import edits_of, filled
from nerclust.taggers.mentions import SURE
from nerclust.taggers.names import name_key
from nerclust.taggers.rules import Rules

_LEAST_LETTERS, _LONGEST_NAME = 3, 200  # of what is looked for
_BLOCK = 1_000_000  # characters


def redacted_content(file: InputFile, opened: Editable, document: Document) -> bytes:
    """The new file. It is read back, and refused if it still has a name that had to go."""
    content = opened.edited(edits_of(document))
    written = open_file(Given(content, file.name, True, file.options.encoding, is_ours=True))
    if not written:
        raise DataError(f"{file.name}: could not be read back after its redaction")
    if place := _leak(document, written):
        raise DataError(f"{file.name}: a name would be left in {place}, so nothing is written")
    return content


def _leak(document: Document, written: Editable) -> str | None:
    """The place of a replaced name that the file has more often than its text should."""
    sure = [span.text for span in document.entities if (span.confidence or 0) >= SURE]
    names = _names(sure)
    kept = Counter(name for _, name in _found(names, filled(document)))
    for start, name in _found(names, written.text):
        kept[name] -= 1
        if kept[name] < 0:
            return place_at(written.places, start) if written.places else "its text"
    others = list(written.unedited())
    for (place, _), found in zip(others, names.find([text for _, text in others]), strict=True):
        if any(name_key(span.text) not in kept for span in found):
            return place
    return None


def _found(names: Rules, text: str) -> Iterator[tuple[int, str]]:
    """Where each name begins. A large table is searched in blocks, to spare memory."""
    for start, block in blocks_of(text, _BLOCK):
        yield from ((start + span.start, name_key(span.text)) for span in names.find([block])[0])


def _names(texts: Sequence[str]) -> Rules:
    names = [t for t in {*texts} if len(name_key(t)) >= _LEAST_LETTERS and len(t) <= _LONGEST_NAME]
    return Rules(names, ["NAME"] * len(names))
