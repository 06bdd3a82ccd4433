"""JSON records as they come: one on each line, in one array, or one after another."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, islice
from typing import Any

import msgspec

from nerclust.errors import DataError

_START = re.compile(
    r'(\[\s*)?\{(\s*"[^"]*"\s*:|.*"(tokens|text)")'  # an object, or a list of them
    r'|\[\s*\[\s*("|\{\s*"|-?\d+\s*,)|\[".*",\s*\{'  # pairs
    r'|\[\s*"\S[^"]*"\s*(,\s*"\S|\]\s*$)'  # a list of strings
)
_ARRAY = re.compile(r"\s*\[(?=\s*[\[{])")
# Files that were joined have a byte-order mark where each began.
_SPACE, _BETWEEN = re.compile(r"[\s\ufeff]*"), re.compile(r"[\s,]*")
_LINE_ENDS = "\x85\u2028\u2029"  # as some other readers take them
_SAMPLE = 200  # records
_DECODER, _ENCODER = json.JSONDecoder(), json.JSONEncoder(ensure_ascii=False, default=str)


def is_json(lines: Sequence[str]) -> bool:
    """A remark above JSON is an error in it, and no sign of another format."""
    start = dropwhile(lambda line: line.startswith(("```", "//", "# ")), _filled(lines, 4))
    return bool(_START.match(" ".join(line[:10_000] for line in start)))


def is_json_lines(lines: Sequence[str]) -> bool:
    """For a file that `is_json`."""
    first = "".join(_filled(lines, 1))
    return not _ARRAY.match(first) and not first.endswith(("{", "[", ","))


def leading_values(lines: Sequence[str]) -> list[Any]:
    values = []
    for line in _filled(lines, _SAMPLE):
        with suppress(ValueError, RecursionError):
            values.append(json.loads(line))
    return values


def json_values(text: str, name: str, line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each record of `text`, with its line. The items of an outer array are records.

    The standard library decodes them, as it alone takes the `NaN` that Python and pandas write.
    """
    first_line, start, position, in_array = line, 0, 0, False
    while (position := _end_of_gap(text, position, in_array)) < len(text):
        if text[position] == "]" if in_array else _ARRAY.match(text, position):
            position, in_array = position + 1, not in_array
            continue
        line, start = line + text.count("\n", start, position), position
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            place = f"{name}:{first_line + error.lineno - 1}"
            raise DataError(f"{place}: this is not valid JSON: {error.msg.lower()}") from None
        except (ValueError, RecursionError):
            raise DataError(f"{name}:{line}: a value here is too large or too deep") from None
        yield line, value
    if in_array:
        raise DataError(f"{name}:{line}: the JSON array does not end; is the file cut short?")


def json_line(value: object) -> str:
    text = _ENCODER.encode(value)
    return _one_line(text.encode(errors="backslashreplace"))  # for lone surrogates


def plain_json_line(value: object) -> str:
    """`json_line`, several times as fast, for containers of valid text and finite numbers."""
    return _one_line(msgspec.json.format(msgspec.json.encode(value), indent=0))


def _one_line(encoded: bytes) -> str:
    text = encoded.decode()
    for character in filter(text.__contains__, _LINE_ENDS):
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text + "\n"


def _filled(lines: Sequence[str], count: int) -> Iterator[str]:
    return islice(filter(None, map(str.strip, lines)), count)


def _end_of_gap(text: str, position: int, in_array: bool) -> int:
    gap = (_BETWEEN if in_array else _SPACE).match(text, position)
    return gap.end() if gap else position
