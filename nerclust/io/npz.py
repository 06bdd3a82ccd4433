"""Arrays on disk, in NumPy's archive format and never pickled."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerclust.io.files import StrPath, new_file

Arrays = dict[str, NDArray[Any]]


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


def pack_words(words: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n")
