"""Label Studio's labelling config: read a project's own, or write one for a run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree import ElementTree

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.errors import DataError
from nerclust.formats.spans.label_studio import annotated_spans

_NO_KEY = "$undefined$"  # of a text that was uploaded as a plain file
_ADDRESS = re.compile(r"/data/(upload/|local-files/).+")


class Label(NamedTuple):
    control: str
    name: str  # as results have it
    types: Sequence[str]  # that it stands for


@dataclass(frozen=True)
class LabelConfig:
    """A project's `<Text>`, and the labels of each `<Labels>` that points to it."""

    object: str
    text_key: str
    labels: Sequence[Label]

    @property
    def types(self) -> list[str]:
        return sorted({type for label in self.labels for type in label.types})

    def text_of(self, data: Mapping[str, Any]) -> str:
        text = data.get(self.text_key, data.get(_NO_KEY))
        if not isinstance(text, str):
            raise DataError(f"a task's data has no text under {self.text_key!r}")
        if _ADDRESS.fullmatch(text):
            raise DataError("a task holds the address of its text, and none is ever fetched")
        return text

    def with_labels(self, document: Document) -> Document:
        """The predictions that the project has a label for, under that label."""
        label_of = {type: label for label in reversed(self.labels) for type in label.types}
        known = ((span, label_of[span.type]) for span in document.entities if span.type in label_of)
        spans = [
            replace(s, type=own.name, extra={"from_name": own.control, "to_name": self.object})
            for s, own in known
        ]
        return replace(document, predicted=spans)

    def spans_of(self, text: str, results: Sequence[Mapping[str, Any]]) -> list[Span]:
        """An annotation's spans, under the tagger's types."""
        type_of = {label.name: label.types[0] for label in self.labels}
        own = [result for result in results if result.get("to_name", self.object) == self.object]
        spans = annotated_spans(text, own)
        return [Span(span.start, span.end, type_of.get(span.type, span.type)) for span in spans]


@lru_cache(16)
def read_config(xml: str) -> LabelConfig:
    if "<!DOCTYPE" in xml:
        raise DataError("the labelling config may not have a DOCTYPE")
    try:
        root = ElementTree.fromstring(xml)
    except (ElementTree.ParseError, ValueError) as error:
        raise DataError(f"the labelling config is not XML: {error}") from None
    for text in root.iter("Text"):
        name = text.get("name", "")
        controls = (c for c in root.iter("Labels") if name in c.get("toName", "").split(","))
        if labels := [_label(c, label) for c in controls for label in c.iter("Label")]:
            if text.get("valueType") == "url":
                raise DataError('the <Text> has valueType="url", and no address is ever fetched')
            return LabelConfig(name, text.get("value", "").removeprefix("$"), labels)
    raise DataError("the labelling config has no <Labels> for a <Text>; see `serve --print-config`")


def _label(control: ElementTree.Element, label: ElementTree.Element) -> Label:
    name = " ".join((label.get("alias") or label.get("value", "")).split())
    types = [*filter(None, map(str.strip, label.get("predicted_values", "").split(",")))]
    return Label(control.get("name", ""), name, types or [name])


def config_for(types: Sequence[str]) -> str:
    """
    >>> read_config(config_for(["R&D"])).types
    ['R&D']
    """
    view = ElementTree.Element("View")
    labels = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for type in types:
        ElementTree.SubElement(labels, "Label", value=type)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, "unicode")
