"""Put placeholders such as `[PER-1]` in the place of entities."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.taggers.names import Keys
from nerclust.tokenization.tidy import tidy_text

PLACEHOLDER = "placeholder"  # among a span's other keys


class Placeholders:
    """Gives each name one placeholder in all the `documents`, and none that their texts have.

    >>> document = Document("Ida, IDA", [(0, 3, "PER"), (5, 8, "LOC")])
    >>> filled(Placeholders([document]).assigned(document))
    '[PER-1], [PER-1]'
    """

    def __init__(self, documents: Iterable[Document], earlier: Sequence[Span] = ()) -> None:
        """`earlier` spans, from a key, keep their placeholders, and no other name gets those."""
        self._taken = {span.extra[PLACEHOLDER] for span in earlier}
        for document in documents:
            self._taken.update(re.findall(r"\[[^\[\]]*+\]", document.text))
        self._firsts = dict(zip(_codes(earlier), earlier, strict=True))
        self._counts = Counter[str]()

    def assigned(self, document: Document) -> Document:
        """A copy of one of the documents, whose `predicted` spans have their placeholders."""
        spans = []
        for span, code in zip(document.entities, _codes(document.entities), strict=True):
            while code not in self._firsts:
                self._counts[span.type] += 1
                if (placeholder := f"[{span.type}-{self._counts[span.type]}]") not in self._taken:
                    self._firsts[code] = replace(span, extra={PLACEHOLDER: placeholder})
            first = self._firsts[code]
            spans.append(replace(span, type=first.type, extra=first.extra))
        return document.with_predicted(spans)


def _codes(spans: Sequence[Span]) -> list[int]:
    """The same for all cases and spacings of a name."""
    names = list({span.text for span in spans})
    code_of = dict(zip(names, Keys.of(list(map(tidy_text, names))).codes.tolist(), strict=True))
    return [code_of[span.text] for span in spans]


def with_placeholders(document: Document) -> Document:
    """The document with placeholders that hold only within it."""
    return Placeholders([document]).assigned(document)


def filled(document: Document) -> str:
    """The text with each span's placeholder in its place."""
    parts, done = list[str](), 0
    for span in document.entities:
        parts += document.text[done : span.start], span.extra[PLACEHOLDER]
        done = span.end
    return "".join([*parts, document.text[done:]])
