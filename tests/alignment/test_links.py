from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.alignment.association import combine
from nerclust.alignment.decoding import decode, symmetrize_links
from nerclust.alignment.links import Links, parse_links
from nerclust.alignment.models import HEURISTICS, METHODS
from nerclust.compiled.sparse import Pairs
from tests.alignment.test_models import posteriors, random_pair
from tests.helpers import link_lists, write

positions = st.integers(0, 5)
line = st.sets(st.tuples(positions, positions)).map(sorted)


def block(lines):
    left, right = (
        np.array([link for each in lines for link in each], np.int32).reshape(-1, 2).T.copy()
    )
    return Links(np.cumsum([0, *map(len, lines)]), left, right)


def slow_symmetrize(forward, reverse, method):
    union, chosen = sorted({*forward, *reverse}), {*forward} & {*reverse}
    simple = {"intersect": sorted(chosen), "union": union, "forward": forward, "reverse": reverse}
    if method in simple:
        return sorted(simple[method])

    def free_ends(i, j):
        return all(i != a for a, _ in chosen) + all(j != b for _, b in chosen)

    for _ in union:
        for i, j in union:
            if free_ends(i, j) and any(abs(i - a) <= 1 and abs(j - b) <= 1 for a, b in chosen):
                chosen.add((i, j))
    for link in [*sorted(forward), *sorted(reverse)] if "final" in method else []:
        if free_ends(*link) >= (2 if method.endswith("and") else 1):
            chosen.add(link)
    return sorted(chosen)


@given(st.lists(st.tuples(line, line), min_size=1, max_size=3), st.sampled_from(HEURISTICS))
def test_symmetrisation_equals_its_definition(lines, method):
    forward, reverse = map(block, zip(*lines, strict=True))
    expected = [slow_symmetrize(*pair, method) for pair in lines]
    assert symmetrize_links(forward, reverse, method).to_lists() == expected


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 99), st.sampled_from(METHODS))
def test_decoding_takes_the_likeliest_links(rows, columns, seed, method):
    batch, _ = random_pair(rows, columns, seed)
    right, left = posteriors(batch, 0), posteriors(batch, 1)
    if method == "posterior":
        expected = [tuple(link) for link in np.argwhere(right[:, 1:].T + left[:, 1:] > 1)]
    else:
        forward = [(i - 1, j) for j, i in enumerate(right.argmax(axis=1)) if i]
        reverse = [(i, j - 1) for i, j in enumerate(left.argmax(axis=1)) if j]
        expected = slow_symmetrize(forward, reverse, method)
    assert decode(batch, method).to_lists() == [expected]


@given(st.lists(st.lists(st.tuples(st.integers(0, 10**9 - 1), positions)), min_size=1))
def test_links_survive_writing_and_reading(lines):
    text = block(lines).to_pharaoh().decode()
    assert text == "".join(" ".join(f"{i}-{j}" for i, j in each) + "\n" for each in lines)
    assert next(parse_links(text.split("\n")[:-1], "f")).to_lists() == lines


def test_tables_are_interpolated_with_a_bonus_for_shared_pairs():
    ids = np.array([1, 2, 3], np.int32)
    first, second = (
        Pairs(ids[:2], ids[:2], np.array([1, 3])),
        Pairs(ids[1:], ids[1:], np.array([20, 20])),
    )
    mixed = combine([first, second], weights=[3, 1], bonus=0.5)
    expected = np.array([0.75 * 0.25, (0.75 * 0.75 + 0.25 * 0.5) * 1.5, 0.25 * 0.5])
    assert Counter(mixed.left) == Counter(ids)
    assert mixed.counts / mixed.counts.sum() == pytest.approx(expected / expected.sum(), abs=1e-3)


@pytest.mark.parametrize(("gold", "base"), [("0-0 1-1 2p2\n0-1\n", 0), ("1-1 2-2 3?3\n1-2\n", 1)])
def test_scores_count_sure_and_possible_links_on_the_last_lines(gold, base):
    links = write("links", "5-5\n0-0 2-2 2-1\n0-1\n")
    scores = nerclust.score_links(write("gold", gold), links, gold_base=base)
    assert (scores.precision, scores.recall, scores.aer) == pytest.approx((75, 200 / 3, 200 / 7))


def test_the_wrong_base_is_noticed(command):
    outcome = command("links", "score", write("g", "1-1\n"), write("l", "0-0\n"))
    assert "--gold-base 1" in outcome.err
    outcome = command("links", "score", write("g", "1-1\n" * 5), write("five", "0-0\n" * 5))
    assert (outcome.out, "--gold-base 1" in outcome.err) == ("", True)
    outcome = command("links", "score", write("g", "0-1\n"), "l", "--gold-base", 1)
    assert "g:1: 0-1 counts from 0" in outcome.err


def test_an_empty_line_that_may_shift_the_links_is_noticed(command):
    outcome = command("links", "score", write("g", "0-0\n"), write("l", "0-0\n\n"))
    assert "l: the last line is empty" in outcome.err


def test_symmetrising_files(command):
    arguments = (
        "links",
        "symmetrize",
        write("f", "0-0 1-1\n\n"),
        "r",
        "--method",
        "union",
        "-o",
        "out",
    )
    for reverse, message in (
        ("0-0\n", "f has 2 lines and r has 1"),
        ("\n0-5000\n", "r:2: positions"),
    ):
        write("r", reverse)
        assert message in command(*arguments).err
    write("r", "0-0 2-1\n\n")
    assert command(*arguments).code == 0
    assert link_lists("out") == [[(0, 0), (1, 1), (2, 1)], []]
