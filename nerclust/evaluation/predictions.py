"""Gold and predicted tags side by side, in the format of conlleval."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from nerclust.corpus.columns import holds_chunks, is_tag, parse_columns
from nerclust.corpus.labelled import checked_tags
from nerclust.corpus.tags import OUTSIDE
from nerclust.corpus.tokens import normalized
from nerclust.errors import DataError
from nerclust.files import StrPath, read_lines

_SEPARATOR = re.compile(r"[ \t\r\n]")


@dataclass(frozen=True)
class Predictions:
    """Each field has a list for each sentence. Tags are valid IOB2."""

    tokens: list[list[str]]
    gold: list[list[str]]
    predicted: list[list[str]]

    def data(self) -> list[tuple[list[str], list[str]]]:
        """Tokens and gold tags, in a form that is equal wherever the data is the same."""
        tokens = ([_one_field(token) for token in normalized(each)] for each in self.tokens)
        return list(zip(tokens, self.gold, strict=True))

    def data_hash(self) -> str:
        text = "".join(conll_lines(*zip(*self.data(), strict=True)))
        return hashlib.sha256(text.encode()).hexdigest()[:8]


def conll_lines(*columns: Iterable[Sequence[str]], separator: str = " ") -> Iterator[str]:
    """Yield each sentence as a line per token and an empty line."""
    for sentence in zip(*columns, strict=True):
        rows = zip(*sentence, strict=True)
        yield "".join(separator.join(map(_one_field, row)) + "\n" for row in rows) + "\n"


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
    tags = (checked_tags(columns.cells_with_lines(column), name) for column in (-2, -1))
    return Predictions(columns.tokens(0), *tags)


def _one_field(token: str) -> str:
    """A space inside a token becomes a no-break space, so that it splits no column."""
    return _SEPARATOR.sub("\N{NO-BREAK SPACE}", token)
