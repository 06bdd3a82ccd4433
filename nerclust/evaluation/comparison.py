"""Compare candidates with a baseline, seed by seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from statistics import fmean, median, stdev
from typing import NamedTuple

from nerclust.documents.document import Document
from nerclust.documents.iob import tags_of
from nerclust.documents.span import layers
from nerclust.errors import DataError, excerpt, log, require_at_least, require_choice
from nerclust.evaluation.predictions import data_hash, gold_data, has_words
from nerclust.evaluation.significance import (
    UNITS,
    Bootstrap,
    McNemar,
    Tally,
    bootstrap,
    f1_of,
    holm,
    mcnemar,
)
from nerclust.tokenization.unbroken import sentence_ends

ALPHA = 0.05


class System(NamedTuple):
    name: str
    seeds: list[list[Document]]  # for each, the sentences with their gold and predicted spans


class Side(NamedTuple):
    name: str
    seeds: list[Tally]
    clusterings: int = 1  # Each has equally many of the seeds, one after the other.


@dataclass(frozen=True)
class Comparison:
    """F1 is in percent, a mean over seeds. McNemar's p is a median. Each has Holm's correction.

    `split` is None for prediction files, and a spread (standard deviation) is None for one seed.
    """

    baseline: str
    candidate: str
    split: str | None
    seeds: int
    f1_baseline: float
    f1_candidate: float
    spread_baseline: float | None
    spread_candidate: float | None
    mcnemar: McNemar
    bootstrap: Bootstrap

    @property
    def gain(self) -> float:
        return self.f1_candidate - self.f1_baseline

    @property
    def significant(self) -> bool:
        """Whether the F1 differs, by the bootstrap over seeds and sentences."""
        return self.bootstrap.p < ALPHA

    @property
    def verdict(self) -> str:
        if self.significant:
            side = "better" if self.gain > 0 else "worse"
            return f"{self.candidate} is significantly {side} than {self.baseline}."
        return f"{self.candidate} does not differ significantly from {self.baseline}."

    @property
    def disagreement(self) -> str | None:
        """What it means if McNemar's test comes to another verdict."""
        lead = self.mcnemar.only_candidate - self.mcnemar.only_baseline
        if self.significant and not (self.mcnemar.p < ALPHA and lead * self.gain > 0):
            return (
                "The tests disagree: McNemar's counts mistakes, and F1 can change without their "
                "number, as when precision is traded for recall."
            )
        if self.mcnemar.p < ALPHA and not self.significant:
            return (
                "The tests disagree: the numbers of mistakes differ, but the change in F1 is "
                "within the noise of sentences and seeds."
            )
        return None


def compare_systems(
    baseline: System, candidates: Sequence[System], split: str | None, unit: str, seed: int
) -> list[Comparison]:
    require_choice("--unit", unit, UNITS)
    require_at_least("--seed", seed, 0)
    raw = [compare_pair(*_tallied(baseline, own, unit), split, seed) for own in candidates]
    corrected = holm([test.mcnemar.p for test in raw]), holm([test.bootstrap.p for test in raw])
    return [
        replace(
            test,
            mcnemar=replace(test.mcnemar, p=first),
            bootstrap=replace(test.bootstrap, p=second),
        )
        for test, first, second in zip(raw, *corrected, strict=True)
    ]


def _tallied(baseline: System, candidate: System, unit: str) -> tuple[Side, Side]:
    baseline, candidate = _equally_many(baseline, candidate)
    _check_same_data(baseline, candidate)
    sides = _with_breaks(baseline.seeds, candidate.seeds)
    ours, theirs = ([Tally.of(sentences, unit) for sentences in side] for side in sides)
    return Side(baseline.name, ours), Side(candidate.name, theirs)


def _equally_many(baseline: System, candidate: System) -> tuple[System, System]:
    """A lone model meets each of the other side's."""
    fewest, most = sorted([len(baseline.seeds), len(candidate.seeds)])
    if fewest in (1, most):
        return baseline, candidate
    log.warning(f"{baseline.name} and {candidate.name} differ in seeds; the first {fewest} count")
    ours, theirs = (side._replace(seeds=side.seeds[:fewest]) for side in (baseline, candidate))
    return ours, theirs


def compare_pair(baseline: Side, candidate: Side, split: str | None, seed: int) -> Comparison:
    ours, theirs = baseline.seeds, candidate.seeds
    seeds, clusterings = max(len(ours), len(theirs)), (baseline.clusterings, candidate.clusterings)
    counts = [[tally.counts for tally in side] for side in (ours, theirs)]
    f1s = [[float(f1_of(rows.sum(axis=0))) for rows in side] for side in counts]
    pairs = [(at % len(ours), at % len(theirs)) for at in range(seeds)]
    exact = sorted((mcnemar(ours[a], theirs[b]) for a, b in pairs), key=lambda test: test.p)
    spreads = [stdev(side) if len(side) > 1 else None for side in f1s]
    return Comparison(
        baseline.name,
        candidate.name,
        split,
        seeds,
        fmean(f1s[0]),
        fmean(f1s[1]),
        spreads[0],
        spreads[1],
        replace(exact[seeds // 2], p=median(test.p for test in exact)),
        bootstrap(counts[0], counts[1], seed, clusterings),
    )


def _with_breaks(*sides: list[list[Document]]) -> Sequence[list[list[Document]]]:
    """The bootstrap draws sentences, so predictions without any breaks get some."""
    if len(sides[0][0]) > 1:
        return sides
    wholes = [whole for side in sides for (whole,) in side]
    taggings = [
        tags_of(whole, layer)
        for whole in wholes
        for layer in (*layers(whole.spans), *layers(whole.entities))
    ]
    worded = next((whole for whole in wholes if has_words([whole])), wholes[0])
    ends = sentence_ends(worded.tokens(), taggings)
    log.warning(
        f"the predictions have no empty lines between sentences; the tests take them as {len(ends)}"
    )
    return [
        [list(replace(whole, sentence_ends=ends).split()) for (whole,) in side] for side in sides
    ]


def _check_same_data(baseline: System, candidate: System) -> None:
    missing: tuple[list[str], list[str]] = [], []
    firsts = baseline.seeds[0], candidate.seeds[0]
    words = all(map(has_words, firsts))
    refusal = f"{baseline.name} and {candidate.name} were scored on different data"
    sides = gold_data(firsts[0], words), gold_data(firsts[1], words)
    sentences = zip_longest(*sides, fillvalue=missing)
    for number, (ours, theirs) in enumerate(sentences, 1):
        if ours != theirs:
            first, second = (excerpt(" ".join(s[0])) if s[0] else "missing" for s in (ours, theirs))
            detail = "has other gold tags" if ours[0] == theirs[0] else f"is {first} and {second}"
            if not words and ours[0] != theirs[0]:
                detail = f"has {len(ours[0])} tokens in one and {len(theirs[0])} in the other"
            raise DataError(f"{refusal}: sentence {number} {detail}")
    if not words and data_hash(firsts[0]) != data_hash(firsts[1]):
        raise DataError(f"{refusal}: their tags are the same, but their words are not")
