"""Keep what was replaced out of the IDs of documents and the names of files."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import regex

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.redaction import encoded
from nerclust.redaction.redactor import Redactor, united
from nerclust.taggers.person import as_read
from nerclust.taggers.spellings import DENSE, plain, spellings

_PIECE = regex.compile(
    r"\p{Lu}\p{M}*[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|[\p{L}\p{M}--\p{Lu}]+|\d+", regex.V1
)
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
# A word counts as a piece of a name from the first length on, and inside a piece from the second.
_LEAST_WORD, _LEAST_PART, _LEAST_DIGITS, _LONGEST = 2, 4, 4, 40


class Secrets:
    """The words and numbers that were replaced in some documents."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._types: dict[str, str] = {}
        for span in chain.from_iterable(document.entities for document in documents):
            if span.type in encoded.TYPES:
                continue
            text = as_read(span.text)
            words = [w for w in _LETTERS.findall(text) if len(w) >= _LEAST_WORD]
            words = [w for w in words if len(w) >= _LEAST_PART or not w.islower() or w == text]
            digits = re.sub(r"\D", "", text)
            numbers = [*re.findall(r"\d+", text), digits, digits.lstrip("0")]
            numbers = [number for number in numbers if len(number) >= _LEAST_DIGITS]
            for secret in *words, *numbers, text:
                self._types |= dict.fromkeys(spellings(secret), span.type)

    def find(self, name: str) -> list[Span]:
        """The runs of pieces of a name that are a secret, and the words that hold one.

        >>> secrets = Secrets([Document("Jörg Maaß, 4711/20", [(0, 9, "PER"), (11, 18, "ID")])])
        >>> [span.text for span in secrets.find("BriefJoerg_jmaass_4711-20_47")]
        ['Joerg', 'jmaass', '4711-20']
        """
        pieces, spans = list(_PIECE.finditer(name)), []
        for first, piece in enumerate(pieces):
            for last in pieces[first : first + _LONGEST]:
                if last.end() - piece.start() <= _LONGEST or last is piece:
                    run = plain(name[piece.start() : last.end()])
                    if len(run) >= _LEAST_WORD and (type := self._types.get(run)):
                        spans.append(Span(piece.start(), last.end(), type))
            if type := self._inside(piece[0]):
                spans.append(Span(*piece.span(), type))
        return united(name, spans)

    def _inside(self, piece: str) -> str | None:
        """The type of a secret that is a part of this word, or a long part of this number."""
        word, least = plain(piece), _LEAST_WORD if DENSE.match(piece) else _LEAST_PART
        least += 2 * piece.isdecimal()  # Four digits lie in many a long number by chance.
        ends = range(least, len(word) + 1)
        parts = (word[a:b] for b in ends for a in range(max(b - _LONGEST, 0), b - least + 1))
        return next((self._types[part] for part in parts if part in self._types), None)


def without_secrets(name: str, secrets: Secrets, listed: Redactor) -> str:
    """A file's or a folder's name, with a type in the place of each secret and each listed name."""
    (found,) = listed([Document(name.replace("_", " "))])
    for span in reversed(united(name, [*found.entities, *secrets.find(name)])):
        name = f"{name[: span.start]}[{re.sub(r'[^0-9A-Za-z]', '_', span.type)}]{name[span.end :]}"
    return name


def gives_away(
    documents: Sequence[Document], shared: Secrets | None, listed: Redactor
) -> list[bool]:
    """Whether each ID holds a name, or something that was replaced in its document or is `shared`.

    A long number alone does not count, since that is what IDs are made of.
    """
    ids = ["" if document.id is None else str(document.id) for document in documents]
    worded = [number for number, id in enumerate(ids) if _LETTERS.search(id)]
    found = listed([Document(ids[number].replace("_", " ")) for number in worded])
    named = {
        number
        for number, one in zip(worded, found, strict=True)
        if any(_LETTERS.search(span.text) for span in one.entities)
    }
    return [
        number in named
        or not isinstance(document.id, str | int | float | None)  # An object may hold anything.
        or (len(id) >= _LEAST_WORD and bool((shared or _secrets_for(id, document)).find(id)))
        for number, (id, document) in enumerate(zip(ids, documents, strict=True))
    ]


def _secrets_for(id: str, document: Document) -> Secrets:
    """Only a span with more than letters can be found in an ID that is a number."""
    if id.isdecimal():
        spans = [span for span in document.entities if not span.text.replace(" ", "").isalpha()]
        document = document.with_predicted(spans)
    return Secrets([document])
