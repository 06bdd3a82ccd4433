"""A translation model, and its folder."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from shutil import copyfile
from typing import Any, NamedTuple

import numpy as np

from nerclust.io.files import StrPath
from nerclust.io.folders import FolderFormat
from nerclust.io.npz import Arrays, pack_words, save_arrays, unpack_words
from nerclust.translation.language_model import LanguageModel, Ngrams
from nerclust.translation.phrases import PhraseTable
from nerclust.translation.trie import Trie

TRANSLATORS = FolderFormat("translators", 1)

_TABLE, _RECASER = "phrases.npz", "recaser.npz"


class Reader(NamedTuple):
    """A target language model: over words, or over word classes if `cluster_of` is given."""

    model: LanguageModel
    cluster_of: dict[str, str] | None


@dataclass(frozen=True)
class Settings:
    source_language: str
    target_language: str
    distortion_limit: int | None
    weights: dict[str, float]  # in the order of the features
    share: float  # the second model's interpolation weight, in a phrase table that mixes two


@dataclass(frozen=True)
class TranslationModel:
    settings: Settings
    table: PhraseTable
    readers: list[Reader]
    recaser: LanguageModel


def save_model(path: StrPath, model: TranslationModel, meta: dict[str, Any]) -> None:
    header = {"settings": asdict(model.settings), "language_models": len(model.readers)}
    with TRANSLATORS.create(path, header | meta) as folder:
        save_arrays(folder / _TABLE, _flat(model.table))
        save_arrays(folder / _RECASER, _flat(model.recaser))
        for number, (language_model, cluster_of) in enumerate(model.readers, 1):
            arrays = _flat(language_model)
            if cluster_of:
                arrays["members"] = pack_words(list(cluster_of))
                arrays["clusters"] = pack_words(list(cluster_of.values()))
            save_arrays(folder / f"lm.{number}.npz", arrays)


def save_settings(path: StrPath, settings: Settings, tuning: dict[str, Any]) -> None:
    """Store tuned settings, by replacing the whole model folder atomically."""
    meta = TRANSLATORS.open(path)
    with TRANSLATORS.create(path, meta | {"settings": asdict(settings), "tuning": tuning}) as new:
        for name in meta["files"]:
            copyfile(Path(path) / name, new / name)


def load_model(path: StrPath, distortion_limit: int | None = None) -> TranslationModel:
    """Load a model folder. A `distortion_limit` overrides the stored one."""
    meta, folder = TRANSLATORS.open(path), Path(path)
    settings, arrays = Settings(**meta["settings"]), _load(folder / _TABLE)
    if distortion_limit is not None:
        settings = replace(settings, distortion_limit=distortion_limit)
    table = PhraseTable(
        unpack_words(arrays["source_words"]),
        unpack_words(arrays["target_words"]),
        _trie(arrays, "source"),
        _trie(arrays, "target"),
        *(arrays[name] for name in PhraseTable._fields[4:]),
    )
    readers = [_reader(folder / f"lm.{n + 1}.npz") for n in range(meta["language_models"])]
    return TranslationModel(settings, table, readers, _reader(folder / _RECASER).model)


def _flat(parts: Any, prefix: str = "") -> Arrays:
    """Flatten nested named tuples of arrays and word lists into arrays with dotted names."""
    arrays: Arrays = {}
    for name, part in parts._asdict().items():
        if isinstance(part, tuple):
            arrays |= _flat(part, f"{prefix}{name}.")
        else:
            arrays[prefix + name] = pack_words(part) if isinstance(part, list) else part
    return arrays


def _load(path: Path) -> Arrays:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def _trie(arrays: Arrays, name: str) -> Trie:
    return Trie(*(arrays[f"{name}.{field}"] for field in Trie._fields))


def _reader(path: Path) -> Reader:
    arrays, cluster_of = _load(path), None
    values = (arrays[f"ngrams.{name}"] for name in Ngrams._fields[1:])
    ngrams = Ngrams(_trie(arrays, "ngrams.trie"), *values)
    if "members" in arrays:
        columns = unpack_words(arrays["members"]), unpack_words(arrays["clusters"])
        cluster_of = dict(zip(*columns, strict=True))
    return Reader(LanguageModel(unpack_words(arrays["words"]), ngrams), cluster_of)
