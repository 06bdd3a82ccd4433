"""Any function from texts to spans as a step."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from inspect import signature
from threading import RLock
from typing import Any

from nerclust.documents.document import Document
from nerclust.documents.span import Span, as_span, in_order, tidy_type
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import UsageError
from nerclust.taggers.step import Request, Step

_ONE_AT_A_TIME = RLock()  # A user's function need not be safe for threads.
_EXPECTED = (
    "a function that tags takes a list of `texts`, and returns a list of spans for each, as in "
    '`lambda texts: [[(0, 3, "PER")] for text in texts]`'
)


class FunctionStep(Step):
    """Finds entities with a function, which gets a list of texts and gives the spans of each.

    A function whose argument is called `text`, or is declared as a `str`, gets one at a time.
    """

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function, self._takes_one = function, _takes_one_text(function)

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        texts = [document.text for document in documents]
        with _ONE_AT_A_TIME:
            answer = map(self._function, texts) if self._takes_one else self._function(texts)
            found = [_listed(spans) for spans in _listed(answer)]
        if len(found) != len(texts):
            raise UsageError(f"{_EXPECTED}; for {len(texts):,} texts, this one gave {len(found):,}")
        return [
            document.with_predicted(in_order(_checked(spans, document.text)))
            for document, spans in zip(documents, found, strict=True)
        ]


def _takes_one_text(function: Callable[[Any], Any]) -> bool:
    with suppress(ValueError, StopIteration):  # It shows no signature, or takes nothing.
        first = next(iter(signature(function).parameters.values()))
        return first.name == "text" or first.annotation in (str, "str")
    return False


def _listed(answer: object) -> list[Any]:
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        raise UsageError(_EXPECTED)
    return list(answer)


def _checked(given: Iterable[object], text: str) -> Iterator[Span]:
    """Each entity with its text, and without white space at its edges."""
    try:
        spans = list(map(as_span, given))
    except UsageError as error:
        raise UsageError(f"{_EXPECTED}; {error}") from None
    for span in Document(text, spans).spans:
        if span.type != OUTSIDE and (words := span.text.strip()):
            start = int(span.end) - len(span.text.lstrip())  # A model's numbers may be NumPy's.
            confidence = None if span.confidence is None else float(span.confidence)
            yield Span(
                start, start + len(words), tidy_type(span.type), words, confidence, span.extra
            )
