"""Mend what annotators leave untidy, and count each repair."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from nerclust.documents.document import Document, Range
from nerclust.documents.span import Span, in_order, overlapping
from nerclust.errors import DataError
from nerclust.formats.input_file import InputFile

MAX_DEPTH = 100  # of spans over one character


def trimmed_spans(text: str, spans: Iterable[Span], file: InputFile, line: int) -> list[Span]:
    """The spans in order, each with its text and without white space at its edges."""
    trimmed = []
    for span in _not_too_deep(list(spans), f"{file.name}:{line}"):
        covered = text[span.start : span.end]
        if not (words := covered.strip()):
            file.repairs["empty spans, left out"] += 1
            continue
        file.repairs["spans with white space at an edge, trimmed"] += covered != words
        start = span.end - len(covered.lstrip())
        trimmed.append(replace(span, start=start, end=start + len(words), text=words))
    return in_order(trimmed)


def _not_too_deep(spans: Sequence[Span], place: str) -> Sequence[Span]:
    if len(spans) > MAX_DEPTH:
        steps = sorted([*((span.start, 1) for span in spans), *((span.end, -1) for span in spans)])
        if max(accumulate(step for _, step in steps)) > MAX_DEPTH:
            raise DataError(f"{place}: over {MAX_DEPTH} spans overlap in one place")
    return spans


def leave_unlabelled(document: Document, parts: Iterable[Range]) -> None:
    """Add these parts to those that nobody has labelled, less what lies in a span."""
    is_open = bytearray(len(document.text))
    for start, end in (*document.unlabelled, *parts):
        is_open[start:end] = b"\1" * (end - start)
    for span in document.spans:
        is_open[span.start : span.end] = bytes(span.end - span.start)
    runs = (run.span() for run in re.finditer(b"\1+", is_open))
    document.unlabelled = [(start, end) for start, end in runs if document.text[start:end].strip()]


def drop_loose_relations(document: Document, repairs: Counter[str]) -> None:
    """A relation needs both of its spans."""
    if document.relations:
        ids = {str(span.extra["id"]) for span in document.spans if "id" in span.extra}
        whole = [link for link in document.relations if {str(link.from_id), str(link.to_id)} <= ids]
        repairs["relations without their spans, left out"] += len(document.relations) - len(whole)
        document.relations = whole


def joined_versions(
    documents: Sequence[Document], repeated: Collection[str], repairs: Counter[str]
) -> list[Document]:
    """An export may have a document once for each annotator. `repeated` has the IDs of such."""
    versions: dict[object, list[Document]] = {}
    for number, document in enumerate(documents):
        is_repeated = document.id is not None and str(document.id) in repeated
        key = (str(document.id), document.text) if is_repeated else number
        versions.setdefault(key, []).append(document)
    return [joined_labels(same, repairs) if same[1:] else same[0] for same in versions.values()]


def joined_labels(versions: Sequence[Document], repairs: Counter[str]) -> Document:
    """One text as several people or passes labelled it. Where they disagree, the later counts."""
    spans = list[Span]()
    for version in versions:
        keys = {span.key for span in version.spans}
        others = [span for span in spans if span.key not in keys]
        agreed = {span.key for span in spans}
        rivals = overlapping(others, [span for span in version.spans if span.key not in agreed])
        kept = [span for span, rival in zip(others, rivals, strict=True) if not rival]
        repairs["spans that a later label of their text replaces"] += len(others) - len(kept)
        spans = in_order([*kept, *version.spans])
    relations = [link for version in versions for link in version.relations]
    document = replace(versions[-1], spans=spans, relations=relations)
    document.extra = {}
    if parts := [part for one in versions if not one.is_unlabelled for part in one.unlabelled]:
        leave_unlabelled(document, parts)
    for version in versions:
        document.extra |= {k: v for k, v in version.extra.items() if v or k not in document.extra}
    drop_loose_relations(document, repairs)
    return document if document.is_raw else document.fitted(spans)
