"""`spacy:` and `hf:`, with tiny models that know a few names."""

import json
import pickle
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

import nerclust
from nerclust.documents.tags import to_iob2
from nerclust.taggers.scheme import Scheme
from nerclust.taggers.step import Request
from nerclust.transformer import places
from tests.helpers import records, write, write_lines

TAGS = {"Ida": "B-PER", "Berg": "I-PER", "München": "B-LOC", "Hamburg": "B-LOC", "Ulm": "B-LOC"}
LABELS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
WORDS = ["wohnt", "in", "und", "ruft", "Er", "oft", ",", "."]
TEXT, FOUND = "Ida Berg wohnt in München.", [("Ida Berg", "PER"), ("München", "LOC")]


def sentences(count):
    chosen = random.Random(0)
    parts = [*WORDS, "Ida Berg", "München", "Hamburg", "Ulm"]
    return [" ".join(chosen.choices(parts, k=chosen.randint(1, 8))).split() for _ in range(count)]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """Each piece's embedding shows its label, and the random layer changes that a little."""
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *TAGS, "##er"]
    folder = tmp_path_factory.mktemp("bert")
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 34}
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.1,
        id2label=dict(enumerate(LABELS)),
        **sizes,
    )
    model = transformers.BertForTokenClassification(config)
    for number, piece in enumerate(pieces):
        label = LABELS.index(TAGS.get(piece, "O"))
        model.bert.embeddings.word_embeddings.weight.data[number, label] = 3
    model.classifier.weight.data = 1.5 * torch.eye(len(LABELS), 16)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    """Its recogniser listens to a shared embedder, and it has vectors."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("de")
    for number, word in enumerate([*WORDS, *TAGS]):
        nlp.vocab.set_vector(word, np.float32([1, number]))
    embedder = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 32, "depth": 1}
    nlp.add_pipe("tok2vec", config={"model": embedder})
    nlp.add_pipe("sentencizer")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    nlp.add_pipe("ner", config={"model": {"tok2vec": listener}})
    examples = [
        Example(
            nlp.make_doc(" ".join(words)),
            spacy.tokens.Doc(nlp.vocab, words, ents=[TAGS.get(w, "O") for w in words]),
        )
        for words in sentences(40)
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    folder = tmp_path_factory.mktemp("pipeline")
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="module", params=["hf:bert", "spacy:pipeline"])
def name(request):
    kind, fixture = request.param.split(":")
    return f"{kind}:{request.getfixturevalue(fixture)}"


@pytest.fixture(scope="module")
def tagger(name):
    return nerclust.open_tagger(name, threads=2)


def found(tagger, text):
    return [(text[span.start : span.end], span.type) for span in tagger.entities(text)]


def test_it_knows_its_types_and_keeps_to_given_tokens(tagger):
    assert (tagger.types, found(tagger, TEXT)) == (["LOC", "PER"], FOUND)
    assert tagger.tag([["in", "Ulm,"], [], ["Ida", "Berg"]]) == [
        ["O", "B-LOC"],
        [],
        ["B-PER", "I-PER"],
    ]
    assert list(tagger.pipe(["", " \n", "<br>"])) == [[], [], []]


@pytest.mark.parametrize(
    "place", ["M&uuml;nchen", "Mün\xadchen", "Mün-\r\nchen", "Mu\u0308nchen", "MÜNCHEN"]
)
def test_markup_and_untidy_words_are_read_as_a_run_reads_them(tagger, place):
    text = f'😀 <p title="Ulm"><b>Ida</b> Berg wohnt in {place}¹.</p>'
    assert found(tagger, text) == [("Ida</b> Berg", "PER"), (place, "LOC")]


def test_a_sentence_beyond_every_limit_is_tagged_to_its_end(tagger):
    text = "Ida Berg wohnt in Ulm und " * 300 + "x" * 1_000_001 + " wohnt in Hamburg"
    entities = [entity for entity in found(tagger, text) if len(entity[0]) < 100]
    assert entities == [("Ida Berg", "PER"), ("Ulm", "LOC")] * 300 + [("Hamburg", "LOC")]


def test_an_entity_never_ends_inside_a_word(bert):
    assert found(nerclust.open_tagger(f"hf:{bert}"), "Er ruft Hamburger, Ulm's Berg")[:2] == [
        ("Hamburger", "LOC"),
        ("Ulm", "LOC"),
    ]


def test_batches_threads_and_pickles_change_nothing(tagger, name):
    texts = list(map(" ".join, sentences(30)))
    copy = pickle.loads(pickle.dumps(tagger))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(copy.entities, texts)) == list(tagger.pipe(texts))
    assert pickle.loads(pickle.dumps(copy)).model._model is None
    assert nerclust.open_tagger(name).model.identity == tagger.model.identity


def test_a_pickle_refuses_another_model_in_its_place(name):
    kind, folder = name.split(":")
    shutil.copytree(folder, "model")
    stored = pickle.dumps(nerclust.open_tagger(f"{kind}:model"))
    changed = Path("model/config.json" if kind == "hf" else "model/ner/moves")
    changed.write_bytes(changed.read_bytes().replace(b"LOC", b"GPE"))
    with pytest.raises(nerclust.DataError, match="is not the model that was opened"):
        pickle.loads(stored).entities(TEXT)


def test_the_chances_are_those_of_transformers(bert):
    import transformers

    words = ["Ida", "Berg", "ruft", "Hamburger", "oft"]
    own = transformers.pipeline("ner", str(bert), aggregation_strategy="first")
    rows = own(" ".join(words), aggregation_strategy="none", ignore_labels=[])
    outside = [row["score"] for row in rows if row["word"] in ("ruft", "oft")]
    (document,) = nerclust.open_tagger(f"hf:{bert}").predict([nerclust.Document.from_tokens(words)])
    assert 1 - document.chances.inside[[2, 4]] == pytest.approx(outside, abs=1e-3)
    assert document.predicted[0].confidence == pytest.approx(
        min(row["score"] for row in rows[:2]), abs=0.01
    )


def test_the_entities_are_those_of_spacy_and_the_chances_follow_its_choices(pipeline):
    chosen, nlp = random.Random(1), spacy.load(pipeline, exclude=["sentencizer"])
    words = [*WORDS, *TAGS, "Kiel", "Anna", "Bonn", "Hamburger"]
    given = [nerclust.Document.from_tokens(["Er", *chosen.choices(words, k=6)]) for _ in range(80)]
    tagged = nerclust.open_tagger(f"spacy:{pipeline}").apply(given, Request(chances=True))
    expected = [[(e.start_char, e.end_char, e.label_) for e in nlp(d.text).ents] for d in given]
    assert [[span.key for span in document.predicted] for document in tagged] == expected
    inside = np.concatenate([document.chances.inside for document in tagged])
    is_entity = np.array([token.ent_iob_ != "O" for d in given for token in nlp(d.text)])
    assert inside[is_entity].min() > 0.5
    assert inside[~is_entity].max() < 0.8
    assert ((inside > 0.05) & (inside < 0.95)).any()


def test_only_the_components_that_entities_need_are_loaded(pipeline):
    step = nerclust.open_tagger(f"spacy:{pipeline}").model
    assert step._model.pipe_names == ["tok2vec", "ner"]
    assert (step.vectors, step.tokenizer.language) == (str(pipeline), "de")


@pytest.mark.parametrize("where", [{"before": "ner"}, {"config": {"overwrite_ents": True}}])
def test_an_entity_ruler_has_its_say_and_is_certain(pipeline, where):
    nlp = spacy.load(pipeline)
    nlp.add_pipe("entity_ruler", **where).add_patterns([{"label": "ORG", "pattern": "in Ulm"}])
    nlp.add_pipe("merge_entities")
    nlp.to_disk("ruled")
    person, ruled = nerclust.open_tagger("spacy:ruled").entities("Ida Berg wohnt in Ulm.")
    assert (person.text, ruled.text, ruled.type, ruled.confidence) == (
        "Ida Berg",
        "in Ulm",
        "ORG",
        1,
    )


def test_a_pipeline_of_rules_splits_hyphens_as_spacy_does_and_has_no_chances(command):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "London"}])
    nlp.to_disk("ruled")
    tagger = nerclust.open_tagger("spacy:ruled")
    assert found(tagger, "London's London-centred Londoner") == [("London", "GPE")] * 2
    assert tagger.model.vectors is None
    assert "has no chances" in command("select", "spacy:ruled", write("a", "a"), "-n", 1).err


def test_an_installed_pipeline_is_found_by_its_name(pipeline, monkeypatch):
    meta = json.loads((pipeline / "meta.json").read_text())
    shutil.copytree(pipeline, "de_tiny/de_pipeline-0.0.0")
    write("de_tiny/meta.json", json.dumps(meta))
    loader = "from spacy.util import load_model_from_init_py as f\n"
    write("de_tiny/__init__.py", f"{loader}load = lambda **given: f(__file__, **given)")
    Path("de_tiny-1.dist-info").mkdir()
    write("de_tiny-1.dist-info/METADATA", "Name: de_tiny\nVersion: 1\n")
    write("de_tiny-1.dist-info/entry_points.txt", "[spacy_models]\nde_tiny = de_tiny\n")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.chdir("de_tiny-1.dist-info")
    tagger = nerclust.open_tagger("spacy:de_tiny")
    assert (found(tagger, TEXT), tagger.model.vectors) == (FOUND, "de_tiny")


def test_each_command_takes_it_with_rename_and_types(command, name):
    choice = "--rename", "LOC=place", "--types", "place"
    write("letter.txt", TEXT)
    for arguments in ["tag"], ["select", "-n", 1], ["tag", "--threshold", 0.3]:
        outcome = command(*arguments, name, "letter.txt", "--format", "spans", *choice)
        (record,) = records(outcome.out)
        assert [(one["text"], one["type"]) for one in record["entities"]] == [("München", "place")]
    outcome = command("redact", name, "letter.txt", "-o", "-", *choice)
    assert outcome.out == "Ida Berg wohnt in [place-1]."
    config = command("serve", name, "--print-config", *choice).out
    assert ('"place"' in config, "LOC" in config, "PER" in config) == (True, False, False)
    gold = [nerclust.Document(TEXT, [(18, 25, "place")])]
    assert nerclust.evaluate(name, gold, rename={"LOC": "place"}, types=["place"]).f1 == 100
    text = write_lines("text", map(" ".join, sentences(100)))
    student = nerclust.distil(name, text, rename={"LOC": "place"}, types=["place"])
    assert found(student, TEXT) == [("München", "place")]
    bitext = [shutil.copy(text, "text.nl"), shutil.copy(text, "text.de")]
    carried = nerclust.transfer(name, bitext=bitext, rename={"LOC": "place"}, types=["place"])
    assert carried.types == ["place"]


@given(st.lists(st.sampled_from("O B-X I-X E-X S-X U-Y L-Y M-Y I-Y Y".split()), min_size=1))  # noqa: SIM905
def test_every_scheme_is_read_as_in_a_file(tags):
    given = sorted({"O", "B-X", *tags})
    scheme, chances = Scheme(given, "model"), np.eye(len(given), dtype="f")
    path, marginals = scheme.decoded(chances[list(map(given.index, tags * 2))], [len(tags)] * 2)
    assert [scheme.labels[label] for label in path] == to_iob2(tags) * 2
    assert marginals.argmax(axis=1).tolist() == path.tolist()


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ([0, 0, 0.3, 0, 0.7], "I-PER"),
        ([0, 0, 0.001, 0, 0.999], "B-LOC"),
        ([0, 0, 0.3, 0.7, 0], "B-LOC"),
    ],
)
def test_a_name_is_not_cut_where_the_model_only_wavers_between_types(second, expected):
    scheme = Scheme(LABELS, "model")
    path, _ = scheme.decoded(np.float32([[0, 1, 0, 0, 0], second]), [2])
    assert [scheme.labels[label] for label in path] == ["B-PER", expected]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"id2label": {n: f"LABEL_{n}" for n in range(5)}}, "its labels have no names"),
        ({"id2label": dict(enumerate(["NOUN", "VERB", "ADJ", "DET", "X"]))}, "needs the label O"),
        ({"architectures": ["BertForMaskedLM"]}, "has no head that labels tokens"),
        ({"architectures": ["Own"], "auto_map": {"AutoModel": "own.Own"}}, "its own code"),
    ],
)
def test_a_model_that_cannot_name_entities_is_refused(bert, settings, cause):
    shutil.copytree(bert, "model")
    write(
        "model/config.json", json.dumps(json.loads((bert / "config.json").read_text()) | settings)
    )
    with pytest.raises(nerclust.DataError, match=cause):
        nerclust.open_tagger("hf:model")


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        *((f"hf:{path}", "is no folder") for path in ("nre", "./nre", "/nre", "a/b/c", "../ner")),
        *((f"hf:{path}", "is no folder of a model") for path in ("models/nre", "modles/ner")),
        ("hf:models/ner", "has no config.json"),
        ("spacy:de_core_news_xl", "run `spacy download de_core_news_xl`"),
        ("spacy:pytest", "no installed spaCy pipeline"),
        ("spacy:models/ner", "is no spaCy pipeline"),
        ("spacy:blank", "has no component that finds entities"),
    ],
)
def test_a_wrong_name_is_refused_and_starts_no_download(monkeypatch, wrong, cause):
    pytest.importorskip("transformers")
    monkeypatch.setattr(places, "download", lambda *_: pytest.fail("a download"))
    Path("models/ner").mkdir(parents=True)
    spacy.blank("xx").to_disk("blank")
    with pytest.raises(nerclust.DataError, match=cause):
        nerclust.open_tagger(wrong)
