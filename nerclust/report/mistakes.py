"""A page that shows one tagger's mistakes."""

from collections.abc import Container, Sequence

from nerclust.documents.document import Document
from nerclust.evaluation import breakdown
from nerclust.evaluation.mistakes import Mistake, find_mistakes, scores_by_novelty
from nerclust.evaluation.predictions import Predictions
from nerclust.evaluation.scores import Scores
from nerclust.io.files import StrPath
from nerclust.report.pages import write_page

_KINDS = "missed", "spurious", "mistyped", "wrongly bounded"
_MOST_SHOWN = 1000  # of each kind
_CONTEXT = 70  # characters on each side
_CONFIDENT = 0.9


def write_mistakes(
    path: StrPath,
    title: str,
    scores: Scores,
    gold: Sequence[Document],
    found: Sequence[Document],
    seen: Container[str] | None,
) -> None:
    """`seen` has the names of the training data, if they are known."""
    predictions, mistakes = Predictions.of(gold, found), list(find_mistakes(gold, found))
    confident = sorted(
        (m for m in mistakes if _confidence(m) >= _CONFIDENT), key=_confidence, reverse=True
    )
    lists = {"confident": confident} | {k: [m for m in mistakes if m.kind == k] for k in _KINDS}
    content = {
        "title": title,
        "scores": scores,
        "novelty": {} if seen is None else scores_by_novelty(gold, found, seen),
        "names": breakdown.entity_types(predictions),
        "confusions": breakdown.confusions(predictions),
        "lists": {
            kind: (len(each), list(map(_row, each[:_MOST_SHOWN]))) for kind, each in lists.items()
        },
        "threshold": _CONFIDENT,
    }
    write_page(path, "mistakes.html", content)


def _confidence(mistake: Mistake) -> float:
    return (mistake.found and mistake.found.confidence) or 0


def _row(mistake: Mistake) -> dict[str, object]:
    text, spans = mistake.text, [span for span in (mistake.gold, mistake.found) if span]
    start, end = min(span.start for span in spans), max(span.end for span in spans)
    return {
        "place": mistake.place,
        "before": "…" * (start > _CONTEXT) + text[max(start - _CONTEXT, 0) : start],
        "marked": text[start:end],
        "after": text[end : end + _CONTEXT] + "…" * (end + _CONTEXT < len(text)),
        "sides": [
            span and (text[span.start : span.end], span.type)
            for span in (mistake.gold, mistake.found)
        ],
        "confidence": _confidence(mistake),
    }
