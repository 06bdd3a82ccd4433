"""Warn if the first lines of a text show that it is being misread."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from nerclust.errors import log

_ATTACHED = re.compile(r"[^\W\d]{3}[,.!?]")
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
    if 2 * sum("|||" in line or line.count("\t") == 1 for line in filled) > len(filled):
        log.warning(
            f"{name}: is read as one language, but its lines have two sides; "
            f"if it is a bitext, name its languages, as in de-en={name}"
        )


def warn_if_csv(name: str, lines: Sequence[str]) -> None:
    """Prose has commas too, but not equally many in each line, and with a space after them."""
    filled = [line[:10_000] for line in lines[:200] if line.strip()]
    for delimiter in ",;":
        try:
            rows = list(csv.reader(filled, delimiter=delimiter))
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if row[1:] and not row[1].startswith(" "))
        is_table = len(rows) > 1 and max(widths.values(), default=0) > 0.9 * len(rows)
        if is_table or (widths and ".csv" in Path(name.lower()).suffixes):
            log.warning(
                f"{name}: looks like a spreadsheet's CSV, but is read as text, with all its "
                "columns; save only the text, or give JSON Lines with a key `text`"
            )
            return
