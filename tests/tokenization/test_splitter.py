"""A run from token columns splits raw text as they are split, though no spaces show where."""

import json
import pickle
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust import Document
from nerclust.tokenization.gaps import descend
from nerclust.tokenization.tokenizer import by_rules
from nerclust.tokenization.unspaced import with_splitter
from tests.helpers import contents, table, write, write_lines

# A sentence with places for a person and a town, and some of each. `|` parts tokens.
JAPANESE = "{}|は|今朝|{}|に|着い|た|。", ["佐藤", "小林", "中村"], ["札幌", "名古屋", "横浜"]
THAI = "{} |เดินทาง|ไป|จ.|{}|เมื่อวาน", ["สมชาย", "มาลี", "วิชัย"], ["เชียงใหม่", "ภูเก็ต", "ลำปาง"]
SYLLABLES = (
    "{}|은 |3|.|5|일 |뒤 |{}|로 |왔|다|.",
    ["박|지|훈", "최|수|빈"],
    ["대|전", "광|주", "인|천"],
)
MORPHEMES = "{}|은 |오늘 |{}|로 |오|ㄴ|다|.", ["박지훈", "최수빈"], ["대전", "광주", "인천"]
SCRIPTS = {"Japanese": JAPANESE, "Thai": THAI, "syllables": SYLLABLES, "morphemes": MORPHEMES}


def sentences(script):
    """Rows of a token, its tag, and whether a space follows."""
    frame, people, towns = script
    for names in [*product(people, towns)] * 3:
        rows, waiting = [], list(zip(names, ["PER", "LOC"], strict=True))
        for part in frame.split("|"):
            name, type = waiting.pop(0) if "{}" in part else (part.strip(), None)
            for at, token in enumerate(name.split("|")):
                rows.append([token, f"{'BI'[at > 0]}-{type}" if type else "O", False])
            rows[-1][2] = part.endswith(" ")
        yield rows


def columns(script, row=lambda token, tag, _: f"{token}\t{tag}\n"):
    return write("f.conll", "\n".join("".join(row(*r) for r in rows) for rows in sentences(script)))


def raw(rows):
    return "".join(token + " " * is_spaced for token, _, is_spaced in rows)


def tokenizer_of(*tokens):
    return with_splitter(by_rules(""), list(map(Document.from_tokens, tokens)))


def learned(script):
    return tokenizer_of(*([row[0] for row in rows] for rows in sentences(script)))


def split(tokenizer, text):
    return tokenizer.tokenized([Document(text)])[0].sentence_tokens()


def found(run, text):
    return [(span.text, span.type) for span in run.entities(text)]


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_stored_run_finds_the_names_in_raw_text(command, name):
    script = SCRIPTS[name]
    nerclust.train_ner(columns(script), "run")
    rows, run = next(sentences(script)), nerclust.open_run("run")
    names = [(script[1][0].replace("|", ""), "PER"), (script[2][0].replace("|", ""), "LOC")]
    assert found(run, raw(rows)) == found(pickle.loads(pickle.dumps(run)), raw(rows)) == names
    tagged = "".join(f"{token}\t{tag}\n" for token, tag, _ in rows) + "\n"
    spaced = " ".join(token for token, _, _ in rows)
    for text, flags in (raw(rows), []), (raw(rows), ["--language", "en"]), (spaced, []):
        assert command("tag", "run", write_lines("text", [text] * 2), *flags).out == tagged * 2


def test_spacys_tokens_are_cut_at_the_names():
    import spacy

    nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("nerclust", config={"run": str(nerclust.train_ner(columns(THAI), "run").path)})
    doc = nlp(text := "มาลี เดินทางไปจ.ภูเก็ตเมื่อวาน")
    assert [entity.text for entity in doc.ents] == ["มาลี", "ภูเก็ต"]
    assert [sentence.text for sentence in doc.sents] == [text]


def test_a_run_holds_no_word_and_is_the_same_each_time():
    first, second = (nerclust.train_ner(columns(JAPANESE), threads=n).files for n in (1, 2))
    assert first["splitter.npz"] == second["splitter.npz"]
    for encoding in "utf-8", "utf-16-le", "utf-32-le":
        assert "名古屋".encode(encoding) not in first["splitter.npz"] + first["tokenizer.json"]
    assert json.loads(first["tokenizer.json"])["version"] == 3


@pytest.mark.parametrize(
    "tokens",
    [
        "Er wohnt in Bad Ems .",
        "a b c d",
        "박지훈은 오늘 대전으로 온다 .",
        "Das Zeichen 山 steht in China und in Japan für einen Berg oder ein Gebirge",
    ],
)
def test_spaced_words_get_no_splitter(tokens):
    assert tokenizer_of(*[tokens.split()] * 20) is by_rules("")


def test_raw_documents_keep_a_token_for_each_character():
    assert with_splitter(by_rules(""), [Document("佐藤は札幌に着いた。")] * 20) is by_rules("")


def test_scripts_that_training_never_saw_go_by_the_rules():
    assert split(learned(JAPANESE), "Tokyo 2024 👍🏽") == [["Tokyo", "2024", "👍🏽"]]


def test_final_marks_end_sentences_but_not_inside_a_number():
    text = raw(rows := next(sentences(SYLLABLES)))
    assert split(learned(SYLLABLES), f"{text} {text}") == [[row[0] for row in rows]] * 2


@pytest.mark.parametrize("between", [" ", "\n"])
def test_sentences_without_final_marks_end_where_they_did_in_training(between):
    text = raw(rows := next(sentences(THAI)))
    assert split(learned(THAI), between.join([text] * 3)) == [[row[0] for row in rows]] * 3


def test_spaces_are_tokens_if_they_were_in_training():
    path = columns(SYLLABLES, lambda token, tag, spaced: f"{token}\t{tag}\n" + " \tO\n" * spaced)
    run, text = nerclust.train_ner(path), raw(next(sentences(SYLLABLES)))
    assert split(run.model.tokenizer, f"{text} {text}") == [list(text)] * 2
    assert found(run, text) == [("박지훈", "PER"), ("대전", "LOC")]


def test_space_after_no_gives_the_text_and_shows_that_any_script_needs_a_splitter():
    script = "{}|ga |kesa |{}|ni |tsui|ta", ["Sato", "Mori"], ["Nara", "Kobe", "Gifu"]
    path = columns(
        script, lambda token, tag, s: f"{token}\t{tag}\t{'_' if s else 'SpaceAfter=No'}\n"
    )
    assert nerclust.read_documents(path)[0].text == "Satoga kesa Narani tsuita"
    assert found(nerclust.train_ner(path), "Moriga kesa Kobeni tsuita") == [
        ("Mori", "PER"),
        ("Kobe", "LOC"),
    ]


def test_a_student_and_an_adapted_run_split_as_their_parent_does():
    run, lines = nerclust.train_ner(columns(JAPANESE)), list(map(raw, sentences(JAPANESE)))
    student = nerclust.distil(run, write_lines("text", lines))
    assert found(student, lines[0]) == [("佐藤", "PER"), ("札幌", "LOC")]
    more = "{}|が|{}|から|戻っ|た|。", ["長谷川", "佐々木"], ["鹿児島", "軽井沢"]
    tokenizer = nerclust.train_ner(columns(more), init=run).model.tokenizer
    for rows in next(sentences(JAPANESE)), next(sentences(more)):
        assert split(tokenizer, raw(rows)) == [[row[0] for row in rows]]


TOKENIZERS = st.sampled_from(["Japanese", "Thai"]).map(cache(lambda name: learned(SCRIPTS[name])))


@given(TOKENIZERS, st.lists(st.text("佐藤は札幌。ไปจ.a1 \n", max_size=12), max_size=3))
def test_tokens_cover_each_text_whatever_stands_beside_it(tokenizer, texts):
    together = tokenizer.tokenized(list(map(Document, texts)))
    for text, document in zip(texts, together, strict=True):
        assert "".join(document.tokens()) == "".join(text.split())
        assert document.sentence_tokens() == split(tokenizer, text)
        assert sum(map(len, document.sentence_tokens())) == len(document.tokens())


def test_an_epoch_is_adagrad_on_the_logistic_loss():
    rows, truths = np.array([[0, 1], [1, -1], [2, 0]], np.int32), np.array([True, False, True])
    weights, squares, slow, slow_squares = np.zeros(4), np.ones(4), np.zeros(4), np.ones(4)
    descend(rows, truths, np.array([2, 0, 1]), weights, squares)
    for gap in 2, 0, 1:
        active = rows[gap][rows[gap] >= 0]
        error = truths[gap] - 1 / (1 + np.exp(-slow[active].sum()))
        slow_squares[active] += error**2
        slow[active] += 0.1 * error / np.sqrt(slow_squares[active])
    assert weights == pytest.approx(slow)


@pytest.mark.parametrize("name", ["Japanese", "syllables"])
def test_cluster_splits_only_the_side_that_the_labels_are_for(name):
    rows = list(sentences(SCRIPTS[name]))
    write_lines("raw.ja", map(raw, rows)), write_lines("t.en", ["So it is."] * len(rows))
    write_lines("split.ja", (" ".join(row[0] for row in sentence) for sentence in rows))
    nerclust.cluster(["split.ja", "t.en"], "given", k=2)
    for labels in columns(SCRIPTS[name]), "ja=f.conll":
        nerclust.cluster(["raw.ja", "t.en"], "out", k=2, split_like=labels)
        assert contents(Path("out"), "*.tsv") == contents(Path("given"), "*.tsv")


def test_cluster_splits_records_like_columns_and_text_like_raw_labels(command):
    texts = list(map(raw, sentences(JAPANESE)))
    spans = [json.dumps({"text": text, "label": [[0, 2, "PER"]]}) for text in texts]
    write_lines("spans.jsonl", spans), write_lines("text", texts)
    command("cluster", "spans.jsonl", "--split-like", columns(JAPANESE), "-k", 2, "-o", "out")
    assert "名古屋" in table("out/und.2.tsv")
    command("cluster", "text", "--split-like", "spans.jsonl", "-k", 2, "-o", "out")
    assert set(table("out/und.2.tsv")) == set("".join(texts))


@pytest.mark.parametrize("line", ["佐藤は今朝札幌に着いた。", "ຂ້ອຍຈະໄປວຽງຈັນໃນມື້ອື່ນເຊົ້າ"])
def test_cluster_refuses_words_that_it_cannot_tell_apart(command, line):
    outcome = command("cluster", write_lines("text", [line] * 5), "-k", 2, "-o", "out")
    assert (outcome.code, "--split-like" in outcome.err) == (1, True)


def test_cluster_refuses_labels_that_show_no_splitting(sample):
    with pytest.raises(nerclust.UsageError, match="leave out --split-like"):
        nerclust.cluster(write("text", "a b c"), split_like=sample / "train.conll")


def test_transfer_splits_the_target_side_like_its_own_labels(run):
    rows = list(sentences(JAPANESE))
    bitext = write_lines("t.ja", map(raw, rows)), write_lines("t.de", ["In Hamburg ."] * len(rows))
    target = nerclust.transfer(run, bitext=bitext, train=columns(JAPANESE))
    assert found(target, raw(rows[0])) == [("佐藤", "PER"), ("札幌", "LOC")]
