"""Turn a list of names into incomplete labels, and show what a student finds beyond the list."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil
from statistics import fmean

from nerclust.documents.document import Document, Range, document_batches
from nerclust.documents.span import Span, flattened
from nerclust.documents.tags import OUTSIDE
from nerclust.errors import DataError
from nerclust.formats.options import ReadOptions, chosen_types
from nerclust.report.terminal import aligned
from nerclust.taggers.names import name_key
from nerclust.taggers.rules import Rules
from nerclust.taggers.step import Request
from nerclust.taggers.tagger import Tagger

# A text must have a share of the list's names, and a match in every so many tokens.
_LEAST_SHARE, _TOKENS_A_MATCH = 0.05, 5000
_LEAST_MATCHES, _ENOUGH = 5, 50  # So many names or matches are always enough.
_PROPER = 1 / 3  # A type's names are proper names if so many have a capital within a sentence.
_SHOWN = 20


def list_of(tagger: Tagger) -> Rules | None:
    """The tagger's names and patterns, if it is nothing else."""
    return tagger.model if isinstance(tagger.model, Rules) and not tagger.later else None


def with_matches(rules: Rules, documents: Sequence[Document]) -> list[Document]:
    """Raw documents get their matches as spans, so that no tokeniser takes `Ulm.` for one word."""
    raw = document_batches(one for one in documents if one.is_raw)
    found = chain.from_iterable(rules.find([one.text for one in batch]) for batch in raw)
    names = ([span for span in spans if span.type != OUTSIDE] for spans in found)
    return [replace(one, spans=flattened(next(names))) if one.is_raw else one for one in documents]


def labelled_by_list(
    rules: Rules, name: str, documents: Sequence[Document], options: ReadOptions
) -> list[Document]:
    """Tokenised documents with the matches that can be trusted as their incomplete labels.

    A match that may be an ordinary word, or whose name has several types, is unlabelled.
    """
    found = (rules.find([one.text for one in batch]) for batch in document_batches(documents))
    matches = [
        flattened([span for span in spans if _has_whole_tokens(document, span)])
        for document, spans in zip(documents, chain.from_iterable(found), strict=True)
    ]
    usage, labelled = _Usage(rules, options, documents, matches), []
    for document, spans in zip(documents, matches, strict=True):
        never = [span for span in spans if span.type == OUTSIDE]
        names = [s for s in spans if s.type != OUTSIDE and not usage.is_ordinary(document, s)]
        sure = [Span(*span.key) for span in names if not usage.is_unclear(span)]
        labelled.append(
            replace(
                document,
                spans=chosen_types(sure, options),
                unlabelled=[span.key[:2] for span in names if usage.is_unclear(span)],
                incomplete=list(_between(never, len(document.text))),
            )
        )
    _check_enough(rules, name, labelled)
    return labelled


class _Usage:
    """How the list and the text write each name."""

    def __init__(
        self,
        rules: Rules,
        options: ReadOptions,
        documents: Sequence[Document],
        matches: Sequence[Sequence[Span]],
    ) -> None:
        self._types = defaultdict[str, set[str]](set)
        for name, type in zip(rules.names, rules.name_types, strict=True):
            self._types[name_key(name)].add(options.rename.get(type, type))
        self._listed_in_lower = set(map(name_key, filter(str.islower, rules.names)))
        self._inner = Counter(  # the tokens that begin no sentence
            token for one in documents for tokens in one.sentence_tokens() for token in tokens[1:]
        )
        has_capital = defaultdict[str, dict[str, bool]](dict)  # for each type's names
        for document, spans in zip(documents, matches, strict=True):
            for span in spans:
                names, key = has_capital[span.type], name_key(span.text)
                is_capital = not (span.text.islower() or _is_first(document, span))
                names[key] = names.get(key, False) or is_capital
        self._proper_types = {
            type for type, names in has_capital.items() if fmean(names.values()) > _PROPER
        }

    def is_ordinary(self, document: Document, span: Span) -> bool:
        """Whether it is `will`, or `Will` as the first word of a question."""
        if span.text.islower():
            return self._needs_capital(span)
        return _is_first(document, span) and self._is_mostly_ordinary(span)

    def is_unclear(self, span: Span) -> bool:
        types = self._types.get(name_key(span.text), ())
        return len(types) > 1 or self._is_mostly_ordinary(span)

    def _needs_capital(self, span: Span) -> bool:
        is_listed = (key := name_key(span.text)) in self._types  # and no match of a pattern
        return is_listed and span.type in self._proper_types and key not in self._listed_in_lower

    def _is_mostly_ordinary(self, span: Span) -> bool:
        return self._needs_capital(span) and self._inner[span.text.lower()] > self._inner[span.text]


def _has_whole_tokens(document: Document, span: Span) -> bool:
    """Whether a tagger could find it. `EU` in `EU-Gipfel` would teach it wrong edges."""
    first, stop = document.token_range(span.start, span.end)
    return first < stop and not any(map(document.is_inside_token, (span.start, span.end)))


def _is_first(document: Document, span: Span) -> bool:
    first, _ = document.token_range(span.start, span.end)
    sentence = bisect_right(document.sentence_ends, first)
    return first == (document.sentence_ends[sentence - 1] if sentence else 0)


def _between(spans: Sequence[Span], length: int) -> Iterator[Range]:
    edges = [0, *(edge for span in spans for edge in span.key[:2]), length]
    return zip(edges[::2], edges[1::2], strict=True)


def _check_enough(rules: Rules, name: str, documents: Sequence[Document]) -> None:
    matches = [name_key(span.text) for document in documents for span in document.spans]
    tokens = sum(len(document.token_starts) for document in documents)
    names = min(ceil(_LEAST_SHARE * len(rules.names)), _ENOUGH)
    places = min(max(tokens // _TOKENS_A_MATCH, _LEAST_MATCHES), _ENOUGH)
    if len(matches) < places or len({*matches}) < names:
        raise DataError(
            f"{name}: hardly matches the text, whose {tokens:,} tokens have {len({*matches})} of "
            f"its names in {len(matches):,} places; a student needs {names} in {places}. "
            "Add names or text, and check that both have the same language and --encoding"
        )


def new_names_text(student: Tagger, rules: Rules, text: Sequence[Document]) -> str:
    """The commonest names that the student finds in the text, and that the list lacks."""
    tagged = student.stream(text, Request(confidence=False))
    found = Counter((" ".join(s.text.split()), s.type) for one in tagged for s in one.entities)
    listed = rules.find([name for name, _ in found])
    new = Counter[tuple[str, str]]()
    for ((name, type), count), matches in zip(found.items(), listed, strict=True):
        if not any(match.text == name for match in matches):
            new[name, type] = count
    summary = (
        f"In the text it finds {found.total():,} entities, and the list lacks {new.total():,}."
    )
    rows = [[name, type, f"{n:,}"] for (name, type), n in new.most_common(_SHOWN)]
    return (
        f"{summary}\n{aligned([['commonest new names', 'type', 'count'], *rows])}"
        if new
        else summary
    )
