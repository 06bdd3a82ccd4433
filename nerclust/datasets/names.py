"""Let a registered corpus's name stand for a path. Plain paths never load the registry."""

import os
import re
from pathlib import Path

from nerclust.errors import UsageError
from nerclust.io.files import StrPath

_NAME = re.compile(r"\w[\w.-]+:[\w.-]+")


def is_name(argument: StrPath) -> bool:
    return bool(_NAME.fullmatch(os.fspath(argument))) and not Path(argument).exists()


def expand(argument: StrPath) -> list[StrPath]:
    """Both sides of a registered pair, such as `ted2020:de-en`; anything else as it is."""
    if not is_name(argument):
        return [argument]
    from nerclust.datasets.registry import parts_of

    return list(parts_of(os.fspath(argument)))


def locate(argument: StrPath) -> StrPath:
    """The file that a path or a name stands for, downloaded if need be."""
    if not is_name(argument):
        return argument
    if len(sides := expand(argument)) > 1:
        raise UsageError(f"{argument} is two files; name one, such as {sides[0]}")
    from nerclust.datasets.registry import fetch

    return fetch(os.fspath(argument))[0]
