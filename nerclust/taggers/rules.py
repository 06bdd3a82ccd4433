"""Names and patterns that are always an entity, or never one, and the files that list them."""

import hashlib
from bisect import bisect_right
from collections.abc import Collection, Sequence
from functools import cache

from nerclust.documents.batch import BETWEEN, starts_of
from nerclust.documents.document import Document
from nerclust.documents.span import Span, in_order, tidy_type
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import DataError, excerpt
from nerclust.formats.name_list import read_list
from nerclust.io.files import StrPaths, path_list
from nerclust.taggers.names import Names
from nerclust.taggers.patterns import WRITTEN, Pattern
from nerclust.taggers.rule_checks import check_columns
from nerclust.taggers.step import Match, Request, Step
from nerclust.taggers.views import views_of

UNTYPED = "NAME"

_LONGEST_NAME, _LONGEST_ACRONYM = 1000, 4  # characters


class Rules(Step):
    """Adds a `Match` wherever one of the names or patterns is found, even if they overlap.

    `name_types` has the type of each name. The type `O` means "never an entity".
    """

    def __init__(
        self, names: Sequence[str], name_types: Sequence[str], patterns: Sequence[Pattern] = ()
    ) -> None:
        self._index, self.name_types, self.patterns = Names(names), name_types, patterns
        self.names, written = names, set(names)
        self._acronyms = {
            number
            for number, name in enumerate(names)
            if len(name) <= _LONGEST_ACRONYM and name.isupper() and name.lower() not in written
        }
        self.types = sorted({*name_types, *(pattern.type for pattern in patterns)} - {OUTSIDE})

    def __call__(self, documents: Sequence[Document], request: Request) -> list[Document]:
        found = self.find([document.text for document in documents], request.in_markup)
        return [
            document.with_predicted(in_order([*matches, *(document.predicted or ())]))
            for document, matches in zip(documents, found, strict=True)
        ]

    def find(self, texts: Sequence[str], in_markup: bool = False) -> list[list[Span]]:
        """The matches in each text, in order. Of equal ones, the last pattern's is first."""
        found = [[s for rule in self.patterns[::-1] for s in rule.find(text)] for text in texts]
        if self.name_types:
            shifts = starts_of(texts).tolist()
            is_cased = cache(lambda number: not texts[number].islower())
            for view in views_of(texts, in_markup):
                for start, end, name in self._index.find(BETWEEN.join(view)):
                    number = bisect_right(shifts, start) - 1
                    start, end = start - shifts[number], end - shifts[number]
                    text = texts[number][start:end]
                    if name in self._acronyms and text.islower() and is_cased(number):
                        continue  # `WAS` is not `was`.
                    found[number].append(Match(start, end, self.name_types[name], text, 1.0))
        return list(map(in_order, found))


def read_rules(paths: StrPaths, encoding: str = "utf-8", known: Collection[str] = ()) -> Rules:
    """Read lines of `name TAB type` or `/pattern/ TAB type`. `known` are the tagger's types."""
    names, types, patterns = list[str](), list[str](), list[Pattern]()
    for path in map(str, path_list(paths)):
        listed = read_list(path, encoding, keeps_doubtful=True)
        check_columns(path, listed, known)
        tidy = {type: tidy_type(type or UNTYPED) for type in set(listed.types)}
        for line, name, type in zip(*listed, strict=True):
            if name.startswith("/"):
                patterns.append(_pattern(name, tidy[type], f"{path}:{line}"))
            elif len(name) > _LONGEST_NAME:
                raise DataError(f"{path}:{line}: a name may have {_LONGEST_NAME:,} characters")
            else:
                names.append(name)
                types.append(tidy[type])
    rules, written = (
        Rules(names, types, patterns),
        [f"{p.compiled.pattern} {p.type}" for p in patterns],
    )
    content = "\n".join([*names, *types, *written]).encode(errors="replace")
    rules.identity = hashlib.sha256(content).hexdigest()
    return rules


def _pattern(text: str, type: str, place: str) -> Pattern:
    if not (written := WRITTEN.fullmatch(text)):
        raise DataError(f"{place}: expected `/pattern/ TAB type`; found {excerpt(text)}")
    return Pattern.of(written, type, place)
