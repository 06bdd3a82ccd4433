"""Carry the entities of source sentences to their translations, through word links."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.documents.iob import from_tags
from nerclust.documents.span import Span
from nerclust.documents.tags import OUTSIDE, UNKNOWN_TAG

_LEAST_CONFIDENCE = 0.5
_NAME_SHARE = 0.6  # A word that is in an entity more often than this is never taught as `O`.


class Pair(NamedTuple):
    """A source sentence with its entities, its translation, and (source, target) links."""

    source: Document
    target: list[str]
    links: list[tuple[int, int]]


class Projection(NamedTuple):
    """The target sentences that got an entity, and for each fate of a span how many met it."""

    sentences: list[Document]
    fates: Counter[str]


def project(pairs: Sequence[Pair]) -> Projection:
    """Label the target sides. A token that may well be in an entity, but got none, is left out."""
    fates = Counter[str]()
    rows = [list(zip(pair.target, _project_tags(pair, fates), strict=True)) for pair in pairs]
    counts = Counter(token for token, _ in chain(*rows))
    inside = Counter(token for token, tag in chain(*rows) if tag not in (OUTSIDE, UNKNOWN_TAG))
    names = {word for word, count in inside.items() if count > _NAME_SHARE * counts[word]}
    sentences = []
    for row in rows:
        # Sentences without an entity are the likeliest to hold one that was missed.
        if any(tag.startswith("B-") for _, tag in row):
            tags = [UNKNOWN_TAG if tag == OUTSIDE and word in names else tag for word, tag in row]
            sentences.append(from_tags([word for word, _ in row], tags))
    return Projection(sentences, fates)


def _project_tags(pair: Pair, fates: Counter[str]) -> list[str]:
    tags, linked = [OUTSIDE] * len(pair.target), defaultdict[int, list[int]](list)
    for source, target in pair.links if pair.source.entities else ():
        linked[source].append(target)
    for span in pair.source.entities:
        source_tokens = range(*pair.source.token_range(span.start, span.end))
        places = sorted({place for token in source_tokens for place in linked[token]})
        fates[fate := _fate(span, len(source_tokens), places, tags)] += 1
        if fate == "kept":
            rest = [f"I-{span.type}"] * (places[-1] - places[0])
            tags[places[0] : places[-1] + 1] = [f"B-{span.type}", *rest]
        for place in places:
            tags[place] = UNKNOWN_TAG if tags[place] == OUTSIDE else tags[place]
    return tags


def _fate(span: Span, length: int, places: Sequence[int], tags: Sequence[str]) -> str:
    """What becomes of a span. It is kept if its links reach one stretch with at most one gap."""
    if span.confidence is not None and span.confidence < _LEAST_CONFIDENCE:
        return "uncertain"
    if not places:
        return "unlinked"
    stretch = tags[places[0] : places[-1] + 1]
    if len(stretch) > min(len(places) + 1, 2 * length + 1):
        return "scattered"
    return "kept" if {*stretch} <= {OUTSIDE, UNKNOWN_TAG} else "overlapping"
