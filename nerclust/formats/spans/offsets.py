"""Turn the spans that annotation tools write into clean spans of code points.

Tools that run in a browser may count an emoji as two UTF-16 units, or CRLF as one character.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import is_normalized, normalize

import regex

from nerclust.documents.document import Document, Span
from nerclust.errors import DataError, excerpt, log
from nerclust.formats.format import InputFile

OFFSETS = {
    "code-points": "code points",
    "utf-16": "UTF-16 units",
    "crlf-as-one": "CRLF as one character",
    "utf-16-crlf-as-one": "UTF-16 units, and CRLF as one character",
}
_PLAIN = "code-points"
_WITH_BOM = "bom"  # brat counts a byte-order mark, which we do not read as text.
# A text may have been saved again after it was labelled: decomposed, or with LF for CRLF.
_COMPOSED, _LF_AS_TWO = "nfc", "lf-as-two"
_INSIDE_WORD = regex.compile(r"[\p{L}\p{N}\p{Mn}--\ufe0f]{2}", regex.VERSION1)
_AMBIGUOUS = re.compile("\r\n|[\U00010000-\U0010ffff]")


class RawSpan(NamedTuple):
    """A span as its file gives it. `text` is what the file says that it covers, if it says so."""

    start: int
    end: int
    type: str
    confidence: float | None = None
    text: str | None = None
    has_gaps: bool = False  # `text` leaves out words in the middle


class RawDocument(NamedTuple):
    document: Document
    spans: Sequence[RawSpan]
    line: int


def set_spans(batch: Sequence[RawDocument], file: InputFile) -> list[Document]:
    """Give each document its spans, or fail if their offsets cannot be trusted."""
    if file.options.offsets is None:
        unquoted = [raw for raw in batch if not _has_texts(raw)]
        for check in _check_composition, _check_counting, _check_ends:
            check(unquoted, file.name)
    for raw in batch:
        counting = _counting_by_texts(raw, file) if _has_texts(raw) else file.options.offsets
        spans, length = _located(raw, counting or _PLAIN), len(raw.document.text)
        for given, span in zip(raw.spans, spans, strict=True):
            if not 0 <= span.start <= span.end <= length:
                raise DataError(
                    f"{file.name}:{raw.line}: the span {given.start} to {given.end} ({given.type}) "
                    f"does not lie in its text, which has {length} characters"
                )
        raw.document.spans = tidied(raw.document.text, spans, file)
    return [raw.document for raw in batch]


def recounted(document: Document, counting: str) -> list[Span]:
    """The document's spans, with their offsets counted in another way."""
    positions = _positions(document.text, counting)
    units = {position: unit for unit, position in enumerate(positions)}
    return [span._replace(start=units[span.start], end=units[span.end]) for span in document.spans]


def _positions(text: str, counting: str) -> Sequence[int]:
    """For each offset in that counting, the offset in code points. Half an emoji has -1."""
    if counting == _WITH_BOM:
        return range(-1, len(text) + 1)
    if counting in (_COMPOSED, _LF_AS_TWO):
        positions = []
        for letter in regex.finditer(r"\X", text):
            former = normalize("NFC", letter[0]) if counting == _COMPOSED else letter[0]
            size = 2 if (counting, former) == (_LF_AS_TWO, "\n") else len(former)
            positions += [min(letter.start() + at, letter.end()) for at in range(size)]
        return [*positions, len(text)]
    if counting == _PLAIN or not _AMBIGUOUS.search(text):
        return range(len(text) + 1)
    positions = []
    for at, character in enumerate(text):
        if not ("crlf" in counting and text[at - 1 : at + 1] == "\r\n"):
            positions += [at, -1] if "utf-16" in counting and character > "\uffff" else [at]
    return [*positions, len(text)]


def _located(raw: RawDocument, counting: str) -> list[Span]:
    positions = _positions(raw.document.text, counting)

    def position(offset: int) -> int:
        return positions[offset] if 0 <= offset < len(positions) else -1

    return [Span(position(span.start), position(span.end), *span[2:4]) for span in raw.spans]


def _has_texts(raw: RawDocument) -> bool:
    return any(span.text for span in raw.spans)


def _counting_by_texts(raw: RawDocument, file: InputFile) -> str:
    text, wrong = raw.document.text, []
    for counting in file.options.offsets or _PLAIN, *OFFSETS, _WITH_BOM, _COMPOSED, _LF_AS_TWO:
        pairs = zip(raw.spans, _located(raw, counting), strict=True)
        wrong.append(
            [given for given, (a, b, *_) in pairs if not _covers(given, text[a:b] * (a >= 0))]
        )
        if not wrong[-1]:
            return counting
    span = min(wrong, key=len)[0]
    raise DataError(
        f"{file.name}:{raw.line}: the span {span.start} to {span.end} should be "
        f"{excerpt(span.text or '')}, but the text has {excerpt(text[span.start : span.end])} "
        "there; was the text edited after it was labelled?"
    )


def _covers(span: RawSpan, found: str) -> bool:
    """Tools change the white space in a span's text. Label Studio writes a line end as `\\n`."""
    if not span.text:
        return True
    quoted, found = (normalize("NFC", text) for text in (span.text, found))
    if span.has_gaps and (words := quoted.split()):
        return found.lstrip().startswith(words[0]) and found.rstrip().endswith(words[-1])
    return len({"".join(text.replace("\\n", " ").split()) for text in (quoted, found)}) == 1


def _check_composition(batch: Sequence[RawDocument], name: str) -> None:
    """Refuse spans that fit the words better once each accent is one character with its letter."""
    batch = [raw for raw in batch if not is_normalized("NFC", raw.document.text)]
    least = min(sum(_misfits(raw, each) for raw in batch) for each in OFFSETS)
    if sum(_misfits(raw, _COMPOSED) for raw in batch) < least:
        line = next(raw.line for raw in batch if _misfits(raw, _COMPOSED) < _misfits(raw, _PLAIN))
        raise DataError(
            f"{name}:{line}: the spans cut through words, most likely because accents were split "
            "from their letters (NFD) after labelling; convert the file to Unicode NFC, or else "
            f"give --offsets {_PLAIN}"
        )


def _check_counting(batch: Sequence[RawDocument], name: str) -> None:
    """Refuse spans that fit the words better if their offsets are counted in another way."""
    batch = [raw for raw in batch if _AMBIGUOUS.search(raw.document.text)]
    misfits = {each: [_misfits(raw, each) for raw in batch] for each in OFFSETS}
    best = min(OFFSETS, key=lambda counting: sum(misfits[counting]))
    if best != _PLAIN:
        rows = zip(batch, misfits[best], misfits[_PLAIN], strict=True)
        line = next(raw.line for raw, theirs, ours in rows if theirs < ours)
        raise DataError(
            f"{name}:{line}: the spans cut through words, most likely because their offsets count "
            f"{OFFSETS[best]}; to read them so, give --offsets {best}, or else --offsets {_PLAIN}"
        )
    for other in (each for each in OFFSETS if sum(misfits[each]) == sum(misfits[_PLAIN])):
        if moved := [raw for raw in batch if _located(raw, other) != _located(raw, _PLAIN)]:
            log.warning(
                f"{name}:{moved[0].line}: the offsets are read as code points, but may also count "
                f"{OFFSETS[other]}; settle it with --offsets {_PLAIN} or --offsets {other}"
            )
            return


def _check_ends(batch: Sequence[RawDocument], name: str) -> None:
    """Refuse spans that nearly all stop one letter short of a word's end."""
    rests = [
        (raw.line, raw.document.text[span.end - 1 : span.end + 2])
        for raw in batch
        for span in raw.spans
    ]
    short = [
        line
        for line, rest in rests
        if len(rest) > 1 and rest[:2].isalnum() and not rest[2:].isalnum()
    ]
    if len(short) > max(0.8 * len(rests), 1):
        raise DataError(
            f"{name}:{short[0]}: nearly all spans stop one letter short; an end must be the offset "
            f"after the last character. If they are meant so, give --offsets {_PLAIN}"
        )


def _misfits(raw: RawDocument, counting: str) -> int:
    text, count = raw.document.text, 0
    for start, end, *_ in _located(raw, counting):
        if not 0 <= start < end:
            count += 3
            continue
        count += text[start].isspace() + text[end - 1].isspace()
        count += sum(at > 0 and bool(_INSIDE_WORD.match(text, at - 1)) for at in (start, end))
    return count


def tidied(text: str, spans: Sequence[Span], file: InputFile) -> list[Span]:
    """Trim white space. Of spans that overlap, keep the longest, and then the first."""
    trimmed, kept = [], list[Span]()
    for span in spans:
        covered = text[span.start : span.end]
        start = span.end - len(covered.lstrip())
        if not covered.strip():
            file.repairs["empty spans, left out"] += 1
            continue
        file.repairs["spans with white space at an edge, trimmed"] += covered != covered.strip()
        trimmed.append(span._replace(start=start, end=start + len(covered.strip())))
    taken = bytearray(len(text) if trimmed else 0)
    for span in sorted(trimmed, key=lambda span: (span.start - span.end, span.start)):
        if any(taken[span.start : span.end]):
            file.repairs["nested or overlapping spans, left out for a longer one"] += 1
        else:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept)
