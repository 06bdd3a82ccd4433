"""A quick way to read the commonest file of columns, which has a token and a tag on each line."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, count, pairwise
from operator import not_

from nerclust.formats.columns.labels import Rows
from nerclust.formats.columns.layout import holds_chunks
from nerclust.formats.columns.marks import document_lines
from nerclust.formats.columns.quoting import is_quoted
from nerclust.formats.columns.rows import csv_delimiter

_LINE = re.compile(r"^(\S+)[\t ](O|[BIES]-\w+)$", re.MULTILINE)


def plain_sentences(lines: Sequence[str]) -> list[Rows] | None:
    """What `parse_columns` would find, or None if any line leaves it something to decide."""
    different = list(filter(None, dict.fromkeys(lines)))
    cells = _LINE.findall("\n".join(different))
    if not cells or len(cells) < len(different) or csv_delimiter(lines) or is_quoted(different):
        return None
    token_of, tag_of = (dict(zip(different, own, strict=True)) for own in zip(*cells, strict=True))
    if all(line[0] == "#" for line in different) or document_lines(different, 1):
        return None
    tokens, tags = (list(map(own.get, lines, lines)) for own in (token_of, tag_of))
    if holds_chunks(Counter(tags)):
        return None
    gaps = pairwise([-1, *compress(count(), map(not_, lines)), len(lines)])
    return [
        Rows(tokens[gap + 1 : stop], tags[gap + 1 : stop], range(gap + 2, stop + 1))
        for gap, stop in gaps
        if gap + 1 < stop
    ]
