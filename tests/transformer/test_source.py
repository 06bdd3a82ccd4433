"""An encoder is found again, and only if it is the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from nerclust import DataError
from nerclust.clustering.vectors import huggingface
from nerclust.transformer.source import Source
from nerclust.transformer.transformer import Resources, open_transformer
from tests.transformer.models import WORDS, save_byte_level_tokenizer, save_model, states_of

hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("torch")

REVISION = "a" * 40


def swap_pieces(tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    vocabulary["^"], vocabulary["~"] = vocabulary["~"], vocabulary["^"]


@pytest.mark.parametrize(
    "change",
    [
        swap_pieces,
        lambda tokenizer: tokenizer["model"]["merges"].pop(),
        lambda tokenizer: tokenizer.update(normalizer={"type": "Lowercase"}),
        lambda tokenizer: tokenizer.update(normalizer={"type": "NFKD"}),
        lambda tokenizer: tokenizer.update(post_processor=None),
    ],
)
def test_a_changed_tokeniser_is_refused_but_not_one_that_is_written_anew(change):
    source, file = Source.of(save_model("model", "bert")), Path("model/tokenizer.json")
    tokenizer = json.loads(file.read_bytes())
    file.write_text(json.dumps(tokenizer, sort_keys=True))
    assert source.find().folder.name == "model"
    change(tokenizer)
    file.write_text(json.dumps(tokenizer))
    with pytest.raises(DataError, match="does not cut words as it did"):
        source.find()


def test_each_folder_with_the_same_weights_is_remembered(model):
    for name in "cased", "lower", "gone":
        shutil.copytree(model, f"models/{name}")
    Path("models/lower/tokenizer_config.json").write_text('{"do_lower_case": true}')
    cased, lower, _ = (Source.of(f"models/{name}") for name in ("cased", "lower", "gone"))
    shutil.rmtree("models/gone")
    assert [cased.find().folder.name, lower.find().folder.name] == ["cased", "lower"]


def test_another_machine_looks_in_the_current_folder_or_where_it_is_told(model, monkeypatch):
    source = Source.of(model)
    monkeypatch.setenv("NERCLUST_DATA", "another-machine")
    with pytest.raises(DataError, match=r"not found on this machine.*NERCLUST_ENCODER"):
        source.find()
    shutil.copytree(model, model.name)
    assert source.find().folder == Path(model.name).absolute()
    monkeypatch.setenv("NERCLUST_ENCODER", str(model))
    assert source.find().folder == model


def test_a_process_that_can_write_no_note_finds_its_encoder(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("NERCLUST_DATA", "file")
    assert Source.of(save_model("models/own", "bert")).find().folder.name == "own"


def test_writing_over_the_weights_changes_no_open_encoder(model):
    shutil.copytree(model, "model")
    transformer = open_transformer("model", Resources())
    (before,) = states_of(transformer, [WORDS])
    with (weights := Path("model/model.safetensors")).open("r+b") as file:
        file.write(bytes(weights.stat().st_size))
    assert np.array_equal(states_of(transformer, [WORDS])[0], before)


@pytest.fixture
def snapshot(model, monkeypatch):
    """The folder of `org/tiny` in a cache of Hugging Face's, which is offline."""
    repository = Path("hub/models--org--tiny").resolve()
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text(REVISION)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    return shutil.copytree(model, repository / "snapshots" / REVISION)


@pytest.mark.parametrize("absent", ["vocab.txt", "model.safetensors", "config.json"])
@pytest.mark.parametrize("is_pinned", [True, False])
def test_a_partial_download_is_completed_once(snapshot, model, absent, is_pinned, monkeypatch):
    source, asked = Source.of("org/tiny"), []
    source = source if is_pinned else source._replace(tokenizer=None)
    (snapshot / absent).unlink()
    for offline in source.find, lambda: Source.of("org/tiny"):
        with pytest.raises(DataError, match=r"org/tiny: .*network"):
            offline()

    def download(name, revision, allow_patterns):
        asked.append((name, revision))
        return shutil.copytree(model, snapshot, dirs_exist_ok=True)

    monkeypatch.setattr(hub, "snapshot_download", download)
    assert source.find().folder == source.find().folder == snapshot
    assert asked == [("org/tiny", REVISION)]


def test_vectors_blame_the_network_for_weights_that_the_cache_lacks(snapshot):
    save_byte_level_tokenizer(snapshot)
    (snapshot / "model.safetensors").unlink()
    with pytest.raises(DataError, match=r"did not give its model\.safetensors.*network"):
        huggingface.read("org/tiny")
