"""The one tokeniser. It splits raw text into sentences of tokens, which are slices of the text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING

from nerclust.documents.document import Document, document_batches
from nerclust.io.executors import ThreadPool
from nerclust.io.progress import progress
from nerclust.tokenization.rules import rule_keys

if TYPE_CHECKING:  # Reading labelled columns loads neither numpy nor numba.
    from nerclust.compiled.arrays import Floats, Ints
    from nerclust.documents.batch import Batch
    from nerclust.tokenization.splitter import Splitter

_LINES_PER_TASK = 5000


@dataclass(frozen=True)
class Tokenizer:
    """The rules of a language, and the `counts` of learned.py that correct them.

    Unless `by_character`, a script without spaces is taken to have been split into words.
    A `splitter` has the last word on tokens and sentences.
    """

    language: str = "de"
    counts: Mapping[int, Sequence[float]] = field(default_factory=dict)  # by the hash of each key
    by_character: bool = True
    splitter: "Splitter | None" = None

    def for_language(self, language: str | None) -> "Tokenizer":
        """This tokeniser, unless another language is asked for. A splitter stays."""
        if language in (None, self.language):
            return self
        rules = by_rules(language)
        return replace(rules, splitter=self.splitter) if self.splitter else rules

    def batch(self, texts: Sequence[str], whole: bool = False) -> "Batch":
        """Split the texts. With `whole`, each is one sentence."""
        from nerclust.tokenization.batching import split_texts

        return split_texts(texts, self._table, self.by_character, self.splitter, whole)

    def tokenized(self, documents: Sequence[Document], whole: bool = False) -> list[Document]:
        """The raw documents as copies with tokens and sentences. Any other stays as it is."""
        raw = document_batches(document for document in documents if document.is_raw)
        split = (
            document
            for part in raw
            for document in self.batch([doc.text for doc in part], whole).with_tokens(part)
        )
        return [next(split) if document.is_raw else document for document in documents]

    def spaced(self, lines: Sequence[str]) -> list[str]:
        """Each line as the tidy forms of its tokens, with a space between each two."""
        import numpy as np

        from nerclust.documents.batch import Words
        from nerclust.documents.strings import END, Strings
        from nerclust.tokenization.tidy import tidy_words

        batch = self.batch(lines)
        firsts, marks = batch.first_tokens, np.full(batch.tokens.size, ord(" "), np.int32)
        has_tokens = np.diff(firsts) > 0
        marks[firsts[1:][has_tokens] - 1] = ord(END)
        types, ids = Words.of(batch.tokens)
        forms = iter(Strings.split(tidy_words(types.joined())).take(ids).joined(marks).split(END))
        return [next(forms) if is_filled else "" for is_filled in has_tokens.tolist()]

    def splits_further(self, lines: Sequence[str]) -> bool:
        """Whether it finds far more tokens in these lines than their spaces show."""
        tokens = sum(len(line.split()) for line in self.spaced(lines))
        return tokens > 1.4 * sum(len(line.split()) for line in lines)

    @cached_property
    def _table(self) -> tuple["Ints", "Floats"]:
        import numpy as np

        from nerclust.compiled.hashing import HashIndex
        from nerclust.documents.strings import Strings

        rules = Strings.of(rule_keys(self.language)).hashes()
        keys = np.append(np.array([*self.counts], np.int64), rules)
        counts = np.array([*self.counts.values(), *[[0] * 4] * len(rules)], np.float64)
        return HashIndex(keys).slots, counts


@cache
def by_rules(language: str, by_character: bool = True) -> Tokenizer:
    """The tokeniser that has learned nothing."""
    return Tokenizer(language, by_character=by_character)


@cache
def for_any_language() -> Tokenizer:
    """The tokeniser of a model whose language is unknown. It splits `Ida's` and `l'Italie`."""
    from nerclust.documents.strings import Strings

    keys = {*rule_keys("en"), *rule_keys("fr")} - {*rule_keys("")}
    return Tokenizer("", dict.fromkeys(sorted(Strings.of(keys).hashes().tolist()), (0,) * 4))


def tokenize_lines(lines: Iterable[str], tokenizer: Tokenizer, threads: int) -> Iterator[str]:
    rest = iter(lines)
    batches = iter(lambda: list(islice(rest, _LINES_PER_TASK)), [])
    with progress(f"Tokenising {tokenizer.language}"), ThreadPool(threads) as pool:
        for batch in pool.map(tokenizer.spaced, batches):
            yield from batch
