import gzip
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import nerclust
from nerclust.clustering.exchange import budget, counts, search
from tests.clustering import slow
from tests.helpers import contents, link_lists, table, token_lists, write, write_lines


@pytest.fixture(autouse=True)
def _files(bitext):
    for path in bitext:
        shutil.copy(path, f"t{path.suffix}")
    lengths = zip(token_lists("t.de"), token_lists("t.en"), strict=True)
    write_lines(
        "t.links", (" ".join(f"{i}-{i}" for i in range(min(map(len, pair)))) for pair in lengths)
    )


def tables(*files, **options):
    nerclust.cluster(files or ["t.de", "t.en"], "out", **{"k": 10} | options)
    return contents("out", "*.tsv")


@pytest.mark.parametrize(
    "options",
    [{}, {"recipe": "paper"}, {"min_association": 0}, {"min_association": 0.4, "beta": 0.5},
     {"drop_diagonal": True}, {"bilingual_only": True}, {"min_count": 3}, {"max_vocabulary": 50}],
    ids=str,
)  # fmt: skip
def test_meta_reports_the_objective_of_the_tables(options):
    meta = nerclust.cluster(["t.de", "t.en"], "out", links="t.links", k=10, **options).meta
    terms, used = meta["objective"]["10"], meta["options"]
    text = {name: token_lists(f"t.{name}") for name in ("de", "en")}
    found = {name: table(f"out/{name}.10.tsv") for name in text}
    assert all(set(each.values()) == set(range(10)) for each in found.values())
    assert terms["mi"] == pytest.approx({name: slow.mi(text[name], found[name]) for name in text})
    pairs = slow.linked_words(*text.values(), link_lists("t.links"))
    assert terms["avi"]["de-en"] == pytest.approx(slow.avi(pairs, *found.values()))
    if not {"min_count", "max_vocabulary"} & set(options):
        avi = slow.avi(slow.strong(pairs, used["min_association"]), *found.values())
        mi = sum(slow.mi(text[name], found[name], used["drop_diagonal"]) for name in text)
        assert terms["total"] == pytest.approx(
            used["beta"] * avi - mi * (not used["bilingual_only"])
        )


def test_a_table_lists_every_word_by_frequency():
    tables("t.de", min_count=2)
    expected = Counter(word for line in token_lists("t.de") for word in line).most_common()
    assert [(word, int(count)) for word, _, count in token_lists("out/de.10.tsv")] == expected


def test_placing_cut_words_beats_dealing_them_out():
    tables("t.de", min_count=2)
    rows, text = token_lists("out/de.10.tsv"), token_lists("t.de")
    dealt = {word: int(c) if int(n) > 1 else at % 10 for at, (word, c, n) in enumerate(rows)}
    assert slow.mi(text, table("out/de.10.tsv")) > slow.mi(text, dealt) + 0.2


def test_the_merge_search_beats_the_papers():
    paper, ours = (
        nerclust.cluster("t.de", "out", k=20, recipe=recipe).meta["objective"]["20"]["total"]
        for recipe in ("paper", "likelihood")
    )
    assert ours < paper


def test_the_papers_search_starts_from_round_robin_and_makes_five_rounds(monkeypatch):
    starts = []

    def idle_round(_joint, clusters, _k):
        starts.append(clusters["de"][1:8].tolist())
        return (100, 1.0) if len(starts) in (5, 6) else (0, 0.0)

    monkeypatch.setattr(search, "_round", idle_round)
    tables("t.de", k=3, recipe="paper")
    assert starts == [[0, 1, 2, 0, 1, 2, 0]] * 7


@pytest.mark.parametrize("recipe", ["paper", "likelihood", "ner"])
def test_beta_zero_lets_nothing_through_from_the_other_language(recipe):
    alone = tables("t.de", recipe=recipe)["de.10.tsv"]
    assert tables(beta=0, links="t.links", recipe=recipe)["de.10.tsv"] == alone
    assert tables(beta=0.1, recipe=recipe)["de.10.tsv"] != alone


def test_more_beta_gives_less_avi():
    results = [nerclust.cluster(["t.de", "t.en"], "out", k=10, beta=b) for b in (0.01, 0.3, 3)]
    avis = [result.meta["objective"]["10"]["avi_filtered"]["de-en"] for result in results]
    assert avis[0] > avis[1] > avis[2]


def test_the_bytes_depend_on_the_seed_and_not_on_threads():
    tables(threads=1)
    first = contents("out")
    tables(threads=3)
    assert contents("out") == first
    assert tables(seed=1)["de.10.tsv"] != first["de.10.tsv"]


def test_several_k_give_the_tables_of_separate_runs():
    assert tables(k=[5, 10]) == tables(k=5) | tables(k=10)


def test_a_bitext_gives_the_same_clusters_however_it_is_saved():
    german, english = (Path(name).read_text("utf-8").splitlines() for name in ("t.de", "t.en"))
    pairs = list(zip(german, english, strict=True))
    write_lines("pipes.de-en", (f"{a}|||{b}" for a, b in pairs))
    write_lines("tabs.de-en.tsv", (f"{a}\t{b}" for a, b in pairs))
    messy = "\r\n".join(german).replace(" ", " \r\x85\u2028", 9).replace("ü", "u\u0308", 40)
    write("windows.de.gz", gzip.compress(messy.encode("utf-8-sig")))
    for name, lines in ("de", german), ("en", english):
        write(f"wide.{name}", "\n".join(lines).encode("utf-16"))
        write_lines(f"first.{name}", lines[:100])
        write_lines(f"rest.{name}", lines[100:])
    clean = tables()
    assert tables("pipes.de-en") == tables("tabs.de-en.tsv") == clean
    assert tables("windows.de.gz", "t.en") == clean
    assert tables("wide.de", "wide.en", encoding="utf-16") == clean
    assert tables("first.de", "first.en", bitexts=[("rest.en", "rest.de")]) == clean


def test_links_may_name_the_other_language_first():
    write_lines("ours", ["0-1 2-3"] * 360)
    write_lines("theirs", ["1-0 3-2"] * 360)
    options = {"min_association": 0}
    assert tables(links="en-de=theirs", **options) == tables(links="ours", **options)


def test_further_bitexts_equal_multi_parallel_files(command):
    shutil.copy("t.en", "t.fr")
    assert (
        command("cluster", "t.de", "t.en", "--bitext", "t.de", "t.fr", "-k", 10, "-o", "two").code
        == 0
    )
    assert contents("two", "*.tsv") == tables("t.de", "t.en", "t.fr")
    assert list(nerclust.open_clusters("two").meta["objective"]["10"]["avi"]) == ["de-en", "de-fr"]


def test_mono_adds_text_or_the_tokens_of_a_labelled_file():
    write("extra.conll", "Xaver\tB-PER\nlacht\tO\n\n")
    write("extra.txt", "Xaver lacht\n")
    assert tables(mono="extra.conll") == tables(mono="extra.txt")
    assert "Xaver" in table("out/de.10.tsv")
    assert "B-PER" not in table("out/de.10.tsv")


@pytest.mark.parametrize(
    ("line", "warning"), [("ja , gut ||| yes , fine", "de-en="), ("我们今天去北京 吧", "segmenter")]
)
def test_text_that_is_likely_misread_gets_a_warning(command, line, warning):
    assert warning in command("cluster", write("text", line), "-k", 2, "-o", "out").err


def test_numpy_arguments_are_as_good_as_pythons():
    assert tables("t.de", k=np.array([10]), seed=np.int64(0)) == tables("t.de")


def refuse(*_):
    raise KeyboardInterrupt


def test_a_cache_spares_reading_and_aligning(monkeypatch):
    expected = tables(k=6, beta=0.3)
    tables(cache="cache")
    monkeypatch.setattr(counts, "count_shard", refuse)
    monkeypatch.setattr("nerclust.clustering.exchange.statistics.read_bitext", refuse)
    assert tables(k=6, beta=0.3, cache="cache") == expected


def test_a_cache_is_not_used_for_changed_text_or_when_damaged():
    tables(cache="cache")
    write("t.de", Path("t.de").read_bytes().replace(b" der ", b" DER "))
    for path in Path("cache").glob("counts.en*"):
        write(path, path.read_bytes()[:-100])
    assert tables(cache="cache") == tables()


def test_an_interrupted_run_resumes_from_its_last_checkpoint(monkeypatch):
    expected = tables(k=7)
    earlier = tables()
    with monkeypatch.context() as patch:
        patch.setattr(search, "narrow", refuse)
        with pytest.raises(KeyboardInterrupt):
            tables(k=7)
    assert contents("out", "*.tsv") == earlier
    monkeypatch.setattr(counts, "count_shard", refuse)
    monkeypatch.setattr(search, "merge_search", refuse)
    assert tables(k=7) == expected
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(("k", "remedy"), [(1000, "lower -k"), (3, "--max-vocabulary")])
def test_a_job_that_cannot_fit_names_the_flag_that_helps(monkeypatch, k, remedy):
    monkeypatch.setattr(budget, "memory_limit", lambda: budget._BASE + 100_000)
    with pytest.raises(nerclust.DataError, match=remedy):
        tables("t.de", k=k)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("t.de short.en", 1, "t.de has 360 lines and short.en has 2"),
        ("t.de short.en --beta 0", 1, "t.de has 360 lines and short.en has 2"),
        ("t.de t.en --links far", 1, "far:360: link 0-99 lies outside"),
        ("t.de t.en --links short.en", 1, "short.en has 2 lines, not the 360"),
        ("t.de t.en --links t.en", 1, "t.en:1: 'The' is not a link"),
        (
            "latin.de",
            1,
            "latin.de:2: this is not utf-8 text; name the file's encoding with --encoding",
        ),
        ("empty.de", 1, "empty.de: the file has no text"),
        ("empty.de t.en", 1, "empty.de has 2 lines"),
        ("cut.de.gz", 1, "cut.de.gz: the file is damaged or cut short"),
        ("nowhere.de", 1, "nowhere.de: No such file"),
        ("short.en -k 400", 1, "short.en: K = 400 is more than the 3 different words"),
        ("de-en=short.en", 1, "short.en:1: expected two sides"),
        ("far t.en", 2, "LANG=PATH"),
        ("t.de t.de", 2, "de is given twice"),
        ("t.de --bitext t.en", 2, "needs a second file"),
        ("t.de --links far", 2, "needs a bitext"),
        ("t.de t.en fr=t.en --links far", 2, "--links L1-L2=far"),
        ("t.de --bilingual-only", 2, "needs a bitext"),
        ("t.de --cache out/cache", 2, "must lie outside the output"),
        ("t.de -k ten", 2, "-k takes numbers"),
        ("t.de -k 0", 2, "-k must be from 2"),
        ("t.de --beta nan", 2, "--beta must be"),
        ("t.de --recipe best", 2, "choose from ner, likelihood, paper"),
        ("t.de --encoding hex", 2, "--encoding 'hex' is unknown"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(command, arguments, code, message):
    write("short.en", "a b\nc\n")
    write("far", "0-0\n" * 359 + "0-99\n")
    write("latin.de", "Haus\nTür\n".encode("latin-1"))
    write("empty.de", "\n \n")
    write("cut.de.gz", gzip.compress(Path("t.de").read_bytes())[:-50])
    before = set(Path().iterdir())
    outcome = command("cluster", "-o", "out", *arguments.split())
    assert (outcome.code, outcome.err.count("\n")) == (code, 1)
    assert message in outcome.err
    assert set(Path().iterdir()) == before
