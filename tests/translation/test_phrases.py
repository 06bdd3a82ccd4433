from collections import Counter
from itertools import product
from math import prod
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust.alignment.links import parse_links
from nerclust.text.bitext import Bitext
from nerclust.translation.extraction import consistent_spans, orientations
from nerclust.translation.moses import read_tables, table_lines
from nerclust.translation.phrases import build_table
from tests.helpers import side, write


@st.composite
def aligned(draw):
    left, right = (draw(st.text(letters, min_size=1, max_size=5)) for letters in ("ab", "xy"))
    positions = st.tuples(st.integers(0, len(left) - 1), st.integers(0, len(right) - 1))
    return left, right, sorted(draw(st.sets(positions, min_size=1, max_size=4)))


def prepared(pairs, longest):
    bitext = Bitext("", side([p[0] for p in pairs]), side([p[1] for p in pairs]))
    (links,) = parse_links([" ".join(f"{i}-{j}" for i, j in pair[2]) for pair in pairs], "")
    return bitext, links, consistent_spans(bitext, links, longest)


def slow_spans(left, right, links, longest):
    for a, b, c, d in product(range(6), repeat=4):
        inside = [(a <= i < b, c <= j < d) for i, j in links]
        fits = 0 < b - a <= longest and 0 < d - c <= longest and b <= len(left) and d <= len(right)
        if fits and (True, True) in inside and all(x == y for x, y in inside):
            yield a, b, c, d


def rows(table, share=0.5, reordering=False):
    lines = "".join(table_lines(table, share, reordering)).splitlines()
    cells = (line.split(" ||| ") for line in lines)
    return {(a, b): list(map(float, scores.split())) for a, b, scores in cells}


@given(aligned(), st.integers(1, 5))
def test_extraction_and_orientation_follow_the_definition(pair, longest):
    bitext, links, spans = prepared([pair], longest)
    assert sorted(map(tuple, spans.tolist())) == list(slow_spans(*pair, longest))
    linked = {*pair[2], (-1, -1), (len(pair[0]), len(pair[1]))}
    for (a, b, c, d), found in zip(spans, orientations(bitext, links, spans), strict=True):
        after = 0 if (a - 1, c - 1) in linked else 1 if (b, c - 1) in linked else 2
        before = 0 if (b, d) in linked else 1 if (a - 1, d) in linked else 2
        assert found.tolist() == [after, before]


@given(st.lists(aligned(), min_size=1, max_size=4))
def test_forward_scores_follow_the_definition(pairs):
    def sources(left, links, at):
        return [left[i] for i, j in links if j == at] or [None]

    words = Counter(
        (x, y) for f, e, links in pairs for j, y in enumerate(e) for x in sources(f, links, j)
    )
    given_ = Counter(x for x, _ in words.elements())
    counts, weights = Counter(), {}
    for left, right, links in pairs:
        for a, b, c, d in slow_spans(left, right, links, 5):
            key = " ".join(left[a:b]), " ".join(right[c:d])
            means = (
                fmean(words[x, right[j]] / given_[x] for x in sources(left, links, j))
                for j in range(c, d)
            )
            counts[key] += 1
            weights[key] = max(prod(means), weights.get(key, 0))
    totals = Counter(source for source, _ in counts.elements())
    bitext, links, spans = prepared(pairs, 5)
    found = rows(build_table(bitext, [(links, spans)], 5))
    assert found.keys() == counts.keys()
    for key, scores in found.items():
        assert scores[2:] == pytest.approx([counts[key] / totals[key[0]], weights[key]], rel=1e-4)


def test_two_models_are_interpolated_and_shared_pairs_marked():
    bitext, *first = prepared([("ab", "xy", [(0, 0), (1, 1)])], 2)
    _, *second = prepared([("ab", "xy", [(0, 1), (1, 0)])], 2)
    table = build_table(bitext, [first, second], 2)
    found = rows(table, share=0.25)
    assert found["a", "x"] == [0.75] * 4 + [1]
    assert found["a", "y"] == [0.25] * 4 + [1]
    assert found["a b", "x y"] == pytest.approx([1] * 4 + [np.e], rel=1e-5)
    for scores in rows(table, 0.25, reordering=True).values():
        assert (sum(scores[:3]), sum(scores[3:])) == pytest.approx((1, 1), abs=1e-5)


def test_moses_tables_are_read_as_they_were_written():
    bitext, *model = prepared([("a|", "<&", [(0, 1), (1, 0)]), ("a", "x", [(0, 0)])], 2)
    table = build_table(bitext, [model], 2)
    files = [write(str(kind), "".join(table_lines(table, 0, kind))) for kind in (False, True)]
    read = read_tables(*files, "utf-8")
    assert "|" in read.source_words
    assert [rows(read, 0, kind) for kind in (0, 1)] == [rows(table, 0, kind) for kind in (0, 1)]
