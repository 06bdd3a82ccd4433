"""Label Studio's labelling config: read a project's own, or write one for a run."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree import ElementTree

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.errors import DataError
from nerclust.formats.records import MALFORMED
from nerclust.formats.spans.label_studio import annotated

_NO_KEY = "$undefined$"  # of a text that was uploaded as a plain file
_ADDRESS = re.compile(r"/data/(upload/|local-files/).+")
_VARIABLE = re.compile(r"\$([\w\[\].]+)")
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")


class Label(NamedTuple):
    control: str
    name: str  # as results have it
    types: Sequence[str]  # that it stands for


@dataclass(frozen=True)
class LabelConfig:
    """A project's `<Text>`, and the labels of each `<Labels>` that points to it."""

    object: str
    value: str  # such as `$text`, `$pages[0].body` or `$title: $body`
    labels: Sequence[Label]

    @property
    def types(self) -> list[str]:
        return sorted({type for label in self.labels for type in label.types})

    def text_of(self, data: Any) -> str:
        """The text that Label Studio shows for a task's data.

        >>> LabelConfig("text", "$year: $pages[0].body", []).text_of(
        ...     {"year": 1999, "pages": [{"body": "In Ulm."}]}
        ... )
        '1999: In Ulm.'
        """
        keys = [self.value.removeprefix("$"), _NO_KEY] if isinstance(data, dict) else []
        if whole := next((key for key in keys if key in data), None):
            text = _as_text(data[whole], whole)
        else:
            text = _VARIABLE.sub(lambda key: _as_text(_nested(data, key[1]), key[1]), self.value)
        if _ADDRESS.fullmatch(text):
            raise DataError("it holds the address of its text, and none is ever fetched")
        return _HALF_CHARACTER.sub("\ufffd", text)

    def with_labels(self, document: Document) -> Document:
        """The predictions that the project has a label for, under that label."""
        label_of = {type: label for label in reversed(self.labels) for type in label.types}
        known = ((span, label_of[span.type]) for span in document.entities if span.type in label_of)
        spans = [
            replace(s, type=own.name, extra={"from_name": own.control, "to_name": self.object})
            for s, own in known
        ]
        return replace(document, predicted=spans)

    def labelled(self, text: str, results: Sequence[Mapping[str, Any]]) -> Document:
        """The text with an annotation's spans, under the tagger's types."""
        type_of = {label.name: label.types[0] for label in self.labels}
        try:
            own = [item for item in results if item.get("to_name", self.object) == self.object]
            read = annotated(text, own)
        except (*MALFORMED, DataError):  # Its message may quote the text.
            raise DataError("the result of its annotation is not spans of its text") from None
        spans = [Span(s.start, s.end, type_of.get(s.type, s.type)) for s in read.spans]
        return Document(text, spans, unlabelled=read.unlabelled, labelled_types=self.types)


def _nested(data: Any, path: str) -> Any:
    """What lies under a path such as `pages[0].body`, or None."""
    if isinstance(data, dict) and path in data:
        return data[path]
    try:
        for key in re.findall(r"\w+", path):
            data = data[int(key)] if isinstance(data, list) else data[key]
    except MALFORMED:
        return None
    return data


def _as_text(value: object, key: str) -> str:
    if isinstance(value, int | float):  # An imported table has them.
        return json.dumps(value).removesuffix(".0")
    if not isinstance(value, str):
        raise DataError(f"its data has no text under {key!r}")
    return value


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
            return LabelConfig(name, text.get("value", ""), labels)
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
