import pytest

import nerclust
from tests.helpers import contents, table, write, write_lines

GERMAN, ENGLISH = ["Ida & Ole gehen .", "Es regnet ."], ["Ida & Ole walk .", "It rains ."]


def xml(line):
    return line.replace("&", "&amp;")


TMX = "<?xml version='1.0' encoding='UTF-16'?><tmx><body>{}</body></tmx>".format(
    "".join(
        f"<tu><tuv xml:lang='de-AT'><seg><bpt>&lt;b></bpt>{xml(german)}</seg></tuv>"
        f"<tuv xml:lang='EN'><note>no</note><seg>{xml(english)}</seg></tuv></tu>"
        for german, english in zip(GERMAN, ENGLISH, strict=True)
    )
).encode("utf-16")
SGML = "<refset>\n<DOC id=1>\n" + "".join(f"<seg id=1>{xml(line)}</seg>\n" for line in GERMAN)
CONLLU = "".join(
    "# text = x\n1-2\tim"
    + "\t_" * 8
    + "\n"
    + "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(line.split(), 1))
    + "\n"
    for line in GERMAN
)


@pytest.mark.parametrize(
    ("name", "content"),
    [("m.tmx", TMX), ("m.de-en.tmx", TMX), ("t.de.sgm", SGML), ("t.de.conllu", CONLLU)],
    ids=lambda each: each[:12],
)
def test_marked_up_text_gives_its_words_and_never_its_markup(name, content):
    english = write_lines("t.en", ENGLISH)
    nerclust.cluster([write_lines("t.de", GERMAN), english], "clean", k=3)
    nerclust.cluster([write(name, content), *[english] * ("tmx" not in name)], "marked", k=3)
    assert contents("marked", "*.tsv") == contents("clean", "*.tsv")


def test_a_language_that_a_memory_lacks_is_named():
    with pytest.raises(nerclust.DataError, match="has no text in fr, only in de, en"):
        nerclust.cluster(f"de-fr={write('m.tmx', TMX)}", "out", k=2)


def test_a_byte_order_mark_shifts_no_offset(command, run):
    outputs = {
        command(
            "tag",
            run.path,
            write("f", content),
            "--tokenize",
            "--format",
            "jsonl",
            "--encoding",
            name,
        ).out
        for content, name in [
            ("In Ulm. In Bonn.", "utf-8"),
            ("\ufeffIn Ulm. In Bonn.", "utf-8"),
            ("\ufeffIn Ulm. In Bonn.".encode("utf-16-le"), "utf-16-le"),
        ]
    }
    assert len(outputs) == 1
    assert '"offset": 8' in outputs.pop()


def test_conllu_is_no_bitext():
    with pytest.raises(nerclust.DataError, match="CoNLL-U holds one language"):
        nerclust.cluster(write("t.de-en.conllu", CONLLU), "out", k=3)


PAIRS = "Das Haus\tThe house\nDer Hund\tThe dog\n"


@pytest.mark.parametrize(
    "top", ["Mai 2024\nDeutsch\tEnglisch\n", "Mai 2024\t\n\nde\ten\n", "source\ttarget\n", "Mai\n"]
)
def test_a_bitexts_title_and_header_are_no_text(top):
    clean = nerclust.cluster(write("a.de-en", PAIRS), "clean", k=2)
    headed = nerclust.cluster(write("b.de-en", top + PAIRS), "headed", k=2)
    assert contents(headed, "*.tsv") == contents(clean, "*.tsv")


def test_a_header_that_contradicts_the_name_is_refused_and_a_first_pair_stays(command):
    outcome = command("cluster", write("a.de-en", f"English\tGerman\n{PAIRS}"), "-o", "out")
    assert "a.de-en:1: the header says 'English' first" in outcome.err
    folder = nerclust.cluster(write("a.de-en", f"es\tit\n{PAIRS}"), "out", k=2)
    assert "es" in table(folder.tables()[2])


def test_joined_files_and_lines_that_end_in_cr_give_the_same_words():
    clean = contents(nerclust.cluster(write("a.de", "a b\nc a\n"), "clean", k=2), "*.tsv")
    for content in "\ufeffa b\n\ufeffc a\n", "a b\rc a\r":
        assert contents(nerclust.cluster(write("a.de", content), "out", k=2), "*.tsv") == clean


def test_a_small_text_gets_smaller_k_unless_k_is_given(command):
    write("a.de", " ".join(f"w{number}" for number in range(150)))
    assert list(nerclust.cluster("a.de", "out").tables()) == [32]
    assert "K = 400 is more than" in command("cluster", "a.de", "-k", 400, "-o", "out").err
