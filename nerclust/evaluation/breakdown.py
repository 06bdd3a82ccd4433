"""Where two taggers differ: by type, by kind of mistake and by sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from nerclust.documents.document import Document
from nerclust.evaluation.matching import span_sets
from nerclust.evaluation.significance import bootstrap, entity_counts, f1_of, gold_items, mistakes

Sentences = Sequence[Document]
Estimate = tuple[float, float, float]  # a value, and the ends of its 95% interval


@dataclass(frozen=True)
class TypeScores:
    name: str
    support: int
    baseline: Estimate
    candidate: Estimate
    gain: Estimate


def entity_types(*sides: Sentences) -> list[str]:
    sets = (gold | found for gold, found in map(span_sets, chain(*sides)))
    return sorted({type for spans in sets for _, _, type in spans})


def type_scores(baseline: Sentences, candidate: Sentences, name: str, seed: int) -> TypeScores:
    def of_type(sentence: Document) -> Document:
        gold, found = (
            [span for span in spans if span.type == name]
            for spans in (sentence.spans, sentence.entities)
        )
        return replace(sentence, spans=gold, predicted=found)

    ours, theirs = (entity_counts(map(of_type, side)) for side in (baseline, candidate))
    estimates = []
    for start, end in (0 * ours, ours), (0 * theirs, theirs), (ours, theirs):
        interval = bootstrap([start], [end], seed, seed_spread=0)  # of just these two models
        value = float(f1_of(end.sum(axis=0)) - f1_of(start.sum(axis=0)))
        estimates.append((value, interval.low, interval.high))
    support = sum(span.type == name for sentence in baseline for span in sentence.spans)
    return TypeScores(name, support, *estimates)


def agreement(baseline: Sentences, candidate: Sentences, unit: str) -> list[list[int]]:
    """McNemar's table: the baseline right or wrong in rows, and the candidate in columns."""
    ours, theirs = mistakes(baseline, unit), mistakes(candidate, unit)
    return [
        [len(gold_items(baseline, unit) - ours - theirs), len(theirs - ours)],
        [len(ours - theirs), len(ours & theirs)],
    ]


def confusions(documents: Sequence[Document]) -> Counter[tuple[str | None, str | None]]:
    """Counts of (gold type, predicted type) for equal spans. None is no entity with that span."""
    counts = Counter[tuple[str | None, str | None]]()
    for gold, found in map(span_sets, documents):
        counts.update((type, type) for _, _, type in gold & found)
        wrong: dict[tuple[int, int], tuple[list[str], list[str]]] = {}
        for side, spans in enumerate([gold - found, found - gold]):
            for start, end, type in sorted(spans):
                wrong.setdefault((start, end), ([], []))[side].append(type)
        for missed, made_up in wrong.values():
            counts.update(zip_longest(missed, made_up))
    return counts


def only_right(winner: Sentences, loser: Sentences) -> list[int]:
    """The sentences that just `winner` tags without a mistake."""
    wrong = mistakes(loser, "sentence") - mistakes(winner, "sentence")
    return [number for number in range(len(winner)) if number in wrong]
