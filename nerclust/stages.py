"""Finished stages of a long job on disk, so that a later run can skip them."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerclust.arrays import Bytes
from nerclust.drafts import locked
from nerclust.errors import DataError, NerclustError, log
from nerclust.files import StrPath, check_writable, new_file
from nerclust.version import VERSION

Arrays = dict[str, NDArray[Any]]

reuse_log = log.getChild("stages")


class Stages:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str, inputs: object, compute: Callable[[], Arrays]) -> Arrays:
        """The result of `compute`, which must depend only on `inputs`, a JSON value."""
        key = hashlib.sha256(json.dumps([VERSION, inputs]).encode()).hexdigest()
        path = self._folder / f"{name}.{key[:20]}.npz"
        if path.exists():
            if arrays := load_arrays(path):
                reuse_log.info(f"reusing {name} from {self._folder}")
                return arrays
            log.warning(f"{path} is damaged, and is made again")
        arrays = compute()
        save_arrays(path, arrays)
        return arrays


@contextmanager
def open_stages(cache: StrPath | None, output: StrPath) -> Iterator[Stages]:
    """Without a `cache`, stages lie beside the output, and stay only if the job is cut off."""
    if cache is not None:
        check_writable(Path(cache) / "stage")
        yield Stages(Path(cache))
        return
    target = Path(output).resolve()
    folder = target.with_name(f".{target.name}.stages")
    resuming = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder, wait=False))
        except BlockingIOError:
            raise DataError(
                f"{output}: another command is making it; wait, or choose another"
            ) from None
        try:
            yield Stages(folder)
        except NerclustError:
            if not resuming:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        shutil.rmtree(folder, ignore_errors=True)


def save_arrays(path: StrPath, arrays: Arrays) -> None:
    with new_file(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_arrays(path: StrPath) -> Arrays | None:
    """None if the archive is damaged, which its checksums show."""
    try:
        with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as archive:
            return dict(archive)
    except Exception:  # zipfile and numpy have many error types for a damaged file.
        return None


def pack_words(words: list[str]) -> Bytes:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def unpack_words(packed: Bytes) -> list[str]:
    return packed.tobytes().decode().split("\n")
