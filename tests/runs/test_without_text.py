"""A run holds the tags of its predictions, but their words only if it is asked to."""

import re
from pathlib import Path

import pytest

import nerclust
from tests.helpers import contents, write


@pytest.fixture
def train(sample_here):
    def trained(name, test="test.conll", **options):
        return nerclust.train_ner("train.conll", name, test=test, seeds=1, **options)

    return trained


def test_no_file_has_a_word_of_the_folds_or_of_test(sample_here):
    for name, word in ("train.conll", "Quirinus"), ("test.conll", "Zwackelmann"):
        write(name, f"{Path(name).read_text()}\n{word}\tB-PER\nschweigt\tO\n")
    options = {"test": "test.conll", "folds": 2, "seeds": 1}
    for keep_text in False, True:
        run = nerclust.train_ner("train.conll", "run", keep_text=keep_text, **options)
        found = re.findall(b"Quirinus|Zwackelmann", b"".join(contents(run).values()))
        assert len(found) == 2 * keep_text


def test_compare_gives_the_same_with_words_and_without(train, clusters):
    blank, worded = (
        [train(f"{keep}{len(c)}", clusters=c, keep_text=keep) for c in ([], [clusters])]
        for keep in (False, True)
    )
    results = [
        nerclust.compare(*pair)[0]
        for pair in (worded, blank, (blank[0], Path(worded[1], "test.predictions.conll")))
    ]
    assert len({(result.bootstrap, result.mcnemar) for result in results}) == 1
    scores = [nerclust.evaluate(Path(r, "test.predictions.conll")) for r in (blank[0], worded[0])]
    assert scores[0] == scores[1]


def test_compare_still_refuses_other_words(train):
    other = write("other.conll", Path("test.conll").read_text().replace("Hamburg", "Bremen"))
    with pytest.raises(nerclust.DataError, match="their words are not"):
        nerclust.compare(train("ours"), train("theirs", other))


def test_the_page_takes_its_words_from_gold(command, train, clusters):
    arguments = "compare", train("a").path, train("b", clusters=clusters).path, "--html", "p.html"
    assert command(*arguments).code == 0
    assert "name the labelled data with --gold" in Path("p.html").read_text()
    assert command(*arguments, "--gold", "test.conll").code == 0
    assert "Only b" in Path("p.html").read_text()
    assert "other sentences" in command(*arguments, "--gold", "train.conll").err


def test_three_seeds_are_trained_only_if_they_are_scored(command, sample_here):
    outcome = command("train-ner", "train.conll", "--dev", "test.conll", "-o", "run")
    assert re.match(r"dev: F1 \d+\.\d+ .* mean of 3 seeds", outcome.out)
    assert nerclust.train_ner("train.conll").meta["options"]["seeds"] == 1
