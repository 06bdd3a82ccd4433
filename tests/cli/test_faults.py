"""Commands that meet damaged files, a full disk, a closed pipe or each other."""

import gzip
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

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
READERS = [
    ("t.de", "cluster t.de t.en --links links -k 2 -o out", oracles.clustered_words),
    ("links", "cluster t.de t.en --links links -k 2 -o out", oracles.counted_links),
    ("t.de-en", "align t.de-en --tokenize --threads 1 --tokens tokens", oracles.aligned_sides),
    ("t.xml", "cluster t.xml -k 2 -o out", oracles.clustered_segments),
    ("gold", "links score gold links --json", oracles.scored_links),
    ("links", "links symmetrize links links --method grow-diag-final", oracles.same_links),
    ("labelled", "train-ner labelled --dev labelled -o out", oracles.predicted_rows),
    ("labelled", "annotate table labelled", oracles.kept_lines),
    ("numbered", "check numbered --clusters table --json", oracles.counted_rows),
    ("records", "check records --json", oracles.counted_records),
    ("predicted", "evaluate predicted --json", oracles.counted_gold),
    ("table", "annotate table t.de --format moses", oracles.looked_up),
    ("paths", "annotate paths t.de --format moses", oracles.looked_up),
    ("names", "train-ner labelled --gazetteer names -o out", oracles.listed_names),
    ("t.de", "tag RUN t.de --format jsonl", oracles.tagged_lines),
    ("t.de", "tag RUN t.de --tokenize --format jsonl", oracles.tagged_text),
    ("labelled", "tag RUN labelled --format jsonl", oracles.tagged_rows),
    ("plan", "experiment plan -o study --dry-run", oracles.planned_steps),
    ("phrases", f"{MT_TRAIN} && {MT_EXPORT} && {MT_TRANSLATE}", oracles.phrase_pairs),
    ("reordering", f"{MT_TRAIN} && {MT_EXPORT} && {MT_TRANSLATE}", oracles.reordering_scores),
    ("arpa", f"{MT_TRAIN} && {MT_EXPORT} && {MT_TRANSLATE}", oracles.unigrams),
    ("marked", f"{MT_TRAIN} && {MT_TRANSLATE}", oracles.translated_lines),
]
PIECES = [*'\n\t\r\0\x85\xa0\ufeff\u0308"#-=,[{0²O', "99999999999", "B-", "|||", " ", "", "\udcff"]
edits = st.lists(
    st.tuples(st.integers(0, 120), st.integers(0, 12), st.sampled_from(PIECES)), max_size=4
)


@pytest.mark.parametrize(("name", "arguments", "oracle"), READERS)
@given(edits=edits)
def test_a_mangled_file_is_read_as_it_stands_or_refused(
    command, run, name, arguments, oracle, edits
):
    for other, text in FILES.items():
        write(other, text)
    text = FILES[name]
    for place, cut, piece in edits:
        at = place % (len(text) + 1)
        text = text[:at] + piece + text[at + cut :]
    write(name, text.encode(errors="surrogateescape"))
    for words in arguments.replace("RUN", str(run.path)).split("&&"):
        if (outcome := command(*words.split())).code:
            assert edits
            assert "error: " in outcome.err
            return
    oracle(text.removeprefix("\ufeff"), outcome.out)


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


def test_a_full_disk_leaves_the_earlier_output(run, sample):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    shutil.copytree(run, "out")
    arguments = *NERCLUST, "train-ner", sample / "test.conll", "-o", "out"
    outcome = subprocess.run(arguments, preexec_fn=limit, capture_output=True, text=True)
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
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    arguments = *NERCLUST, *words.replace("CLUSTERS", str(clusters.path)).split()
    options = {"env": os.environ | {"PYTHONUNBUFFERED": "1"}, "stderr": subprocess.PIPE}
    with Path("out").open("wb") as out:
        outcome = subprocess.run(arguments, preexec_fn=limit, stdout=out, **options)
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
