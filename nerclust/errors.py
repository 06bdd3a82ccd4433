"""The errors that users can cause and mend, and the log for warnings."""

import logging
from collections.abc import Collection
from importlib import import_module
from typing import Any

log = logging.getLogger("nerclust")
# As the `extra` of a warning: commands call it a note, and Python shows it all the same.
NOTE = {"is_note": True}

_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}


class NerclustError(Exception):
    """Base class. The message names the place, the value and the remedy."""


class DataError(NerclustError):
    """A file is missing, damaged or not what it should be. Commands exit with 1."""


class UsageError(NerclustError):
    """An option is out of range or contradicts another. Commands exit with 2."""


class TextOrMissingFileError(DataError, UsageError):
    """A string names no file. It may be the user's text, so `path` has it and the message not."""

    path: str


def kind_of(value: object) -> str:
    """What a wrong argument is, for a message that must not show its content."""
    name = type(value).__name__
    return "a string" if name == "str" else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def require_choice(flag: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"{flag} {value!r} is unknown; choose from {', '.join(choices)}")


def require_at_least(flag: str, value: float, least: float) -> None:
    if not least <= value < float("inf"):
        raise UsageError(f"{flag} must be {least} or more, not {value}")


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise UsageError(
            f"{purpose} needs {module}: install nerclust with its `{extra}` extra"
        ) from None


def printable(text: str) -> str:
    """Control characters in users' text would steer the terminal."""
    return text.translate(_CONTROLS)


def excerpt(text: str) -> str:
    """Quote a user's text in a message: short, and with control characters made visible."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
