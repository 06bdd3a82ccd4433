"""The key, the names of the outputs, corrections, and the way back."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust import Document
from tests.helpers import records, write, write_lines

RULES = "rules:names.tsv"
PIECES = ["Zora Maaß", "ZORA", "Ida Kern", " ", "\n", "\r\n", "\r", "[PER-1]", "per-2", "a@b.de"]
PIECES += ["<b>", "😀", "&amp;", "\xad", "-\n", ". ", "\u2029", "e\u0301", "%C3", "0731 161 99"]
PIECES += ['<a href="/Zora_Maaß">', "\ufeff"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join)
NAMES = "Ida Kern.txt", "Zora Maaß.txt", "zora maaß.txt", "Kern/a.md", "Maaß/a.md", "0001.txt"


@pytest.fixture(autouse=True)
def _names():
    write_lines("names.tsv", ["Zora Maaß\tPER", "Ida Kern\tPER", "Otto Holm\tPER"])


def folder(name, files):
    for path, content in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        write(Path(name, path), content)
    return name


def files_in(name):
    paths = filter(Path.is_file, Path(name).rglob("*"))
    return {path.relative_to(name).as_posix(): path.read_bytes() for path in paths}


def key_records():
    return records(Path("key").read_bytes().decode())


@given(
    st.dictionaries(st.sampled_from(NAMES), TEXTS, min_size=1),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]),
    st.booleans(),
    st.booleans(),
)
def test_restore_gives_back_every_folder_byte_for_byte(texts, encoding, link, keep_names):
    for old in "in", "out", "back":
        shutil.rmtree(old, ignore_errors=True)
    Path("key").unlink(missing_ok=True)
    mark = "\ufeff" * (encoding != "utf-8")
    folder("in", {name: (mark + text).encode(encoding) for name, text in texts.items()})
    options = {"link": link, "keep_names": keep_names, "encoding": encoding[:6]}
    nerclust.redact(nerclust.open_tagger(RULES), "in", "out", key="key", **options)
    assert {record["redacted_as"] for record in key_records()} == files_in("out").keys()
    assert not any(word in " ".join(files_in("out")).lower() for word in ("kern", "maaß"))
    nerclust.restore("key", "out", "back")
    assert files_in("back") == files_in("in")


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_restore_gives_back_records_with_all_their_keys(texts):
    Path("key").unlink(missing_ok=True)
    rows = [{"id": f"Kern-{n}", "text": text, "ward": n} for n, text in enumerate(texts)]
    nerclust.redact(RULES, write_lines("in.jsonl", map(json.dumps, rows)), "out.jsonl", key="key")
    nerclust.restore("key", "out.jsonl", "back.jsonl")
    assert records(Path("back.jsonl").read_bytes().decode()) == rows


def test_files_are_numbered_and_the_bad_ones_are_left_out(command):
    files = {"Kern/ida.txt": "Ida Kern kam.", "b.kern": "", "bad.txt": b"Ida Kern \xff"}
    folder("in", files | {"rows.csv": "id,text,name\n1,Ida Kern ging.,Ida Kern\n"})
    outcome = command("redact", RULES, "in", "-o", "out")
    assert (outcome.code, "bad.txt" in outcome.err) == (1, True)
    assert "in/Kern/ida.txt became out/0003.txt" in outcome.err
    assert files_in("out") == {
        "0001.txt": b"",
        "0002.csv": b"id,text,name\n1,[PER-1] ging.,[PER-1]\n",
        "0003.txt": b"[PER-1] kam.",
    }


def test_kept_names_lose_what_was_found_anywhere_and_what_is_listed():
    def finds(text):
        return [(0, 10, "PER")] * text.startswith("Jörg Weiße")

    names = "BriefJoergWeisse_2.txt", "Weiße/otto_holm.txt", "jweisse.txt", "befund.txt"
    folder("in", dict.fromkeys(names[:3], "nichts") | {names[3]: "Jörg Weiße kam."})
    nerclust.redact(finds, "in", "out", keep_names=True, rules="names.tsv")
    assert {*files_in("out")} == {"Brief[PER]_2.txt", "[PER]/[PER].txt", "[PER].txt", "befund.txt"}


def test_an_id_that_holds_something_replaced_is_replaced():
    ids = ["ida_kern", "fall-0731-16199", 73116199, "Otto Holm", {"a": 1}, "S-2005000500011", 7]
    text = "Ida Kern hat die 0731 16199."
    nerclust.redact(RULES, [Document(text, id=id) for id in ids], "out", key="key")
    expected = [*(f"[ID-{n}]" for n in range(1, 6)), *ids[5:]]
    assert [record["id"] for record in records(Path("out").read_text())] == expected
    assert [record["id"] for record in key_records()] == ids


def test_a_key_is_extended_and_no_other_file_is_taken_for_one(command):
    for name in "Ida Kern", "Otto Holm":
        nerclust.redact(RULES, folder(name, {"a.txt": f"{name} kam."}), f"out {name}", key="key")
    assert [(r["text"], r["redacted_as"]) for r in key_records()] == [
        ("Ida Kern kam.", "0001.txt"),
        ("Otto Holm kam.", "0002.txt"),
    ]
    assert command("restore", "key", "out Otto Holm/0002.txt", "-o", "-").out == "Otto Holm kam."
    outcome = command("redact", RULES, "Ida Kern", "-o", "more", "--key", write("notes", "Milch"))
    assert ("notes:1: is no record of a key" in outcome.err, Path("notes").read_text()) == (
        True,
        "Milch",
    )


def test_linked_placeholders_hold_across_inputs_and_jobs():
    folder("a", {"1.txt": "Ida Kern kam.", "2.txt": "Otto Holm sah Ida Kern."})
    nerclust.redact(RULES, "a", "out", key="key", link=True)
    nerclust.redact(RULES, write("b.txt", "Zora Maaß, Otto Holm"), "later", key="key", link=True)
    assert files_in("out")["0002.txt"] == b"[PER-2] sah [PER-1]."
    assert Path("later").read_text() == "[PER-3], [PER-2]"
    assert nerclust.restore_text("key", "[PER-3] und [PER-1]") == "Zora Maaß und Ida Kern"


@pytest.mark.parametrize(
    "written",
    [
        "[PER-1]",
        "[per-1]",
        "PER-1",
        "(PER-1)",
        "<PER_1>",
        "{{Per 1}}",
        r"\[PER\_1\]",
        "PER 1",
        "PER–1",
    ],
)
def test_a_changed_placeholder_gets_the_fullest_spelling(written):
    text, key = nerclust.redact_text(RULES, "IDA KERN, also Ida\nKern")
    assert text == "[PER-1], also [PER-1]"
    answer = f"**{written}** zahlt 2 per 1 Tag, sagt SUPER-1."
    assert nerclust.restore_text(key, answer) == answer.replace(written, "Ida Kern", 1)


def test_restore_never_guesses(command):
    folder("in", {"a.txt": "Ida Kern kam.", "b.txt": "Otto Holm kam, a@example.org"})
    nerclust.redact(RULES, "in", "out", key="key")
    write("answer", "[PER-1], [EMAIL-1], [PER-7], [ORG-1]")
    outcome = command("restore", "key", "answer", "-o", "-")
    assert (outcome.code, outcome.out) == (1, "[PER-1], a@example.org, [PER-7], [ORG-1]")
    for part in "[PER-1] stands for 2", "[PER-7] is not in", "[ORG-1] is not in", "--id":
        assert part in outcome.err
    for id in "b.txt", "0002.txt":
        assert (
            command("restore", "key", write("c", "[PER-1]"), "-o", "-", "--id", id).out
            == "Otto Holm"
        )
    write("out/0001.txt", "Neu: [PER-1]")
    nerclust.restore("key", "out", "back")
    assert files_in("back")["a.txt"] == b"Neu: Ida Kern"


def test_a_key_of_the_release_still_restores():
    span = {"start": 0, "end": 3, "type": "PER", "text": "Ida", "placeholder": "[PER-1]"}
    record = {"id": "Ida.txt", "text": "Ida kam.", "entities": [span], "redacted_as": "[PER-1].txt"}
    write_lines("key", [json.dumps(record)])
    nerclust.restore("key", folder("out", {"[PER-1]-2.txt": "[PER-1] kam."}), "back")
    assert files_in("back") == {"Ida.txt": b"Ida kam."}


@pytest.mark.parametrize(
    "format", ["spans", "doccano", "label-studio", "prodigy", "conll", "jsonl", "brat"]
)
def test_the_spans_that_an_input_has_are_always_replaced(command, format):
    marked = Document("die rote tante kam", [(4, 14, "WHO")], id="a")
    nerclust.convert([marked], "marked", format=format)
    write("never", "rote tante\tO\n")
    nerclust.redact(RULES, ["marked", write("b.txt", "")], "out", rules="never", types="PER")
    assert b"die [WHO-1] kam" in b"".join(files_in("out").values())


def test_records_with_and_without_spans_may_be_mixed():
    spans = [{"start": 0, "end": 1, "type": "X"}]
    rows = [
        {"text": "a"},
        {"text": "b", "entities": spans},
        {"text": "c", "entities": {"urls": []}},
    ]
    nerclust.redact(RULES, write_lines("in.jsonl", map(json.dumps, rows)), "out")
    assert [record["text"] for record in records(Path("out").read_text())] == ["a", "[X-1]", "c"]


@pytest.mark.parametrize("format", ["spans", "doccano", "label-studio"])
def test_exactly_the_reviewed_spans_are_replaced(command, format):
    texts = {
        "a.txt": "Ida Kern\r\nsah Uwe.\r\n",
        "b.txt": "Otto Holm",
        "c.txt": "Zora Maaß",
        "d.txt": "x",
    }
    reviewed = [
        Document("Ida Kern\nsah Uwe.", [(13, 16, "PER")], id="a.txt"),
        Document("Otto Holm", id="b.txt"),
        Document("Zora", id="c.txt"),
    ]
    nerclust.convert(reviewed, "reviewed", format=format, empty="labelled")
    outcome = command("redact", RULES, folder("in", texts), "-o", "out", "--reviewed", "reviewed")
    assert files_in("out") == {
        "0001.txt": b"Ida Kern\r\nsah [PER-1].\r\n",
        "0002.txt": b"Otto Holm",
    }
    assert outcome.code == 1
    assert "'c.txt' has changed" in outcome.err
    assert "'d.txt' is not in reviewed" in outcome.err


def test_an_archive_is_redacted_and_restored_as_a_folder():
    shutil.make_archive(
        "in", "zip", folder("in", {"a.txt": "\ufeffIda Kern", "b/c.txt": "Otto Holm"})
    )
    nerclust.redact(RULES, "in.zip", "out", key="key", link=True)
    nerclust.restore("key", "out", "back")
    assert files_in("back") == files_in("in")


@pytest.mark.parametrize("out", ["out", "b"])
def test_a_file_of_a_subfolder_is_not_taken_for_its_namesake(out):
    files = {"a.txt": b"Ida Kern", "b/a.txt": b"Otto Holm"}
    nerclust.redact(RULES, folder("in", files), out, key="key", keep_names=True)
    for name, content in files.items():
        nerclust.restore("key", Path(out, name), "one.txt")
        assert Path("one.txt").read_bytes() == content
    nerclust.restore("key", Path(out, "b"), "part")
    assert files_in("part") == {"b/a.txt": b"Otto Holm"}
    nerclust.restore("key", out, "back")
    assert files_in("back") == files


def test_a_table_that_has_lost_a_row_keeps_each_spelling():
    rows = ["id,note", "1,Ida Kern kam heute erst spät", "2,Kerns Akte liegt hier bei uns"]
    rows += ["3,Frau KERN ging heute früh", "4,nichts", "5,nichts"]
    nerclust.redact(RULES, write_lines("in.csv", rows), "out.csv", key="key")
    redacted = Path("out.csv").read_text().splitlines()
    assert "kern" not in "".join(redacted).lower()
    write_lines("out.csv", [redacted[0], *redacted[2:], *["6,[PER-1] ist neu"] * 2])
    nerclust.restore("key", "out.csv", "back.csv")
    expected = [rows[0], *rows[2:], *["6,Ida Kern ist neu"] * 2]
    assert Path("back.csv").read_text().splitlines() == expected


@pytest.mark.parametrize("both", ["Anna/Otto", "Anna & Otto", "Anna und Otto"])
def test_two_people_in_one_span_stay_two(both):
    spans = [(0, 4, "PER"), (6, 10, "PER"), (12, 12 + len(both), "PER")]
    nerclust.redact(RULES, [Document(f"Anna. Otto. {both}", spans)], "out.jsonl")
    assert records(Path("out.jsonl").read_text())[0]["text"] == "[PER-1]. [PER-2]. [PER-3]"
