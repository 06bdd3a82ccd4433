"""Entities as a tag for each token, which is how learners and column formats see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from nerclust.documents.document import Document, Range
from nerclust.documents.span import Span, flattened
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG, to_iob2, token_spans
from nerclust.documents.tokens import check_sentence
from nerclust.errors import UsageError


@dataclass(frozen=True)
class Sentence:
    """A sentence as other taggers take it.

    Attributes:
        tokens: The tokens, as the file spells them.
        tags: A tag in IOB2 for each token. Of entities that overlap, the longest has the tags.
    """

    tokens: list[str]
    tags: list[str]


def from_tags(tokens: Sequence[str], tags: Sequence[str]) -> Document:
    """Make a document of one sentence from its IOB2 tags.

    >>> document = from_tags(["Bad", "Ems", "ruft"], ["B-LOC", "I-LOC", UNKNOWN_TAG])
    >>> document.spans[0].text, document.unlabelled
    ('Bad Ems', [(8, 12)])
    """
    document = Document.from_tokens(tokens)
    document.spans = spans_of(document, tags)
    if UNKNOWN_TAG in tags:
        edges = zip(document.token_starts, document.token_ends, strict=True)
        document.unlabelled = unlabelled_parts(edges, [tag == UNKNOWN_TAG for tag in tags])
    return document


def from_sentence(sentence: Sentence) -> Document:
    """Make a document of a user's sentence, whose tags may be in any scheme."""
    tokens, tags = check_sentence(sentence.tokens), to_iob2(sentence.tags)
    if len(tokens) != len(tags):
        raise UsageError("a `Sentence` must have a tag for each token")
    return from_tags(tokens, tags)


def spans_of(document: Document, tags: Sequence[str]) -> list[Span]:
    return [document.token_span(*entity) for entity in token_spans(tags)]


def unlabelled_parts(tokens: Iterable[Range], missing: Iterable[bool]) -> list[Range]:
    """Join each run of tokens whose label is missing."""
    parts = []
    for is_missing, run in groupby(zip(missing, tokens, strict=True), key=lambda pair: pair[0]):
        if is_missing:
            edges = [token for _, token in run]
            parts.append((edges[0][0], edges[-1][1]))
    return parts


def tags_of(document: Document, spans: Sequence[Span], unknown: str = OUTSIDE) -> list[str]:
    """An IOB2 tag for each token, by the flattened spans. Unlabelled tokens get `unknown`."""
    tags = [OUTSIDE] * len(document.token_starts)
    for start, end in document.unlabelled:
        first, stop = document.token_range(start, end)
        tags[first:stop] = [unknown] * (stop - first)
    for span in flattened(spans):
        first, stop = document.token_range(span.start, span.end)
        if first < stop:
            tags[first:stop] = [f"B-{span.type}", *[f"I-{span.type}"] * (stop - first - 1)]
    return tags


def tagged_sentences(documents: Iterable[Document], unknown: str = OUTSIDE) -> list[Sentence]:
    """The sentences of tokenised documents, with their gold spans as tags."""
    sentences = []
    for document in documents:
        tokens, tags = document.tokens(), tags_of(document, document.spans, unknown)
        sentences += [Sentence(tokens[a:b], tags[a:b]) for a, b in document.sentence_ranges()]
    return sentences
