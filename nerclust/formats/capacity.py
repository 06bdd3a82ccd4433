"""What a format can hold, and how a document is cut down to that."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.documents.span import Span, flattened


class Capacity(NamedTuple):
    """Every format holds a text and entities that do not overlap. These are the further things."""

    ids: bool = False  # of documents
    keys: bool = False  # of documents
    nested: bool = False
    confidence: bool = False
    doubt: bool = False  # of documents
    span_keys: Collection[str] | None = ()  # None stands for any
    relations: bool = False
    unlabelled_documents: bool = False
    unlabelled_parts: bool = False


def reduced(document: Document, holds: Capacity, losses: Counter[str]) -> Document | None:
    """What a format can hold of a document from another. The rest is counted in `losses`."""
    if document.is_unlabelled and not holds.unlabelled_documents:
        losses["documents that nobody has labelled"] += 1
        return None
    if not (document.is_unlabelled or holds.unlabelled_parts):
        losses["marks of unlabelled parts"] += len(document.unlabelled)
    if document.original:
        losses.update(document.original.parts)
    if not holds.ids:
        losses["IDs of documents"] += document.id is not None
    if not holds.keys:
        losses["other keys of documents"] += len(document.extra.keys() - {"labelled_types"})
        losses["lists of the types that were labelled"] += "labelled_types" in document.extra
    if not holds.relations:
        losses["relations"] += len(document.relations)
    spans = document.entities if holds.nested else flattened(document.entities)
    losses["nested or overlapping spans"] += len(document.entities) - len(spans)
    if not holds.confidence:
        losses["confidences"] += sum(span.confidence is not None for span in spans)
    if holds.span_keys is not None:
        needs_ids = holds.relations and document.relations
        keys = {*holds.span_keys, "id"} if needs_ids else holds.span_keys
        spans = [_with_keys(span, keys, losses) for span in spans]
    if document.predicted is None:
        return replace(document, spans=spans)
    return replace(document, predicted=spans)


def _with_keys(span: Span, keys: Collection[str], losses: Counter[str]) -> Span:
    kept = {key: value for key, value in span.extra.items() if key in keys}
    if len(kept) == len(span.extra):
        return span
    losses["IDs, links and other keys of spans"] += len(span.extra) - len(kept)
    return replace(span, extra=kept)
