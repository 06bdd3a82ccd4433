"""spaCy's binary training data, `NAME.spacy`."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document, Original
from nerclust.documents.iob import unlabelled_parts
from nerclust.documents.span import Span
from nerclust.errors import DataError, import_extra
from nerclust.formats.input_file import InputFile
from nerclust.formats.spans.groups import ENTS, from_groups, to_groups
from nerclust.formats.spans.offsets import settled
from nerclust.io.files import StrPath, new_file, read_bytes

SPAN_KEYS = "id", "kb_id", "groups"
_TOKEN_LAYERS = "TAG", "POS", "MORPH", "LEMMA", "DEP"


def matches(file: InputFile) -> bool:
    return Path(file.path).suffix == ".spacy"


def read(file: InputFile) -> Iterator[list[Document]]:
    spacy, content = import_extra("spacy", "spacy", "DocBin"), read_bytes(file.path, file.name)
    file.layout, file.scheme = "spaCy's DocBin", "character spans"
    try:
        stored = spacy.tokens.DocBin(store_user_data=True).from_bytes(content)
        docs = list(stored.get_docs(spacy.vocab.Vocab()))
    except Exception:  # zlib, msgpack and spaCy each have their own errors.
        raise DataError(f"{file.name}: is no DocBin, or is damaged") from None
    yield settled([(number, _document(doc, file)) for number, doc in enumerate(docs, 1)], file)


def _document(doc: Any, file: InputFile) -> Document:
    extra = {key: value for key, value in doc.user_data.items() if isinstance(key, str)}
    document = Document(doc.text, id=extra.pop("id", None), extra=extra)
    if doc.cats:
        document.extra["cats"] = doc.cats
    if not file.options.labelled:
        return document
    groups = {name: [span for span in group if span.label] for name, group in doc.spans.items()}
    groups = {ENTS: doc.ents, **groups}
    document.spans = from_groups({name: map(_span, group) for name, group in groups.items()})
    # Data for a SpanCategorizer says nothing about `ents`, and is labelled all the same.
    if doc.has_annotation("ENT_IOB") or not doc.spans:
        tokens = [(token.idx, token.idx + len(token)) for token in doc]
        document.unlabelled = unlabelled_parts(tokens, [not token.ent_iob for token in doc])
    if document.unlabelled and not doc.has_annotation("ENT_IOB"):
        document.unlabelled = [(0, len(document.text))]
    parts = {
        "layers such as lemmas and parts of speech": sum(
            doc.has_annotation(layer) for layer in _TOKEN_LAYERS if len(doc)
        ),
        "spans without a type": sum(not span.label for span in chain(*doc.spans.values())),
        "values of extension attributes": sum(not isinstance(key, str) for key in doc.user_data),
    }
    document.original = Original(["docbin"], doc, parts)
    return document


def _span(span: Any) -> Span:
    extra = {key: value for key, value in (("id", span.id_), ("kb_id", span.kb_id_)) if value}
    return Span(span.start_char, span.end_char, span.label_, span.text, extra=extra)


def save(path: StrPath, batches: Iterable[list[Document]]) -> None:
    spacy = import_extra("spacy", "spacy", "--format docbin")
    stored, vocabulary = spacy.tokens.DocBin(store_user_data=True), spacy.vocab.Vocab()
    for document in chain.from_iterable(batches):
        if (doc := document.original_for("docbin")) is not None:
            doc = doc.copy()
        else:
            data = {"id": document.id, **document.extra}
            doc = spacy.tokens.Doc(vocabulary, user_data=data, **_words(document))
        _set_spans(doc, document)
        try:
            stored.add(doc)
        except (OverflowError, TypeError, ValueError) as error:
            raise DataError(f"DocBin cannot hold a key of {document.id!r}: {error}") from None
    with new_file(path) as file:
        file.write(stored.to_bytes())


def _set_spans(doc: Any, document: Document) -> None:
    def as_spacys(span: Span) -> Any:
        link, id = (str(span.extra.get(key, "")) for key in ("kb_id", "id"))
        return doc.char_span(*span.key, kb_id=link, span_id=id, alignment_mode="expand")

    groups = {name: list(map(as_spacys, own)) for name, own in to_groups(document.entities).items()}
    entities = groups.pop(ENTS)
    if entities or doc.has_annotation("ENT_IOB") or not document.original_for("docbin"):
        taken = {token.i for span in entities for token in span}
        missing = [
            doc[token.i : token.i + 1]
            for token in (doc if document.unlabelled else ())
            if token.i not in taken and document.lies_unlabelled(token.idx, token.idx + len(token))
        ]
        doc.set_ents(entities, missing=missing)
    for name in dict.fromkeys([*doc.spans, *groups]):
        untyped = [span for span in doc.spans.get(name, ()) if not span.label]
        doc.spans[name] = [*groups.get(name, ()), *untyped]


def _words(document: Document) -> dict[str, Any]:
    """In spaCy, whatever stands between two tokens, beyond one space, is a token too."""
    text, starts, ends = document.text, document.token_starts, {*document.token_ends}
    firsts = {starts[at] for at in document.sentence_ends[:-1]}
    edges = {edge for span in document.entities for edge in (span.start, span.end)}
    words, spaces, sentence_starts = list[str](), list[bool](), list[bool]()
    for start, stop in pairwise(sorted({0, *starts, *ends, *edges, len(text)})):
        if start in ends and text[start] == " " and spaces and not spaces[-1]:
            spaces[-1], start = True, start + 1
        if start < stop:
            sentence_starts.append(start in firsts or not words)
            words.append(text[start:stop])
            spaces.append(False)
    return {"words": words, "spaces": spaces, "sent_starts": sentence_starts}
