"""Write a Word file, a table, a PDF or a mail with its placeholders, and check the result."""

from collections import Counter
from collections.abc import Sequence

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.formats.input_file import InputFile
from nerclust.formats.office.editable import Editable, Given, place_at
from nerclust.formats.office.kinds import open_file
from nerclust.redaction.placeholders import edits_of, filled
from nerclust.taggers.mentions import SURE
from nerclust.taggers.names import folded
from nerclust.taggers.rules import Rules

_LEAST_LETTERS, _LONGEST_NAME = 3, 200  # of what is looked for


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
    kept = Counter(_key(span.text) for span in names.find([filled(document)])[0])
    for span in names.find([written.text])[0]:
        kept[_key(span.text)] -= 1
        if kept[_key(span.text)] < 0:
            return place_at(written.places, span.start) if written.places else "its text"
    others = list(written.unedited())
    for (place, _), found in zip(others, names.find([text for _, text in others]), strict=True):
        if any(_key(span.text) not in kept for span in found):
            return place
    return None


def _names(texts: Sequence[str]) -> Rules:
    names = [t for t in {*texts} if _LEAST_LETTERS <= len(_key(t)) and len(t) <= _LONGEST_NAME]
    return Rules(names, ["NAME"] * len(names))


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, folded(name)))
