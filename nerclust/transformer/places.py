"""Where a model's files lie: in Hugging Face's cache, or in a folder that this machine has seen."""

import hashlib
import json
import os
import re
import sys
from collections import defaultdict
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from nerclust.errors import DataError, import_extra
from nerclust.io.files import write_text
from nerclust.transformer.loading import INDEX, WEIGHTS, transformers

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_WANTED = [WEIGHTS, INDEX, "config.json", "*token*.json"]
_WANTED += ["vocab.*", "merges.txt", "bpe.codes", "*.model"]

# The folders of which no note could be written, so that this process at least finds them again.
_unnoted = defaultdict[str, set[Path]](set)


def folder_of(model: str, revision: str | None = None) -> Path:
    """The folder that `model` is, or else that of its download. A path starts no download."""
    if Path(model).is_dir():
        return Path(model)
    if not _HUB_NAME.fullmatch(model) or _is_like_a_path(Path(model)):
        raise DataError(f"{model}: is no folder of a model; check the path")
    return download(model, revision)


def _is_like_a_path(path: Path) -> bool:
    """Whether it lies in a folder that is here, or would be here but for a slip."""
    if len(path.parts) == 1:
        return path.exists()
    owners = [found.parent.name for found in Path().glob(f"*/{path.name}")]
    return path.parent.is_dir() or bool(get_close_matches(path.parent.name, owners))


def download(name: str, revision: str | None) -> Path:
    """Fetch the files that the cache lacks. Without a network, it may still lack some."""
    hub = _hub()
    if not sys.stderr.isatty():
        hub.utils.disable_progress_bars()
    try:
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=_WANTED))
    except Exception as error:  # Its errors are those of whichever HTTP library it uses.
        raise DataError(
            f"{name}: is no folder, and Hugging Face did not give it ({type(error).__name__}); "
            "check the name and the network, or download the model and give its folder"
        ) from None


def cached(name: str, revision: str, file: str) -> Path | None:
    """The folder of this revision, if the cache has this file of it. Nobody is asked."""
    path = _hub().try_to_load_from_cache(name, file, revision=revision)
    return Path(path).parent if isinstance(path, str) else None


def remember(checksum: str, folder: Path) -> None:
    """Note on this machine that the weights with this checksum lie in this folder."""
    place = os.fsencode(folder)
    try:
        write_text(_notes(checksum) / hashlib.sha256(place).hexdigest(), [json.dumps(str(folder))])
    except (DataError, OSError):
        _unnoted[checksum].add(folder)


def remembered(checksum: str) -> list[Path]:
    """The folders where these weights were seen. They may have changed since."""
    folders = {*_unnoted[checksum]}
    for note in _notes(checksum).glob("*"):
        with suppress(OSError, ValueError, TypeError):
            folders.add(Path(json.loads(note.read_bytes())))
    return sorted(folders)


def _notes(checksum: str) -> Path:
    from nerclust.datasets.registry import cached_path

    return cached_path("encoder-folders", checksum)


def _hub() -> Any:
    transformers()
    return import_extra("huggingface_hub", "transformers", "a Hugging Face model")
