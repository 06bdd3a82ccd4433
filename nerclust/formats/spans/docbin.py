"""spaCy's binary training data, `NAME.spacy`."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document
from nerclust.errors import DataError, import_extra
from nerclust.formats.format import InputFile
from nerclust.formats.spans.offsets import RawDocument, RawSpan, set_spans
from nerclust.io.files import StrPath, new_file, read_bytes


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
    batch = []
    for number, doc in enumerate(docs, 1):
        entities = doc.ents if file.options.labelled else ()
        spans = [RawSpan(e.start_char, e.end_char, e.label_, None, e.text) for e in entities]
        batch.append(RawDocument(Document(doc.text, id=doc.user_data.get("id")), spans, number))
    yield set_spans(batch, file)


def save(path: StrPath, batches: Iterable[list[Document]]) -> None:
    spacy = import_extra("spacy", "spacy", "--format docbin")
    attributes = "ORTH", "ENT_IOB", "ENT_TYPE", "SENT_START"
    stored, vocabulary = spacy.tokens.DocBin(attributes, store_user_data=True), spacy.vocab.Vocab()
    for document in chain.from_iterable(batches):
        doc = spacy.tokens.Doc(vocabulary, user_data={"id": document.id}, **_words(document))
        spans = (doc.char_span(*span[:3], alignment_mode="expand") for span in document.spans)
        doc.set_ents(list(spans))
        stored.add(doc)
    with new_file(path) as file:
        file.write(stored.to_bytes())


def _words(document: Document) -> dict[str, Any]:
    """In spaCy, whatever stands between two tokens, beyond one space, is a token too."""
    text, starts = document.text, document.token_starts
    firsts = {starts[at] for at in document.sentence_ends[:-1]}
    ends = set(map(document.token_end, range(len(starts))))
    words, spaces, sentence_starts = list[str](), list[bool](), list[bool]()
    for start, stop in pairwise(sorted({0, *starts, *ends, len(text)})):
        if start in ends and text[start] == " ":
            spaces[-1], start = True, start + 1
        if start < stop:
            sentence_starts.append(start in firsts or not words)
            words.append(text[start:stop])
            spaces.append(False)
    return {"words": words, "spaces": spaces, "sent_starts": sentence_starts}
