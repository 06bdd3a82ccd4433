import json
from dataclasses import replace
from pathlib import Path

import pytest

import nerclust
from nerclust.documents.iob import Sentence, from_tags, tagged_sentences
from nerclust.teaching.crosslingual.glossing import Glosser
from nerclust.teaching.crosslingual.projection import Pair, project
from tests.helpers import contents, write, write_lines

ENGLISH = "Anna Berger works for Siemens in Hamburg ."


def pair(source, tags, target, links):
    linked = [tuple(map(int, link.split("-"))) for link in links.split()]
    return Pair(from_tags(source.split(), tags.split()), target.split(), linked)


@pytest.fixture
def transfer(sample, bitext, clusters):
    def run(output="run", **options):
        options = {"bitext": bitext[::-1], "clusters": clusters} | options
        return nerclust.transfer(options.pop("labels", sample / "train.conll"), output, **options)

    return run


def test_spans_follow_their_links_and_doubtful_tokens_stay_unlabelled():
    unsure = pair("Ems", "B-LOC", "Ems", "0-0")
    unsure.source.spans[0] = replace(unsure.source.spans[0], confidence=0.3)
    sentences, fates = project(
        [
            pair("Ulm Bank ruft", "B-ORG I-ORG O", "ring bank of Ulm", "0-3 1-1 2-0"),
            pair("Ida Ulm Ole", "B-PER B-LOC B-PER", "Ida a b c Ulm", "0-0 1-1 1-4"),
            pair("Ida Ole", "B-PER B-PER", "Ida", "0-0 1-0"),
            pair("Mia Ida", "B-PER O", "Mia Ida", "0-0 1-1"),
            unsure,
        ]
    )
    assert [sentence.tags for sentence in tagged_sentences(sentences, unknown="")] == [
        ["O", "B-ORG", "I-ORG", "I-ORG"],
        ["B-PER", "", "O", "O", ""],
        ["B-PER"],
        ["B-PER", ""],
    ]
    assert fates == {"kept": 4, "scattered": 1, "unlinked": 1, "overlapping": 1, "uncertain": 1}


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [("Ida", "Ida", "Ole"), ("Ida", "ida", "ole"), ("ida", "Ida", "Ole"), ("Ida", "Ида", "Ида")],
)
def test_an_unknown_name_is_spelled_as_the_target_language_spells_names(source, target, expected):
    pairs = [pair(f"{source} ruft", "B-PER O", f"{target} calls", "0-0 1-1")]
    name = "ole" if source.islower() else "Ole"
    glossed = Glosser(pairs, project(pairs).sentences, 0).gloss(
        from_tags([name, "ruft"], ["B-PER", "O"])
    )
    assert tagged_sentences([glossed]) == [Sentence([expected, "calls"], ["B-PER", "O"])]


def test_one_command_gives_an_ordinary_run_and_a_corpus_that_can_be_corrected(
    command, sample, bitext
):
    inputs = sample / "train.conll", "--bitext", *bitext[::-1]
    outcome = command("transfer", *inputs, "-o", "run", "--keep-text")
    counts = nerclust.open_run("run").meta["projection"]
    kept = sum(
        tag[0] == "B" for each in nerclust.read_labelled("run/projected.conll") for tag in each.tags
    )
    assert kept == counts["kept"] == counts["found"] - sum(counts["dropped"].values()) > 100
    assert f"{kept} dropped:" in " ".join(outcome.out.split())
    write("run/projected.conll", "corrected")
    found = nerclust.open_run("run").entities("Anna Berger's brother lives in Hamburg.")
    assert [(each.text, each.type) for each in found] == [
        ("Anna Berger", "PER"),
        ("Hamburg", "LOC"),
    ]


def test_a_target_without_case_works(transfer, bitext):
    lower = write("lower.en", bitext[1].read_text("utf-8").lower())
    run = transfer(bitext=[lower, bitext[0]], clusters=())
    assert ("hamburg", "LOC") in [(e.text, e.type) for e in run.entities(ENGLISH.lower().split())]


def test_dev_only_reports_and_threads_change_no_byte(transfer, bitext):
    dev = write("dev", "in O\nthe O\nBerlin B-PER\n\n")
    transfer("1", seeds=2, threads=1, dev=dev, mono=bitext[1])
    transfer("2", seeds=2, threads=2, dev=dev, mono=bitext[1])
    transfer("3", mono=bitext[1])
    transfer("4")
    assert contents("1") == contents("2")
    assert contents("1", "model.npz") == contents("3", "model.npz") != contents("4", "model.npz")


def test_a_tagger_stands_in_for_the_labels(transfer, run):
    found = transfer(None, labels=run).entities("Anna Berger lives in Hamburg.")
    assert [(span.text, span.type) for span in found] == [
        ("Anna Berger", "PER"),
        ("Hamburg", "LOC"),
    ]
    write("names.tsv", "Hamburg\tcity\nBerlin\tcity\n")
    assert transfer(labels="rules:names.tsv", rename={"city": "LOC"}).types == ["LOC"]
    with pytest.raises(nerclust.UsageError, match="--bitext"):
        transfer(labels=run, bitext=())


def test_a_slow_tagger_reads_a_part_and_its_student_labels_the_rest(transfer, run):
    read = []

    def slow(texts):
        read.extend(texts)
        return [run.entities(text.split()) for text in texts]

    projection = transfer(labels=slow, max_words=1200).meta["projection"]
    assert 1100 < len(" ".join(read).split()) <= 1200
    assert projection["found"] > 1.3 * sum(len(run.entities(text.split())) for text in read)
    with pytest.raises(nerclust.UsageError, match="for a tagger"):
        transfer(max_words=1200)


def test_a_few_labels_with_other_types_gain_from_the_transferred_tagger(transfer):
    projected = nerclust.read_labelled(transfer("alone", keep_text=True).path / "projected.conll")
    train, dev = (
        write_lines(name, (json.dumps(vars(each)).replace("LOC", "place") for each in part))
        for name, part in (("train", projected[:15]), ("dev", projected[15:]))
    )
    run = transfer(train=train, dev=dev, seeds=1)
    assert (
        run.scores["dev"][0].f1 > nerclust.train_ner(train, "own", dev=dev).scores["dev"][0].f1 + 15
    )
    assert nerclust.evaluate(run, dev) == run.scores["dev"][0]
    assert "place" in {each.type for each in run.entities(ENGLISH)}


def test_another_taggers_spans_count_however_it_split_the_text(transfer, bitext):
    text = bitext[0].read_text("utf-8").replace(" .", ".").replace("\n", " ")
    starts = [at for at in range(len(text)) if text.startswith(" Berlin ", at)]
    tags = write(
        "tags", json.dumps({"text": text, "label": [[at + 1, at + 7, "LOC"] for at in starts]})
    )
    assert transfer(source_tags=tags, keep_text=True).meta["projection"]["found"] == len(starts) > 0
    assert {
        line for line in Path("run/projected.conll").read_text().splitlines() if "\tB-" in line
    } == {"Berlin\tB-LOC"}
    projected = Path("run/projected.conll").read_text("utf-8")
    raw = write("raw.en", bitext[1].read_text("utf-8").replace(" .", "."))
    transfer(bitext=[raw, bitext[0]], source_tags=tags, keep_text=True)
    assert Path("run/projected.conll").read_text("utf-8") == projected
    write("tags", json.dumps({"text": text[:-5], "label": []}))
    with pytest.raises(nerclust.DataError, match="differs in line 360"):
        transfer(source_tags=tags)


def test_swapped_sides_and_labels_in_another_language_are_named(transfer, bitext, sample):
    with pytest.raises(nerclust.DataError, match="are the sides swapped"):
        transfer(bitext=bitext)
    with pytest.raises(nerclust.DataError, match="is not in the language of"):
        transfer(labels=write("fr", "Elle O\nhabite O\nà O\nNantes B-LOC\n\n" * 100))
    with pytest.raises(nerclust.DataError, match=r"test\.conll: is in the language of"):
        transfer(train=sample / "test.conll")


def test_a_corrected_corpus_is_never_replaced(transfer):
    transfer(keep_text=True)
    transfer()
    assert not Path("run/projected.conll").exists()
    transfer(seed=1, keep_text=True)
    corrected = Path("run/projected.conll").read_text("utf-8").replace("B-PER", "B-ORG", 1)
    write("run/projected.conll", corrected)
    for options in {"train": "run/projected.conll"}, {}:
        assert transfer(keep_text=True, **options).meta["projection"]["file"] == "projected.2.conll"
    transfer()
    assert Path("run/projected.conll").read_text("utf-8") == corrected
