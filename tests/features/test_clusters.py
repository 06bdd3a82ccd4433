import pytest

import nerclust
from nerclust.clusters.lookups import read_lookups
from nerclust.features.registry import default_groups
from tests.helpers import feature_names, write


def test_cluster_features_are_the_taggers_own(clusters):
    tokens = ["Der", "Stadtrat", "tagt", "xyzzy"]
    (ours,) = nerclust.ClusterFeatures(clusters).transform([tokens])
    (full,), (base,) = (
        feature_names(default_groups(read_lookups(given, None, "utf-8")), [tokens])
        for given in ([clusters], [])
    )
    for own, added, both in zip(base, ours, full, strict=True):
        assert {*own, *map("=".join, added.items())} == set(both)
    assert all(isinstance(value, str) for features in ours for value in features.values())


def test_features_cover_neighbours_paths_and_unknown_words():
    paths = write("paths", "0010110\tVerein\t3\n1\tder\t9\n")
    first, second, third = nerclust.ClusterFeatures(paths).transform(
        [["Der", "Sportverein", "qq"]]
    )[0]
    assert first["cluster0.0"] == second["cluster0.0[-1]"] == "1"
    assert (first["cluster0.0[1]"], second["cluster0.1"]) == ("0010110", "0010")
    found = [each["cluster0.0.by"] for each in (first, second, third)]
    assert found == ["1 case Xx", "0010110 head Xx", "? unknown xx"]


@pytest.mark.parametrize(
    ("word", "rest"),
    [("Kölner", "er"), ("kölnisch", "isch"), ("Köln-Tour", "-"), ("Kölnbesucher", "+")],
)
def test_a_word_built_on_a_name_gets_the_names_cluster(word, rest):
    table = write("table", "Köln\t7\nKölner\t2\n")
    ((features,),) = nerclust.ClusterFeatures(table).transform([[word]])
    assert features["cluster0.0.rest"] == f"7 {rest}"
