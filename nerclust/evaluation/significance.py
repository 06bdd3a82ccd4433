"""Paired tests of two taggers on the same sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import exp, fsum, lgamma, log
from typing import NamedTuple, Self

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.documents.document import Document
from nerclust.documents.span import SpanKey
from nerclust.evaluation.matching import span_sets

UNITS = "entity", "token", "sentence"
RESAMPLES = 10_000
# The standard deviation of F1 between seeds that is assumed of a side with one, which cannot show
# its own. Taggers with few labels come near it, and eval/significance.py shows the effect.
SEED_SPREAD = 1.5


@dataclass(frozen=True)
class McNemar:
    """How many items just one tagger gets right, and the exact two-sided p."""

    unit: str
    only_baseline: int
    only_candidate: int
    p: float


@dataclass(frozen=True)
class Bootstrap:
    """A 95% interval for the gain in F1, and the two-sided p."""

    low: float
    high: float
    p: float


class Tally(NamedTuple):
    """All that the tests need of one model's predictions."""

    counts: Ints
    unit: str
    mistakes: set[object]

    @classmethod
    def of(cls, sentences: Sequence[Document], unit: str) -> Self:
        return cls(entity_counts(sentences), unit, mistakes(sentences, unit))


def mcnemar(baseline: Tally, candidate: Tally) -> McNemar:
    ours, theirs = baseline.mistakes, candidate.mistakes
    only_baseline, only_candidate = len(theirs - ours), len(ours - theirs)
    fewer, trials = min(only_baseline, only_candidate), only_baseline + only_candidate
    p = 1.0 if trials - 2 * fewer <= 1 else 2 * _at_most(fewer, trials)
    return McNemar(baseline.unit, only_baseline, only_candidate, p)


def _at_most(heads: int, tosses: int) -> float:
    """The chance of no more heads. SciPy takes as long to import as the rest of `compare` does."""
    ways = (lgamma(tosses + 1) - lgamma(n + 1) - lgamma(tosses - n + 1) for n in range(heads + 1))
    return float(f"{fsum(exp(own - tosses * log(2)) for own in ways):.11g}")


def mistakes(sentences: Iterable[Document], unit: str) -> set[object]:
    """The items that a tagger gets wrong. An entity is one if it is missed or made up."""
    wrong: set[object] = set()
    for number, sentence in enumerate(sentences):
        gold, found = span_sets(sentence)
        if unit == "entity":
            wrong.update((number, *_tokens(sentence, span)) for span in gold ^ found)
        elif unit == "token":
            tags = _token_tags(sentence, gold) ^ _token_tags(sentence, found)
            wrong.update((number, token) for token, _, _ in tags)
        elif gold != found:
            wrong.add(number)
    return wrong


def gold_items(sentences: Sequence[Document], unit: str) -> set[object]:
    """The items that there are before any tagger proposes more."""
    if unit == "entity":
        return mistakes((replace(sentence, predicted=[]) for sentence in sentences), unit)
    if unit == "token":
        lengths = enumerate(len(sentence.token_starts) for sentence in sentences)
        return {(number, token) for number, length in lengths for token in range(length)}
    return {*range(len(sentences))}


def _tokens(sentence: Document, span: SpanKey) -> SpanKey:
    """Count in tokens, since two files may spell an accent with one character or with two."""
    start, end, type = span
    return *sentence.token_range(start, end), type


def _token_tags(sentence: Document, spans: Iterable[SpanKey]) -> set[tuple[int, bool, str]]:
    """Each token of each entity, with whether it is the entity's first, and with the type."""
    entities = (_tokens(sentence, span) for span in spans)
    return {(at, at == first, type) for first, stop, type in entities for at in range(first, stop)}


def entity_counts(sentences: Iterable[Document]) -> Ints:
    """For each sentence, the right entities, and the gold and predicted ones together."""
    sets = map(span_sets, sentences)
    return np.array([(len(gold & found), len(gold) + len(found)) for gold, found in sets])


def f1_of(counts: Ints) -> Floats:
    """F1 in percent from summed `entity_counts`, which are the last axis."""
    return 200 * counts[..., 0] / np.maximum(counts[..., 1], 1)


def bootstrap(
    baseline: Sequence[Ints],
    candidate: Sequence[Ints],
    seed: int,
    clusterings: tuple[int, int] = (1, 1),
    seed_spread: float = SEED_SPREAD,
) -> Bootstrap:
    """Resample sentences and seeds together. A side is the `entity_counts` of each seed.

    Both sides get the same sentences, and those with equal counts are drawn as one. A side with
    several `clusterings` has the seeds of one after those of the other, and each counts as one.
    A side with a single seed gets the luck of `seed_spread`.
    """
    random, seeds = np.random.default_rng(seed), [*baseline, *candidate]
    kinds, sizes = np.unique(np.hstack(seeds), axis=0, return_counts=True)
    draws = (
        random.multinomial(sizes.sum(), sizes / sizes.sum(), 1000) for _ in range(RESAMPLES // 1000)
    )
    totals = np.vstack([drawn.astype(float) @ kinds for drawn in draws])
    f1s = f1_of(totals.reshape(RESAMPLES, len(seeds), 2))
    sides = [
        side.reshape(RESAMPLES, count, -1).mean(axis=2) if count > 1 else side
        for side, count in zip(np.hsplit(f1s, [len(baseline)]), clusterings, strict=True)
    ]
    if clusterings[0] == clusterings[1] > 1:  # The sides share each K, or each sample of text.
        gains = _mean_of_repeats(sides[1] - sides[0], random).round(9)
    else:
        ours, theirs = (_mean_of_drawn(side, random) for side in sides)
        gains = (theirs - ours).round(9)
    differing = int(np.any(np.array(seeds) != seeds[0], axis=(0, 2)).sum())
    if differing and (singles := [len(baseline), len(candidate)].count(1)):
        gains = random.normal(gains, seed_spread * np.sqrt(singles))
    low, high = np.percentile(gains, [2.5, 97.5]).tolist()
    tail = int(min(np.sum(gains <= 0), np.sum(gains >= 0)))
    # If n sentences differ, chance alone turns them all one way once in 2^(n - 1) times.
    return Bootstrap(
        low, high, min(1.0, max(2 * (tail + 1) / (RESAMPLES + 1), 0.5 ** (differing - 1)))
    )


def _mean_of_drawn(f1s: Floats, random: np.random.Generator) -> Floats:
    """Of n columns, n - 1 are drawn. Drawing n would understate their variance by (n - 1) / n."""
    drawn = random.integers(f1s.shape[1], size=(len(f1s), max(f1s.shape[1] - 1, 1)))
    return np.take_along_axis(f1s, drawn, axis=1).mean(axis=1)  # type: ignore[no-any-return]


def _mean_of_repeats(gains: Floats, random: np.random.Generator) -> Floats:
    """The mean of each resample's columns, moved by the luck of a fresh set of clusterings.

    Resampling the sentences already shows a clustering's luck with single sentences, so drawing
    columns would count that thrice. Only the variance beyond it is added, and as in Student's t,
    that variance is itself drawn, since few clusterings say little about it.
    """
    count, mean = gains.shape[1], gains.mean(axis=1)
    shown = (gains - mean[:, None]).var(axis=0).sum() / (count - 1)
    whole = count * gains.mean(axis=0).var() / random.chisquare(count - 1, len(mean))
    moved: Floats = random.normal(mean, np.sqrt(np.maximum(whole - shown, 0) / count))
    return moved


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's correction for several tests."""
    corrected, least = [0.0] * len(ps), 0.0
    for rank, test in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[test] = least = max(least, min(1.0, (len(ps) - rank) * ps[test]))
    return corrected
