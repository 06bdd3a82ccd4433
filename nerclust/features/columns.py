"""A feature group's columns: their special values, and how compiled code makes them."""

from typing import NamedTuple

# The value of a column that a word lacks. It is a lone surrogate, which no text can hold.
ABSENT = "\udcfe"
UNKNOWN = "?"  # the cluster of an OOV word that has no back-off
WHOLE = 1 << 30  # as the `stop` of a cut


class Cut(NamedTuple):
    """Characters `start` to `stop` of a form of forms.py, such as `lower`, as in a slice.

    It is `ABSENT` unless the form `measure` has at least `least` characters.
    """

    column: str
    start: int
    stop: int
    measure: str
    least: int


def whole(form: str) -> Cut:
    return Cut(form, 0, WHOLE, form, 0)


# What a column takes from a table of words. The first four are a value of a word's row: of the
# word that it backs off to, which is else `UNKNOWN`; the same, but else `ABSENT`; of the word in
# lower case; and of its first part. The two kinds of back-off differ as the first two do.
OWN, IF_KNOWN, OF_LOWER, OF_FIRST, BACKOFF, BACKOFF_IF_KNOWN, CASE, HYPHEN, REST = range(9)


class Source(NamedTuple):
    """Where a column comes from. `place` is that of a value in a table's row."""

    kind: int
    place: int = 0
