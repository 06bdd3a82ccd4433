import re
from collections import Counter

import pytest

import nerclust
from nerclust.clusters.classes import Classes
from tests.helpers import names_file, table, write_lines


def test_a_word_comes_with_its_mates_and_aligned_classes(command, clusters):
    german, english = (table(clusters.tables(language)[8]) for language in ("de", "en"))
    first, mates, aligned, *_ = command("inspect", clusters.path, "und", "-k", 8).out.splitlines()
    assert f"class {german['und']} of 8" in first
    assert {german[word] for word in mates.split()[1:-1]} == {german["und"]}
    assert aligned.split()[:2] == ["en", str(english["and"])]


def test_an_unknown_word_shows_its_back_off(command, clusters):
    lines = command("inspect", clusters.path, "UND", "qqq").out.splitlines()
    assert "back-off (case)" in lines[0]
    assert lines[1].startswith("und: de")
    assert "qqq is not in the de or en text" in lines[-2]


def test_the_overview_counts_every_word(command, clusters):
    rows = command("inspect", clusters.path, "--language", "en").out.splitlines()[-20:]
    sizes = {int(row.split()[0]): int(row.split()[1].replace(",", "")) for row in rows}
    assert sizes == Counter(table(clusters.tables("en")[20]).values())


def test_class_links_count_all_the_links():
    files = write_lines("t.de", ["a b", "a c"]), write_lines("t.en", ["x y", "x z"])
    clusters = nerclust.cluster(files, "c", k=3, links=write_lines("l", ["0-0 1-1", "0-0 0-1"]))
    german, english = (table(clusters.tables(language)[3]) for language in ("de", "en"))
    counts = Classes(clusters, 3, clusters.languages).links["de", "en"]
    found = [counts[german[left], english[right]] for left, right in ("ax", "by", "az")]
    assert (found, counts.sum()) == ([2, 1, 1], 4)


@pytest.mark.parametrize("algorithm", ["adagrad", "pa"])
def test_a_run_shows_its_strongest_features(command, algorithm):
    train, rows = names_file("train", range(200))
    nerclust.train_ner(train, "run", clusters=write_lines("table", rows), algorithm=algorithm)
    name, *lines = command("inspect", "run", "LOC").out.splitlines()
    assert name == "LOC"
    assert any(line.endswith("cluster0.0=6") for line in lines)  # Its words may all be rare.
    assert command("inspect", "run", "XY").code == 2


def test_a_cluster_feature_shows_only_frequent_words(command):
    text = ["in Ulm ist es", "in Bonn ist es"] * 20 + ["in Au ist es"] * 19
    nerclust.cluster(write_lines("text.de", text), "clusters", k=4)
    rows = (f"{town} B-LOC\n{n} O\n" for n in range(12) for town in ("Ulm", "Bonn", "Au"))
    others = (f"Bonn{letter} B-LOC\n" for letter in "abcdefghijkl")
    nerclust.train_ner(write_lines("train", [*rows, *others]), "run", clusters="clusters")
    shown = re.findall(r"cluster0.*  \((.*)\)", command("inspect", "run").out)
    assert {word for words in shown for word in words.split(", ")} == {"Ulm", "Bonn"}
