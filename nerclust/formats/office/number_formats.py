"""Show a number or a date as a spreadsheet's format does, with English separators and months."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

LITERAL = r'"[^"]*"|\\.'

BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"},
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),  # by the locale
    **{15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM"},
    **{20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss"},
    **dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0"),
    **dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00"),
}

_TOKEN = re.compile(
    rf"{LITERAL}|[_*].|\[[^\[\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.", re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+\.?\d*)\]")
_DIGITS = "0", "#", "?"
_LONGEST = 255  # characters of a format, as in Excel
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


def displayed(value: float, code: str, from_1904: bool = False) -> str:
    r"""A number that its format hides is given plainly.

    >>> displayed(29284, "dd.mm.yyyy"), displayed(73116199, r"0000\ 00000"), displayed(.5, "0%")
    ('04.03.1980', '0731 16199', '50%')
    """
    if code == "General":
        return _general(value)
    sections = _sections(code)
    tokens, sign = sections[0], "-" * (value < 0)
    if any(_CONDITION.match(token) for token in tokens):
        tokens = next((one for one in sections if _holds(one, value)), tokens)
    elif value < 0 and len(sections) > 1:
        tokens, sign = sections[1], ""
    try:
        if any(re.fullmatch(r"[ymdhs]+|\[[hms]+\]", token, re.I) for token in tokens):
            return _date(value, tokens, from_1904)
        text = sign + _number(abs(value), tokens).strip()
    except (ArithmeticError, ValueError):
        return _general(value)
    return text if any(map(str.isdigit, text)) else _general(value)


def serial_number(date: str, from_1904: bool = False) -> float | None:
    """The number that a spreadsheet has for a date in ISO 8601."""
    try:
        time = datetime.fromisoformat(date).replace(tzinfo=None)
    except ValueError:
        return None
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    return (time - start) / timedelta(days=1)


def literal_text(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) > 1 and token[0] in '"\\_*':
        return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}[token[0]]
    return token


@lru_cache(1024)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _holds(tokens: list[str], value: float) -> bool:
    for condition in filter(None, map(_CONDITION.match, tokens)):
        limit = float(condition[2])
        return ("<" if value < limit else ">" if value > limit else "=") in condition[1]
    return True


def _general(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() and abs(value) < 1e21 else f"{value:.10g}"


def _date(value: float, tokens: list[str], from_1904: bool) -> str:
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (value < 60))
    time, parts = start + timedelta(seconds=round(value * 86400)), list[str]()
    codes = [token.lower().strip("[]") if token[0] != '"' else token for token in tokens]
    units = [(at, code[0]) for at, code in enumerate(codes) if re.fullmatch("[ymdhs]+", code)]
    order = "".join(unit for _, unit in units)
    minutes = {units[match.start()][0] for match in re.finditer("(?<=h)m|m(?=s)", order)}
    hour = (time.hour - 1) % 12 + 1 if {"am/pm", "a/p"} & {*codes} else time.hour
    numbers = {"y": time.year % 100, "m": time.month, "d": time.day, "h": hour, "s": time.second}
    names = {"yyy": "%Y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
    names |= {"am/pm": "%p", "a/p": "%p"}
    for at, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        if pattern := names.get(code) or names.get(code[:4]):
            parts.append(time.strftime(pattern))
        elif re.fullmatch("[ymdhs]+", code):
            parts.append(str(time.minute if at in minutes else numbers[code[0]]).zfill(len(code)))
        else:
            parts.append("" if token == "@" else literal_text(token))
    return "".join(parts)


def _number(value: float, tokens: list[str]) -> str:
    codes = [token.lower() for token in tokens]
    if "e+" in codes or "e-" in codes:
        return f"{value:.2E}"
    places = [at for at, code in enumerate(codes) if code in _DIGITS]
    if "/" in codes and "?" in codes:  # a fraction
        return _general(value)
    if not places:
        plain = "general", "@"
        return "".join(_general(value) if t.lower() in plain else literal_text(t) for t in tokens)
    point = codes.index(".") if "." in codes else len(codes)
    before, after = [at for at in places if at < point], [at for at in places if at > point]
    commas = [at for at, code in enumerate(codes) if code == ","]
    thousands = sum(at > places[-1] for at in commas)
    scaled = Decimal(repr(value)).scaleb(2 * codes.count("%") - 3 * thousands)
    rounded = _EXACT.quantize(scaled, Decimal(1).scaleb(-len(after)))
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(codes[at] == "0" for at in before))
    if whole and len(commas) > thousands:
        whole = f"{int(whole):,}"
    fraction = fraction.rstrip("0").ljust(sum(codes[at] == "0" for at in after), "0")
    parts = ["" if token in (",", *_DIGITS) else literal_text(token) for token in tokens]
    for at, digit in zip(after, fraction, strict=False):
        parts[at] = digit
    for at in reversed(before[1:]):
        whole, parts[at] = whole[:-1], whole[-1:]
    first = min(places[0], point)
    parts[first] = whole + parts[first]
    return "".join(parts)
