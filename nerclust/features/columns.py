"""The special values of a feature group's columns, and the columns that are cut from a word."""

from typing import NamedTuple

# The value of a column that a word lacks. It is a lone surrogate, which no text can hold.
ABSENT = "\udcfe"
UNKNOWN = "?"  # the cluster of an OOV word that has no back-off
WHOLE = 1 << 30  # as the `stop` of a cut


class Cut(NamedTuple):
    """Characters `start` to `stop` of the form `word`, `lower` or `shape`, as in a slice.

    It is `ABSENT` unless the form `measure` has at least `least` characters.
    """

    column: str
    start: int
    stop: int
    measure: str
    least: int
