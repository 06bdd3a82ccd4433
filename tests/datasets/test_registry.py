"""Downloads, from a server on loopback."""

import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import nerclust
from nerclust.datasets.registry import parts_of, registry
from tests.helpers import write

LABELLED = b"Ulm\tB-LOC\nruft\tO\n"
MEMBERS = {
    "x/odd-name.tsv": LABELLED,
    "T.de": b"der Hund\ndie Katze\n",
    "T.en": b"the dog\nthe cat\n",
}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()


class Quiet(SimpleHTTPRequestHandler):
    """Each request first meets the next of `faults`."""

    faults = None

    def do_GET(self):
        fault = self.faults.pop(0) if self.faults else None
        if fault == "busy":
            self.send_error(503)
        elif fault == "cut":
            self.send_response(200)
            self.send_header("Content-Length", "999")
            self.end_headers()
            self.wfile.write(b"PK")
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    archive = write("toy.zip", zipped(MEMBERS)).read_bytes()
    entries = (
        f"""
        [{name}]
        title = "A toy"
        credit = "The tests"
        licence = "MIT"
        [[{name}.archives]]
        url = "http://127.0.0.1:{server.server_port}/toy.zip"
        {checksum}
        parts.train.sha256 = "{hashlib.sha256(LABELLED).hexdigest()}"
        parts."de-en.de".member = "T.de"
        parts."de-en.en".member = "T.en"
        """
        for name, checksum in [
            ("toy", ""),
            ("sure", f'hash = "sha1:{hashlib.sha1(archive).hexdigest()}"'),
        ]
    )
    others = f"""
        [vectors]
        title = "Vectors"
        credit = "The tests"
        licence = "MIT"
        language_url = "http://127.0.0.1:{server.server_port}/cc.{{}}.vec.gz"
        [tarred]
        title = "A tar archive"
        credit = "The tests"
        licence = "MIT"
        [[tarred.archives]]
        url = "http://127.0.0.1:{server.server_port}/toy.tar.gz"
        parts.train.member = "train.tsv"
        """
    monkeypatch.setenv("NERCLUST_REGISTRY", str(write("registry.toml", "".join(entries) + others)))
    monkeypatch.setattr(Quiet, "faults", [])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def cached():
    return sorted(path.name for path in Path("corpus-cache").rglob("*") if path.is_file())


def test_names_work_as_paths_and_are_fetched_once(command):
    assert nerclust.read_labelled("sure:train")[0].tags == ["B-LOC", "O"]
    Path("toy.zip").unlink()
    assert nerclust.cluster("sure:en-de", "out", k=2).languages == ["en", "de"]
    assert command("align", "sure:de-en.de", "sure:de-en.en").out == "0-0 1-1\n" * 2
    assert "train* de-en.de* de-en.en*" in command("corpora", "list").out


@pytest.mark.parametrize(
    ("name", "served", "message"),
    [
        ("sure", zipped(MEMBERS)[:-30], "the checksum is wrong"),
        ("toy", zipped(MEMBERS)[:-30], "damaged or cut short"),
        ("toy", zipped(MEMBERS).replace(b"the cat", b"the rat"), "damaged or cut short"),
        ("toy", b"<html>Please log in</html>", "sent a web page"),
        ("toy", zipped(MEMBERS | {"x/odd-name.tsv": b"other"}), "does not hold train"),
    ],
    ids=["cut, with a checksum", "cut", "corrupt", "a web page", "other content"],
)
def test_a_bad_download_is_refused_and_not_cached(command, name, served, message):
    write("toy.zip", served)
    outcome = command("corpora", "fetch", name)
    assert (outcome.code, cached()) == (1, [])
    assert message in outcome.err


def test_names_in_an_archive_never_become_paths(command):
    write("toy.zip", zipped(MEMBERS | {"../../escaped": b"!"}))
    assert command("corpora", "fetch", "toy").code == 0
    assert cached() == ["de-en.de", "de-en.en", "train"]
    assert not list(Path().rglob("escaped"))


def test_without_a_network_the_error_says_where_to_put_the_file(command, server):
    server.shutdown()
    server.server_close()
    by_hand = Path(command("corpora", "fetch", "sure").err.rpartition("save it as ")[2].strip())
    by_hand.parent.mkdir(parents=True)
    Path("toy.zip").rename(by_hand)
    assert Path(command("corpora", "fetch", "sure:train").out.strip()).read_bytes() == LABELLED


def test_unknown_names_list_the_known_ones(command):
    assert "germeval2014" in command("corpora", "fetch", "conll2003").err
    assert "it has train, de-en.de" in command("corpora", "fetch", "toy:dev").err


def test_the_registry_has_the_papers_five_pairs():
    for language in "en", "fr", "ar", "tr", "ko":
        assert [part[-2:] for part in parts_of(f"ted2020:de-{language}")] == ["de", language]
    assert registry()["germeval2014"].parts == ["train", "dev", "test"]


def test_a_download_is_tried_again_and_its_last_error_names_address_and_cause(
    command, server, monkeypatch
):
    monkeypatch.setattr("time.sleep", lambda _: None)  # the pauses between tries
    Quiet.faults += ["busy"] * 3 + ["cut", "busy"]
    error = command("corpora", "fetch", "sure").err
    assert f"127.0.0.1:{server.server_port}/toy.zip: the download failed (503" in error
    assert command("corpora", "fetch", "sure").code == 0


def test_tar_archives_and_plain_files_for_any_language_are_fetched(command):
    with tarfile.open("toy.tar.gz", "w:gz") as archive:
        archive.add(write("train.tsv", LABELLED), "x/train.tsv")
    whole = Path("toy.tar.gz").read_bytes()
    write("toy.tar.gz", whole[:-40])
    assert "damaged or cut short" in command("corpora", "fetch", "tarred").err
    write("toy.tar.gz", whole)
    assert nerclust.read_labelled("tarred:train")[0].tokens == ["Ulm", "ruft"]
    write("cc.nl.vec.gz", gzip.compress(b"a 1 0\nb 0 1\nc 1 1\n"))
    assert nerclust.cluster([], "out", vectors="vectors:nl", k=2).languages == ["nl"]
