"""Files as users name them: `PATH`, `LANG=PATH` or `LANG1-LANG2=PATH`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from nerclust.io.files import StrPath
from nerclust.tokenization.languages import is_language_code

UNDETERMINED = "und"

_PREFIX = re.compile(r"([A-Za-z]\w*(?:-[A-Za-z]\w*)?)=(.+)", re.ASCII)


@dataclass(frozen=True)
class Source:
    """A file with no known language, one language, or both sides of a bitext."""

    path: str
    languages: tuple[str, ...]


def split_prefix(argument: StrPath) -> Source:
    """Take languages from `LANG=` alone."""
    text = os.fspath(argument)
    match = _PREFIX.fullmatch(text)
    if match and not Path(text).exists():
        # A shell leaves the `~` in `de=~/text` alone.
        return Source(os.path.expanduser(match[2]), tuple(match[1].split("-")))  # noqa: PTH111
    return Source(text, ())


def parse_source(argument: StrPath) -> Source:
    """Take languages from `LANG=`, or else from the last suffix that is a language or a pair."""
    source = split_prefix(argument)
    if not source.languages:
        for suffix in reversed(Path(source.path).suffixes):
            languages = tuple(suffix[1:].lower().split("-"))
            if len(languages) <= 2 and all(map(is_language_code, languages)):
                return Source(source.path, languages)
    return source
