"""Settle how a file's spans count characters, or refuse them if that cannot be told."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from unicodedata import normalize

import regex

from nerclust.documents.document import Document
from nerclust.documents.span import Span
from nerclust.errors import DataError, excerpt, log
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import OFFSETS
from nerclust.formats.records import UNTYPED
from nerclust.formats.repairs import drop_loose_relations, leave_unlabelled, trimmed_spans
from nerclust.formats.spans.counting import (
    CODE_POINTS,
    COMPOSED,
    LF_AS_TWO,
    UTF_16,
    WITH_BOM,
    is_ambiguous,
    located,
)

COUNTING_KEY = "offsets"  # of a record that says how it counts

_FROM_BROWSERS = "doccano", "doccano-relations", "label-studio", "json"  # or perhaps from Python
_INSIDE_WORD = regex.compile(r"[\p{L}\p{N}\p{Mn}--\ufe0f]{2}", regex.VERSION1)


class _Given(NamedTuple):
    """A document whose spans are still as its file has them, and how it says that they count."""

    line: int
    document: Document
    counting: str

    def edges(self, counting: str) -> list[tuple[int, int]]:
        return located(self.document.text, self.document.spans, counting)

    @property
    def has_quotes(self) -> bool:
        return any(span.text for span in self.document.spans)


def settled(parsed: Sequence[tuple[int, Document]], file: InputFile) -> list[Document]:
    """Give each document, which comes with its line, clean spans of code points."""
    batch = [_Given(line, document, _own_counting(document)) for line, document in parsed]
    with_spans, counting = [given for given in batch if given.document.spans], file.options.offsets
    unquoted = [given for given in with_spans if not given.has_quotes]
    file.needs_offsets |= bool(unquoted)
    if counting is None:
        counting = _counting_by_words(unquoted, file)
        _check_ends(unquoted, counting, file.name)
    for given in with_spans:
        own = counting or given.counting
        _settle(
            given, _counting_by_quotes(given, own, file.name) if given.has_quotes else own, file
        )
    for given in batch:
        drop_loose_relations(given.document, file.repairs)
    return [given.document for given in batch]


def _own_counting(document: Document) -> str:
    named = document.extra.get(COUNTING_KEY)
    if isinstance(named, str) and named in OFFSETS:
        return str(document.extra.pop(COUNTING_KEY))
    return CODE_POINTS


def _settle(given: _Given, counting: str, file: InputFile) -> None:
    text, spans = given.document.text, []
    for span, (start, end) in zip(given.document.spans, given.edges(counting), strict=True):
        if not 0 <= start <= end:
            raise DataError(
                f"{file.name}:{given.line}: the span {span.start} to {span.end} ({span.type}) "
                f"does not lie in its text, which has {len(text)} characters"
            )
        moved = (start, end) != (span.start, span.end)
        spans.append(replace(span, start=start, end=end) if moved else span)
    spans = trimmed_spans(text, spans, file, given.line)
    given.document.spans = [span for span in spans if span.type != UNTYPED]
    untyped = [(span.start, span.end) for span in spans if span.type == UNTYPED]
    file.repairs["spans without a type, whose words count as unlabelled"] += len(untyped)
    if untyped or (0, len(text)) in given.document.unlabelled:
        leave_unlabelled(given.document, untyped)


def _counting_by_quotes(given: _Given, likeliest: str, name: str) -> str:
    text, spans, wrong = given.document.text, given.document.spans, []
    for counting in likeliest, *OFFSETS, WITH_BOM, COMPOSED, LF_AS_TWO:
        covered = (text[start:end] if start >= 0 else "" for start, end in given.edges(counting))
        wrong.append([s for s, found in zip(spans, covered, strict=True) if not _quotes(s, found)])
        if not wrong[-1]:
            return counting
    span = min(wrong, key=len)[0]
    raise DataError(
        f"{name}:{given.line}: the span {span.start} to {span.end} should be "
        f"{excerpt(span.text)}, but the text has {excerpt(text[span.start : span.end])} "
        "there; was the text edited after it was labelled?"
    )


def _quotes(span: Span, found: str) -> bool:
    """Tools change the white space in a span's text. Label Studio writes a line end as `\\n`."""
    if span.text in ("", found):
        return True
    quoted, found = (normalize("NFC", text) for text in (span.text, found))
    if "fragments" in span.extra and (words := quoted.split()):  # brat leaves out the gaps.
        return found.lstrip().startswith(words[0]) and found.rstrip().endswith(words[-1])
    return len({"".join(text.replace("\\n", " ").split()) for text in (quoted, found)}) == 1


def _counting_by_words(batch: Sequence[_Given], file: InputFile) -> str | None:
    """Refuse spans that fit the words better if their offsets are counted in another way.

    Accents that were split from their letters leave no doubt, so that counting is returned.
    """
    batch = [given for given in batch if is_ambiguous(given.document.text)]
    as_given = [_misfits(given, given.counting) for given in batch]
    misfits = {way: [_misfits(given, way) for given in batch] for way in (COMPOSED, *OFFSETS)}
    best = min(misfits, key=lambda way: sum(misfits[way]))
    if sum(misfits[best]) >= sum(as_given):
        ties = [way for way in OFFSETS if sum(misfits[way]) == sum(as_given)]
        _report_ties([given for given in batch if given.counting == CODE_POINTS], ties, file)
        return None
    rows = zip(batch, misfits[best], as_given, strict=True)
    lines = [given.line for given, theirs, ours in rows if theirs < ours]
    if best == COMPOSED and sum(misfits[best]) < sum(misfits[CODE_POINTS]):
        file.repairs["texts whose accents were decomposed after labelling"] += len(lines)
        return best
    best = min(OFFSETS, key=lambda way: sum(misfits[way]))
    raise DataError(
        f"{file.name}:{lines[0]}: the spans cut through words, most likely because their offsets "
        f"count {OFFSETS[best]}; to read them so, give --offsets {best}, or else --offsets "
        f"{next(given.counting for given in batch if given.line == lines[0])}"
    )


def _report_ties(batch: Sequence[_Given], ties: Sequence[str], file: InputFile) -> None:
    """Stop if the file's format makes the other counting as likely as code points, or else warn."""
    for other in ties:
        for given in batch:
            if given.edges(other) != given.edges(CODE_POINTS):
                doubt = (
                    f"{file.name}:{given.line}: the offsets fit as code points, but may also count "
                    f"{OFFSETS[other]}; settle it with --offsets {CODE_POINTS} or --offsets {other}"
                )
                if other == UTF_16 and file.format in _FROM_BROWSERS:
                    raise DataError(doubt)
                log.warning(doubt)
                return


def _check_ends(batch: Sequence[_Given], counting: str | None, name: str) -> None:
    """Refuse spans that nearly all stop one letter short of a word's end."""
    rests = [
        (given.line, given.document.text[end - 1 : end + 2])
        for given in batch
        for _, end in given.edges(counting or given.counting)
    ]
    short = [
        line
        for line, rest in rests
        if len(rest) > 1 and rest[:2].isalnum() and not rest[2:].isalnum()
    ]
    if len(short) > max(0.8 * len(rests), 1):
        raise DataError(
            f"{name}:{short[0]}: nearly all spans stop one letter short; an end must be the offset "
            f"after the last character. If they are meant so, give --offsets {CODE_POINTS}"
        )


def _misfits(given: _Given, counting: str) -> int:
    text, count = given.document.text, 0
    for start, end in given.edges(counting):
        if not 0 <= start < end:
            count += 3
            continue
        count += text[start].isspace() + text[end - 1].isspace()
        count += sum(at > 0 and bool(_INSIDE_WORD.match(text, at - 1)) for at in (start, end))
    return count
