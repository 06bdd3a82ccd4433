import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pycrfsuite
import pytest
from sklearn.base import clone

import nerclust
from nerclust.features.extractor import Extractor
from nerclust.features.gazetteer import read_gazetteer
from nerclust.tables.reading import read_lookups
from nerclust.tagging.algorithms import ALGORITHMS
from nerclust.tagging.weights import scaled
from tests.helpers import contents, token_lists, write, write_lines


def names_file(name, numbers):
    """Only a name's cluster tells a person from a place."""
    kinds = ("PER", "LOC")
    words = [
        "".join(chr(97 + n * p % 23) for p in (3, 7, 11)).title() + chr(97 + n // 23)
        for n in numbers
    ]
    rows = [f"hier\tO\n{word}\tB-{kinds[n % 2]}\n" for n, word in zip(numbers, words, strict=True)]
    return write_lines(name, rows), [
        f"{word}\t{n % 2 + 5}" for n, word in zip(numbers, words, strict=True)
    ]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_clusters_carry_labels_to_unseen_words(algorithm):
    (train, seen), (test, unseen) = (
        names_file("train", range(200)),
        names_file("test", range(200, 260)),
    )
    table = write_lines("table", seen + unseen)
    plain, helped = (
        nerclust.train_ner(train, "run", test=test, clusters=given, algorithm=algorithm).scores[
            "test"
        ][0]
        for given in ([], table)
    )
    assert plain.f1 < 80
    assert helped.f1 > 95


def test_a_moved_run_tags_as_it_did_without_the_cluster_folder(sample, clusters):
    shutil.copytree(clusters, "clusters")
    test = sample / "test.conll"
    trained = nerclust.train_ner(sample / "train.conll", "run", test=test, clusters="clusters")
    expected = trained.scores["test"][0]
    shutil.rmtree("clusters")
    shutil.move("run", "elsewhere")
    assert nerclust.open_run("elsewhere").evaluate(nerclust.read_labelled(test)) == expected
    assert nerclust.evaluate("elsewhere/test.predictions.conll") == expected
    assert expected.f1 > 50


def test_seeds_and_folds_repeat_exactly_in_any_number_of_processes(sample):
    for threads in 1, 2:
        run = nerclust.train_ner(
            sample / "test.conll", str(threads), folds=3, seeds=2, threads=threads
        )
    files = contents("1")
    assert files == contents("2")
    assert files["dev.predictions.conll"] != files["dev.predictions.2.conll"]
    held_out = [row[:2] for row in token_lists("1/dev.predictions.conll")]
    assert held_out == token_lists(sample / "test.conll")[: len(held_out)] != []
    seen = run.evaluate(nerclust.read_labelled(sample / "test.conll"))
    assert run.scores["dev"][0].f1 < 80 < seen.f1
    (result,) = nerclust.compare("1", "2")
    assert (result.split, result.seeds) == ("dev", 2)


def test_tag_reads_columns_lines_and_raw_text(command, run):
    tokens = ["Anna", "wohnt", "in", "Ko\u0308ln", "."]
    (tags,) = run.tag([["Anna", "wohnt", "in", "Köln", "."]])
    assert tags[3] == "B-LOC"
    expected = "".join(f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)) + "\n"
    layouts = (
        " ".join(tokens),
        "\n".join(tokens),
        " O\n".join([*tokens, ""]),
        json.dumps({"tokens": tokens}),
    )
    for content in layouts:
        assert command("tag", run.path, write("in", content)).out == expected
    command("tag", run.path, write("raw", "Anna wohnt in Köln."), "--tokenize", "-o", "out")
    assert [row[1] for row in token_lists("out") if row] == tags


@pytest.mark.parametrize("line", ["Anna nimmt die U-Bahn .", "Eine E-Mail", "Gruppe O ist selten"])
def test_a_sentence_is_not_taken_for_a_labelled_row(command, run, line):
    rows = command("tag", run.path, write("in", line)).out.strip().split("\n")
    assert [row.split("\t")[0] for row in rows] == line.split()


def test_tag_never_overwrites_its_input_or_its_run(command, run):
    assert command("tag", run.path, write("in", "Ulm ruft"), "-o", "in").code == 2
    assert command("tag", run.path, "in", "-o", run.path / "test.predictions.conll").code == 2


def test_a_token_with_a_space_stays_one_column():
    data = write("data", "New York\tB-LOC\nruft\tO\n")
    nerclust.train_ner(data, "run", dev=data)
    assert nerclust.evaluate("run/dev.predictions.conll").support == 1


def test_a_damaged_model_is_an_error(command, run, sample):
    shutil.copytree(run, "run")
    write("run/model.crfsuite", Path("run/model.crfsuite").read_bytes()[:500])
    outcome = command("evaluate", "run", sample / "test.conll")
    assert outcome.code == 1
    assert "model.crfsuite: is missing, damaged" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("empty", 1, "empty: the file has no sentences"),
        ("outside", 1, "no token is part of an entity"),
        ("good --test empty", 1, "empty: the file has no sentences"),
        ("good --folds 2", 1, "too few for --folds 2"),
        ("good --clusters good", 1, "good:1: expected"),
        ("good --clusters .", 1, "is not a folder of clusters"),
        ("good --folds 2 --dev good", 2, "not both"),
        ("good --tune", 2, "give --dev or --folds"),
        ("good --gazetteer empty", 1, "empty: the file has no names"),
        ("good --seeds 0", 2, "--seeds must be 1 or more"),
        ("good --tag-column 3", 2, "has columns 1 to 2"),
    ],
)
def test_bad_input_writes_no_model(command, arguments, code, message):
    write("empty", "")
    write("outside", "ist O\n")
    write("good", "Ulm B-LOC\n")
    outcome = command("train-ner", "-o", "run", *arguments.split())
    assert outcome.code == code
    assert message in outcome.err
    assert not Path("run").exists()


def test_cluster_features_are_the_taggers_own(clusters):
    tokens = ["Der", "Stadtrat", "tagt", "xyzzy"]
    (ours,) = nerclust.ClusterFeatures(clusters).transform([tokens])
    full, base = (
        Extractor(read_lookups(given, None, "utf-8"))(tokens) for given in ([clusters], [])
    )
    for own, added, both in zip(base, ours, full, strict=True):
        assert {*own, *(f"{key}={value}".encode() for key, value in added.items())} == set(both)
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


def test_a_gazetteer_carries_labels_to_unseen_names_and_moves_with_the_run():
    (train, seen), (test, unseen) = names_file("a", range(200)), names_file("b", range(200, 260))
    names = write_lines("names", [line.replace("\t", "\ttype").upper() for line in seen + unseen])
    nerclust.train_ner(train, "run", gazetteers=names)
    names.unlink()
    assert nerclust.open_run("run").evaluate(nerclust.read_labelled(test)).f1 > 95


def test_a_gazetteer_that_matches_nothing_gets_a_warning(command):
    arguments = "train-ner", write("train", "in O\nUlm B-LOC\n"), "-o", "run", "--gazetteer"
    assert "none of its names" in command(*arguments, write("names", "Ulm,LOC\n")).err
    assert not command(*arguments, write("names", "Ulm\tLOC\n")).err


def test_a_gazetteer_from_a_spreadsheet_is_read_or_refused():
    quoted = read_gazetteer(write("g", '"St. Gallen"\t"LOC"\n"Ida"\n'), "utf-8")
    assert quoted.types_of == {"st.gallen": ["LOC"], "ida": ["name"]}
    inverted = read_gazetteer(write("g", "Kerr, Ida\nBerg, Eva\n"), "utf-8")
    assert list(inverted.types_of) == ["kerr,ida", "berg,eva"]
    with pytest.raises(nerclust.DataError, match="g: commas or semicolons"):
        read_gazetteer(write("g", "St. Gallen;LOC\nIda;PER\n"), "utf-8")


def test_a_gazetteer_marks_the_longest_name_however_it_is_tokenised():
    gazetteer = read_gazetteer(write("g", "St. Gallen\tLOC\r\nSt.\nGallen\tPER\n"), "utf-8")
    found = list(gazetteer.features(["in", "St", ".", "Gallen", "gallen"]))
    assert found == [(1, "LOC=B upper"), (2, "LOC=I upper"), (3, "LOC=E upper"), (4, "PER=S lower")]


def test_tuning_keeps_the_setting_that_is_best_on_dev(command, sample):
    data = sample / "train.conll", "--dev", sample / "test.conll"
    outcome = command("train-ner", *data, "--tune", "--seeds", 2, "--threads", 1, "-o", "run")
    tried = {float(c): float(f1) for c, f1 in re.findall(r"c (\S+): dev F1 ([\d.]+)", outcome.err)}
    run = nerclust.open_run("run")
    assert len(set(tried.values())) > 1
    assert tried[run.meta["options"]["settings"]["c"]] == max(tried.values())
    assert run.scores["dev"][0].f1 == pytest.approx(max(tried.values()), abs=0.006)
    assert len(run.scores["dev"]) == 2


def test_scaling_reaches_every_weight(run):
    def weights(model):
        tagger = pycrfsuite.Tagger()
        tagger.open_inmemory(model)
        return tagger.info().transitions, tagger.info().state_features

    model = (run.path / "model.crfsuite").read_bytes()
    for before, after in zip(weights(model), weights(scaled(model, 4)), strict=True):
        assert after == pytest.approx({key: 4 * each for key, each in before.items()}, abs=1e-5)


def test_cluster_features_clone_and_pickle(clusters):
    features, sentences = nerclust.ClusterFeatures(clusters.path), [["the", "der"], []]
    german = features.fit_transform(sentences)
    assert clone(features).transform(sentences) == german
    assert pickle.loads(pickle.dumps(features)).transform(sentences) == german
    assert features.set_params(language="en").transform(sentences) != german
    with pytest.raises(nerclust.UsageError, match="list of tokens"):
        features.transform(["der Hund"])


def test_tagging_loads_no_numba(run, clusters):
    script = (
        f"import nerclust, sys; nerclust.open_run({str(run.path)!r}).tag([['Ulm']]);"
        f"nerclust.ClusterFeatures({str(clusters.path)!r}).transform([['Ulm']]);"
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
