from collections import Counter
from itertools import pairwise
from unicodedata import normalize
from unittest.mock import patch

from hypothesis import assume, given
from hypothesis import strategies as st

from nerclust.clustering.exchange import counts as counting
from nerclust.io.executors import ThreadPool
from tests.helpers import texts, write

pieces = st.sampled_from(
    ["a", "b", "ä", "a\u0308", "字", "\0", " ", " ", "\n", "\n", "\r", "\xa0", "\u2028"]
)


@given(
    st.lists(pieces, max_size=60).map("".join),
    st.integers(1, 40),
    st.integers(1, 3),
    st.integers(1, 3),
)
def test_counts_are_those_of_the_plain_loop_wherever_blocks_end(text, chunk, threads, min_count):
    lines = [words for line in normalize("NFC", text).split("\n") if (words := line.split())]
    assume(lines and ("\n" in text or "\r" not in text))
    frequency = Counter(word for line in lines for word in line).most_common()
    kept = ["", *(word for word, count in frequency if count >= min_count)]
    rows = [[kept.index(word) if word in kept else len(kept) for word in line] for line in lines]

    with (
        patch("nerclust.io.files.CHUNK_BYTES", chunk),
        texts(write("t", text)) as opened,
        ThreadPool(threads) as pool,
    ):
        counts = counting.Counter(opened, pool, lambda *_: None).count(min_count)

    assert list(zip(counts.words[1:], counts.frequency[1:], strict=True)) == frequency
    bigrams = counts.bigrams
    found = dict(
        zip(zip(bigrams.rows(), bigrams.columns, strict=True), bigrams.counts, strict=True)
    )
    assert found == Counter(pair for row in rows for pair in pairwise([0, *row, 0]))
