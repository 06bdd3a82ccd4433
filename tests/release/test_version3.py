"""Runs of format version 3, and a pickled `ClusterFeatures` with its `CRF`. Never remake them.

They were made from a part of the bundled sample, with the clusters of version 2. `documents` has
context, nested entities and a gazetteer, and `stacked` is from `transfer --train`.
"""

import gzip
import json
import pickle
import shutil
from itertools import chain
from pathlib import Path

import pytest

import nerclust
from nerclust.serving.journal import Journal

STORED = Path(__file__).parent / "version3"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())
SENTENCES = EXPECTED["tokens"]


@pytest.mark.parametrize("name", ["documents", "stacked"])
def test_a_run_finds_the_entities_that_it_found(name):
    run, texts = nerclust.open_run(STORED / name), [*SENTENCES, list(chain(*SENTENCES[:8]))]
    for tokens, expected in zip(texts, EXPECTED[name], strict=True):
        assert [[e.start, e.end, e.type, e.confidence] for e in run.entities(tokens)] == [
            [*entity[:3], pytest.approx(entity[3], abs=2e-4)] for entity in expected
        ]


def test_a_pickled_pipeline_predicts_as_it_did():
    features, crf = pickle.loads(gzip.decompress((STORED / "pipeline.pickle.gz").read_bytes()))
    assert list(map(list, crf.predict(features.transform(SENTENCES)))) == EXPECTED["pipeline"]


def test_a_learn_file_opens_whole_and_is_written_again_as_it_was():
    journal = Journal(shutil.copy(STORED / "learned.jsonl", "learned.jsonl"))
    assert [(len(d.spans), d.labelled_types) for d in journal.documents] == [
        (1, ["FOOD", "LOC"]),
        (0, ["PER"]),
    ]
    journal.change(lambda _: False)
    assert Path("learned.jsonl").read_bytes() == (STORED / "learned.jsonl").read_bytes()
