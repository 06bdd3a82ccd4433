"""Gold and predicted entities side by side, in the format of conlleval."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from nerclust.documents.document import Document
from nerclust.documents.iob import spans_of
from nerclust.documents.span import Span, in_order
from nerclust.documents.tags import OUTSIDE, is_tag, scheme_of, to_iob2, token_spans
from nerclust.documents.tokens import normalized
from nerclust.errors import DataError
from nerclust.evaluation.matching import judged_sentences
from nerclust.formats.columns.conll import as_cells, conll_lines
from nerclust.formats.columns.labels import all_tags, tag_layers
from nerclust.formats.columns.layout import holds_chunks, parse_columns
from nerclust.formats.columns.stacks import stacked_tags
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.io.files import StrPath
from nerclust.io.memory import without_collection

Layers = Sequence[Sequence[str]]  # a sentence's tags
GoldSentence = tuple[list[str], list[str]]  # its tokens and its tags

_BLANK = "_"
_HASHES = re.compile(r"_(?P<whole>[0-9a-f]{8})\.(?P<tags>[0-9a-f]{8})\b")
_TO_IOBES = str.maketrans("MLU", "IES")  # BMES and BILOU differ from it only in their letters.


def gold_data(sentences: Iterable[Document], words: bool = True) -> Iterator[GoldSentence]:
    """Tokens and gold tags, in a form that is equal wherever the data is the same.

    Without `words`, every token is a blank.
    """
    for sentence in sentences:
        tokens = as_cells(normalized(sentence.tokens())) if words else _blanks(sentence)
        yield list(tokens), stacked_tags(sentence, _distinct(sentence.spans))


def has_words(sentences: Sequence[Document]) -> bool:
    """Whether predictions that were read have their words, and not blanks."""
    return not (sentences and _HASHES.match(sentences[0].text))


def data_hash(documents: Sequence[Document]) -> str:
    """A hash of the tokens and gold tags. Predictions without words give the one that they had."""
    sentences = judged_sentences(document.with_predicted([]) for document in documents)
    if documents and (stored := _HASHES.match(documents[0].text)):
        of_tags = _hash(gold_data(sentences, words=False))
        return stored["whole"] if of_tags == stored["tags"] else of_tags
    return _hash(gold_data(sentences))


def predictions_text(documents: Iterable[Document], keep_text: bool = True) -> str:
    """A line `token gold predicted` for each token. Nested entities share a cell.

    Unless they `keep_text`, the tokens are blanks, and the first has hashes of the whole data.
    """
    sentences = list(judged_sentences(documents))
    tokens = list(map(Document.tokens if keep_text else _blanks, sentences))
    if sentences and not keep_text:
        whole, tags = (_hash(gold_data(sentences, words)) for words in (True, False))
        tokens[0][0] = f"{_BLANK}{whole}.{tags}"
    gold = (stacked_tags(sentence, _once(sentence.spans)) for sentence in sentences)
    found = (stacked_tags(sentence, _once(sentence.entities)) for sentence in sentences)
    return "".join(conll_lines(tokens, gold, found))


def with_words(sentence: Document, tokens: Sequence[str]) -> Document:
    """A sentence of blanks with these tokens in their places."""
    worded = Document.from_tokens(tokens)
    worded.spans, worded.predicted = (
        [
            worded.token_span(*sentence.token_range(span.start, span.end), span.type)
            for span in spans
        ]
        for spans in (sentence.spans, sentence.entities)
    )
    return worded


def _blanks(sentence: Document) -> list[str]:
    return [_BLANK] * len(sentence.token_starts)


def _hash(sentences: Iterable[GoldSentence]) -> str:
    digest = hashlib.sha256()
    for tokens, tags in sentences:
        digest.update("".join(conll_lines([tokens], [tags])).encode())
    return digest.hexdigest()[:8]


def _once(spans: Iterable[Span]) -> list[Span]:
    return in_order({span.key: span for span in spans}.values())


def _distinct(spans: Iterable[Span]) -> list[Span]:
    """Each entity once, and in an order that does not depend on its file's."""
    return _once(sorted(spans, key=lambda span: span.key))


def read_predictions(
    path: StrPath, encoding: str = "utf-8", strict: bool = False
) -> list[Document]:
    """Read any tagger's output: the token first, and the gold and predicted tags last.

    Each sentence becomes a document. If `strict`, predicted tags that break their scheme are read
    as no entity.
    """
    lines = InputFile(path, ReadOptions(encoding=encoding)).lines()
    return parse_predictions(lines, os.fspath(path), strict)


@without_collection()
def parse_predictions(lines: Sequence[str], name: str, strict: bool = False) -> list[Document]:
    columns = parse_columns(lines, name)
    counts = columns.values(-2) if columns.width > 2 else Counter()
    has_tags = OUTSIDE in counts or any(map(is_tag, counts))
    # GermEval's nested layer and CoNLL's chunks would pass for a second column of tags.
    if columns.numbered or holds_chunks(counts) or not has_tags:
        raise DataError(
            f"{name}:{columns.sentences[0][0].line}: expected predictions, with the token first "
            "and its gold and predicted tags last; a labelled file is scored by `evaluate RUN FILE`"
        )
    rows = columns.rows(0, -2)
    gold, found = tag_layers(rows, name), tag_layers(columns.rows(0, -1), name)
    if strict:
        found = _strictly(found, gold)
    sentences = [Document.from_tokens(sentence.tokens) for sentence in rows]
    for sentence, right, predicted in zip(sentences, gold, found, strict=True):
        sentence.spans, sentence.predicted = _spans(sentence, right), _spans(sentence, predicted)
    return sentences


def _spans(sentence: Document, layers: Layers) -> list[Span]:
    return in_order(span for tags in layers for span in spans_of(sentence, to_iob2(tags)))


def _strictly(found: list[list[list[str]]], gold: Sequence[Layers]) -> list[list[list[str]]]:
    """The predicted tags with only those entities that seqeval's strict mode finds in them."""
    from seqeval.scheme import IOB2, IOBES, Tokens

    rows = (tags for layers in gold for tags in layers)
    firsts = [tags[first] for tags in rows for first, _, _ in token_spans(to_iob2(tags))]
    scheme = scheme_of(all_tags(found), ["B"])
    # seqeval's IOB1 would refuse the IOB2 tags that most taggers answer it with.
    if scheme == "bare labels" or (scheme, scheme_of(all_tags(gold), firsts)) == ("IOB2", "IOB1"):
        return found

    def well_formed(tags: Sequence[str]) -> list[str]:
        as_iobes = [tag[0].upper().translate(_TO_IOBES) + tag[1:] for tag in tags]
        kept = [OUTSIDE] * len(tags)
        for entity in Tokens(as_iobes, IOB2 if scheme == "IOB2" else IOBES).entities:
            kept[entity.start : entity.end] = tags[entity.start : entity.end]
        return kept

    return [list(map(well_formed, layers)) for layers in found]
