"""Gold and predicted tags side by side, in the format of conlleval."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import regex

from nerclust.documents.document import Document, Span
from nerclust.documents.iob import OUTSIDE, is_tag, scheme_of, to_iob2, token_spans, well_formed
from nerclust.documents.tokens import normalized
from nerclust.errors import DataError
from nerclust.formats.columns.conll import as_cells, conll_lines
from nerclust.formats.columns.labels import check_tags
from nerclust.formats.columns.layout import holds_chunks, parse_columns
from nerclust.io.files import StrPath, read_lines, write_text
from nerclust.tokenization.learned import UNSPACED
from nerclust.tokenization.tokenizer import LETTER, Token, set_tokens

_PIECE = regex.compile(rf"[{LETTER}--{UNSPACED}]+|[^\s\p{{C}}]\p{{M}}*", regex.VERSION1)
_PARAGRAPH = regex.compile(r"\S.*?(?=\n\s*\n|\Z)", regex.DOTALL)


@dataclass(frozen=True)
class Predictions:
    """Each field has a list for each sentence. Tags are valid IOB2."""

    tokens: list[list[str]]
    gold: list[list[str]]
    predicted: list[list[str]]

    @classmethod
    def of(cls, gold: Iterable[Document], found: Iterable[Document]) -> Self:
        """`found` are the same documents as a tagger left them."""
        predictions = cls([], [], [])
        for right, tagged in zip(gold, found, strict=True):
            if right.is_raw:
                right = _in_pieces(right, tagged.spans)
            both = right.sentences(), replace(right, spans=tagged.spans).sentences()
            predictions.tokens.extend(sentence.tokens for sentence in both[0])
            predictions.gold.extend(sentence.tags for sentence in both[0])
            predictions.predicted.extend(sentence.tags for sentence in both[1])
        return predictions

    def data(self) -> list[tuple[list[str], list[str]]]:
        """Tokens and gold tags, in a form that is equal wherever the data is the same."""
        tokens = (list(as_cells(normalized(each))) for each in self.tokens)
        return list(zip(tokens, self.gold, strict=True))

    def data_hash(self) -> str:
        text = "".join(conll_lines(*zip(*self.data(), strict=True)))
        return hashlib.sha256(text.encode()).hexdigest()[:8]


def _in_pieces(gold: Document, found: Sequence[Span]) -> Document:
    """Cut a raw document finer than any tokeniser would, with paragraphs as its sentences.

    So scores are those of exact character spans, and runs that tokenise differently still compare.
    """
    paragraphs = [
        [Token(piece[0], *piece.span()) for piece in _PIECE.finditer(gold.text, *paragraph.span())]
        for paragraph in _PARAGRAPH.finditer(gold.text)
    ]
    document = set_tokens(replace(gold), list(filter(None, paragraphs)))
    document.fit_tokens([*gold.spans, *found])
    return document


def write_predictions(path: StrPath, predictions: Predictions) -> None:
    write_text(path, conll_lines(predictions.tokens, predictions.gold, predictions.predicted))


def read_predictions(path: StrPath, encoding: str = "utf-8", strict: bool = False) -> Predictions:
    """Read any tagger's output: the token first, and the gold and predicted tags last.

    If `strict`, predicted tags that break their scheme are read as no entity.
    """
    name = os.fspath(path)
    columns = parse_columns(read_lines(path, encoding), name)
    gold = columns.values(-2) if columns.width > 2 else Counter()
    # GermEval's nested layer and CoNLL's chunks would pass for a second column of tags.
    if columns.numbered or holds_chunks(gold) or not (OUTSIDE in gold or any(map(is_tag, gold))):
        raise DataError(
            f"{name}:{columns.sentences[0][0].line}: expected predictions, with the token first "
            "and its gold and predicted tags last; a labelled file is scored by `evaluate RUN FILE`"
        )
    right, found = (columns.raw_sentences(0, column) for column in (-2, -1))
    written = check_tags(right, name)
    names = check_tags(found, name)
    gold_tags = [to_iob2([written[tag] for tag in each.tags]) for each in right]
    predicted = [[names[tag] for tag in each.tags] for each in found]
    if strict:
        rows = zip(right, gold_tags, strict=True)
        firsts = [each.tags[first] for each, tags in rows for first, _, _ in token_spans(tags)]
        predicted = well_formed(predicted, scheme_of(written.values(), firsts))
    return Predictions([each.tokens for each in right], gold_tags, list(map(to_iob2, predicted)))
