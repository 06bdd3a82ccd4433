"""JSON with a record for each sentence, as lists of tokens and tags."""

from collections.abc import Iterator, Sequence
from itertools import chain

from nerclust.documents.document import Document
from nerclust.documents.iob import is_tag
from nerclust.errors import DataError
from nerclust.formats.columns.labels import RawSentence, to_documents
from nerclust.formats.format import InputFile
from nerclust.formats.spans.records import Record, any_record, check_text, read_records, shown
from nerclust.io.json_text import json_line

_TAG_KEYS = "ner_tags", "ner", "tags", "labels"


def matches(file: InputFile) -> bool:
    """Prodigy's and spaCy's records have tokens too, but as objects."""

    def fits(record: Record) -> bool:
        if "text" not in record:
            return "tokens" in record or "words" in record
        tokens, has_tags = record.get("tokens"), any(key in record for key in _TAG_KEYS)
        wanted = has_tags if file.options.labelled else not file.options.whole
        return wanted and isinstance(tokens, list) and isinstance(next(iter(tokens), None), str)

    return any_record(file, fits)


def read(file: InputFile) -> Iterator[list[Document]]:
    file.layout, batches = "JSON Lines", read_records(file)
    for records in [list(chain(*batches))] if file.options.labelled else batches:
        yield to_documents(raw_sentences(records, file), file)


def tags_key(records: Sequence[Record]) -> str:
    """Of several keys, the first that has entity tags. `tags` often has parts of speech."""
    values = {
        key: [tag for each in lists if isinstance(each, list) for tag in map(str, each)]
        for key in _TAG_KEYS
        if (
            lists := [
                each[key] for each in records[:1000] if isinstance(each, dict) and key in each
            ]
        )
    }
    with_tags = (
        key
        for key, tags in values.items()
        if key == "ner_tags" or 2 * sum(map(is_tag, tags)) > len(tags)
    )
    return next(chain(with_tags, values, _TAG_KEYS))


def raw_sentences(records: Sequence[tuple[int, Record]], file: InputFile) -> list[RawSentence]:
    key = tags_key([record for _, record in records]) if file.options.labelled else None
    sentences = []
    for line, record in records:
        try:
            tokens = record["tokens" if "tokens" in record else "words"]
            tags = record[key] if key else tokens
            check_text("".join(tokens), f"{file.name}:{line}")
            valid = isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags)
            valid = valid and all(isinstance(tag, str | int) for tag in tags)
        except (KeyError, TypeError):
            valid = False
        if not valid:
            raise DataError(
                f"{file.name}:{line}: expected JSON Lines: on each line an object with equally "
                f'long lists "tokens" and "ner_tags"; found {shown(record)}'
            )
        kept = [at for at, token in enumerate(tokens) if token]
        if len(kept) < len(tokens) and not file.options.labelled:
            raise DataError(f"{file.name}:{line}: a token is empty")
        file.repairs["empty tokens, left out"] += len(tokens) - len(kept)
        if kept:
            rows = [tokens[at] for at in kept], [str(tags[at]) for at in kept], [line] * len(kept)
            sentences.append(RawSentence(*rows))
    return sentences


def write(document: Document) -> str:
    """A record for each sentence. Its entities are characters of the sentence's own text."""
    records = (
        {
            **({} if document.id is None else {"id": document.id}),
            "text": sentence.text,
            "offset": sentence.offset,
            "tokens": sentence.tokens,
            "tags": sentence.tags(),
            "entities": [
                {
                    "text": sentence.text[span.start : span.end],
                    "type": span.type,
                    "start": span.start,
                    "end": span.end,
                    "confidence": span.confidence,
                }
                for span in sentence.spans
            ],
        }
        for sentence in document.split()
    )
    return "".join(map(json_line, records))
