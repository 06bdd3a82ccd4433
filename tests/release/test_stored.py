"""Folders of each released format version, made from the bundled sample. Never remake them."""

import shutil
from pathlib import Path

import pytest

VERSIONS = sorted((Path(__file__).parent / "stored").iterdir())
COMMANDS = {
    "paths": "export clusters --format brown -k 8",
    "factors": "annotate clusters text.de --format moses",
    "tags": "tag run text.de --format jsonl",
    "links": "align text.de text.en --load aligner",
    "translations": "mt translate translator text.de",
}


@pytest.fixture(autouse=True, params=VERSIONS, ids=lambda folder: folder.name)
def _stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_stored_folder_gives_what_it_gave_when_it_was_made(command, name):
    outcome = command(*COMMANDS[name].split())
    assert (outcome.code, outcome.out) == (0, Path("expected", name).read_text("utf-8"))


def test_links_between_classes_and_predictions_still_load(command):
    assert command("inspect", "clusters", "--html", "page.html").code == 0
    assert "does not differ" in command("compare", "run", "run").out
