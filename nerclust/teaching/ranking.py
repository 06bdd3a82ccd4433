"""Find the sentences or documents that a tagger is least sure of."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from nerclust.documents.chances import Chances, doubts_between
from nerclust.documents.document import Document, chances_of
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger
from nerclust.teaching.repeats import fingerprint


class Candidate(NamedTuple):
    doubt: float
    fingerprint: bytes
    document: Document  # with its tokens


@dataclass
class Ranking:
    """The `count` sentences or documents with the most doubt, among all that it has been shown.

    Of equal ones the first wins, so batches and threads change nothing.
    Threads may call `candidates`, while one gives their results to `add` in order.
    """

    tagger: Tagger
    request: Request
    count: int
    of_documents: bool
    excluded: Container[bytes]
    best: list[Candidate] = field(default_factory=list)

    def add(self, candidates: Iterable[Candidate]) -> None:
        self.best = self._first(sorted(chain(self.best, candidates), key=lambda one: -one.doubt))

    def candidates(self, documents: Sequence[Document]) -> list[Candidate]:
        best = self.best
        floor = best[-1].doubt if len(best) == self.count else -1
        return self._first(self._above(floor, self.tagger.apply(documents, self.request)))

    def _first(self, ranked: Iterable[Candidate]) -> list[Candidate]:
        kept: dict[bytes, Candidate] = {}
        for candidate in ranked:
            if candidate.fingerprint not in self.excluded:
                kept.setdefault(candidate.fingerprint, candidate)
            if len(kept) == self.count:
                break
        return list(kept.values())

    def _above(self, floor: float, tagged: Sequence[Document]) -> Iterator[Candidate]:
        parts = list(map(chances_of, tagged))
        chances, firsts = Chances.joined(parts), np.cumsum([0, *(len(p.doubt) for p in parts)])
        begins = np.flatnonzero(chances.is_first)
        edges = np.unique(firsts) if self.of_documents else np.append(begins, firsts[-1])
        doubts = doubts_between(chances.doubt, edges)
        numbers = np.searchsorted(firsts, edges[:-1], "right") - 1
        for at in np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts > floor)]:
            first, stop = edges[at : at + 2] - firsts[numbers[at]]
            part = _with_tokens(tagged[numbers[at]], slice(first, stop))
            if not self.of_documents:
                (part,) = part.split()
            part.doubt = float(doubts[at])
            yield Candidate(part.doubt, fingerprint(part.tokens()), part)


def _with_tokens(document: Document, tokens: slice) -> Document:
    """The document, as if it had only these tokens."""
    chances = chances_of(document)
    starts, ends = chances.starts[tokens].tolist(), chances.ends[tokens].tolist()
    breaks = np.flatnonzero(chances.is_first[tokens])[1:].tolist()
    return replace(
        document,
        chances=None,
        token_starts=starts,
        token_ends=ends,
        sentence_ends=[*breaks, len(starts)],
        offset=document.offset or 0 if len(starts) < len(chances.starts) else document.offset,
    )
