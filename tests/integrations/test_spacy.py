import pickle
import shutil

import spacy
from spacy.training import Example

TEXTS = ["Er wohnt in Hamburg.", "", "Sie fährt nach Köln, er nach Hamburg."]


def entities(doc):
    return [(each.start_char, each.end_char, each.label_) for each in doc.ents]


def test_the_component_sets_entities_and_is_saved_with_its_run(run):
    shutil.copytree(run, "run")
    nlp = spacy.blank("de")
    nlp.add_pipe("nerclust", config={"run": "run"})
    expected = [[(e.start, e.end, e.type) for e in found] for found in run.pipe(TEXTS)]
    assert [entities(nlp(text)) for text in TEXTS] == expected
    assert expected[0]
    nlp.to_disk("saved")
    shutil.rmtree("run")
    loaded = spacy.load("saved")
    loaded.to_disk("saved")
    assert list(map(entities, loaded.pipe(TEXTS, batch_size=2))) == expected


def test_entities_of_earlier_components_stay(run):
    nlp = spacy.blank("de")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "HOME", "pattern": "nach Hamburg"}])
    nlp.add_pipe("nerclust", config={"run": str(run.path)})
    assert [(each.text, each.label_) for each in nlp(TEXTS[2]).ents] == [
        ("Köln", "LOC"),
        ("nach Hamburg", "HOME"),
    ]


def test_the_component_has_labels_is_scored_and_travels_as_bytes(run):
    shutil.copytree(run, "run")
    nlp = spacy.blank("de")
    nlp.add_pipe("nerclust", config={"run": "run"})
    assert {"LOC", "PER"} <= {*nlp.pipe_labels["nerclust"]}
    example = Example.from_dict(nlp.make_doc(TEXTS[0]), {"entities": [(12, 19, "LOC")]})
    assert nlp.evaluate([example])["ents_f"] == 1
    data, pickled = nlp.to_bytes(), pickle.dumps(nlp)
    shutil.rmtree("run")
    for copy in (
        spacy.util.load_model_from_config(nlp.config).from_bytes(data),
        pickle.loads(pickled),
    ):
        assert entities(copy(TEXTS[0])) == [(12, 19, "LOC")]
