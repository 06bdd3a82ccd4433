"""A page that shows where candidates differ from a baseline."""

from collections.abc import Iterator, Sequence

from nerclust.documents.document import Document
from nerclust.documents.span import flattened
from nerclust.errors import DataError
from nerclust.evaluation import breakdown
from nerclust.evaluation.comparison import Comparison, System
from nerclust.evaluation.matching import judged_sentences, span_sets
from nerclust.evaluation.predictions import has_words, with_words
from nerclust.io.files import StrPath
from nerclust.report.pages import write_page

_MOST_SENTENCES = 1000
_LEAST_FITTING = 0.9  # of the sentences of `--gold`

Piece = tuple[str, str | None, bool]  # text, its entity type, and whether that is a gold entity


def write_comparison(
    path: StrPath,
    systems: Sequence[System],
    results: Sequence[Comparison],
    seed: int,
    gold: Sequence[Document] = (),
) -> None:
    """Write the page. `systems` start with the baseline, and each shows its first seed.

    Those without words take them from another, or from the `gold` documents.
    """
    firsts = [system.seeds[0] for system in systems]
    worded = list(judged_sentences(gold)) or next(filter(has_words, firsts), [])
    baseline, *candidates = (_with_words(one, worded) if worded else one for one in firsts)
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
    write_page(path, "comparison.html", {"sections": sections, "has_words": bool(worded)})


def _with_words(sentences: list[Document], worded: Sequence[Document]) -> list[Document]:
    """The sentences with their words. One whose tokens a prediction has cut keeps its blanks."""
    if has_words(sentences):
        return sentences
    pairs = list(zip(sentences, map(Document.tokens, worded), strict=False))
    fits = [len(sentence.token_starts) == len(tokens) for sentence, tokens in pairs]
    if len(sentences) != len(worded) or sum(fits) < _LEAST_FITTING * len(fits):
        raise DataError("--gold has other sentences than those that the runs were scored on")
    return [with_words(*pair) if fit else pair[0] for pair, fit in zip(pairs, fits, strict=True)]


def _wins(winner: Sequence[Document], loser: Sequence[Document]) -> dict[str, object]:
    numbers = breakdown.only_right(winner, loser)
    shown = [(n + 1, _pieces(winner[n]), _pieces(loser[n])) for n in numbers[:_MOST_SENTENCES]]
    return {"count": len(numbers), "shown": shown}


def _pieces(sentence: Document) -> Iterator[Piece]:
    """The sentence with its outer entities marked, and then any that lie in these."""
    (gold, _), outer, done = span_sets(sentence), flattened(sentence.entities), 0
    for span in outer:
        yield sentence.text[done : span.start], None, False
        yield span.text, span.type, span.key in gold
        done = span.end
    yield sentence.text[done:], None, False
    yield from ((s.text, s.type, s.key in gold) for s in sentence.entities if s not in outer)
