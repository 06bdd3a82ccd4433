import gzip
import json
import pickle
import re
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from sklearn.preprocessing import normalize

import nerclust
from nerclust.clustering.vectors.files import read_vector_file
from nerclust.clusters.vectors import Vectors, nearest, quantize
from tests.helpers import contents, names_file, table, token_lists, write, write_lines

GROUPS = ["Mainz", "Trier", "Zürich"], ["Ida", "Ole", "Mia"], ["geht", "ruft", "liest"]
WORDS = [word for group in GROUPS for word in group]
MATRIX = (
    (np.repeat(np.eye(3, 4), 3, axis=0) + np.random.default_rng(0).normal(0, 0.05, (9, 4)))
    .round(3)
    .astype("<f4")
)
ROWS = [f"{word} {' '.join(map(str, row))}" for word, row in zip(WORDS, MATRIX, strict=True)]
TEXT = "".join(f"{row}\n" for row in ROWS)
BINARY = [word.encode() + b" " + row.tobytes() for word, row in zip(WORDS, MATRIX, strict=True)]
SAME = {
    "word2vec": f"9 4\n{TEXT}",
    "glove": TEXT.strip(),
    "fasttext": "9 4\n" + TEXT.replace("\n", " \n"),
    "windows": "\ufeff9 4\r\n" + TEXT.replace("\n", "\r\n") + "\r\n",
    "tabs": TEXT.replace(" ", "\t"),
    "decomposed": TEXT.replace("ü", "u\u0308"),
    "odd words": TEXT + "Bad Ems 1 0 0 0\n. . . 1 0 0 0\n\xa0 1 0 0 0\nnull 0 0 0 0\nIda 0 0 1 0\n",
    "a cut word": TEXT.encode() + "Maß".encode()[:-1] + b" 0 0 0 0\n",
    "binary": b"9 4\n" + b"\n".join(BINARY) + b"\n",
    "gensim's binary": b"9 4\n" + b"".join(BINARY),
    "compressed": gzip.compress(b"9 4\n" + b"".join(BINARY)),
}


def groups(folder, name="de"):
    found = table(Path(folder, f"{name}.3.tsv"))
    return sorted([word for word in found if found[word] == cluster] for cluster in range(3))


@pytest.mark.parametrize("name", SAME)
def test_every_kind_of_file_gives_the_same_clusters(command, name):
    assert (
        command("cluster", "--vectors", f"de={write('f', SAME[name])}", "-k", 3, "-o", "out").code
        == 0
    )
    assert groups("out") == sorted(GROUPS)


@given(st.integers(20, 200), st.sampled_from(["word2vec", "binary", "gensim's binary"]))
def test_rows_are_the_same_wherever_blocks_end(size, name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nerclust.io.files.BLOCK_BYTES", size)
        patch.setattr("nerclust.io.files.CHUNK_BYTES", size)
        blocks = list(read_vector_file(write("f", SAME[name]), "f", "utf-8"))
    assert [word for block in blocks for word in block.words] == WORDS
    assert np.concatenate([block.vectors for block in blocks]).tolist() == MATRIX.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT + "sah 0.1 0.", "f:10: expected a word and 4 numbers, found 2"),
        (TEXT + "sah 0.1 0.2 0.3 0.4 0.5", "f:10: expected a word and 4 numbers, found 5"),
        (TEXT + "sah 0 nan 0 1", "f:10: 'nan' is not a finite number"),
        (TEXT + "sah 0 0,5 0 1", "f:10: '0,5' is not a finite number"),
        (TEXT + "sah  0 0 1", "f:10: '' is not a finite number"),
        (TEXT + "sah 0 \r 0 1", "f:10: '\\r' is not a finite number"),
        (f"12 4\n{TEXT}", "has 9 rows, but its header says 12"),
        (SAME["binary"][:-5], "has 8 rows, but its header says 9"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "give the .vec file"),
        (pickle.dumps([]), "is a pickle"),
        ("", "fewer than two vectors"),
        ("Das ist ein Satz .\n", "f:1: 'ist' is not a finite number"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, message):
    with pytest.raises(nerclust.DataError, match=re.escape(message)):
        nerclust.cluster([], "out", vectors=write("f", content), k=3)
    assert not Path("out").exists()


def test_a_missing_file_is_not_looked_for_online_and_a_cap_keeps_the_first_rows(command):
    assert "de.vec: No such file" in command("cluster", "--vectors", "de.vec", "-o", "out").err
    assert "is not installed" in command("cluster", "--vectors", "de_core_news_xl", "-o", "out").err
    folder = nerclust.cluster([], "out", vectors=write("cc.fr.300.vec", TEXT), max_vectors=4, k=2)
    assert list(table(folder.tables("fr")[2])) == WORDS[:4]


def test_a_spacy_model_gives_its_language_and_shares_its_rows():
    nlp = spacy.blank("de")
    for word, row in zip(WORDS, MATRIX, strict=True):
        nlp.vocab.set_vector(word, row)
    nlp.vocab.vectors.add(nlp.vocab.strings.add("Ems"), row=0)
    nlp.to_disk("model")
    nerclust.cluster([], "out", vectors="model", k=3)
    assert groups("out") == sorted([[*GROUPS[0], "Ems"], *GROUPS[1:]])
    assert len(Vectors.load(contents("out"), "de.vectors").matrix) == 9


def test_a_floret_pipeline_is_refused():
    nlp = spacy.blank("de")
    nlp.vocab.vectors = spacy.vectors.Vectors(data=MATRIX, mode="floret", minn=2, maxn=3)
    nlp.to_disk("model")
    with pytest.raises(nerclust.DataError, match="hashed n-grams"):
        nerclust.cluster([], "out", vectors="model", k=3)


@pytest.mark.parametrize("kind", ["float32", "bfloat16", "mapped"])
def test_a_hugging_face_model_builds_unknown_words_from_their_pieces(kind):
    pieces, matrix = ["[UNK]", *WORDS, "##er"], np.r_[MATRIX[:1], MATRIX, MATRIX[:1]]
    if kind == "mapped":  # as model2vec stores fewer rows than pieces
        tensors = {"embeddings": MATRIX[::-1].copy(), "mapping": np.r_[8, 8:-1:-1, 8]}
    else:
        number = ml_dtypes.bfloat16 if kind == "bfloat16" else np.float32
        tensors = {"bert.embeddings.word_embeddings.weight": matrix.astype(number)}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {
        "max_input_chars_per_word": 100,
        "vocab": {each: at for at, each in enumerate(pieces)},
    }
    tokenizer = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "BertPreTokenizer"}}
    tokenizer["added_tokens"] = [{"id": 0, "content": "[UNK]", "special": True, **flags}]
    Path("model").mkdir()
    save_file(tensors, "model/model.safetensors")
    write("model/tokenizer.json", json.dumps(tokenizer))
    nerclust.cluster([], "out", vectors="model", k=3)
    assert groups("out", "und") == sorted(GROUPS)
    ((town, built, unknown),) = nerclust.ClusterFeatures("out", "de").transform(
        [["Trier", "Mainzer", "xy"]]
    )
    assert (built["vector0.0"], unknown["vector0.0"]) == (town["vector0.0"], "?")
    assert "pieces" in built["vector0.0.by"]
    train = write("train.conll", "Trier\tB-LOC\nruft\tO\n\n" * 9)
    old = nerclust.train_ner(train, "run", clusters="out")
    assert nerclust.train_ner(train, "new", init=old).tag([["Mainzer", "ruft"]]) == [["B-LOC", "O"]]


@given(st.integers(0, 1000))
def test_the_nearest_centroid_is_that_of_exact_arithmetic(seed):
    vectors, centroids = quantize(np.random.default_rng(seed).normal(size=(2, 20, 128)))
    exact = [max(range(20), key=lambda k: int(row.astype(int) @ centroids[k])) for row in vectors]
    assert nearest(vectors, centroids.astype(np.float32)).tolist() == exact


@pytest.fixture
def names():
    """Only a name's vector tells a person from a place, and two clusters cannot show it."""
    (train, seen), (test, unseen) = (
        names_file("train", range(200)),
        names_file("test", range(200, 260)),
    )
    random, rows = np.random.default_rng(0), [row.split() for row in (*seen, *unseen)]
    vectors = ([random.choice([-9, 9]), int(kind) - 5.5, random.normal(0, 0.1)] for _, kind in rows)
    write_lines(
        "de.vec",
        (" ".join(map(str, [row[0], *each])) for row, each in zip(rows, vectors, strict=True)),
    )
    return train, test


def test_dense_vectors_carry_labels_to_unseen_words_in_a_run_that_stands_alone(names, command):
    train, test = names
    nerclust.cluster([], "vectors", vectors="de=de.vec", k=2)
    assert (
        nerclust.train_ner(train, "run", test=test, clusters="vectors", algorithm="pa")
        .scores["test"][0]
        .f1
        < 80
    )
    outcome = command(
        "train-ner", *[train] * 9, "--test", test, "--clusters", "vectors", "-o", "run"
    )
    assert "vectors: has 50% of the training tokens and 100% of those in entities" in outcome.err
    shutil.rmtree("vectors")
    scores = nerclust.evaluate("run", test)
    assert scores == nerclust.open_run("run").scores["test"][0]
    assert scores.f1 > 90
    assert nerclust.evaluate(nerclust.train_ner(train, "adapted", init="run"), test).f1 > 90


def test_the_transformer_gives_tables_and_on_request_dense_values():
    nerclust.cluster([], "out", vectors=write("f", TEXT), k=3)
    sparse, dense = nerclust.ClusterFeatures("out"), nerclust.ClusterFeatures("out", dense=True)
    ((ida, _),), ((first, second),) = (
        each.transform([["Ida", "MAINZ"]]) for each in (sparse, dense)
    )
    assert ida["vector0.0[1]"] == str(table("out/und.3.tsv")["Mainz"])
    assert ida.items() > {(k, v) for k, v in first.items() if isinstance(v, str)} != set()
    assert first["vector0:0[1]"] == second["vector0:0[0]"] != first["vector0:0[0]"]
    stored = pickle.dumps(dense)
    shutil.rmtree("out")
    assert pickle.loads(stored).transform([["Ida", "MAINZ"]]) == [[first, second]]


def test_a_language_without_vectors_gets_the_mean_of_those_of_its_translations(command):
    random = np.random.default_rng(0)
    pairs = [(f"d{left}", f"e{right}") for left, right in random.integers(150, size=(600, 2))]
    for name, side in zip(("f.de", "f.en"), zip(*pairs, strict=True), strict=True):
        write_lines(name, side)
    write_lines("links", ["0-0"] * len(pairs))
    write_lines("v.en", (f"e{n} {' '.join(map(str, random.normal(size=128)))}" for n in range(120)))
    flags = "cluster", "f.de", "f.en", "--links", "links", "-k", 4, "--vectors", "v.en"
    assert "de gets the vectors" in command(*flags, "-o", "out").err
    ours, theirs = (
        Vectors.load(contents("out"), f"{name}_vectors.vectors") for name in ("de", "en")
    )
    sums = {}
    for left, right in (pair for pair in pairs if pair[1] in theirs.row_of):
        sums[left] = sums.get(left, 0.0) + theirs.matrix[theirs.row_of[right]]
    assert sorted(ours.words) == sorted(sums)
    # The reduction centres and turns them, which keeps their angles, and rounds them to bytes.
    expected = normalize(np.array([sums[word] for word in ours.words]))
    expected, found = normalize(expected - expected.mean(0)), normalize(ours.matrix[ours.rows])
    assert np.abs(found @ found.T - expected @ expected.T).mean() < 0.01  # Unrelated ones have 0.1.
    assert "vector0.0" in nerclust.ClusterFeatures("out").transform([["d1"]])[0][0]
    assert "de gets" not in command(*flags, "--vectors", "de=v.en", "-o", "own").err


def test_vectors_beside_text_have_tables_of_their_own_that_every_command_takes(
    command, bitext, sample
):
    words = sorted({word for line in token_lists(bitext[0]) for word in line})
    matrix = np.random.default_rng(0).normal(size=(len(words), 5))
    write_lines(
        "f", (" ".join(map(str, [word, *row])) for word, row in zip(words, matrix, strict=True))
    )
    for threads in 1, 2:
        folder = nerclust.cluster(bitext, str(threads), vectors="f", k=8, threads=threads)
    assert contents("1") == contents("2")
    assert (folder.languages, list(folder.tables("de_vectors"))) == (["de", "en"], [100, 400, 1500])
    exported = command("export", "1", "--format", "brown", "--language", "de_vectors").out
    assert len({line.split()[0] for line in exported.splitlines()}) > 1000
    assert "class" in command("inspect", "1", "und", "--language", "de_vectors").out
    assert command("inspect", "1", "--language", "de_vectors", "--html", "page.html").code == 0
    report = json.loads(command("check", sample / "test.conll", "--clusters", "1", "--json").out)
    assert list(report["coverage"]) == ["1", "1 (de_vectors)"]
    assert len(command("annotate", "1", write("in", "und O\n")).out.split()) == 2 + 1 + 3 + 3
    assert "vector0.0" not in nerclust.ClusterFeatures("1", "en").transform([["and"]])[0][0]
