import re
import shutil
from pathlib import Path

import pytest

import nerclust
from nerclust import translation
from nerclust.translation.chinese import penn_tag, split_positions
from nerclust.translation.source import parse_source
from nerclust.translation.text import detokenize, split_words
from tests.helpers import contents, token_lists, write, write_lines


@pytest.fixture(scope="module")
def model(bitext, clusters, tmp_path_factory):
    folder = tmp_path_factory.mktemp("translator")
    translation.train(bitext, folder, phrases="both", clusters=clusters, order=3)
    return folder


def test_training_sentences_come_back_with_their_capitals(command, model, bitext):
    command("mt", "translate", model, bitext[0], "-o", "out", "--beam", 10)
    scored = command("mt", "score", bitext[1], "out", bitext[0], "out").out
    ours, copied, _ = map(float, re.findall(r"BLEU +([\d.]+)", scored))
    assert ours > 60 > 10 > copied
    assert re.findall(r"p = ([\d.]+)", scored) == ["0.001", "1.000"]


def test_every_input_line_gives_one_line_at_any_number_of_threads(command, model):
    lines = ["Xyzzy und iPhone", "", " ", "und , " * 300, "<wall/>", "a\u2028b\rc"]
    write_lines("in", lines)
    one, two = (command("mt", "translate", model, "in", "--threads", n).out for n in (1, 2))
    assert one == two
    found = one.split("\n")[:-1]
    assert [bool(line) for line in found] == [True, False, False, True, False, True]
    assert found[0] == "Xyzzy and iPhone"
    assert found[3].lower().count("and") == 300


def test_n_best_lists_are_distinct_and_in_order(command, model):
    out = command(
        "mt", "translate", model, write("in", "Sie wohnt in der Stadt ."), "--n-best", 5
    ).out
    _, texts, _, scores = zip(*(line.split(" ||| ") for line in out.splitlines()), strict=True)
    assert len(set(texts)) == 5
    assert list(scores) == sorted(scores, key=float, reverse=True)


def test_tuning_raises_bleu_and_gives_the_same_bytes_at_any_number_of_threads(bitext):
    for language, path in zip(("de", "en"), bitext, strict=True):
        lines = list(map(" ".join, token_lists(path)))
        write_lines(f"train.{language}", lines[30:])
        write_lines(f"dev.{language}", lines[:30])
    for threads in 1, 2:
        translation.train(["train.de", "train.en"], str(threads), phrases="both", threads=threads)
        before, after = translation.tune(
            str(threads), "dev.de", "dev.en", rounds=2, beam=5, threads=threads
        )
        assert after > before
    assert contents("1") == contents("2")


def test_exported_files_make_the_same_translator(command, bitext):
    write("in", "Die Stadt liegt am Fluss .\nEr wohnt nicht in Berlin .\n")
    translation.train(bitext, "first", order=3)
    command("mt", "export", "first", "-o", "moses")
    tables = "--phrase-table", "moses/phrase-table", "--reordering-table", "moses/reordering-table"
    command(
        "mt", "train", *bitext, *tables, "--lm", "moses/lm.1.arpa", "--order", 3, "-o", "second"
    )
    first, second = (command("mt", "translate", name, "in") for name in ("first", "second"))
    assert first == second
    assert first.out.count("\n") == 2


def test_projected_entities_stay_whole_and_train_a_tagger(command, model, sample):
    write("in", "Anna B-PER\nFischer I-PER\nwohnt O\nin O\nDeutschland B-LOC\n. O\n")
    outcome = command("mt", "project", model, "in", "-o", "out")
    assert "2 of 2 entities" in outcome.err
    labelled = [row for row in token_lists("out") if row and row[1] != "O"]
    assert labelled == [["Anna", "B-PER"], ["Fischer", "I-PER"], ["Germany", "B-LOC"]]
    read, written = translation.project(model, sample / "test.conll", "out", beam=5)
    assert written > 0.95 * read
    assert nerclust.train_ner("out", "run", dev="out").scores["dev"][0].support == written


def test_untranslated_chinese_is_dropped_and_latin_words_stay(command):
    write("t.zh", "我喜欢猫。\n我喜欢狗。\n猫。\n狗。\n")
    write("t.en", "I like cats.\nI like dogs.\nCats.\nDogs.\n")
    translation.train(["t.zh", "t.en"], "model", tokenize=True)
    out = command("mt", "translate", "model", write("in", "我喜欢熊猫Linux。"), "--tokenize").out
    assert out == "I like Linux.\n"


def test_chinese_names_are_translated_as_they_cannot_be_copied(command):
    translation.train(
        [write("t.zh", "猫 来\n猫\n来\n"), write("t.en", "Tom came\nTom\ncame\n")], "m"
    )
    outcome = command("mt", "project", "m", write("in", "猫 B-PER\n来 O\n狗 B-PER\n"))
    assert outcome.out == "Tom\tB-PER\ncame\tO\n\n"
    assert "1 of 2 PER entities translate to nothing" in outcome.err
    assert "in has only PER" in command("mt", "project", "m", "in", "--copy", "PRE").err


@pytest.mark.parametrize("quote", ['"', "&quot;"])
def test_exports_have_moses_escapes_throughout_and_models_have_none(command, quote):
    files = [write(f"t.{name}", f"{quote} {name} {quote}\n{name}\n") for name in ("de", "en")]
    translation.train(files, "first")
    translation.export("first", "moses")
    for name in "phrase-table", "lm.1.arpa":
        assert "&quot;" in Path("moses", name).read_text().split()
    translation.train(files, "second", phrase_table="moses/phrase-table", lm="moses/lm.1.arpa")
    best = command("mt", "translate", "second", files[0], "--n-best", 1).out.splitlines()[0]
    assert '||| " en " |||' in best.lower()
    own, imported = map(float, re.findall(r"lm\d= (\S+)", best))
    assert imported == pytest.approx(own, abs=1e-4)


def test_a_cased_language_model_gets_a_warning(command):
    arpa = write("lm", "\\data\\\nngram 1=2\n\\1-grams:\n-1\tdas\n-1\tHaus\n\\end\\\n")
    files = write("t.en", "the house\n"), write("t.de", "das Haus\n")
    assert "lm: knows 50%" in command("mt", "train", *files, "--lm", arpa, "-o", "m").err


def test_walls_stand_at_commas_with_a_cue():
    words = split_words("会议结束以后，大家走了，但是雨停了，天气很好", "zh", True)
    walls = split_positions(words, lambda at: penn_tag(words[at]))
    assert [words[at] for at in walls] == ["大家", "但是"]
    assert split_positions(["a", ",", "b", ",", "c"], ["LC", "", "NN", "", "NN"].__getitem__) == [2]


def test_a_wall_inside_a_zone_holds_only_there():
    source = parse_source("a <wall/> b <zone> c <wall /> d </zone> e", str.split, "f:1")
    assert (source.words, source.zones) == (list("abcde"), [(2, 4)])
    assert sorted(source.walls) == [(0, 1, 5), (2, 3, 4)]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", 'He said: "It doesn\'t cost $5 (or 3.5%)", twice.'),
        ("de", "Sie rief „Halt!“, z.B. gestern."),
        ("de", "Es kostet 5 $ oder 3 £ mehr."),
        ("en", "She read „Der ‚kleine‘ Prinz“, »Faust« and “Emma”."),
        ("fr", "C'est « l'été » ou « l'hiver »."),
    ],
)
def test_detokenising_undoes_tokenising(language, text):
    assert detokenize(split_words(text, language, True), language) == text


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("translate model open", 1, "open:2: <zone> has no </zone>"),
        ("translate model good --split", 2, "give --tags"),
        ("translate model good --tags open", 1, "open has 2 lines and good has 1"),
        ("translate model good --beam 0", 2, "--beam must be"),
        ("translate . good", 1, "is not a folder of translators"),
        ("tune model good open", 1, "must match line by line"),
        ("train good good --phrase-table good -o out", 1, "good:1: expected `source |||"),
        ("train good good --order 6 -o out", 2, "--order must be"),
        ("train chinese good -o out", 2, "give it as zh=chinese"),
        ("score chinese chinese", 2, "give it as zh=chinese"),
    ],
)
def test_bad_input_gets_one_message(command, model, arguments, code, message):
    shutil.copytree(model, "model")
    write("good", "a b\n")
    write("chinese", "我喜欢猫。\n")
    write("open", "a\n<zone> b\n")
    outcome = command("mt", *arguments.split())
    assert (outcome.code, Path("out").exists()) == (code, False)
    assert message in outcome.err


def test_moses_ini_has_the_weights_with_moses_signs(bitext):
    translation.train(bitext, "model", order=3)
    translation.export("model", "moses")
    text = Path("moses/moses.ini").read_text()
    rows = (line.split("= ") for line in text.partition("[weight]\n")[2].splitlines())
    assert dict(rows) == {
        "UnknownWordPenalty0": "0.05",
        "WordPenalty0": "-1",
        "PhrasePenalty0": "0.2",
        "TranslationModel0": "0.2 0.2 0.2 0.2",
        "LexicalReordering0": "0.3 0.3 0.3 0.3 0.3 0.3",
        "Distortion0": "0.3",
        "LM0": "0.5",
    }
    paths = [word[5:] for word in text.split() if word.startswith("path=")]
    assert [Path("moses", path).is_file() for path in paths] == [True] * 3
