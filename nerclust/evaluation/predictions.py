"""Gold and predicted tags side by side, in the format of conlleval."""

import hashlib
import os
from collections import Counter
from dataclasses import dataclass

from nerclust.data.formats.columns import holds_chunks, parse_columns
from nerclust.data.formats.conll import as_cells, conll_lines
from nerclust.data.formats.labels import check_tags
from nerclust.data.tags import OUTSIDE, is_tag, to_iob2
from nerclust.data.tokens import normalized
from nerclust.errors import DataError
from nerclust.io.files import StrPath, read_lines, write_text


@dataclass(frozen=True)
class Predictions:
    """Each field has a list for each sentence. Tags are valid IOB2."""

    tokens: list[list[str]]
    gold: list[list[str]]
    predicted: list[list[str]]

    def data(self) -> list[tuple[list[str], list[str]]]:
        """Tokens and gold tags, in a form that is equal wherever the data is the same."""
        tokens = (list(as_cells(normalized(each))) for each in self.tokens)
        return list(zip(tokens, self.gold, strict=True))

    def data_hash(self) -> str:
        text = "".join(conll_lines(*zip(*self.data(), strict=True)))
        return hashlib.sha256(text.encode()).hexdigest()[:8]


def write_predictions(path: StrPath, predictions: Predictions) -> None:
    write_text(path, conll_lines(predictions.tokens, predictions.gold, predictions.predicted))


def read_predictions(path: StrPath, encoding: str = "utf-8") -> Predictions:
    """Read any tagger's output: the token first, and the gold and predicted tags last."""
    name = os.fspath(path)
    columns = parse_columns(read_lines(path, encoding), name)
    gold = columns.values(-2) if columns.width > 2 else Counter()
    # GermEval's nested layer and CoNLL's chunks would pass for a second column of tags.
    if columns.numbered or holds_chunks(gold) or not (OUTSIDE in gold or any(map(is_tag, gold))):
        raise DataError(
            f"{name}:{columns.sentences[0][0].line}: expected predictions, with the token first "
            "and its gold and predicted tags last; a labelled file is scored by `evaluate RUN FILE`"
        )
    sides = []
    for column in -2, -1:
        sentences = columns.raw_sentences(0, column)
        check_tags(sentences, name)
        sides.append([to_iob2(each.tags) for each in sentences])
    return Predictions([each.tokens for each in sentences], *sides)
