"""The source side of a bitext: check its language, and find its entities."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise, takewhile
from unicodedata import normalize

from nerclust.documents.document import Document
from nerclust.documents.span import Span, flattened
from nerclust.errors import DataError, excerpt
from nerclust.formats.labelled import Labelled

_LEAST_OVERLAP = 0.15  # Texts of one language have 0.3 to 0.7, and those of two below 0.1.
_LEAST_WORDS = 300  # Fewer overlap little with any text.

Profile = Counter[str]


def profile(sentences: Iterable[Sequence[str]]) -> Profile:
    return Counter(word.lower() for word in chain.from_iterable(sentences) if word.isalpha())


def language_fault(
    name: str, words: Profile, right: tuple[str, Profile], wrong: tuple[str, Profile]
) -> str | None:
    """Say so if a file's words are not those of the `right` side of the bitext."""
    ours, theirs = (_overlap(words, side) for _, side in (right, wrong))
    if theirs > 1.5 * ours:
        return (
            f"{name}: is in the language of {wrong[0]}, but should be in that of {right[0]}; are "
            "the sides swapped? The order is LABELS --bitext TARGET SOURCE"
        )
    if ours < _LEAST_OVERLAP and words.total() >= _LEAST_WORDS:
        return f"{name}: is not in the language of {right[0]}; they share {ours:.0%} of their words"
    return None


def _overlap(first: Profile, second: Profile) -> float:
    a, b = max(first.total(), 1), max(second.total(), 1)
    return sum(min(count / a, second[word] / b) for word, count in first.items())


def copy_spans(tagged: Labelled, lines: Sequence[Document], name: str) -> None:
    """Give the lines another tagger's entities. It may have split tokens and sentences otherwise.

    Both are compared as one stream of characters without white space.
    """
    tagged.warn()
    pieces, spans, position = list[str](), list[tuple[int, int, Span]](), 0
    for document in tagged.documents:
        outer = flattened(document.spans)
        edges = [0, *(edge for span in outer for edge in span.key[:2]), len(document.text)]
        parts = [_squeezed(document.text[a:b]) for a, b in pairwise(edges)]
        ends = list(accumulate(map(len, parts), initial=position))
        spans += zip(ends[1::2], ends[2::2], outer, strict=False)
        pieces += parts
        position = ends[-1]
    tokens = [_squeezed(token) for line in lines for token in line.tokens()]
    starts = list(accumulate(map(len, tokens), initial=0))
    firsts = list(accumulate((len(line.token_starts) for line in lines), initial=0))
    if (ours := "".join(tokens)) != (theirs := "".join(pieces)):
        same = sum(takewhile(bool, map(str.__eq__, ours, theirs)))
        line = min(bisect_right(firsts, bisect_right(starts, same) - 1), len(lines))
        raise DataError(
            f"{tagged.name}: must hold the text of {name}, but differs in line {line} of that: "
            f"{excerpt(theirs[same : same + 20])} against {excerpt(ours[same : same + 20])}"
        )
    for start, end, span in spans:
        first, stop = bisect_right(starts, start) - 1, bisect_left(starts, end)
        number = bisect_right(firsts, first) - 1
        sentence, stop = lines[number], min(stop, firsts[number + 1])
        found = sentence.token_span(first - firsts[number], stop - firsts[number], span.type)
        if not sentence.spans or sentence.spans[-1].end <= found.start:
            sentence.spans.append(replace(found, confidence=span.confidence))


def _squeezed(text: str) -> str:
    return "".join(normalize("NFC", text).split())
