"""Run the tokeniser's kernels over some texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nerclust.compiled.arrays import Floats, Ints
from nerclust.documents.batch import BETWEEN, Batch, starts_of
from nerclust.documents.strings import code_points
from nerclust.tokenization.scan import MARGIN, visible
from nerclust.tokenization.sentences import split_sentences
from nerclust.tokenization.splitter import Splitter
from nerclust.tokenization.tidy import tidy_text
from nerclust.tokenization.words import split_words


def split_texts(
    texts: Sequence[str],
    table: tuple[Ints, Floats],
    by_character: bool,
    splitter: Splitter | None,
    whole: bool,
) -> Batch:
    """`Tokenizer.batch`. The `table` has the slots of its rules and counts, and those counts."""
    tidy = BETWEEN.join([MARGIN[1:], *map(tidy_text, texts), MARGIN])
    scan, hidden = visible(tidy, *table, by_character)
    starts, ends = np.empty(len(tidy), np.int64), np.empty(len(tidy), np.int64)
    count = split_words(scan, starts, ends)
    firsts = np.zeros(count + 1, np.int64)
    count, sentences = split_sentences(scan, starts[:count], ends[:count], firsts)
    starts, ends, firsts[sentences] = starts[:count], ends[:count], count
    firsts, characters = firsts[: sentences + 1], code_points(BETWEEN.join([*texts, ""]))
    if splitter:
        unchanged = characters.take(hidden.starts(np.arange(len(scan.kinds))), mode="clip")
        starts, ends, firsts = splitter.split(scan, unchanged == ord("\n"), starts, firsts[:-1])
        firsts = np.append(firsts, len(starts))
    batch = Batch(characters, starts_of(texts), hidden.starts(starts), hidden.ends(ends), firsts)
    if whole:
        batch = replace(batch, sentence_starts=np.unique(batch.first_tokens))
    return splitter.with_spaces(batch) if splitter else batch
