"""Tell by the words around a number that it is an amount, a version or a section's number."""

import re

_CURRENCY = r"[€$£¥₹₽]|eur|euros?|usd|gbp|chf|dm"
_UNIT = re.compile(
    rf" ?(?:%|(?:{_CURRENCY}|dollars?|pounds?|francs?|[mµμnk]?g|mcg|[mdµμ]l|[mck]m|mmhg|mmol|gy"
    r"|i\.?[eu]|ui|kcal|/ ?(?:mm|[mµμnd]?l))(?![^\W\d]|-\w))",
    re.IGNORECASE,
)
_PRICE = re.compile(rf"(?<![a-z])(?:{_CURRENCY}) ?$", re.IGNORECASE)
_NUMBERING = re.compile(
    r"(?:§|\b(?:v|ver|versi[oó]ne?|release|build|firmware|sec|sections?|sección|chapter|clause"
    r"|paragraph|table|figure|fig|abschnitt|kapitel|ziffer|punkt|tabelle|abb|apartado|article|art"
    r"|python|java|windows|macos|ios|android|linux|ubuntu))\.?:? ?$",
    re.IGNORECASE,
)
_REACH = 14


def is_amount(text: str, start: int, end: int) -> bool:
    """Whether a unit or a currency goes with the number."""
    return bool(_UNIT.match(text, end) or _PRICE.search(text, max(start - _REACH, 0), start))


def is_numbering(text: str, start: int) -> bool:
    """Whether the number follows a word such as `version` or `section`."""
    return bool(_NUMBERING.search(text, max(start - _REACH, 0), start))
