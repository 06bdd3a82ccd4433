"""Find an encoder's files, and make sure that they are the ones that were used before."""

import hashlib
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from nerclust.errors import DataError, import_extra
from nerclust.io.files import StrPath, digest, write_text

OVERRIDE = "NERCLUST_ENCODER"

_WEIGHTS = "model*.safetensors"
_WANTED = [_WEIGHTS, "model.safetensors.index.json", "config.json", "*token*.json"]
_WANTED += ["vocab.*", "merges.txt", "*.model"]
_DEPTH = 2 / 3  # Later layers turn to the task of guessing masked words.


class Source(NamedTuple):
    """What a stored folder records of its encoder.

    `model` is a name at Hugging Face with its `revision`, or else the name of a folder, whose
    place this machine remembers. Older runs have the folder's whole path.
    """

    model: str
    revision: str | None
    sha256: str  # of the weights
    layer: int
    dimensions: int

    @classmethod
    def of(cls, model: StrPath) -> "Source":
        name = str(Path(model).resolve()) if Path(model).is_dir() else os.fspath(model)
        folder = _folder(name, None)
        config = config_in(folder, name)
        revision, checksum = None if Path(name).is_dir() else folder.name, _checksum(folder, name)
        if revision is None:
            with suppress(DataError, OSError):  # Then only this folder's name can find it again.
                write_text(_note_of_place(checksum), [name])
            name = folder.name
        layer = max(round(_DEPTH * config.num_hidden_layers), 1)
        return cls(name, revision, checksum, layer, config.hidden_size)

    @classmethod
    def stored(cls, settings: dict[str, Any]) -> "Source":
        return cls._make(settings[field] for field in cls._fields)

    @property
    def name(self) -> str:
        return Path(self.model).name

    def size(self) -> int:
        """Of its weights, in bytes."""
        return sum(file.stat().st_size for file in self.folder().glob(_WEIGHTS))

    def folder(self) -> Path:
        moved = os.environ.get(OVERRIDE)
        name = moved or self._place()
        try:
            folder = _folder(name, None if moved else self.revision)
        except DataError as error:
            raise DataError(
                f"{error}. If it lies elsewhere, set {OVERRIDE} to its folder"
            ) from None
        if _checksum(folder, name) != self.sha256:
            raise DataError(
                f"{name}: its weights are not those of the {self.model} that was trained with; "
                f"set {OVERRIDE} to a folder that has those, or train again"
            )
        return folder

    def _place(self) -> str:
        if self.revision or Path(self.model).is_absolute():
            return self.model
        note = _note_of_place(self.sha256)
        return note.read_text("utf-8") if note.exists() else str(Path(self.model).resolve())


def _note_of_place(checksum: str) -> Path:
    """The file on this machine that says where the encoder with these weights lies."""
    from nerclust.datasets.registry import cached_path

    return cached_path("encoders", checksum)


def transformers() -> Any:
    import_extra("torch", "transformers", "an encoder")
    return import_extra("transformers", "transformers", "an encoder")


def config_in(folder: Path, name: str) -> Any:
    library = transformers()
    try:
        kind = json.loads((folder / "config.json").read_bytes())["model_type"]
        if kind not in library.CONFIG_MAPPING:
            raise DataError(
                f"{name}: transformers does not know its type {kind!r}, and a model's own code is "
                "never run; upgrade transformers, or choose another model"
            )
        config = library.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, KeyError, TypeError):
        raise DataError(f"{name}: has no config.json of a Hugging Face model") from None
    if config.is_encoder_decoder or not hasattr(config, "vocab_size"):
        raise DataError(f"{name}: is no text encoder; choose a model such as xlm-roberta-base")
    return config


def _folder(name: str, revision: str | None) -> Path:
    """Nobody is asked about a revision that has been downloaded."""
    transformers()
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_absolute() or Path(name).exists():
        raise DataError(f"{name}: is no folder of an encoder")
    hub = import_extra("huggingface_hub", "transformers", "an encoder")
    files = "config.json", "model.safetensors"
    found = [hub.try_to_load_from_cache(name, file, revision=revision) for file in files]
    if revision and all(isinstance(path, str) for path in found):
        return Path(found[0]).parent
    if not sys.stderr.isatty():
        hub.utils.disable_progress_bars()
    try:
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=_WANTED))
    except Exception as error:  # Its errors are those of whichever HTTP library it uses.
        raise DataError(
            f"{name}: is no folder, and Hugging Face did not give it ({type(error).__name__}); "
            "check the name and the network, or download the model and give its folder"
        ) from None


def _checksum(folder: Path, name: str) -> str:
    if not (files := sorted(folder.glob(_WEIGHTS))):
        raise DataError(
            f"{name}: has no model.safetensors; other weights can run code, and are never loaded"
        )
    digests = list(map(digest, files))
    return hashlib.sha256("".join(digests).encode()).hexdigest() if files[1:] else digests[0]
