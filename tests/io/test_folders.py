import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from nerclust import DataError
from nerclust.io.atomic import locked
from nerclust.io.files import write_text
from nerclust.io.folders import FolderFormat
from tests.helpers import contents, write

THINGS = FolderFormat("things", 1)


def make(content, kind=THINGS, name="a"):
    with kind.create("out", {}) as folder:
        write(folder / name, content)


def test_a_failure_leaves_the_earlier_folder_and_no_temporary_file():
    make("old")
    before = contents("out")
    with pytest.raises(UnicodeEncodeError):
        make("\ud800")
    assert contents("out") == before
    assert list(Path().iterdir()) == [Path("out")]


def test_a_failure_leaves_the_earlier_file_and_no_temporary_file():
    write_text("out.gz", ["old"])
    with pytest.raises(ZeroDivisionError):
        write_text("out.gz", (str(1 / n) for n in (1, 0)))
    assert gzip.decompress(Path("out.gz").read_bytes()) == b"old"
    assert list(Path().iterdir()) == [Path("out.gz")]


def test_replacing_drops_our_old_files_and_keeps_the_users():
    make("old")
    write("out/notes.txt", "mine")
    make("new", name="b")
    assert set(contents("out")) == {"b", "meta.json", "notes.txt"}


def test_replacing_also_works_where_folders_cannot_be_exchanged(monkeypatch):
    monkeypatch.setattr("nerclust.io.atomic._exchange", lambda *_: False)
    make("old")
    make("new")
    assert contents("out", "a") == {"a": b"new"}
    assert list(Path().iterdir()) == [Path("out")]


def test_two_writers_never_mix_their_files():
    with THINGS.create("out", {}) as folder:
        write(folder / "slow", "")
        make("quick")
    assert set(contents("out")) == {"slow", "meta.json"}


def test_a_killed_writer_leaves_the_earlier_folder_and_the_next_clears_its_temporary_file():
    make("old")
    script = """import os; from nerclust.io.folders import FolderFormat
with FolderFormat("things", 1).create("out", {}): os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert (len(list(Path().iterdir())), contents("out", "a")) == (2, {"a": b"old"})
    make("new")
    assert list(Path().iterdir()) == [Path("out")]


def test_replacing_keeps_permissions():
    make("old")
    Path("out").chmod(0o700)
    write("file", "old").chmod(0o600)
    make("new")
    write_text("file", ["new"])
    assert [Path(name).stat().st_mode & 0o777 for name in ("out", "file")] == [0o700, 0o600]


def test_other_folders_are_never_overwritten():
    make("theirs", FolderFormat("others", 1))
    with pytest.raises(DataError, match="left as it is"):
        make("ours")
    Path("out/meta.json").unlink()
    with pytest.raises(DataError, match="left as it is"):
        make("ours")
    assert contents("out") == {"a": b"theirs"}


def test_an_output_under_a_file_is_refused():
    with pytest.raises(DataError, match="cannot be written"):
        THINGS.check_output(write("file", "") / "out")


def test_damage_and_newer_versions_are_refused():
    make("whole")
    assert THINGS.open("out")["format_version"] == 1
    write("out/a", "whol")
    with pytest.raises(DataError, match="damaged"):
        THINGS.open("out")
    meta = json.loads(Path("out/meta.json").read_bytes())
    write("out/meta.json", json.dumps(meta | {"files": {}}))
    with pytest.raises(DataError, match=r"meta\.json: is damaged or edited"):
        THINGS.open("out")
    write("out/meta.json", json.dumps(meta | {"format_version": 2}))
    with pytest.raises(DataError, match="upgrade nerclust"):
        THINGS.open("out")


def test_a_writer_that_has_not_yet_taken_its_lock_is_not_cleared_away(monkeypatch):
    def late(path, wait=True):
        if wait:
            monkeypatch.undo()
            write_text(path.with_name("out"), ["quick"])
        return locked(path, wait)

    target = Path("out").resolve()
    monkeypatch.setattr("nerclust.io.atomic.locked", late)
    write_text(target, ["slow"])
    assert contents(target.parent) == {"out": b"slow"}
