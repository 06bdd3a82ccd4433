"""Where two taggers differ: by type, by kind of mistake and by sentence."""

from collections import Counter
from dataclasses import dataclass, replace

from nerclust.documents.iob import OUTSIDE, token_spans
from nerclust.evaluation.predictions import Predictions
from nerclust.evaluation.significance import bootstrap, entity_counts, f1_of, mistakes

Estimate = tuple[float, float, float]  # a value, and the ends of its 95% interval


@dataclass(frozen=True)
class TypeScores:
    name: str
    support: int
    baseline: Estimate
    candidate: Estimate
    gain: Estimate


def entity_types(*sides: Predictions) -> list[str]:
    tags = {tag for side in sides for each in (*side.gold, *side.predicted) for tag in each}
    return sorted({tag[2:] for tag in tags - {OUTSIDE}})


def type_scores(baseline: Predictions, candidate: Predictions, name: str, seed: int) -> TypeScores:
    def only(sentences: list[list[str]]) -> list[list[str]]:
        return [[tag if tag[2:] == name else OUTSIDE for tag in each] for each in sentences]

    ours, theirs = (
        entity_counts(replace(side, gold=only(side.gold), predicted=only(side.predicted)))
        for side in (baseline, candidate)
    )
    estimates = []
    for start, end in (0 * ours, ours), (0 * theirs, theirs), (ours, theirs):
        interval = bootstrap([start], [end], seed)
        value = float(f1_of(end.sum(axis=0)) - f1_of(start.sum(axis=0)))
        estimates.append((value, interval.low, interval.high))
    return TypeScores(name, sum(each.count(f"B-{name}") for each in baseline.gold), *estimates)


def agreement(baseline: Predictions, candidate: Predictions, unit: str) -> list[list[int]]:
    """McNemar's table: the baseline right or wrong in rows, and the candidate in columns."""
    ours, theirs = mistakes(baseline, unit), mistakes(candidate, unit)
    # A tagger that gets every gold item wrong lists them all.
    nothing = [[OUTSIDE if unit == "entity" else ""] * len(each) for each in baseline.gold]
    items = mistakes(replace(baseline, predicted=nothing), unit)
    return [
        [len(items - ours - theirs), len(theirs - ours)],
        [len(ours - theirs), len(ours & theirs)],
    ]


def confusions(predictions: Predictions) -> Counter[tuple[str | None, str | None]]:
    """Counts of (gold type, predicted type) for equal spans. None is no entity with that span."""
    counts = Counter[tuple[str | None, str | None]]()
    for sentence in zip(predictions.gold, predictions.predicted, strict=True):
        gold, found = (
            {(start, end): name for start, end, name in token_spans(t)} for t in sentence
        )
        counts.update((gold.get(span), found.get(span)) for span in gold | found)
    return counts


def only_right(winner: Predictions, loser: Predictions) -> list[int]:
    """The sentences that just `winner` tags without a mistake."""
    rows = zip(winner.gold, winner.predicted, loser.predicted, strict=True)
    return [number for number, (gold, right, wrong) in enumerate(rows) if gold == right != wrong]
