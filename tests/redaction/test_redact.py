import json
import pickle
import stat
from pathlib import Path

import pytest

import nerclust
from tests.helpers import records, write, write_lines

SURE = {"threshold": 0.999999}  # Only rules and patterns find anything.


def redacted(run, text, *rules, **options):
    options |= {"rules": write_lines("rules", rules)} if rules else {}
    nerclust.redact(run, write("in.txt", text), "out.txt", **options)
    return Path("out.txt").read_bytes().decode()


def test_a_name_keeps_its_placeholder_and_goes_wherever_its_words_stand(run):
    text = "Zora Maaß und Ida Kern.\r\nZORA  MAASS ging, maaß’ Hut blieb."
    assert redacted(run, text, "Zora Maaß\tPER", "Ida Kern\tPER", **SURE).startswith(
        "[PER-1] und [PER-2].\r\n[PER-1] ging, "
    )
    assert redacted(run, "Ida Kern kam. Kern ging.", "Ida Kern\tPER", **SURE) == (
        "[PER-1] kam. [PER-1] ging."
    )


@pytest.mark.parametrize(
    "text",
    [
        "**Zora** Maaß",
        "[Zora](https://example.org/a) Maaß",
        "[Zora [Maaß](/b)](/a)",
        '<img alt="Zora Maaß">',
        "<!-- Zora Maaß -->",
        '<a href="/?q=Zora+Maa%C3%9F">hier</a>',
        "zo-\nra\nmaa\xadß",
    ],
)
def test_a_listed_name_goes_from_markup_too(run, text):
    assert "maa" not in redacted(run, f"Es war {text} dort.", "Zora Maaß\tPER", **SURE).lower()


@pytest.mark.parametrize(
    ("written", "type"),
    [
        ("ida.kern+x@mail.example.org", "EMAIL"),
        ("+49 (0)731 161-0", "PHONE"),
        ("(555) 123-4567", "PHONE"),
        ("DE89 3704 0044 0532 0130 00", "ACCOUNT"),
        ("4111 1111 1111 1111", "CARD"),
        ("https://example.org/ida", "URL"),
    ],
)
def test_addresses_and_numbers_go_by_default(run, written, type):
    assert redacted(run, f"so {written}, bitte.", **SURE) == f"so [{type}-1], bitte."


def test_types_and_never_rules_keep_text(run):
    text = "Er wohnt in Hamburg, a@example.org."
    assert redacted(run, text, types="EMAIL") == "Er wohnt in Hamburg, [EMAIL-1]."
    assert "Hamburg" in redacted(run, text, "Hamburg\tO", threshold=0.5)
    with pytest.raises(nerclust.UsageError, match="'PERSON' is unknown"):
        redacted(run, text, types=["PERSON"])


def test_a_record_keeps_only_its_id_and_a_bad_one_is_not_written(run, command):
    rows = [{"id": 7, "text": "In Hamburg.", "from": "Ida"}, {"text": None, "from": "Ida"}]
    rows.append({"id": {"name": "Ida"}, "text": ""})
    outcome = command("redact", run.path, write_lines("in", map(json.dumps, rows)), "-o", "-")
    assert (outcome.code, "in:2" in outcome.err) == (1, True)
    assert [list(record) for record in records(outcome.out)] == [["id", "text"]] * 2
    assert "Ida" not in outcome.out
    assert "Hamburg" not in outcome.out


def test_a_text_keeps_its_encoding(run):
    write("in.txt", "grüße an a@example.org".encode("utf-16"))
    nerclust.redact(run, "in.txt", "out.txt", encoding="utf-16", **SURE)
    assert Path("out.txt").read_text("utf-16") == "grüße an [EMAIL-1]"


def test_only_the_owner_can_read_the_key_and_the_page(run):
    write("key", "").chmod(0o666)
    redacted(run, "In Hamburg.", key="key", html="page")
    assert {stat.S_IMODE(Path(name).stat().st_mode) for name in ("key", "page")} == {0o600}


@pytest.mark.parametrize(
    "words", ["in/a -o in/a", "in/a -o b --key b", "in/a -o b --key in/a", "in -o b --html b/page"]
)
def test_no_output_takes_the_place_of_an_input_or_lies_among_the_redacted(run, command, words):
    Path("in").mkdir()
    write("in/a", "In Hamburg.")
    assert command("redact", run.path, *words.split()).code
    assert (Path("in/a").read_text(), Path("b").exists()) == ("In Hamburg.", False)


def test_a_rule_names_the_placeholder_though_the_tagger_adds_a_sign(run):
    assert "[CITY-1]" in redacted(run, "Er wohnt in Hamburg.", "Hamburg\tCITY", threshold=0.3)


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.TXT"])
def test_a_text_that_looks_like_a_table_stays_a_text(run, name):
    text = "eins O\nzwei O\nMaaß B-PER\n"
    nerclust.redact(run, write(name, text), "out", rules=write("rules", "Maaß\tX\n"), **SURE)
    assert Path("out").read_text() == text.replace("Maaß", "[X-1]")


def test_a_placeholder_that_the_encoding_lacks_is_an_error_and_nothing_is_written(run):
    write("in.txt", b"Zora kommt")
    rules = nerclust.open_run(run, rules=write("rules", "Zora\t名\n"), **SURE)
    with pytest.raises(nerclust.DataError, match="latin-1 cannot hold"):
        nerclust.redact(rules, "in.txt", "out.txt", encoding="latin-1")
    assert not Path("out.txt").exists()


def test_a_run_in_memory_redacts_as_its_folder_does(run):
    in_memory = pickle.loads(pickle.dumps(run))
    assert in_memory.path is None
    assert redacted(in_memory, "Er wohnt in Hamburg.", threshold=0.5, html="page") == (
        "Er wohnt in [LOC-1]."
    )
