"""How much of a labelled file a cluster table knows, and why that may be little."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from nerclust.documents.document import Document
from nerclust.documents.span import flattened
from nerclust.documents.tokens import normalized
from nerclust.text.escapes import ESCAPES

_LOW = 55  # percent of tokens. Even a small text of the right language gives more.
_SAMPLE = 20_000  # words that show how a text was prepared

_ATTACHED = re.compile(r"[^\W\d]{4,}[,.!?]")


@dataclass(frozen=True)
class Coverage:
    """Percentages that are in the table as they are, without back-off."""

    tokens: float
    entity_tokens: float
    causes: list[str]


@dataclass(frozen=True)
class FileReport:
    """How a file was read, and how much of it each cluster folder or table knows."""

    layout: str
    scheme: str
    documents: int
    sentences: int
    tokens: int
    entities: dict[str, int]
    repaired_lines: list[int]
    coverage: dict[str, Coverage]


def word_counts(documents: Sequence[Document]) -> tuple[Counter[str], Counter[str]]:
    """How often each word occurs in tokenised documents, and how often in their entities."""
    everywhere, in_entities = list[str](), list[str]()
    for document in documents:
        everywhere += (tokens := document.tokens())
        for span in flattened(document.spans):
            in_entities += tokens[slice(*document.token_range(span.start, span.end))]
    return Counter(normalized(everywhere)), Counter(normalized(in_entities))


def coverage(tokens: Counter[str], entities: Counter[str], table: Collection[str]) -> Coverage:
    """The counts are those of `word_counts`."""
    known, known_entities = (
        100 * sum(count for word, count in counts.items() if word in table) / max(counts.total(), 1)
        for counts in (tokens, entities)
    )
    causes = [
        *_mismatches("the clustered text", table, tokens),
        *_mismatches("the labelled text", tokens, table),
    ]
    if known < _LOW and not causes:
        causes.append("the clustered text is very short, or in another language (see --language)")
    return Coverage(known, known_entities, causes)


def _mismatches(name: str, words: Collection[str], others: Collection[str]) -> Iterator[str]:
    """What was done to one side's words and not to the other's."""
    (capitals, attached), (other_capitals, other_attached) = _shares(words), _shares(others)
    if capitals < 0.005 and other_capitals > 0.05:
        yield f"only {name} is lower-cased"
    # Moses escapes all of its signs, so beside any plain one an escape is just a stray.
    if not any(plain in words for plain in ESCAPES) and any(
        escape in words and plain in others for plain, escape in ESCAPES.items()
    ):
        yield f"only {name} has Moses escapes such as &quot;"
    if attached > 0.05 > 3 * other_attached:
        yield f"{name} is not tokenised: punctuation sticks to its words (see cluster --tokenize)"


def _shares(words: Collection[str]) -> tuple[float, float]:
    sample = list(islice(words, 0, None, 1 + len(words) // _SAMPLE))
    capitals = sum(word != word.lower() for word in sample)
    return capitals / len(sample), sum(map(bool, map(_ATTACHED.fullmatch, sample))) / len(sample)
