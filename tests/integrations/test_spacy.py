import shutil

import spacy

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
