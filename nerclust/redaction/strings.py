"""Redact and restore one string, as around a call to a language model."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

from nerclust.documents.document import Document
from nerclust.errors import UsageError, kind_of
from nerclust.io.files import StrPath, StrPaths, is_path
from nerclust.redaction.key import LINKED, first_meanings, read_key
from nerclust.redaction.placeholders import Placeholders, filled
from nerclust.redaction.redactor import Redactor
from nerclust.redaction.restorer import Restorer
from nerclust.taggers.contacts import Contacts
from nerclust.tagging.opening import AnyTagger, open_tagger


class Redacted(NamedTuple):
    """A text with placeholders, and the key that restores it."""

    text: str
    key: list[Document]

    def __repr__(self) -> str:
        return f"Redacted({self.text!r})"  # A log must not get the original.


def redact_text(
    run: AnyTagger,
    text: str,
    *,
    key: Sequence[Document] = (),
    rules: StrPaths = (),
    threshold: float | None = None,
    types: Collection[str] = (),
    language: str | None = None,
) -> Redacted:
    """Replace the entities in a string by placeholders. Some will be missed.

    Args:
        run: Any tagger, as for `open_tagger`. For many texts, open it once.
        text: The text.
        key: The key of earlier texts, whose placeholders are to hold in this one too.
        rules: As for `redact`.
        threshold: As for `redact`.
        types: As for `redact`.
        language: As for `redact`.

    >>> text, key = redact_text(run, "Er wohnt in Hamburg.", threshold=0.5)
    >>> text, restore_text(key, "Grüße nach loc_1!")
    ('Er wohnt in [LOC-1].', 'Grüße nach Hamburg!')
    """
    tagger = open_tagger(run, rules=rules, threshold=threshold)
    request = tagger.request_for(types, (), Contacts.types)._replace(language=language)
    (found,) = Redactor(tagger, request)([Document(text)])
    done = Placeholders([found], first_meanings(key)).assigned(found)
    record = Document(text, done.entities, id=len(key) + 1, extra={LINKED: True})
    return Redacted(filled(done), [*key, record])


def restore_text(key: Sequence[Document] | StrPath, text: str, id: str | None = None) -> str:
    """Put the names back into a string. An unknown or ambiguous placeholder is a `DataError`.

    Args:
        key: The key from `redact_text`, or the file of one from `redact`.
        text: A redacted text, or any other with its placeholders.
        id: As for `restore`.

    >>> restore_text(redact_text(run, "ida@example.org").key, "To: [EMAIL-1]")
    'To: ida@example.org'
    """
    if not isinstance(text, str):
        raise UsageError(f"call `restore_text(key, text)` with a string, not {kind_of(text)}")
    restorer = Restorer(read_key(key) if is_path(key) else cast(Sequence[Document], key), id)
    restored, _ = restorer.restored(text, "", "the text")
    restorer.raise_if_unsure()
    return restored
