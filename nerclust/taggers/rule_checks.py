"""Refuse a file of rules that would be misread, as its names would then be missed in silence."""

from collections.abc import Collection

import regex

from nerclust.documents.tags import OUTSIDE
from nerclust.errors import DataError, excerpt
from nerclust.formats.name_list import Listed

_USUAL_TYPES = "PER", "LOC", "ORG", "MISC", OUTSIDE
_LIKE_OUTSIDE = {"o", "0", "\N{GREEK CAPITAL LETTER OMICRON}", "\N{CYRILLIC CAPITAL LETTER O}"}
_LAST_WORD = regex.compile(r"(?r)[\s,;]([^\s,;]+)$")
_NAME = regex.compile(r"\p{L}[\p{L}\p{M}'’. -]+")
# These are written as a surname is, but are none.
_TYPE_WORD = regex.compile(
    r"per|loc|org|misc|gpe|id|pii|phi|(sur|first|last|user|nach|vor)?name|nom(bre|e)?|other"
    r"|pers(on(a|ne)?)?|pa[tcz]iente?(in)?|doctor|arzt|staff|client|customer|kunde|employee|party"
    r"|location|place|city|town|country|street|add?resse?|ort|stadt|lieu|ville|lugar|ciudad"
    r"|organi[sz]a[tc]i[oó]n|company|firma|empresa|hospital|[ck]lini[ck]|product|project|event"
    r"|disease|diagnos(is|e)|drug|medi[ck]a(tion|ment)|chemical|gene|date|phone|e?mail|secret"
    r"|[人地姓]名|名前|組織|机构|인명|지명|이름",
    regex.IGNORECASE,
)
_FEW_TYPES, _MANY_TYPES = 8, 200


def check_columns(path: str, listed: Listed, tagger_types: Collection[str]) -> None:
    """Raise an error unless each line has a name, and then a type or nothing."""
    known = {*tagger_types, *_USUAL_TYPES}
    is_reversed = all(name in known or name.isupper() for name in listed.names)
    if is_reversed and not any(type in known or type == type.upper() for type in listed.types):
        raise DataError(f"{path}:{listed.lines[0]}: put each name first, and then its type")
    types, slips = known | set(listed.types), _LIKE_OUTSIDE - known
    for line, name, type in zip(*listed, strict=True):
        if not type and (last := _LAST_WORD.search(name)) and last[1] in types:
            raise DataError(
                f"{path}:{line}: put a tab between the name and its type, in {excerpt(name)}"
            )
        if type in slips:
            raise DataError(
                f"{path}:{line}: the type is {type!a}; to keep a name, write the capital letter O"
            )
    if rows := _split_names(listed, known):
        line, _, type = rows[0]
        raise DataError(
            f"{path}:{line}: {excerpt(type)} looks like a part of a name, not like a type; write "
            "the whole name, a tab, and a type in capitals, such as PER or MY_TYPE"
        )


def _split_names(listed: Listed, known: set[str]) -> list[tuple[int, str, str]]:
    """The rows whose second column seems to go on with the name. Types repeat, and names do not."""
    unknown = {type for type in set(listed.types) - known if not _TYPE_WORD.fullmatch(type)}
    wordy = set(filter(_NAME.fullmatch, unknown))
    rows = [row for row in zip(*listed, strict=True) if row[2] in wordy and _NAME.fullmatch(row[1])]
    count = len({type for _, _, type in rows})
    if count > _MANY_TYPES:
        return rows
    if 2 * count <= len(rows):
        return []
    is_whole_file = len(rows) == sum(map(bool, listed.types))
    alike = [row for row in rows if _case(row[1]) == _case(row[2])]
    if is_whole_file and (count > _FEW_TYPES or alike == rows):
        return rows
    return [row for row in alike if _case(row[2]) == "title" and " " not in row[1]]


def _case(text: str) -> str:
    if text.lower() == text.upper():
        return "none"
    return "upper" if text.isupper() else "lower" if text.islower() else "title"
