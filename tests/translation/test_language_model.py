from collections import Counter
from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerclust import DataError
from nerclust.text.escapes import escaped
from nerclust.translation.arpa import arpa_lines, read_arpa
from nerclust.translation.language_model import END, START, UNKNOWN, estimate, score
from tests.helpers import side, token_lists, write

texts = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=7), min_size=1, max_size=25)


def log_probabilities(model, words):
    state = model.ngrams.state[START + 1]
    for word in [*words, "</s>"]:
        number = model.words.index(word) if word in model.words else UNKNOWN
        found, state = score(model.ngrams, int(state), number)
        yield found


def slow_kneser_ney(text, order, context, word):
    lines = [("<s>", *line, "</s>") for line in text]
    seen = Counter(line[a:b] for line in lines for b in range(len(line) + 1) for a in range(b))

    def count(gram):
        if len(gram) == order or gram[0] == "<s>":
            return seen[gram]
        return sum(other[1:] == gram for other in seen)

    def probability(context):
        grams = [gram for gram in seen if len(gram) == len(context) + 1 and gram != ("<s>",)]
        times, discounts = Counter(map(count, grams)), [0, 0.5, 1, 1.5]
        if all(times[n] for n in range(1, 5)):
            ratio = times[1] / (times[1] + 2 * times[2])
            found = [n - (n + 1) * ratio * times[n + 1] / times[n] for n in (1, 2, 3)]
            discounts = [0, *found] if min(found) > 0 else discounts
        lower = probability(context[1:]) if context else 1 / (len(grams) + 1)
        counts = {gram[-1]: count(gram) for gram in grams if gram[:-1] == context}
        if not counts:
            return lower
        freed, own = sum(discounts[min(n, 3)] for n in counts.values()), counts.get(word, 0)
        return (own - discounts[min(own, 3)] + freed * lower) / sum(counts.values())

    return probability(("<s>", *context)[-(order - 1) :] if order > 1 else ())


@given(texts, st.integers(1, 4), st.lists(st.sampled_from("abcdz"), max_size=5))
def test_estimates_follow_the_definition(text, order, words):
    expected = [
        log(slow_kneser_ney(text, order, words[:at], word))
        for at, word in enumerate([*words, "</s>"])
    ]
    found = log_probabilities(estimate(side(text), order), words)
    assert list(found) == pytest.approx(expected, abs=1e-4)


@given(texts, st.integers(1, 5))
def test_every_state_sums_to_one(text, order):
    model = estimate(side(text), order)
    words = UNKNOWN, *range(END, len(model.words))
    for state in np.unique(model.ngrams.state).tolist():
        total = sum(exp(score(model.ngrams, state, word)[0]) for word in words)
        assert total == pytest.approx(1, abs=1e-5)


def slow_arpa_scorer(path):
    """Scores a sentence by the definition of the format: back off until an n-gram is listed."""
    rows = [line.split("\t") for line in path.read_text("utf-8").split("\n") if "\t" in line]
    chances = {tuple(row[1].split()): float(row[0]) for row in rows}
    backoffs = {tuple(row[1].split()): float(row[2]) for row in rows if row[2:]}

    def of(gram):
        return chances[gram] if gram in chances else backoffs.get(gram[:-1], 0) + of(gram[1:])

    def scores(text):
        words = "<s>", *(word if (word,) in chances else "<unk>" for word in text.split()), "</s>"
        return [of(words[:stop]) for stop in range(2, len(words) + 1)]

    return scores


def kenlm_scorer(path):
    kenlm = pytest.importorskip("kenlm", reason="it needs a C++ compiler: pip install kenlm")
    return lambda text: [each[0] for each in kenlm.Model(str(path)).full_scores(text)]


@pytest.mark.parametrize("scorer", [slow_arpa_scorer, kenlm_scorer])
def test_the_arpa_file_scores_the_same_here_and_in_another_reader(sample, scorer):
    lines = token_lists(sample / "parallel.en")
    model = estimate(side(lines[40:]), 5)
    arpa = write("lm.arpa", "".join(arpa_lines(model)))
    read, theirs = read_arpa(arpa.read_text("utf-8").split("\n"), "f"), scorer(arpa)
    for words in lines[:60]:
        expected = pytest.approx(list(log_probabilities(model, words)), abs=1e-4)
        assert [log(10) * each for each in theirs(escaped(" ".join(words)))] == expected
        assert list(log_probabilities(read, words)) == expected


def test_a_truncated_arpa_file_is_refused():
    lines = "".join(arpa_lines(estimate(side(["abc"]), 2))).split("\n")
    for damaged in lines[:-3], lines[:6] + lines[7:]:
        with pytest.raises(DataError, match="cut short"):
            read_arpa(damaged, "f")
