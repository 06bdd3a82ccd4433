"""The plain text that a student learns from, less all that has labels already."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise

from nerclust.documents.document import Document, document_batches
from nerclust.errors import NOTE, DataError, log
from nerclust.formats.labelled import Labelled
from nerclust.taggers.tagger import Tagger
from nerclust.tagging.inputs import TextInputs
from nerclust.teaching.repeats import KnownSentences
from nerclust.teaching.teacher import as_it_came
from nerclust.tokenization.languages import guess_language
from nerclust.tokenization.tokenizer import Tokenizer

MOST_TOKENS = 10_000_000  # The student holds all that it learns from.

_LONGEST_SENTENCE = 200  # tokens. A text without full stops must not use up a teacher at once.


class Text:
    """A teacher's text, without its labels and without the sentences of `labelled` data.

    Attributes:
        language: The one that was asked for, or the teacher's, or a guess, or else None.
        documents: What the student can learn from. If the teacher keeps to tokens, these have them.
        rest: The documents after the first `MOST_TOKENS`, which can be read once.
    """

    def __init__(
        self,
        inputs: TextInputs,
        teacher: Tagger,
        language: str | None,
        labelled: Mapping[str, Sequence[Labelled]],
    ) -> None:
        # In context, the pieces of a text do not depend on how a pipe delivers it.
        batches = document_batches(map(_without_labels, inputs.documents(teacher, in_context=True)))
        first, tokenizer = next(batches, []), teacher.model.tokenizer
        named = language or tokenizer.language
        self.language = named or guess_language(first)
        self._tokenizer, self._is_guessed = tokenizer.for_language(self.language), not named
        self._keeps_to_tokens, self._left_out = teacher.model.keeps_to_tokens, Counter[str]()
        self._known = {
            role: KnownSentences(_labelled_sentences(sources, self._tokenizer))
            for role, sources in labelled.items()
            if sources
        }
        self.rest = chain.from_iterable(map(self._new_parts, chain([first], batches)))
        self.documents = _first_tokens(self.rest)
        self._report(has_gold=bool(labelled.get("train")))

    def _new_parts(self, batch: Sequence[Document]) -> list[Document]:
        """The documents. One that has known sentences falls into the stretches between those."""
        batch = [document for document in batch if document.text.strip()]
        if self._is_guessed:  # Raw lines were split before their language was known.
            batch = list(map(as_it_came, batch))
        batch = self._tokenizer.tokenized(batch) if self._keeps_to_tokens else batch
        parts = list(self._stretches(batch)) if self._known else batch
        return parts if self._keeps_to_tokens else list(map(as_it_came, parts))

    def _stretches(self, batch: Sequence[Document]) -> Iterator[Document]:
        tokenized = self._tokenizer.tokenized(batch)
        sentences = [tokens for document in tokenized for tokens in document.sentence_tokens()]
        found = dict[int, str]()
        for role, known in self._known.items():
            found |= dict.fromkeys(known.among(sentences), role)
        self._left_out.update(found.values())
        are_new = (number not in found for number in range(len(sentences)))
        for document in tokenized:
            ranges = [(next(are_new), tokens) for tokens in document.sentence_ranges()]
            for is_new, group in groupby(ranges, lambda pair: pair[0]):
                edges = [edge for _, tokens in group for edge in tokens]
                if is_new:
                    yield _part(document, edges[0], edges[-1])

    def _report(self, has_gold: bool) -> None:
        counts = self._left_out
        if counts["train"]:
            log.info(f"{counts['train']:,} sentences of the text have their labels from --train")
        if held_out := [role for role in self._known if role != "train" and counts[role]]:
            shares = " and ".join(f"{counts[role]:,} that are in {role}" for role in held_out)
            log.warning(f"of the text's sentences, {shares} are left out", extra=NOTE)
        if not (self.documents or has_gold):
            where = f" outside {' and '.join(held_out)}" if held_out else ""
            raise DataError(f"there is no text to learn from{where}")


def short_sentences(documents: Sequence[Document], tokenizer: Tokenizer) -> list[Document]:
    """A tokenised document for each sentence. A very long one gives several."""
    return [
        _part(document, *tokens)
        for document in tokenizer.tokenized(documents)
        for first, stop in document.sentence_ranges()
        for tokens in pairwise([*range(first, stop, _LONGEST_SENTENCE), stop])
    ]


def _without_labels(document: Document) -> Document:
    return Document(
        document.text,
        token_starts=document.token_starts,
        token_ends=document.token_ends,
        sentence_ends=document.sentence_ends,
        was_raw=document.was_raw,
    )


def _labelled_sentences(sources: Iterable[Labelled], tokenizer: Tokenizer) -> Iterator[list[str]]:
    for source in sources:
        for document in tokenizer.tokenized(source.labelled()):
            tokens, starts, ends = document.tokens(), document.token_starts, document.token_ends
            for first, stop in document.sentence_ranges():
                if not document.lies_unlabelled(starts[first], ends[stop - 1]):
                    yield tokens[first:stop]


def _first_tokens(documents: Iterator[Document]) -> list[Document]:
    first, tokens = [], 0
    for document in documents:
        first.append(document)
        tokens += len(document.token_starts or document.text.split())
        if tokens >= MOST_TOKENS:
            log.info(f"the student learns from the first {tokens:,} tokens, and no more")
            break
    return first


def _part(document: Document, first: int, stop: int) -> Document:
    """The text from the `first` token up to `stop`."""
    if stop - first == len(document.token_starts):
        return document
    start, ends = document.token_starts[first], document.sentence_ends
    inner = ends[bisect_right(ends, first) : bisect_left(ends, stop)]
    return Document(
        document.text[start : document.token_ends[stop - 1]],
        token_starts=[offset - start for offset in document.token_starts[first:stop]],
        token_ends=[offset - start for offset in document.token_ends[first:stop]],
        sentence_ends=[end - first for end in (*inner, stop)],
        was_raw=document.was_raw,
    )
