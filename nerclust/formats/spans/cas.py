"""UIMA's CAS, as INCEpTION exports it in JSON or XMI. dkpro-cassis parses it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from nerclust.documents.document import Document, Original
from nerclust.documents.span import Span
from nerclust.errors import DataError, excerpt, import_extra
from nerclust.formats.inception import INITIAL, TYPE_SYSTEM
from nerclust.formats.input_file import InputFile
from nerclust.formats.records import UNTYPED, any_record, check_text
from nerclust.formats.spans.offsets import settled
from nerclust.io.files import read_chunks

_NER = "de.tudarmstadt.ukp.dkpro.core.api.ner.type."  # has `NamedEntity` and its subtypes
_ANNOTATION, _STRING, _STRINGS = "uima.tcas.Annotation", "uima.cas.String", "uima.cas.StringArray"
_CUSTOM, _BUILT_IN = ("webanno.custom.", "custom."), ("uima.", "de.tudarmstadt.", "org.dkpro.")
_TYPE_FEATURES = "value", "label"
_LEFT_OUT = "spans of other layers, left out; --keys spans=LAYER reads one"

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_CONTROL = re.compile(r"&#(?:[1-8]|1[124-9]|2\d|3[01]|x(?:[1-8bcef]|1[\da-f]));", re.IGNORECASE)


def matches(file: InputFile) -> bool:
    return _is_xmi(file) or any_record(
        file, lambda record: "%VIEWS" in record or "%TYPES" in record
    )


def _is_xmi(file: InputFile) -> bool:
    start = "".join(line[:20_000] for line in file.head[:100]).lstrip()
    return start.startswith("<") and "http:///uima/cas.ecore" in start


def read(file: InputFile) -> Iterator[list[Document]]:
    file.layout, file.scheme = "UIMA's CAS", "character spans"
    cas = _parsed(file)
    if not isinstance(cas.sofa_string, str):
        raise DataError(f"{file.name}: this CAS holds no text")
    check_text(cas.sofa_string, file.name)
    document = Document(cas.sofa_string, id=file.id)
    if file.options.labelled:
        _take_spans(document, cas, file)
    yield settled([(1, document)], file)


def _parsed(file: InputFile) -> Any:
    cassis = import_extra("cassis", "inception", f"{file.name}, a CAS,")
    is_xmi, text = _is_xmi(file), file.text()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)  # as of an offset outside the text
            if not is_xmi:
                return cassis.load_cas_from_json(text)
            xml = _plain_xml(text, file.name, file.repairs)
            return cassis.load_cas_from_xmi(xml, _type_system(xml, file, cassis))
    except (DataError, MemoryError):
        raise
    except Exception as error:  # cassis lets the errors of its parsers and classes through.
        cause = excerpt(f"{type(error).__name__}: {error}")
        raise DataError(
            f"{file.name}: this CAS is damaged, or does not fit its type system ({cause})"
        ) from None


def _plain_xml(text: str, name: str, repairs: Counter[str]) -> str:
    """XML 1.0 that can define no entity, and so can make a parser neither fetch nor expand one."""
    if "<!DOCTYPE" in text:
        raise DataError(f"{name}: has a DOCTYPE, which UIMA never writes; remove it")
    text, count = _CONTROL.subn(" ", _DECLARATION.sub("", text))
    repairs["control characters of XML 1.1, read as spaces"] += count
    return f'<?xml version="1.0" encoding="UTF-8"?>{text}'


def _type_system(xml: str, file: InputFile, cassis: Any) -> Any:
    """The one beside the file, or else one with the layers and features that the file uses."""
    for path in Path(file.path).parent.glob("[Tt]ype[Ss]ystem.xml"):
        text = "".join(read_chunks(path, file.options.encoding, any_length=True))
        name = str(Path(file.name).with_name(TYPE_SYSTEM))
        return cassis.load_typesystem(_plain_xml(text, name, Counter()))
    system, features = cassis.TypeSystem(), dict[str, dict[str, str]]()
    for element in ElementTree.fromstring(xml):
        name = element.tag.removeprefix("{http:///").replace("/", ".").replace("ecore}", "")
        ranges = features.setdefault(name.removeprefix("uima.noNamespace."), {})
        for key, value in element.attrib.items():
            if "{" not in key and ranges.get(key) != _STRING:
                ranges[key] = _range_of(value)
        ranges |= {child.tag: _STRINGS for child in element}
    for name, ranges in features.items():
        if not name.startswith("uima."):
            layer = system.create_type(name, _ANNOTATION if "sofa" in ranges else "uima.cas.TOP")
            for key in [key for key in ranges if not layer.get_feature(key)]:
                with warnings.catch_warnings(action="ignore"):  # It renames `type` to `type_`.
                    system.create_feature(layer, key, ranges[key])
    return system


def _range_of(value: str) -> str:
    """Numbers, which may be references to other annotations, and truth values are no types."""
    if re.fullmatch(r"-?\d+(\.\d+)?( \d+)*", value):
        return "uima.cas.DoubleArray"
    return "uima.cas.Boolean" if value in ("true", "false") else _STRING


def _take_spans(document: Document, cas: Any, file: InputFile) -> None:
    """Those of the layer that `--keys` names, or of named entities, or else of custom layers."""
    marks = [mark for mark in cas.select(_ANNOTATION) if not mark.type.get_feature("Governor")]
    named = [mark for mark in marks if mark.type.name.startswith(_NER)]
    own = [mark for mark in marks if not mark.type.name.startswith(_BUILT_IN)]
    if wanted := file.options.keys.get("spans"):
        chosen = [mark for mark in marks if wanted in (mark.type.name, mark.type.short_name)]
    else:
        chosen = named or [mark for mark in own if mark.type.name.startswith(_CUSTOM)]
    others = {*map(id, named + own)} - {*map(id, chosen)}
    is_known = any(wanted in (t.name, t.short_name) for t in cas.typesystem.get_types())
    if others and not (chosen or is_known):
        layers = ", ".join(sorted({mark.type.short_name for mark in named + own}))
        raise DataError(
            f"{file.name}: has spans in the layers {layers}; name the one with the entities by "
            "--keys spans=LAYER"
        )
    file.repairs[_LEFT_OUT] += 0 if wanted else len(others)
    document.spans = [span for mark in chosen for span in _spans(mark, document.text, file)]
    if not chosen and Path(file.path).stem == INITIAL:
        document.unlabelled = [(0, len(document.text))]
    relations = sum(bool(mark.type.get_feature("Governor")) for mark in cas.select(_ANNOTATION))
    file.unread["relations"] += relations
    document.original = Original(["cas"], None if wanted else bool(named))


def _spans(mark: Any, text: str, file: InputFile) -> Iterator[Span]:
    """A layer without a feature for the type is itself the type."""
    feature = _type_feature(mark.type, file)
    value = getattr(mark, feature, None) if feature else mark.type.short_name
    start, end = mark.begin or 0, mark.end or 0
    link = getattr(mark, "identifier", None)
    for name in getattr(value, "elements", [value]) or [None]:
        type = str(name or UNTYPED).strip()
        yield Span(start, end, type, text[start:end], extra={"kb_id": link} if link else {})


def _type_feature(layer: Any, file: InputFile) -> str | None:
    names = [f.name for f in layer.all_features if f.rangeType.name in (_STRING, _STRINGS)]
    if wanted := file.options.keys.get("type"):
        found = [name for name in names if name in (wanted, f"{wanted}_")]
    elif layer.name.startswith(_NER):
        return "value"
    else:
        found = [name for name in _TYPE_FEATURES if name in names][:1] or names
    if names and len(found) != 1:
        raise DataError(
            f"{file.name}: the layer {layer.short_name} has the features {', '.join(names)}; "
            "name the one with the types by --keys type=FEATURE"
        )
    return found[0] if found else None


def keep_one_layer(documents: Sequence[Document], repairs: Counter[str]) -> None:
    """If some documents have named entities, custom layers do not stand in for them in others."""
    if any(document.original_for("cas") for document in documents):
        for document in documents:
            if document.original_for("cas") is False:
                repairs[_LEFT_OUT] += len(document.spans)
                document.spans = []
