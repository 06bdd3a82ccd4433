"""Read files of rules, and let them overrule a tagger."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from nerclust.documents.batch import BETWEEN, starts_of
from nerclust.documents.document import Document
from nerclust.documents.span import Span, flattened, in_order, overlapping, tidy_type
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import DataError, excerpt
from nerclust.formats.name_list import Listed, read_list
from nerclust.io.files import StrPaths, path_list
from nerclust.taggers.names import Names
from nerclust.taggers.patterns import WRITTEN, Pattern
from nerclust.tokenization.tidy import tidy_text

UNTYPED = "NAME"

_USUAL_TYPES = "PER", "LOC", "ORG", "MISC", OUTSIDE
_LAST_WORD = regex.compile(r"(?r)[\s,;]([^\s,;]+)$")
_LONGEST_NAME = 1000  # characters


@dataclass(frozen=True)
class Rules:
    """`types` has the type of each of `names`. The type `O` means "never an entity"."""

    names: Names
    types: Sequence[str]
    patterns: Sequence[Pattern] = ()

    def find(self, texts: Sequence[str], views: Iterable[Sequence[str]] = ()) -> list[list[Span]]:
        """All matches in each text, which may overlap. Of equal ones, the last pattern's is first.

        Names are looked for in the tidy texts, or else in each of `views`, which has an equally
        long form of each text.
        """
        found = [[s for rule in self.patterns[::-1] for s in rule.find(text)] for text in texts]
        shifts = starts_of(texts).tolist()
        for view in (views or [list(map(tidy_text, texts))]) if self.types else ():
            for start, end, name in self.names.find(BETWEEN.join(view)):
                number = bisect_right(shifts, start) - 1
                start, end = start - shifts[number], end - shifts[number]
                found[number].append(Span(start, end, self.types[name], texts[number][start:end]))
        return list(map(in_order, found))

    def apply(self, documents: Sequence[Document], may_nest: bool) -> list[Document]:
        """Overrule the `predicted` spans. With `may_nest`, a match may lie inside one of them."""
        matches = self.find([document.text for document in documents])
        return [
            _overruled(document, flattened(list(_on_tokens(document, own))), may_nest)
            for document, own in zip(documents, matches, strict=True)
        ]


def _on_tokens(document: Document, spans: Iterable[Span]) -> Iterator[Span]:
    """Tokens that were given stay whole, and so do their sentences."""
    if document.is_raw:
        yield from spans
        return
    for span in spans:
        first = bisect_right(document.token_ends, span.start)
        stop = bisect_left(document.token_starts, span.end)
        if first < stop <= document.sentence_ends[bisect_right(document.sentence_ends, first)]:
            yield document.token_span(first, stop, span.type)


def _overruled(document: Document, matches: Sequence[Span], may_nest: bool) -> Document:
    def stays(span: Span, match: Span) -> bool:
        if match.type == OUTSIDE:
            return not match.holds(span)
        return may_nest and match.holds(span) != span.holds(match)

    pairs = zip(document.entities, overlapping(document.entities, matches), strict=True)
    kept = [span for span, met in pairs if all(stays(span, match) for match in met)]
    added = [replace(match, confidence=1.0) for match in matches if match.type != OUTSIDE]
    return replace(document, predicted=in_order([*kept, *added]))


def read_rules(paths: StrPaths, encoding: str = "utf-8", known: Collection[str] = ()) -> Rules:
    """Each line is `name TAB type` or `/pattern/ TAB type`. `known` are the tagger's types."""
    names, types, patterns = list[str](), list[str](), list[Pattern]()
    for path in map(str, path_list(paths)):
        listed = read_list(path, encoding, keeps_doubtful=True)
        _check_columns(path, listed, {*known, *_USUAL_TYPES})
        tidy = {type: tidy_type(type or UNTYPED) for type in set(listed.types)}
        for line, name, type in zip(*listed, strict=True):
            if name.startswith("/"):
                patterns.append(_pattern(name, tidy[type], f"{path}:{line}"))
            elif len(name) > _LONGEST_NAME:
                raise DataError(f"{path}:{line}: a name may have {_LONGEST_NAME:,} characters")
            else:
                names.append(name)
                types.append(tidy[type])
    return Rules(Names(names), types, patterns)


def _pattern(text: str, type: str, place: str) -> Pattern:
    if not (written := WRITTEN.fullmatch(text)):
        raise DataError(f"{place}: expected `/pattern/ TAB type`; found {excerpt(text)}")
    return Pattern.of(written, type, place)


def _check_columns(path: str, listed: Listed, known: set[str]) -> None:
    """A rule that was misread would never match, and its name would be missed without a word."""
    is_reversed = all(name in known or name.isupper() for name in listed.names)
    if is_reversed and not any(type in known or type == type.upper() for type in listed.types):
        raise DataError(f"{path}:{listed.lines[0]}: put each name first, and then its type")
    types = known | set(listed.types)
    for line, name, type in zip(*listed, strict=True):
        if not type and (last := _LAST_WORD.search(name)) and last[1] in types:
            raise DataError(
                f"{path}:{line}: put a tab between the name and its type, in {excerpt(name)}"
            )
