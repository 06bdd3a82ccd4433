"""Find what `--vectors [LANG=]SOURCE` names: a file, a spaCy model or a Hugging Face model."""

import re
from collections.abc import Iterator
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from nerclust.clustering.vectors import huggingface, spacy_model
from nerclust.clustering.vectors.files import Rows, read_vector_file
from nerclust.datasets.names import is_name, locate
from nerclust.errors import DataError, UsageError
from nerclust.io.files import StrPath, digest, is_stream
from nerclust.text.sources import parse_source, split_prefix

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_SPACY_NAME = re.compile(r"[a-z]{2,3}_(core|ent|dep)_\w+")
_FILE_SUFFIXES = {".vec", ".txt", ".bin", ".gz", ".bz2", ".xz", ".zst", ".zip", ".w2v", ".emb"}


class VectorSource(NamedTuple):
    """With a `tokenizer`, row `n` is that of its piece `n`, and has a word only if it is one."""

    name: str
    language: str | None
    sha256: str
    blocks: Iterator[Rows]
    tokenizer: str = ""


def open_source(argument: StrPath, encoding: str) -> VectorSource:
    name, given = split_prefix(argument).path, split_prefix(argument).languages
    if len(given) > 1 or is_stream(name):
        raise UsageError(
            f"--vectors takes [LANG=]SOURCE, with one language and no pipe, not {argument}"
        )
    source = _open(name, encoding)
    return source._replace(language=given[0]) if given else source


def _open(name: str, encoding: str) -> VectorSource:
    path = Path(locate(name))
    if path.is_file():
        suffixes = parse_source(name.replace(":", ".") if is_name(name) else name).languages
        language = suffixes[0] if len(suffixes) == 1 else None
        return VectorSource(name, language, digest(path), read_vector_file(path, name, encoding))
    if folder := spacy_model.find(path if path.is_dir() else installed_model(name)):
        return VectorSource(name, *spacy_model.read(folder, name))
    if _SPACY_NAME.fullmatch(name) and not path.is_dir():
        raise DataError(f"{name}: this spaCy model is not installed; run `spacy download {name}`")
    like_a_path = path.suffix in _FILE_SUFFIXES or ("/" in name and path.parent.is_dir())
    if not path.is_dir() and (like_a_path or not _HUB_NAME.fullmatch(name)):
        raise DataError(f"{name}: No such file or directory")
    return VectorSource(name, None, *huggingface.read(name))


def installed_model(name: str) -> Path | None:
    package = find_spec(name) if name in entry_points(group="spacy_models").names else None
    return Path(package.origin).parent if package and package.origin else None
