"""spaCy keeps flat entities in `doc.ents`, and spans that may overlap in groups of `doc.spans`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from nerclust.documents.span import Span, flattened, in_order

ENTS = "ents"
_OVERLAPPING = "sc"  # the group that spaCy's SpanCategorizer reads


def from_groups(groups: Mapping[str, Iterable[Span]]) -> list[Span]:
    """Each span once. One that `to_groups` would put elsewhere lists its `groups` as a key."""
    found: dict[object, tuple[Span, list[str]]] = {}
    for name, group in groups.items():
        for span in group:
            found.setdefault(span.key, (span, []))[1].append(name)
    spans = in_order(span for span, _ in found.values())
    return [
        span
        if found[span.key][1] == usual
        else replace(span, extra={**span.extra, "groups": found[span.key][1]})
        for span, usual in zip(spans, _usual_groups(spans), strict=True)
    ]


def to_groups(spans: Sequence[Span]) -> dict[str, list[Span]]:
    """`ents` gets the longest spans and, if any overlap, the group `sc` gets all."""
    groups: dict[str, list[Span]] = {ENTS: []}
    for span, usual in zip(spans, _usual_groups(spans), strict=True):
        named = span.extra.get("groups")
        for name in map(str, named) if named and isinstance(named, list) else usual:
            groups.setdefault(name, []).append(span)
    outer = flattened(groups[ENTS])
    if len(outer) < len(groups[ENTS]):
        groups[_OVERLAPPING] = in_order(
            dict.fromkeys([*groups.get(_OVERLAPPING, ()), *groups[ENTS]])
        )
    return groups | {ENTS: outer}


def _usual_groups(spans: Sequence[Span]) -> list[list[str]]:
    outer = set(map(id, flattened(spans)))
    if len(outer) == len(spans):
        return [[ENTS] for _ in spans]
    return [[ENTS, _OVERLAPPING] if id(span) in outer else [_OVERLAPPING] for span in spans]
