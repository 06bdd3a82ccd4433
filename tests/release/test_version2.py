"""Cluster folders and runs of format version 2, and a pickled `CRF`. Never remake them.

They were made from the bundled sample, with random vectors.
"""

import gzip
import json
import pickle
from pathlib import Path
from unittest.mock import ANY

import pytest

import nerclust

STORED = Path(__file__).parent / "version2"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())


@pytest.mark.parametrize("name", ["run", "stacked"])
def test_a_run_tokenises_and_tags_as_it_did(name):
    entities = nerclust.open_run(STORED / name).entities(EXPECTED["text"])
    expected = [[*entity[:3], pytest.approx(entity[3], abs=2e-4)] for entity in EXPECTED[name]]
    expected[9] = [708, 730, "PER", ANY]  # That release took the emoji after this name for its end.
    assert [[e.start, e.end, e.type, e.confidence] for e in entities] == expected


def test_a_cluster_folder_with_vectors_gives_its_features():
    features = nerclust.ClusterFeatures(STORED / "clusters").transform([["Annas", "Dorfschule"]])
    assert features == EXPECTED["features"]


def test_a_pickled_crf_predicts_as_it_did():
    crf, features, tags = pickle.loads(gzip.decompress((STORED / "crf.pickle.gz").read_bytes()))
    assert list(map(list, crf.predict(features))) == tags
