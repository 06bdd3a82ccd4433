"""Tag schemes. All of them become IOB2 when they are read."""

import re
from collections.abc import Collection, Iterable, Sequence

OUTSIDE = "O"
UNKNOWN_TAG = ""  # of a token that nobody has labelled. No file of columns can hold it.
PREFIXED = re.compile(r"([BIMESLU])-(\S(?:.*\S)?)", re.IGNORECASE)
_OTHER_SPELLINGS = (
    re.compile(r"(?P<prefix>[BIMESLU])_(?P<type>\S(?:.*\S)?)", re.IGNORECASE),
    re.compile(r"(?P<type>\S(?:.*\S)?)[-_](?P<prefix>[BIMESLU])"),
)


def is_tag(text: str) -> bool:
    return text == OUTSIDE or PREFIXED.fullmatch(text) is not None


def respelled(tags: Collection[str]) -> dict[str, str]:
    """The usual spelling of a file's different tags, if most are written as `B_PER` or `PER-B`.

    >>> respelled({"PER-B", "O"}), respelled({"B-VITAMIN-B", "O"}), respelled({"E_MAIL", "O"})
    ({'PER-B': 'B-PER'}, {}, {})
    """
    named = [tag for tag in tags if tag.strip("Oo0_-*")]
    for pattern in _OTHER_SPELLINGS:
        found = {m[0]: f"{m['prefix']}-{m['type']}" for m in map(pattern.fullmatch, named) if m}
        opens = any(tag[0].upper() in "BISU" for tag in found.values())
        if opens and 2 * len(found) > len(named):
            return found if len(found) > len([*filter(PREFIXED.fullmatch, named)]) else {}
    return {}


def to_iob2(tags: Sequence[str]) -> list[str]:
    """Convert IOB1, IOB2, IOBES, BMES, BILOU or bare labels. A stray `I-` starts an entity."""
    converted, open_type = [], None
    for tag in tags:
        if tag == OUTSIDE:
            converted.append(tag)
            open_type = None
            continue
        match = PREFIXED.fullmatch(tag)
        prefix, name = (match[1].upper(), match[2]) if match else ("I", tag)
        continues = prefix in "IMEL" and name == open_type
        converted.append(f"I-{name}" if continues else f"B-{name}")
        open_type = name if prefix in "BIM" else None
    return converted


def scheme_of(tags: Iterable[str], first_tags: Sequence[str]) -> str:
    """The name of a file's scheme, from all its tags and from the first tag of each entity."""
    prefixes = {match[1].upper() for match in map(PREFIXED.fullmatch, tags) if match}
    if first_tags and not prefixes:
        return "bare labels"
    if "M" in prefixes:
        return "BMES"
    if prefixes & set("ESLU"):
        return "IOBES" if prefixes & set("ES") else "BILOU"
    return "IOB1" if 2 * sum(tag[0] in "Ii" for tag in first_tags) > len(first_tags) else "IOB2"


def token_spans(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """The first token, the one after the last, and the type of each entity in valid IOB2 tags."""
    found: list[tuple[int, int, str]] = []
    for position, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        if tag.startswith("B-"):
            found.append((position, position + 1, tag[2:]))
        elif tag != UNKNOWN_TAG:
            found[-1] = found[-1][0], position + 1, tag[2:]
    return found
