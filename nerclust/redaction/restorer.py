"""Find out which document of a key a text comes from, and what its placeholders stand for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError, excerpt
from nerclust.formats.office.editable import BREAK, Edit, with_edits
from nerclust.redaction.key import REDACTED_AS, REDACTED_IN, fullest, meanings_in
from nerclust.redaction.placeholders import PLACEHOLDER, edits_of, filled

_MOST_NAMED = 20  # placeholders in an error
_NEAR = 30  # characters on each side, by which a mention is known
_JOINT = r"(?:\\?[_\-‐‑–—－]| ?[:#] ?)"  # Markdown may escape it.
_BRACKETS = (
    r"\[ \]",
    r"\\\[ \\\]",
    r"\( \)",
    r"\{\{ \}\}",
    r"\{ \}",
    "< >",
    "&lt; &gt;",
    "【 】",
    "［ ］",
)
_ANY_TYPE = r"(?-i:[A-Z][A-Z_]{1,40})"


class Restorer:
    """Restores texts by a key, or only by its document with this `id`."""

    def __init__(self, key: Sequence[Document], id: str | None = None) -> None:
        self._key, self._meanings = key, meanings_in(key)
        self._by_name, self._by_text = (defaultdict[str, list[int]](list) for _ in range(2))
        for number, record in enumerate(key):
            if id is None or str(id) in (str(record.id), _new_name(record)):
                self._by_name[_new_name(record)].append(number)
                self._by_text[filled(record)].append(number)
        if not self._by_name:
            raise UsageError(
                f"the key has no document {'at all' if id is None else excerpt(str(id))}"
            )
        placeholders = {span.extra[PLACEHOLDER] for record in key for span in record.entities}
        self._placeholders = {_plain(placeholder): placeholder for placeholder in placeholders}
        self._pattern = _pattern({p[1:].rpartition("-")[0] for p in placeholders})
        self._names, self._unsure = cache(self._names_for), dict[str, None]()

    def named(self, name: object) -> list[Document]:
        """The records that were redacted under this name or ID."""
        return [self._key[number] for number in self._by_name.get(str(name), ())]

    def knows(self, text: str) -> bool:
        return text in self._by_text

    def restored(
        self, text: str, name: object, place: str, file: str | None = None
    ) -> tuple[str, Document | None]:
        """The text with its names, and its record if just one can be meant.

        An unchanged text becomes its original. `name` is that of its file, or its ID in a `file`.
        """
        unchanged, named = self._by_text.get(text, []), self._by_name.get(str(name), [])
        named = [n for n in named if self._key[n].extra.get(REDACTED_IN) == file] or named
        meant = [number for number in unchanged if number in named] or unchanged
        if len({self._key[number].text for number in meant}) == 1:
            return self._key[meant[-1]].text, self._key[meant[-1]]
        scope = tuple(meant or named)
        restored = with_edits(text, self._edits(text, scope, place))
        return restored, self._key[scope[0]] if len(scope) == 1 else None

    def edits(self, text: str, name: str, place: str) -> tuple[list[Edit], Document | None]:
        """The same for a file with a layout, whose text may have lost a part in its redaction.

        If it has all the placeholders of one record in their order, each gets its own spelling.
        So does any that still stands between the same words.
        """
        named, exact = self._by_name.get(name, []), {*self._placeholders.values()}
        found = [match for match in self._pattern.finditer(text) if match[0] in exact]
        alike = [
            self._key[number]
            for number in named or self._numbers()
            if [s.extra[PLACEHOLDER] for s in self._key[number].entities] == [m[0] for m in found]
        ]
        if len({record.text for record in alike}) == 1 and (named or found):
            pairs = zip(found, alike[-1].entities, strict=True)
            return [Edit(*match.span(), span.text) for match, span in pairs], alike[-1]
        record = self._key[named[0]] if len(named) == 1 else None
        own = _spellings(record) if record else {}
        return [
            Edit(start, end, own.get(_surroundings(text, start, end), name))
            for start, end, name in self._edits(text, tuple(named), place)
        ], record

    def _edits(self, text: str, scope: tuple[int, ...], place: str) -> list[Edit]:
        matches = self._pattern.finditer(text)
        return [Edit(*match.span(), self._name(match[0], scope, place)) for match in matches]

    def _name(self, written: str, scope: tuple[int, ...], place: str) -> str:
        names = self._names(self._placeholders.get(_plain(written), ""), scope)
        if len(names) == 1:
            return next(iter(names))
        if names:
            self._unsure[f"{place}: {written} stands for {len(names)} different names"] = None
        elif not any(written in self._key[number].text for number in scope or self._numbers()):
            self._unsure[f"{place}: {written} is not in the key"] = None
        return written

    def _numbers(self) -> list[int]:
        return [number for numbers in self._by_name.values() for number in numbers]

    def _names_for(self, placeholder: str, scope: tuple[int, ...]) -> set[str]:
        """What it may mean in these records, or by default in any."""
        meanings = (self._meanings[number].get(placeholder) for number in scope or self._numbers())
        return set(map(fullest, {id(one): one for one in meanings if one}.values()))

    def raise_if_unsure(self) -> None:
        if unsure := list(self._unsure):
            more = f"; and {len(unsure) - _MOST_NAMED:,} more" * (len(unsure) > _MOST_NAMED)
            hint = ". Name the document with --id" * any(u.endswith("names") for u in unsure)
            raise DataError(f"placeholders are left: {'; '.join(unsure[:_MOST_NAMED])}{more}{hint}")


def _new_name(record: Document) -> str:
    return str(record.extra.get(REDACTED_AS, record.id))


def _spellings(record: Document) -> dict[str, str]:
    """What each placeholder replaced, by its surroundings, wherever those leave no doubt."""
    text, shift, names = filled(record), 0, defaultdict[str, set[str]](set)
    for start, end, placeholder in edits_of(record):
        at = start + shift
        names[_surroundings(text, at, at + len(placeholder))].add(record.text[start:end])
        shift += len(placeholder) - (end - start)
    return {near: written.pop() for near, written in names.items() if len(written) == 1}


def _surroundings(text: str, start: int, end: int) -> str:
    """A placeholder with what is near it in its cell or paragraph."""
    before, after = text[max(start - _NEAR, 0) : start], text[end : end + _NEAR]
    return BREAK.join([before.rpartition(BREAK)[2], text[start:end], after.partition(BREAK)[0]])


def _plain(placeholder: str) -> str:
    """The same however it was bracketed, joined or cased.

    >>> _plain("[WORK_OF_ART-12]") == _plain("&lt;work of art 012&gt;")
    True
    """
    *words, number = re.findall(r"[^\W\d_]+|\d+", re.sub("&[lg]t;", "", placeholder)) or [""]
    return f"{''.join(words).casefold()}-{number.lstrip('0')}"


def _pattern(types: set[str]) -> re.Pattern[str]:
    """Matches what a person or a language model may have made of a placeholder.

    Without brackets, `per 1` is ordinary text, but `per-1` and `PER 1` are not.
    """
    parts = (re.split(r"[\s_-]+", type) for type in sorted(types, key=len, reverse=True))
    known = "|".join(rf"(?:{_JOINT}| )".join(map(re.escape, words)) for words in parts) or "(?!)"
    inner = rf" ?(?:(?:{known})(?:{_JOINT}| )?\d+) ?"
    bracketed = [inner.join(pair.split()) for pair in _BRACKETS]
    bare = (
        rf"(?<![A-Za-z\d_])(?:(?:{known})\\?[_\-‐‑–]|(?-i:(?:{known}) ?))\d+(?![A-Za-z\d]|[.,]\d)"
    )
    return re.compile("|".join([*bracketed, bare, rf"\[{_ANY_TYPE}-\d+\]"]), re.IGNORECASE)
