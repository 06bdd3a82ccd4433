"""The regions that annotators mark in Label Studio, and the spans that they stand for.

Each control that says something about a region adds a result with the region's ID and place.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nerclust.documents.document import Range
from nerclust.documents.span import Span
from nerclust.formats.options import OFFSETS
from nerclust.formats.records import UNTYPED, Record, to_span
from nerclust.formats.spans.counting import located
from nerclust.formats.spans.label_studio_texts import Shown, squeezed

# The keys under which controls give types. A later one counts if a region has no earlier one.
TYPE_KEYS = "labels", "hypertextlabels", "paragraphlabels", "taxonomy", "choices"
PLACE_KEYS = "start", "end", "startOffset", "endOffset", "globalOffsets"
TEMPLATE = {"from_name": "label", "to_name": "text"}  # Label Studio's own, for named entities


def is_region(item: Record) -> bool:
    value = item.get("value", {})
    return bool(value.get("labels") or value.keys() & PLACE_KEYS)


def type_key(value: Mapping[str, Any]) -> str | None:
    return next((key for key in TYPE_KEYS if value.get(key)), None)


def quote_of(item: Record) -> str:
    """The words of a region. What a `<TextArea>` has under the same key is a list."""
    text = item["value"].get("text")
    return text if isinstance(text, str) else ""


def naming_results(results: Sequence[Record]) -> list[Record]:
    """For each region the results that give its types or, if it has none, its first result."""
    regions: dict[str, list[Record]] = {}
    for item in filter(is_region, results):
        place = item.get("id"), item.get("to_name"), *map(item["value"].get, PLACE_KEYS)
        regions.setdefault(repr(place), []).append(item)
    naming = []
    for items in regions.values():
        keys = [type_key(item["value"]) for item in items]
        best = next((key for key in TYPE_KEYS if key in keys), None)
        naming += [item for item, key in zip(items, keys, strict=True) if key == best]
    return naming


def spans_of(item: Record, shown: Shown) -> list[Span] | None:
    """A span for each of a result's types, or None if its words cannot be found in the text."""
    value = dict(item["value"])
    if "startOffset" not in value and "globalOffsets" not in value:
        edges = {"start": value.pop("start"), "end": value.pop("end"), "text": quote_of(item)}
        value.pop("text", None)
    elif found := shown.find(value, quote_of(item)):
        edges = _quoted(shown.text, found)
    else:
        return None
    return list(_typed(item, value, edges))


def _quoted(text: str, edges: Range) -> dict[str, Any]:
    start, end = edges
    return {"start": start, "end": end, "text": text[start:end]}


def _typed(item: Record, value: dict[str, Any], edges: Mapping[str, Any]) -> Iterator[Span]:
    """All that is needed to write the result again becomes keys of its spans."""
    if not (key := type_key(value)):
        yield replace(to_span({**edges, "type": "-"}), type=UNTYPED)
        return
    usual = {**TEMPLATE, "type": item.get("type"), "value": item["value"]}
    extra = {name: given for name, given in item.items() if (name, given) not in usual.items()}
    score = extra.pop("score") if isinstance(item.get("score"), float) else None
    labels = value.pop(key)
    for label in [labels] if isinstance(labels, str) else labels:
        name = label[-1] if isinstance(label, list) else label  # A taxonomy gives paths.
        rest = value if key == "labels" else value | {key: [label]}
        keys = {**extra, "value": rest} if rest else extra
        yield replace(to_span({**edges, "type": name}), confidence=score, extra=keys)


def in_code_points(item: Record, text: str) -> Record:
    """A result that gave no span, with its offsets counted as those of the spans now are."""
    value = item.get("value", {})
    if type(value.get("start")) is type(value.get("end")) is int and quote_of(item):
        for counting in OFFSETS:
            ((start, end),) = located(text, [Span(value["start"], value["end"], "")], counting)
            if squeezed(text[start:end]) == squeezed(quote_of(item)):
                return item | {"value": value | _quoted(text, (start, end))}
    return item


def result_of(spans: Sequence[Span], text: str) -> dict[str, Any]:
    """The `type` and `value` of the result for spans that share a place and a control."""
    values = [value if isinstance(value := s.extra.get("value"), dict) else {} for s in spans]
    key = type_key(values[0]) or "labels"
    labels: list[Any] = [span.type for span in spans]
    if key == "taxonomy":
        labels = [[*old[key][0][:-1], name] for old, name in zip(values, labels, strict=True)]
    return {"type": key, "value": _quoted(text, spans[0].key[:2]) | values[0] | {key: labels}}
