"""Tell from the first lines of a text whether it is raw, or a table, or has two sides."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import regex

from nerclust.documents.scripts import UNSPACED_CHARACTER
from nerclust.errors import DataError, log

_SIGN = r"""[,.!?;:)"”“»«،؛؟۔।॥։።]"""
_APART = regex.compile(rf"(?<!\S){_SIGN}(?!\S)")
_LETTER = r"[\p{L}\p{M}]"
# Within a line, two letters and a sign may well be one token, as `Dr.` is.
_ATTACHED = regex.compile(rf"(?m){_LETTER}{{3}}{_SIGN}++(?!\S)|{_LETTER}{{2}}{_SIGN}++[ \r]*+$")
_ENDS_ATTACHED = regex.compile(r"\w\w\.\s*$", regex.MULTILINE)
_SPACED_IN_FRENCH = re.compile("[!?;:«»]")
_MARKUP = re.compile(r"[^\s>]</\w+>|\w\*\*(?![\w*])|\w\]\([^\s)]")
_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html\b)", re.IGNORECASE)
_NAME_OF_PAGE = re.compile(r"\.(html?|md|markdown)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_RUNS_ON = regex.compile(r"[\p{L},\-\xad]\r?\n\p{Ll}")
_ESCAPE = re.compile(r"&\w+;")
_ID = re.compile(r"\S*\d\S*\t")
_UNSPACED = regex.compile(UNSPACED_CHARACTER)
_UNSEGMENTED = regex.compile(
    r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20,}|[\p{Han}\u3040-\u30ff]{7,}"
)


def is_unspaced(lines: Sequence[str]) -> bool:
    """Whether much of the text is runs of letters that are too long to be words."""
    runs = [_UNSEGMENTED.findall(line) for line in lines if line.strip()]
    if 4 * sum(map(bool, runs)) <= len(runs):
        return False
    return 4 * sum(map(len, chain(*runs))) > len(_UNSPACED.findall("".join(lines)))


def looks_raw(lines: Sequence[str]) -> bool:
    """Whether more punctuation sticks to words than stands apart.

    >>> looks_raw(["Er wohnt in Hamburg."]), looks_raw(["Er wohnt bzw. lebt in Hamburg ."])
    (True, False)
    """
    attached, apart = _signs(lines)
    return attached > apart and 10 * attached >= sum(map(bool, map(str.strip, lines)))


def looks_tokenized(lines: Sequence[str]) -> bool:
    """Whether there is punctuation, and most of it stands apart."""
    attached, apart = _signs(lines)
    return apart >= max(attached, 1)


def _signs(lines: Sequence[str]) -> tuple[int, int]:
    """How many signs stick to a word, be they punctuation or markup, and how many stand apart."""
    text = _ESCAPE.sub("&", "\n".join(lines))
    attached = len(_ATTACHED.findall(text)) + len(_MARKUP.findall(text))
    if _ENDS_ATTACHED.search(text):
        text = _SPACED_IN_FRENCH.sub("", text)
    return attached, len(_APART.findall(text))


def is_page(name: str, lines: Sequence[str]) -> bool:
    """Whether it is HTML or Markdown, whose first lines may hold no prose at all."""
    return bool(_NAME_OF_PAGE.search(name) or _PAGE.match("".join(lines[:5])))


def is_wrapped(lines: Sequence[str]) -> bool:
    """Whether it is raw text in which many sentences go on in the next line."""
    return 10 * len(_RUNS_ON.findall("\n".join(lines))) > len(lines) and looks_raw(lines)


def check_tokenized(name: str, lines: Sequence[str]) -> None:
    """Refuse text whose words are not apart, and warn if only its punctuation is not."""
    if is_unspaced(lines):
        raise DataError(
            f"{name}: its words have no spaces between them; run a word segmenter first. "
            "`cluster --split-like LABELS` and `transfer --train LABELS` split it like those labels"
        )
    if looks_raw(lines) and len(lines) > 2:
        log.warning(
            f"{name}: punctuation sticks to the words, and links count them as they stand; "
            "if this is raw text, add --tokenize"
        )


def is_two_sided(lines: Sequence[str]) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    two_sided = sum("|||" in line or line.count("\t") == 1 for line in filled)
    return 2 * two_sided > len(filled) and not has_ids(filled)


def looks_like_csv(name: str, lines: Sequence[str]) -> bool:
    """Whether it is a table. Prose has commas too, but unevenly many, and with a space after."""
    filled = [line[:10_000] for line in lines[:200] if line.strip()]
    is_named = ".csv" in Path(name.lower()).suffixes
    for delimiter in ",;":
        try:
            rows = list(csv.reader(filled, delimiter=delimiter))
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if row[1:] and not row[1].startswith(" "))
        is_table = len(rows) > 1 and max(widths.values(), default=0) > 0.9 * len(rows)
        if is_table or (is_named and (widths or any(line[0] == '"' for line in filled))):
            return True
    return False


def refuse_table(name: str, lines: Sequence[str]) -> None:
    """Stop where each line must be a sentence, and these lines have columns."""
    if has_ids(lines) or looks_like_csv(name, lines):
        what = "has an ID before each line's tab" if has_ids(lines) else "looks like a CSV table"
        raise DataError(
            f"{name}: {what}, but here each line must be a sentence; save only the text"
        )


def has_ids(lines: Sequence[str]) -> bool:
    """Whether each line begins with an ID and a tab. A first line may name the columns."""
    filled = [line for line in lines[:200] if line.strip()]
    return len(filled) > 1 and all(map(_ID.match, filled[1:]))
