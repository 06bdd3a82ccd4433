"""A page that shows where candidates differ from a baseline."""

from collections.abc import Iterator, Sequence

from nerclust.documents.iob import token_spans
from nerclust.evaluation import breakdown
from nerclust.evaluation.comparison import Comparison, System
from nerclust.evaluation.predictions import Predictions
from nerclust.io.files import StrPath
from nerclust.report.pages import write_page

_MOST_SENTENCES = 1000

Piece = tuple[str, str | None, bool]  # text, its entity type, and whether that is a gold entity


def write_comparison(
    path: StrPath, systems: Sequence[System], results: Sequence[Comparison], seed: int
) -> None:
    """`systems` start with the baseline. The details are those of each one's first seed."""
    baseline, *candidates = (system.seeds[0] for system in systems)
    sections = []
    for candidate, result in zip(candidates, results, strict=True):
        names = breakdown.entity_types(baseline, candidate)
        sections.append(
            {
                "result": result,
                "names": names,
                "types": [breakdown.type_scores(baseline, candidate, n, seed) for n in names],
                "agreement": breakdown.agreement(baseline, candidate, result.mcnemar.unit),
                "confusions": [breakdown.confusions(side) for side in (baseline, candidate)],
                "wins": [_wins(baseline, candidate), _wins(candidate, baseline)],
            }
        )
    write_page(path, "comparison.html", {"sections": sections})


def _wins(winner: Predictions, loser: Predictions) -> dict[str, object]:
    numbers = breakdown.only_right(winner, loser)
    shown = [(n + 1, _pieces(winner, n), _pieces(loser, n)) for n in numbers[:_MOST_SENTENCES]]
    return {"count": len(numbers), "shown": shown}


def _pieces(side: Predictions, number: int) -> Iterator[Piece]:
    tokens, gold, done = side.tokens[number], token_spans(side.gold[number]), 0
    for start, end, name in token_spans(side.predicted[number]):
        yield " ".join(tokens[done:start]), None, False
        yield " ".join(tokens[start:end]), name, (start, end, name) in gold
        done = end
    yield " ".join(tokens[done:]), None, False
