import random
from pathlib import Path

import pytest

import nerclust
from nerclust.alignment.models import MODELS
from tests.helpers import contents, link_lists, write, write_lines


@pytest.fixture(autouse=True)
def _cipher():
    """Word-for-word translations in which the last two words swap places."""
    draw = random.Random(0)
    lines = [draw.sample(range(40), draw.randint(3, 9)) for _ in range(1200)]
    orders = [[*range(len(line) - 2), len(line) - 1, len(line) - 2] for line in lines]
    write_lines("t.de", (" ".join(f"w{n}" for n in line) for line in lines))
    translations = (
        [chr(0x4E00 + line[at]) for at in order] for line, order in zip(lines, orders, strict=True)
    )
    write_lines("t.zh", map(" ".join, translations))
    write_lines("gold", (" ".join(f"{i}-{j}" for j, i in enumerate(order)) for order in orders))


def aligned(*files, **options):
    nerclust.align(files or ["t.de", "t.zh"], "links", **options)
    return Path("links").read_bytes()


@pytest.mark.parametrize("model", MODELS)
def test_a_cipher_is_solved(command, model):
    outcome = command("align", "t.de", "t.zh", "-o", "links", "--model", model, "--gold", "gold")
    assert outcome.out.startswith("AER 0.00")
    assert list(map(set, link_lists("links"))) == list(map(set, link_lists("gold")))


def test_one_slip_in_a_gold_set_is_a_warning(command):
    write("gold", "0-50 " + Path("gold").read_text())
    outcome = command("align", "t.de", "t.zh", "-o", "links", "--gold", "gold")
    assert (outcome.code, "warning: gold:1: a link lies outside" in outcome.err) == (0, True)


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_aligner_is_the_same_at_any_thread_count_and_gives_the_same_links(bitext, model):
    aligned(model=model, save="one", threads=1)
    aligned(model=model, save="three", threads=3)
    assert contents("one") == contents("three")
    assert aligned(*bitext, model=model, symmetrize="union", save="saved") == aligned(
        *bitext, load="saved"
    )


def test_a_saved_aligner_links_new_text_and_unseen_names():
    aligned(save="saved")
    write("new", "W1 Okafor w2 xx ||| \u4e01 \u4e02 yy Okafor\n")
    aligned("new", load="saved")
    assert {(0, 0), (1, 3), (2, 1)} <= set(link_lists("links")[0])


def test_one_file_with_both_sides_gives_the_same_links():
    sides = [Path(name).read_text("utf-8").splitlines() for name in ("t.de", "t.zh")]
    for separator in " ||| ", "\t":
        write_lines("both.txt", map(separator.join, zip(*sides, strict=True)))
        assert aligned("both.txt") == aligned()
    write_lines("both.txt", (f'"{left}"\t"{right}"' for left, right in zip(*sides, strict=True)))
    assert aligned("both.txt", tokens="tokens") == aligned()
    assert '"' not in Path("tokens").read_text("utf-8")


@pytest.mark.parametrize("model", MODELS)
def test_empty_and_overlong_pairs_keep_their_lines_and_share_one_warning(command, model):
    write_lines("both", ["a b ||| a b", "||| a", "", "a |||", "a " * 1001 + "||| a", "b ||| b"])
    outcome = command("align", "both", "--model", model)
    assert outcome.out == "0-0 1-1\n\n\n\n\n0-0\n"
    assert outcome.err.count("\n") == 1
    assert "4 of 6 pairs get no links" in outcome.err


def test_a_bitext_with_no_usable_pair_gets_empty_lines(command):
    assert command("align", write("both", "a |||\n||| b\n")).out == "\n\n"


def test_raw_text_comes_with_the_tokens_that_were_linked():
    aligned(write("raw.de-en", "Ja, gut.\tYes, fine.\n"), tokenize=True, tokens="tokens")
    assert Path("tokens").read_text() == "Ja , gut .\tYes , fine .\n"


def test_cluster_uses_the_links_of_align_and_combines_several_files(bitext):
    def tables(*links, **options):
        nerclust.cluster(bitext, "out", links=links, k=10, **options)
        return contents("out", "*.tsv")

    nerclust.align(bitext, "hmm")
    nerclust.align(bitext, "diagonal", model="diagonal")
    nerclust.align(bitext, "quick", model="quick")
    assert tables() == tables("quick")
    assert tables(aligner="hmm") == tables("hmm") == tables("hmm", "hmm")
    assert tables(aligner="diagonal") == tables("diagonal") != tables("hmm", "diagonal")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("t.de short", 1, "t.de has 1200 lines and short has 2"),
        ("short", 1, "short:2: expected two sides with one '|||' between them, found 3"),
        ("short short --gold gold", 1, "gold has 1200 lines, more than the 2"),
        ("t.de t.zh --gold far", 1, "far:1: a link lies outside"),
        ("t.de t.zh --gold blank", 1, "blank:2: the last line is empty"),
        ("t.de t.zh --load .", 1, "is not a folder of aligners"),
        ("t.de t.zh --load x --model hmm", 2, "leave out --model"),
        ("t.de t.zh --symmetrize best", 2, "choose from intersect"),
        ("t.de t.zh short", 2, "give two files"),
    ],
)
def test_bad_input_leaves_the_earlier_links(command, arguments, code, message):
    write("short", "a ||| b\na ||| b ||| c\n")
    write("far", "0-0 0-50\n")
    write("blank", "0-0\n\n")
    outcome = command("align", "-o", write("links", "earlier"), *arguments.split())
    assert (outcome.code, Path("links").read_text()) == (code, "earlier")
    assert message in outcome.err
