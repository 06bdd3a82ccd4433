"""Keep a teacher's least sure entities from its student, which then errs less than the teacher."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nerclust.documents.document import Document
from nerclust.documents.span import Span, overlapping

_SURE = 0.8  # the confidence from which an entity is always learned
_MOST_UNSURE = 1 / 3  # of a type's entities, as some teachers are never sure


def without_unsure(documents: Sequence[Document]) -> list[Document]:
    """The documents with each unsure entity as an unlabelled part, unless it overlaps another."""
    confidences = defaultdict[str, list[float]](list)
    for document in documents:
        for span in document.spans:
            confidences[span.type].append(_confidence(span))
    least = {
        type: min(sorted(values)[int(len(values) * _MOST_UNSURE)], _SURE)
        for type, values in confidences.items()
    }
    opened = (_opened(document, least) for document in documents)
    return [document for document in opened if not document.is_unlabelled]


def _opened(document: Document, least: Mapping[str, float]) -> Document:
    spans, sure, unlabelled = document.spans, [], []
    for span, met in zip(spans, overlapping(spans, spans), strict=True):
        if len(met) == 1 and _confidence(span) < least[span.type]:
            unlabelled.append((span.start, span.end))
        else:
            sure.append(span)
    return replace(document, spans=sure, unlabelled=unlabelled) if unlabelled else document


def _confidence(span: Span) -> float:
    return 1 if span.confidence is None else span.confidence
