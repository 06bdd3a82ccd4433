"""Nested entities as flat layers: from the outermost entities to the innermost.

An entity that holds no other is in all the layers below its own too. So each layer's model learns
from nearly all entities, and the models can correct each other.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from nerclust.documents.document import Document
from nerclust.documents.span import Span, flattened, in_order, is_flat, overlapping

# The type of an entity, that of one inside it, and whether the two have the same characters.
Nesting = tuple[str, str, bool]

_MOST_LAYERS = 3
_LEAST_SHARE = 0.01, 0.03  # of all entities, that the second layer and the third must add
_LEAST_CONFIDENCE = 0.3  # of an entity that only one layer has found


def nested_layers(spans: Sequence[Span], count: int) -> list[list[Span]]:
    """Deal the spans into `count` flat layers.

    In each layer, an entity of the one before gives way to those inside it. The last of several
    layers has the innermost entities, however deep they lie.

    >>> spans = [Span(0, 7, "ORG"), Span(4, 7, "LOC"), Span(9, 12, "PER")]
    >>> [[span.type for span in layer] for layer in nested_layers(spans, 2)]
    [['ORG', 'PER'], ['LOC', 'PER']]
    """
    if is_flat(spans):
        return [list(spans)] * count
    rest, found = list({span.key: span for span in spans}.values()), list[list[Span]]()
    while rest:
        outer = flattened(rest)
        taken = {span.key for span in outer}
        rest = [span for span in rest if span.key not in taken]
        before = found[-1] if found else []
        met = zip(before, overlapping(before, outer), strict=True)
        found.append(in_order([*outer, *(span for span, inner in met if not inner)]))
    return found[:1] if count == 1 else [*(found + found[-1:] * count)[: count - 1], found[-1]]


def layer_count(documents: Sequence[Document]) -> int:
    """How many layers to learn. Each takes as long as a tagger, so stray overlaps get none."""
    total, count = sum(len(document.spans) for document in documents), 1
    while count < _MOST_LAYERS:
        gain = unlearned(documents, count) - unlearned(documents, count + 1)
        if gain < max(_LEAST_SHARE[count - 1] * total, 1):
            break
        count += 1
    return count


def unlearned(documents: Iterable[Document], layers: int) -> int:
    """How many entities are in none of so many layers."""
    nested = (document.spans for document in documents if not is_flat(document.spans))
    return sum(
        len({span.key for span in spans} - {s.key for s in chain(*nested_layers(spans, layers))})
        for spans in nested
    )


def nestings_in(documents: Iterable[Document]) -> set[Nesting]:
    nested = (document.spans for document in documents if not is_flat(document.spans))
    return {_nesting(*pair) for spans in nested for pair in _pairs(spans)}


def _pairs(spans: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Each two that overlap, in the order of `spans`."""
    begun: list[Span] = []
    for span in spans:
        begun = [other for other in begun if other.end > span.start]
        yield from ((other, span) for other in begun if other.key != span.key)
        begun.append(span)


def _nesting(outer: Span, inner: Span) -> Nesting:
    return outer.type, inner.type, inner.holds(outer)


def merged(layers: Sequence[Sequence[Span]], nestings: Collection[Nesting]) -> list[Span]:
    """Join what the layers have found. Of two entities that cross, or that nest as none did in
    training, the one with more confidence stays. That of several layers adds up.
    """
    support, spans = dict[object, float](), dict[object, Span]()
    for span in chain(*layers):
        support[span.key] = support.get(span.key, 0) + (span.confidence or 0)
        spans.setdefault(span.key, span)
    likely = in_order(span for key, span in spans.items() if support[key] >= _LEAST_CONFIDENCE)
    rivals = [
        sorted([outer.key, inner.key], key=support.__getitem__)
        for outer, inner in _pairs(likely)
        if not (outer.holds(inner) and _nesting(outer, inner) in nestings)
    ]
    beaten = set[object]()
    for loser, winner in sorted(rivals, key=lambda pair: -support[pair[1]]):
        if winner not in beaten:
            beaten.add(loser)
    return [span for span in likely if span.key not in beaten]
