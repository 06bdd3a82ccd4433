"""Which of a document's predicted spans count, and the sentences that tests resample."""

from collections.abc import Iterable, Iterator

import regex

from nerclust.documents.document import Document
from nerclust.documents.scripts import WORD_CHARACTER
from nerclust.documents.span import Span, SpanKey

_PIECE = regex.compile(rf"{WORD_CHARACTER}+|[^\s\p{{C}}]\p{{M}}*", regex.VERSION1)
_PARAGRAPH = regex.compile(r"\S.*?(?=\n\s*\n|\Z)", regex.DOTALL)


def judged_spans(document: Document) -> list[Span]:
    """The predicted spans, less those of a part or a type that nobody has labelled."""
    spans = document.predicted or []
    if document.labelled_types is not None:
        spans = [span for span in spans if span.type in document.labelled_types]
    if document.unlabelled:
        spans = [span for span in spans if not document.lies_unlabelled(span.start, span.end)]
    return spans


def span_sets(document: Document) -> tuple[set[SpanKey], set[SpanKey]]:
    """The gold entities and the predicted ones, each as its start, end and type."""
    return {span.key for span in document.spans}, {span.key for span in judged_spans(document)}


def judged_sentences(documents: Iterable[Document]) -> Iterator[Document]:
    """Yield each sentence with its gold and judged spans, on tokens that fit them all."""
    for document in documents:
        whole = document.with_predicted(judged_spans(document))
        whole.unlabelled = ()
        if whole.is_raw:
            whole = _in_pieces(whole)
        spans = [*whole.spans, *whole.entities]
        yield from (whole.fitted(spans) if spans else whole).split()


def _in_pieces(document: Document) -> Document:
    """Cut a raw document finer than any tokeniser would, with paragraphs as its sentences.

    So runs that tokenise differently still compare.
    """
    text = document.text
    paragraphs = (
        [piece.span() for piece in _PIECE.finditer(text, *paragraph.span())]
        for paragraph in _PARAGRAPH.finditer(text)
    )
    return document.with_tokens(list(filter(None, paragraphs)))
