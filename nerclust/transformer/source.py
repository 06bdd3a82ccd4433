"""Record which encoder was used, and find the same one again."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from nerclust.errors import DataError
from nerclust.io.files import StrPath, digest
from nerclust.transformer import places
from nerclust.transformer.loading import (
    TOKENIZER_SETTINGS,
    explained,
    load_config,
    refuse_own_code,
    transformers,
    weight_files,
)
from nerclust.transformer.pieces import Cutter

OVERRIDE = "NERCLUST_ENCODER"

_USUAL_FILES = "config.json", "model.safetensors", "tokenizer.json", TOKENIZER_SETTINGS
_DEPTH = 2 / 3  # Later layers turn to the task of guessing masked words.


class Source(NamedTuple):
    """What a stored folder records of its encoder.

    `model` is a name at Hugging Face with its `revision`, or else the name of a folder, whose
    place this machine remembers. Older runs have the folder's whole path, and no `tokenizer`.
    """

    model: str
    revision: str | None
    sha256: str  # of the weights
    layer: int
    dimensions: int
    tokenizer: str | None = None  # the checksum of its `Cutter`

    @classmethod
    def of(cls, model: StrPath) -> "Source":
        return open_encoder(model).source

    @classmethod
    def stored(cls, settings: dict[str, Any]) -> "Source":
        return cls(**{field: settings[field] for field in cls._fields if field in settings})

    def settings(self) -> dict[str, Any]:
        """What a new folder stores. That is never a path, not even an older run's."""
        if self.revision or self.model == self.name:
            return self._asdict()
        places.remember(self.sha256, Path(self.model))
        return self._replace(model=self.name)._asdict()

    @property
    def name(self) -> str:
        return PureWindowsPath(self.model).name  # It knows the separators of all systems.

    def size(self) -> int:
        """Of its weights, in bytes."""
        return sum(file.stat().st_size for file in weight_files(self.find().folder, self.model))

    def find(self) -> "Encoder":
        """The encoder with these weights and this tokeniser, or else an error."""
        transformers()
        if moved := os.environ.get(OVERRIDE):
            return self._checked(places.folder_of(moved), moved)
        try:
            return self._at_hub(self.revision) if self.revision else self._on_this_machine()
        except DataError as error:
            raise DataError(
                f"{error}. If the encoder lies elsewhere, set {OVERRIDE} to its folder"
            ) from None

    def _at_hub(self, revision: str) -> "Encoder":
        """Nobody is asked if the cache has all that is needed."""
        # Without a pin, nothing would show that the tokeniser's settings are missing.
        needed = "config.json" if self.tokenizer else TOKENIZER_SETTINGS
        for folder in Path(self.model), places.cached(self.model, revision, needed):
            if folder and folder.is_dir():
                with suppress(DataError):
                    return self._checked(folder, self.model)
        folder = places.download(self.model, revision)
        with _perhaps_partial(folder):
            return self._checked(folder, self.model)

    def _on_this_machine(self) -> "Encoder":
        folders = dict.fromkeys([Path(self.model).absolute(), *places.remembered(self.sha256)])
        refusals = []
        for folder in filter(os.path.isdir, folders):
            try:
                return self._checked(folder, str(folder))
            except DataError as error:
                refusals.append(error)
        if refusals:
            raise refusals[-1]
        raise DataError(f"{self.model}: this encoder's folder was not found on this machine")

    def _checked(self, folder: Path, name: str) -> "Encoder":
        if weights_checksum(folder, name) != self.sha256:
            raise DataError(
                f"{name}: its weights are not those of the {self.name} that was trained with; "
                "put those back, or train again"
            )
        if not self.tokenizer:
            return Encoder(self, folder, Cutter.unpinned(folder, name))
        cutter = Cutter.load(folder, name)
        if cutter.checksum != self.tokenizer:
            raise DataError(
                f"{name}: its tokeniser does not cut words as it did in training; put back its "
                "files and the version of transformers, or train again"
            )
        return Encoder(self, folder, cutter)


class Encoder(NamedTuple):
    """A model whose files are at hand, and are those of its `source`."""

    source: Source
    folder: Path
    cutter: Cutter


def open_encoder(model: StrPath) -> Encoder:
    """The encoder in this folder, or of this name at Hugging Face."""
    transformers()
    name = os.fspath(model)
    folder = places.folder_of(name)
    if not Path(name).is_dir():
        with _perhaps_partial(folder):
            return _described(folder, name, folder.name)
    source, folder, cutter = _described(folder.resolve(), name, None)
    places.remember(source.sha256, folder)
    return Encoder(source._replace(model=folder.name), folder, cutter)


def _described(folder: Path, name: str, revision: str | None) -> Encoder:
    config, remedy = load_config(folder, name), "choose a model such as xlm-roberta-base"
    refuse_own_code(config, name)
    if config.is_encoder_decoder:
        raise DataError(f"{name}: is no text encoder, but an encoder with a decoder; {remedy}")
    if not getattr(config, "vocab_size", None):
        raise DataError(
            f"{name}: is no text encoder with a vocabulary, but a {config.model_type}; {remedy}"
        )
    with explained(name, "is no text encoder with layers of one size"):
        layer, dimensions = max(round(_DEPTH * config.num_hidden_layers), 1), config.hidden_size
    weights, cutter = weights_checksum(folder, name), Cutter.load(folder, name)
    source = Source(name, revision, weights, layer, dimensions, cutter.checksum)
    return Encoder(source, folder, cutter)


@contextmanager
def _perhaps_partial(folder: Path) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        if all((folder / file).exists() for file in _USUAL_FILES):
            raise
        raise DataError(
            f"{error}. If only part of it is in Hugging Face's cache, try again with a network"
        ) from None


def weights_checksum(folder: Path, name: str) -> str:
    digests = list(map(digest, weight_files(folder, name)))
    return hashlib.sha256("".join(digests).encode()).hexdigest() if digests[1:] else digests[0]
