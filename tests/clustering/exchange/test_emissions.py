from collections import Counter
from itertools import pairwise
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.clustering.exchange.emissions import WordFeatures, spelling_features, with_emissions
from nerclust.clustering.exchange.joint import Joint
from nerclust.clustering.exchange.partition import Problem, build_graph
from nerclust.clusters.translations import TranslationColumns
from nerclust.compiled.sparse import Csr
from nerclust.documents.shapes import shape
from nerclust.io.executors import ThreadPool
from tests.clustering import slow
from tests.clustering.exchange.test_kernels import (
    ALL,
    WORDS,
    K,
    classes,
    counted,
    links,
    text,
    words,
)
from tests.helpers import contents, table, write_lines


def log_likelihood(bigrams, feature, weight, clusters):
    """Of the bigrams and of the feature, given the classes."""
    cells, sides = Counter(), Counter()
    for (left, right), count in bigrams.items():
        cells[clusters[left], clusters[right]] += count
        for word in left, right:
            sides[clusters[word]] += count
    emitted = Counter((clusters[word], value) for word, value in feature.items())
    sizes = Counter(clusters[word] for word in feature)
    of_feature = sum(n * log(n / sizes[cluster]) for (cluster, _), n in emitted.items())
    of_cells, of_sides = (sum(n * log(n) for n in each.values()) for each in (cells, sides))
    return of_cells - of_sides + weight * of_feature


@given(text, st.dictionaries(words, st.integers(0, 2), min_size=1), links, classes, classes)
def test_gains_with_word_features_and_links_are_exact(sentences, feature, linked, start, english):
    pairs = [pair for line in sentences for pair in pairwise([0, *line, 0])]
    problem = Problem(build_graph(Csr.from_pairs(*counted(pairs), WORDS + 1)), WORDS, ThreadPool(1))
    having, values = (np.array(list(side), np.int32) for side in (feature, feature.values()))
    problems = {
        "de": with_emissions(problem, [(WordFeatures(having, [values, 2 - values]), 0.75)]),
        "en": problem,
    }
    clusters = {"de": np.array([-1, *start], np.int32), "en": np.array([-1, *english], np.int32)}
    partition = Joint(problems, {("de", "en"): counted(linked)}, 0.3).partition("de", clusters, K)

    def score():
        found = partition.clusters().tolist()
        avi = slow.avi(linked, found, clusters["en"]) * partition.tokens * log(2)
        return log_likelihood(Counter(pairs), feature, 1.5, found) - 0.3 * avi

    for word in ALL:
        before = score()
        _, gain = partition.sweep(word, start=word)
        assert score() - before == pytest.approx(gain, abs=1e-6)


@pytest.fixture
def names_and_nouns():
    """In German all have the same neighbours; only English capitalises just the names."""
    nouns, names = ["Hund", "Haus", "Baum", "Weg"], ["Ulm", "Bonn", "Kiel", "Jena"]
    german = [word for pair in zip(nouns, names, strict=True) for word in pair]
    english = [word if word in names else f"{word.lower()}s" for word in german]
    files = [
        write_lines("t.de", [*(f"sieh {word}" for word in german), "Hund"]),
        write_lines("t.en", [*(f"see {word}" for word in english), "Hunds"]),
    ]
    return files, write_lines("links", ["0-0 1-1"] * 8 + ["0-0"]), names, nouns


def test_translations_part_names_from_nouns(names_and_nouns):
    files, linked, names, nouns = names_and_nouns
    folder = nerclust.cluster(files, "out", links=linked, k=3)
    found = table("out/de.3.tsv")
    assert {found[word] for word in names}.isdisjoint(found[word] for word in nouns)
    rows, english = (
        TranslationColumns.read(folder.files["de-en.translations"]),
        table("out/en.3.tsv"),
    )
    assert rows["Ulm"] == ("Ulm", "4", "4", "4", str(english["Ulm"]))
    assert rows["Hund"][1:4] == ("0", "0", "0")  # `Hunds` only starts a sentence.


def test_with_beta_zero_no_translation_reaches_a_table_or_a_tagger(names_and_nouns):
    files, linked, _, _ = names_and_nouns
    folder = nerclust.cluster(files, "both", links=linked, k=3, beta=0)
    nerclust.cluster(files[0], "alone", k=3)
    assert folder.translations() == {}
    assert contents("both", "de.*") == contents("alone", "de.*")


def test_spelling_parts_words_with_equal_neighbours():
    words = [stem + end for stem in ("a", "b", "c", "d") for end in ("ung", "ich")]
    nerclust.cluster(write_lines("t", [f"x {word}" for word in words]), "out", k=3)
    found = table("out/und.3.tsv")
    assert len({found[word] for word in words}) == len({(found[w], w[1:]) for w in words}) == 2


@given(st.lists(st.text("aAİΣ1-", min_size=1, max_size=5), min_size=1, max_size=9))
def test_words_share_a_spelling_feature_if_they_share_their_shape_or_ending(words):
    forms = list(map(shape, words)), [word[-3:].lower() for word in words]
    for values, own in zip(spelling_features(words).values, forms, strict=True):
        ranks = [form for form, _ in Counter(own).most_common()]
        assert values.tolist() == list(map(ranks.index, own))
