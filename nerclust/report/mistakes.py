"""A page that shows one tagger's mistakes."""

from collections.abc import Callable, Sequence

from nerclust.documents.document import Document
from nerclust.evaluation import breakdown
from nerclust.evaluation.mistakes import Mistake, find_mistakes, scores_by_novelty
from nerclust.evaluation.scores import Scores
from nerclust.io.files import StrPath
from nerclust.report.pages import write_page

_KINDS = {
    "missed": "A gold entity that the tagger did not find.",
    "spurious": "A predicted entity where the gold data has none.",
    "mistyped": "The right words with the wrong type.",
    "wrongly bounded": "A predicted entity that overlaps a gold one, but begins or ends elsewhere.",
}
_MOST_SHOWN = 1000  # of each kind
_CONTEXT = 70  # characters on each side
_CONFIDENT = 0.9


def write_mistakes(
    path: StrPath,
    title: str,
    scores: Scores,
    documents: Sequence[Document],
    seen: Callable[[str], bool] | None,
) -> None:
    """`seen` tells the names of the training data, if they are known."""
    mistakes = list(find_mistakes(documents))
    confident = sorted(
        (m for m in mistakes if _confidence(m) >= _CONFIDENT), key=_confidence, reverse=True
    )
    lists = {"confident": confident} | {k: [m for m in mistakes if m.kind == k] for k in _KINDS}
    content = {
        "title": title,
        "scores": scores,
        "kinds": _KINDS,
        "total": len(mistakes),
        "novelty": {} if seen is None else scores_by_novelty(documents, seen),
        "names": breakdown.entity_types(documents),
        "confusions": breakdown.confusions(documents),
        "lists": {
            kind: (len(listed), list(map(_row, listed[:_MOST_SHOWN])))
            for kind, listed in lists.items()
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
        "before": f"…{text[start - _CONTEXT : start]}" if start > _CONTEXT else text[:start],
        "marked": text[start:end],
        "after": f"{text[end : end + _CONTEXT]}…" if end + _CONTEXT < len(text) else text[end:],
        "sides": [
            span and (text[span.start : span.end], span.type)
            for span in (mistake.gold, mistake.found)
        ],
        "confidence": _confidence(mistake),
    }
