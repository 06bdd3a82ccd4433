import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nerclust
from nerclust.crf.learners.registry import ALGORITHMS
from tests.helpers import contents, names_file, token_lists, write, write_lines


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


@pytest.mark.parametrize("algorithm", ["adagrad", "pa"])
def test_seeds_and_folds_repeat_exactly_on_any_number_of_cores(sample, algorithm):
    for threads in 1, 2:
        options = {"folds": 3, "seeds": 2, "threads": threads, "algorithm": algorithm}
        run = nerclust.train_ner(sample / "test.conll", str(threads), **options)
    files = contents("1")
    assert files == contents("2")
    assert files["dev.predictions.conll"] != files["dev.predictions.2.conll"]
    seen = run.evaluate(nerclust.read_labelled(sample / "test.conll"))
    assert run.scores["dev"][0].f1 < 80 < seen.f1
    (result,) = nerclust.compare("1", "2")
    assert (result.split, result.seeds) == ("dev", 2)


def test_each_fold_is_tagged_by_a_model_of_the_other_folds_and_no_sentence_is_left_out(sample):
    sentences = nerclust.read_labelled(sample / "test.conll")
    nerclust.train_ner(sample / "test.conll", "folds", folds=3, threads=1, seeds=1, keep_text=True)
    expected = []
    for start, stop in (0, 33), (33, 66), (66, 100):
        others = sentences[:start] + sentences[stop:]
        write_lines("others", (json.dumps(vars(each)) for each in others))
        run = nerclust.train_ner("others", "run")
        for sentence in sentences[start:stop]:
            rows = zip(sentence.tokens, sentence.tags, *run.tag([sentence.tokens]), strict=True)
            expected += [*map(list, rows), []]
    assert len(sentences) == 100
    assert token_lists("folds/dev.predictions.conll") == expected


def test_a_run_that_needs_an_unknown_feature_group_asks_for_an_upgrade(monkeypatch, sample):
    with monkeypatch.context() as patch:
        patch.setattr("nerclust.features.spelling.Context.version", 99)
        run = nerclust.train_ner(sample / "test.conll", "run")
    with pytest.raises(nerclust.DataError, match="version 99 of the feature group 'context'"):
        run.tag([["Ulm"]])


def test_a_token_with_a_space_stays_one_column():
    data = write("data", "New York\tB-LOC\nruft\tO\n")
    nerclust.train_ner(data, "run", dev=data)
    assert nerclust.evaluate("run/dev.predictions.conll").support == 1


def test_a_damaged_model_is_an_error(command, run, sample):
    shutil.copytree(run, "run")
    write("run/model.npz", Path("run/model.npz").read_bytes()[:500])
    outcome = command("evaluate", "run", sample / "test.conll")
    assert outcome.code == 1
    assert "model.npz: is missing, damaged" in outcome.err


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


def test_tuning_keeps_the_setting_that_is_best_on_dev(command, sample):
    data = sample / "train.conll", "--dev", sample / "test.conll"
    outcome = command("train-ner", *data, "--tune", "--algorithm", "pa", "--seeds", 2, "-o", "run")
    tried = {float(c): float(f1) for c, f1 in re.findall(r"c (\S+): dev F1 ([\d.]+)", outcome.err)}
    run = nerclust.open_run("run")
    assert len(set(tried.values())) > 1
    assert tried[run.meta["options"]["settings"]["c"]] == max(tried.values())
    assert run.scores["dev"][0].f1 == pytest.approx(max(tried.values()), abs=0.006)
    assert len(run.scores["dev"]) == 2


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_metrics_have_each_seeds_losses_and_why_it_stopped(sample, algorithm):
    nerclust.train_ner(sample / "test.conll", "run", algorithm=algorithm, seeds=2, threads=1)
    first, second = json.loads(Path("run/metrics.json").read_bytes())["training"]
    assert first["losses"][0] > 2 * first["losses"][-1] >= 0
    assert {first["stopped"], second["stopped"]} <= {"max_epochs", "converged"}


@pytest.mark.parametrize("algorithm", ["adagrad", "pa"])
def test_threads_that_share_a_run_get_their_own_entities(sample, algorithm):
    run = nerclust.train_ner(sample / "train.conll", "run", algorithm=algorithm)
    texts = [" ".join(each.tokens) for each in nerclust.read_labelled(sample / "test.conll")] * 3
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(run.entities, texts))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(run.entities, texts))


@pytest.mark.parametrize("algorithm", ["adagrad", "lbfgs"])
def test_files_of_mixed_formats_count_by_their_weights(algorithm):
    write("columns", "in O\nParis B-LOC\n\n" * 20)
    write_lines("spans", [json.dumps({"text": "in Paris", "label": [[3, 8, "person"]]})] * 20)
    options = {"rename": {"person": "PER"}, "algorithm": algorithm}
    for weight, name in ([1, 0.3], "LOC"), ([1, 3], "PER"):
        run = nerclust.train_ner(["columns", "spans"], "run", weight=weight, **options)
        assert run.tag([["in", "Paris"]]) == [["O", f"B-{name}"]]
    with pytest.raises(nerclust.UsageError, match="once for each of the 2"):
        nerclust.train_ner(["columns", "spans"], "run", weight=2)


def test_folds_keep_repeats_and_a_documents_sentences_together():
    path, _ = names_file("once", range(60))
    sentences = path.read_text().split("\n\n")[:-1]
    write("repeated", path.read_text() * 3)
    write("twice", "".join(f"-DOCSTART- O\n\n{s}\n\n{s}\nist\tO\n\n" for s in sentences))
    for name in "repeated", "twice":
        scores = nerclust.train_ner(name, "run", folds=7).scores["dev"][0]
        assert (scores.f1 < 80, scores.support) == (True, len(nerclust.read_labelled(name)))


def test_a_run_replaces_neither_its_input_nor_a_file_that_was_changed(command, run, sample):
    shutil.copytree(run, "run")
    arguments = "train-ner", sample / "test.conll", "-o", "run"
    assert command(*arguments, "--test", "run/test.predictions.conll").code == 2
    write("run/test.predictions.conll", "corrected")
    assert "is kept as test.predictions.conll.kept" in command(*arguments).err
    assert Path("run/test.predictions.conll.kept").read_text() == "corrected"


def test_a_cluster_folders_language_need_not_be_a_code():
    write("text", "Ida ruft\nUlm ruft\nOtto singt\n")
    write("train.conll", "Ida B-PER\nruft O\n\nOtto B-PER\nsingt O\n")
    run = nerclust.train_ner("train.conll", clusters=nerclust.cluster("de_AT=text", k=2))
    assert nerclust.train_ner("train.conll", init=run).meta["language"] == "de_AT"
