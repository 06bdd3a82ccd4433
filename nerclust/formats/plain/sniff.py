"""Warn if the first lines of a text show that it is being misread."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nerclust.errors import log

_ATTACHED = re.compile(r"[^\W\d]{3}[,.!?]")
_ID = re.compile(r"\S*\d\S*\t")
_READ_AS_TEXT = (
    "but is read as text, with all its columns; save only the text, or give JSON Lines with a key "
    "`text`"
)
_UNSEGMENTED = re.compile(r"[\u0e00-\u0e7f]{20}|[\u3040-\u30ff\u4e00-\u9fff]{7}")


def warn_if_untokenized(name: str, lines: Sequence[str]) -> None:
    tokens = [token for line in lines for token in line.split()]
    attached = sum(bool(_ATTACHED.fullmatch(token[-4:])) for token in tokens)
    if 4 * sum(bool(_UNSEGMENTED.search(line)) for line in lines) > len(lines):
        log.warning(
            f"{name}: this script has no spaces between words; run a word segmenter first "
            "(only `mt` has one, for Chinese: add --tokenize there)"
        )
    elif attached > max(2, sum(token in ",.!?" for token in tokens)):
        log.warning(f"{name}: punctuation sticks to the words; if this is raw text, add --tokenize")


def warn_if_two_sided(name: str, lines: Sequence[str]) -> None:
    filled = [line.strip() for line in lines if line.strip()]
    two_sided = sum("|||" in line or line.count("\t") == 1 for line in filled)
    if 2 * two_sided > len(filled) and not _has_ids(filled):
        log.warning(
            f"{name}: is read as one language, but its lines have two sides; "
            f"if it is a bitext, name its languages, as in de-en={name}"
        )


def warn_if_csv(name: str, lines: Sequence[str]) -> None:
    """Prose has commas too, but not equally many in each line, and with a space after them."""
    filled = [line[:10_000] for line in lines[:200] if line.strip()]
    if _has_ids(filled):
        log.warning(f"{name}: has an ID before each line's tab, {_READ_AS_TEXT}")
        return
    is_named = ".csv" in Path(name.lower()).suffixes
    for delimiter in ",;":
        try:
            rows = list(csv.reader(filled, delimiter=delimiter))
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if row[1:] and not row[1].startswith(" "))
        is_table = len(rows) > 1 and max(widths.values(), default=0) > 0.9 * len(rows)
        if is_table or (is_named and (widths or any(line[0] == '"' for line in filled))):
            log.warning(f"{name}: looks like a spreadsheet's CSV, {_READ_AS_TEXT}")
            return


def _has_ids(lines: Sequence[str]) -> bool:
    """A first line may name the columns."""
    return len(lines) > 1 and all(map(_ID.match, lines[1:]))
