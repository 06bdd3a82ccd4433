"""Commands that meet damaged files, a full disk, a closed pipe or each other."""

import gzip
import json
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerclust
from nerclust.io.checkpoints import open_checkpoints
from nerclust.io.files import write_text
from tests.cli import oracles
from tests.helpers import contents, write

NERCLUST = sys.executable, "-m", "nerclust"
FILES = {
    "t.de": "Ida wohnt in Ulm .\nUlm ruft\n",
    "t.en": "Ida lives in Ulm .\nUlm calls\n",
    "t.de-en": "Ida wohnt ||| Ida lives\nUlm ruft ||| Ulm calls\n",
    "links": "0-0 1-1 3-3\n1-1\n",
    "gold": "0-0 1p1\n1-1\n",
    "labelled": "Ida\tB-PER\nwohnt\tO\n\nUlm\tB-LOC\n",
    "numbered": "#\tx\n1\tIda\tB-PER\tO\n2\twohnt\tO\tO\n",
    "records": '{"tokens": ["Ida", "wohnt"], "ner_tags": ["B-PER", "O"]}\n',
    "keyed": '{"body": "Ida wohnt", "marks": [{"from": 0, "to": 3, "type": "PER"}]}\n',
    "cas": '<x:XMI xmlns:x="http://www.omg.org/XMI"><c:Sofa sofaString="Ida wohnt" x:id="1" '
    'sofaNum="1" sofaID="_InitialView" xmlns:c="http:///uima/cas.ecore"/>\n'
    '<Span x:id="2" sofa="1" begin="0" end="3" label="PER" xmlns="http:///custom.ecore"/>\n'
    '<View sofa="1" members="2" xmlns="http:///uima/cas.ecore"/></x:XMI>\n',
    "predicted": "Ida B-PER O\nUlm B-LOC B-LOC\n",
    "table": "Ida\t1\t4\nUlm\t2\t3\n",
    "paths": "01\tIda\t4\n10\tUlm\t3\n",
    "names": "Ulm\tLOC\nIda\n",
    "t.xml": '<mteval>\n<seg id="1"> Ida &amp; Ulm </seg>\n</mteval>\n',
    "phrases": "ida wohnt ||| ida lives ||| 0.5 1 0.5 1\nulm ||| ulm ||| 1 1 1 1\n",
    "reordering": "ulm ||| ulm ||| 0.6 0.2 0.2 0.6 0.2 0.2\n",
    "arpa": "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-99\t<s>\t-1\n-1\t</s>\n-1\tulm\t-1\n"
    "\\2-grams:\n-1\t<s> ulm\n\\end\\\n",
    "marked": "Ida <zone> wohnt <wall/> in </zone> Ulm <wall/> .\nUlm &amp; Ida\n",
    "plan": '[ner]\ntrain = "labelled"\ndev = "labelled"\ntest = "labelled"\n'
    '[[rows]]\nname = "x"\nfiles = ["t.de", "t.en"]\nk = 2\n',
}
MT_TRAIN = "mt train t.de t.en --phrase-table phrases --reordering-table reordering --lm arpa -o mt"
MT_EXPORT = "mt export mt -o moses"
MT_TRANSLATE = "mt translate mt marked --n-best 2 --threads 1"
MT_ALL = f"{MT_TRAIN} && {MT_EXPORT} && {MT_TRANSLATE}"
CLUSTER = "cluster t.de t.en --links links -k 2 -o out"
ALIGN = "align t.de-en --tokenize --threads 1 --tokens tokens"
SYMMETRIZE = "links symmetrize links links --method grow-diag-final"
CONVERT_KEYED = "convert keyed --keys text=body,spans=marks,start=from,end=to --format spans"
OUTPUTS = "out", "mt", "moses", "tokens"


class Reader(NamedTuple):
    file: str
    commands: str
    oracle: Callable[[str, str], None]
    most_refusals: int  # of the 24 `SINGLE_EDITS`
    slip: tuple[str, str]  # a text of the file, and what a faulty reader might take it for


READERS = [
    Reader("t.de", CLUSTER, oracles.clustered_words, 4, ("Ida", "Id")),
    Reader("links", CLUSTER, oracles.counted_links, 21, ("3-3", "0-1")),
    Reader("t.de-en", ALIGN, oracles.aligned_sides, 4, ("wohnt |||", "||| wohnt")),
    Reader("t.xml", "cluster t.xml -k 2 -o out", oracles.clustered_segments, 5, ("&amp;", "")),
    Reader("gold", "links score gold links --json", oracles.scored_links, 22, (" 1p1", "")),
    Reader("links", SYMMETRIZE, oracles.same_links, 19, (" 3-3", "")),
    Reader(
        "labelled",
        "train-ner labelled --dev labelled --seeds 1 --keep-text -o out",
        oracles.predicted_rows,
        10,
        ("Ida", "Id"),
    ),
    Reader("labelled", "annotate table labelled", oracles.kept_lines, 5, ("wohnt\tO\n", "")),
    Reader(
        "numbered",
        "check numbered --clusters table --json",
        oracles.counted_rows,
        5,
        ("B-PER", "O"),
    ),
    Reader("records", "check records --json", oracles.counted_records, 20, ("B-PER", "O")),
    Reader("keyed", CONVERT_KEYED, oracles.keyed_spans, 22, ("PER", "LOC")),
    Reader("cas", "convert cas --format spans", oracles.cas_spans, 22, ("PER", "LOC")),
    Reader("predicted", "evaluate predicted --json", oracles.counted_gold, 10, (" O", " B-PER")),
    Reader("table", "annotate table t.de --format moses", oracles.looked_up, 14, ("Ida", "Id")),
    Reader("paths", "annotate paths t.de --format moses", oracles.looked_up, 14, ("01", "00")),
    Reader(
        "names",
        "train-ner labelled --gazetteer names -o out",
        oracles.listed_names,
        2,
        ("Ulm\tLOC\n", ""),
    ),
    Reader("t.de", "tag RUN t.de --format jsonl", oracles.tagged_lines, 1, (" .", "/.")),
    Reader("t.de", "tag RUN t.de --tokenize --format jsonl", oracles.tagged_text, 1, ("in", "in²")),
    Reader("labelled", "tag RUN labelled --format jsonl", oracles.tagged_rows, 5, ("Ida", "Id")),
    Reader("plan", "experiment plan -o study --dry-run", oracles.planned_steps, 21, ("k = 2", "")),
    Reader("phrases", MT_ALL, oracles.phrase_pairs, 10, ("0.5 1", "1 0.5")),
    Reader("reordering", MT_ALL, oracles.reordering_scores, 12, ("ulm", "ul")),
    Reader("arpa", MT_ALL, oracles.ngrams, 18, ("-1\t<s> ulm", "-2\t<s> ulm")),
    Reader("marked", f"{MT_TRAIN} && {MT_TRANSLATE}", oracles.translated_lines, 4, (" in ", " ")),
]
PIECES = [*'\n\t\r\0\x85\xa0\ufeff\u0308"#-=,[{0²O', "99999999999", "B-", "|||", " ", "", "\udcff"]
# An edit is a place, how many characters are cut there, and the piece that is put in.
EDITS = st.tuples(st.integers(0, 120), st.integers(0, 12), st.sampled_from(PIECES))
# What hypothesis draws changes with the code, so refusals are counted on these.
SINGLE_EDITS = [(7 * number, number % 2, piece) for number, piece in enumerate(PIECES)]
each_reader = pytest.mark.parametrize(
    "reader", READERS, ids=lambda reader: f"{reader.file}-{reader.oracle.__name__}"
)


def edited(text, edits):
    for place, cut, piece in edits:
        at = place % (len(text) + 1)
        text = text[:at] + piece + text[at + cut :]
    return text


@pytest.fixture
def read(command, run):
    """Run a reader's commands with this text in its file, up to the first that fails."""

    def read(reader, text):
        for output in filter(Path.exists, map(Path, OUTPUTS)):  # No oracle may see an earlier one.
            shutil.rmtree(output) if output.is_dir() else output.unlink()
        write(reader.file, text.encode(errors="surrogateescape"))
        for words in reader.commands.replace("RUN", str(run.path)).split("&&"):
            if (outcome := command(*words.split())).code:
                break
        return outcome

    for name, text in FILES.items():
        write(name, text)
    return read


@each_reader
def test_a_mangled_file_is_read_as_it_stands_or_refused(read, reader):
    def is_read(text):
        if (outcome := read(reader, text)).code:
            assert "error: " in outcome.err
            return False
        reader.oracle(text.removeprefix("\ufeff"), outcome.out)
        return True

    @given(st.lists(EDITS, max_size=4))
    def read_or_refused(edits):
        is_read(edited(text, edits))

    text = FILES[reader.file]
    for harmless in (
        text,
        "\ufeff" + text,
        text.removesuffix("\n"),
        text.replace("\n", "\r\n"),
        text.replace("\n", " \n"),
    ):
        assert is_read(harmless)
    refused = [edit for edit in SINGLE_EDITS if not is_read(edited(text, [edit]))]
    assert len(refused) <= reader.most_refusals
    read_or_refused()


@each_reader
def test_an_oracle_rejects_a_wrong_and_an_empty_output(read, reader):
    text = FILES[reader.file]
    wrong = read(reader, text.replace(*reader.slip))
    assert wrong.code == 0
    write(reader.file, text)
    with pytest.raises((AssertionError, ValueError)):
        reader.oracle(text, wrong.out)

    reader.oracle(text, read(reader, text).out)
    for path in filter(Path.is_file, Path().rglob("*")):
        if path.parts[0] in OUTPUTS:
            write(path, "")
    for empty in "", "\n" * text.count("\n"):
        with pytest.raises((AssertionError, ValueError, EOFError)):
            reader.oracle(text, empty)


def test_a_power_must_be_kept_and_a_footnote_mark_must_not(read):
    (reader,) = (reader for reader in READERS if reader.oracle is oracles.tagged_text)
    out = read(reader, "Ulm² hat 119 km²\n").out
    assert oracles.tokens_of(out) == ["Ulm", "hat", "119", "km²"]
    reader.oracle("Ulm² hat 119 km²\n", out)
    for tokens in ["Ulm", "hat", "119", "km"], ["Ulm²", "hat", "119", "km²"]:
        with pytest.raises(AssertionError):
            reader.oracle("Ulm² hat 119 km²\n", json.dumps({"tokens": tokens}))


def test_a_file_that_gained_no_clusters_is_rejected():
    with pytest.raises(AssertionError):
        oracles.kept_lines(FILES["labelled"], FILES["labelled"])


@given(st.floats(0, 0.999), st.booleans(), st.integers(0, 20))
def test_any_damage_to_a_stored_run_is_refused(run, place, cut, which):
    shutil.copytree(run, "run", dirs_exist_ok=True)
    files = sorted(Path("run").iterdir())
    file = files[which % len(files)]
    content = file.read_bytes().rstrip()
    at = int(place * len(content))
    write(file, content[:at] + (b"" if cut else bytes([content[at] ^ 64]) + content[at + 1 :]))
    with pytest.raises(nerclust.DataError):
        nerclust.open_run("run").tag([["Ulm"]])


def test_a_truncated_archive_is_refused(command):
    write("t.gz", gzip.compress(b"a b c\n" * 1000)[:-9])
    assert "t.gz: the file is damaged or cut short" in command("cluster", "t.gz", "-o", "out").err


def on_a_full_disk(arguments, room, **options):
    """Python would leave its bytecode cut short there, and no later process could import it."""
    env = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    return subprocess.run(arguments, preexec_fn=limit, env=env, stderr=subprocess.PIPE, **options)


def test_a_full_disk_leaves_the_earlier_output(run, sample):
    shutil.copytree(run, "out")
    arguments = *NERCLUST, "train-ner", sample / "test.conll", "-o", "out"
    outcome = on_a_full_disk(arguments, 5000, text=True)
    assert (outcome.returncode, outcome.stderr.count("\n")) == (1, 1)
    assert contents("out") == contents(run)
    assert list(Path().iterdir()) == [Path("out")]


@pytest.mark.parametrize("arguments", ["inspect {}", "export {} --format mkcls"])
def test_a_closed_pipe_ends_quietly(clusters, arguments):
    words = *NERCLUST, *arguments.format(clusters.path).split()
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read() == b""
    assert process.wait() == 1


def test_a_signal_that_meets_a_finaliser_still_stops_the_command():
    script = """
import signal, time, weakref
from nerclust import __main__, cli
def run():
    weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
    for _ in range(2000):
        time.sleep(0.01)
    print("went on")
cli.run = run
__main__.main()"""
    outcome = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (outcome.returncode, outcome.stdout, outcome.stderr) == (143, b"", b"")


def test_a_second_clustering_into_one_folder_is_refused_at_once(command, bitext):
    with open_checkpoints(None, "out"):
        assert "another command is making it" in command("cluster", *bitext, "-o", "out").err


@pytest.mark.parametrize("words", ["convert test.conll --format spans", "inspect CLUSTERS"])
def test_a_full_disk_behind_unbuffered_output_is_an_error(sample_here, clusters, words):
    arguments = *NERCLUST, *words.replace("CLUSTERS", str(clusters.path)).split()
    with Path("out").open("wb") as out:
        outcome = on_a_full_disk(arguments, 500, stdout=out)
    assert (outcome.returncode, outcome.stderr[:7]) == (1, b"error: ")


def test_a_file_that_cannot_fit_in_memory_is_refused_before_it_is_read(command, monkeypatch):
    monkeypatch.setattr("nerclust.io.memory.memory_limit", lambda: 300_000_000)
    outcome = command("check", write("rows.gz", gzip.compress(b"Ulm B-LOC\n\n" * 2_000_000)))
    assert (outcome.code, "more than the 0.3 GB of memory" in outcome.err) == (1, True)


def test_ctrl_c_shows_no_workers_traceback():
    script = """
import os, signal, time
from nerclust.io.executors import map_in_processes
signal.signal(signal.SIGINT, lambda *_: None)
def items():
    for number in range(40):
        yield 0.01
        os.killpg(0, signal.SIGINT)
        time.sleep(0.02)
print(len(list(map_in_processes(time.sleep, items(), 2))))"""
    arguments = sys.executable, "-c", script
    outcome = subprocess.run(arguments, capture_output=True, start_new_session=True, timeout=120)
    assert (outcome.stdout, outcome.stderr) == (b"40\n", b"")


def test_escape_codes_in_the_names_of_files_do_not_reach_the_terminal(command):
    name = write("\x1b[31mred", "Ulm B-LOC B-LOC\n")
    for arguments in ("check", f"{name}!"), ("compare", name, name):
        outcome = command(*arguments)
        assert "\\x1b[31mred" in outcome.out + outcome.err
        assert "\x1b" not in outcome.out + outcome.err


def test_no_file_is_open_when_it_is_renamed(monkeypatch):
    def replace(temporary, target, **_):
        assert str(temporary) not in [file.path for file in psutil.Process().open_files()]
        temporary.replace(target)

    monkeypatch.setattr("nerclust.io.files.replace_atomically", replace)
    write_text("out", ["whole"])
    assert contents(".") == {"out": b"whole"}


def test_help_shows_the_common_flags_first_and_the_research_flags_apart(command):
    text = command("cluster", "--help").out
    places = [text.index(part) for part in ("--output", "--vectors", "Research:", "--beta")]
    assert places == sorted(places)
