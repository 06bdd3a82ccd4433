"""`rules:FILE`, a tagger that has only names and patterns."""

from nerclust.taggers.rules import read_rules
from nerclust.taggers.step import Step


def open_step(path: str, encoding: str) -> Step:
    return read_rules(path, encoding)
