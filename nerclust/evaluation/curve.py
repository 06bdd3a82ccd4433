"""A learning curve: dev F1 against the amount of labelled text."""

from typing import NamedTuple


class Point(NamedTuple):
    sentences: int
    tokens: int
    f1: float
