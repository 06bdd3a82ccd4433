"""The files of a stored folder by their names, whether they are on disk or only in memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerclust.io.npz import Arrays

Files = Mapping[str, bytes]
NewFiles = dict[str, bytes]


@dataclass(frozen=True)
class FilesOnDisk(Files):
    """The files of a folder, which are read when they are asked for."""

    folder: Path
    names: Sequence[str]

    def __getitem__(self, name: str) -> bytes:
        if name not in self.names:
            raise KeyError(name)
        return (self.folder / name).read_bytes()

    def __contains__(self, name: object) -> bool:
        return name in self.names and Path(self.folder, str(name)).exists()

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def npy_bytes(array: NDArray[Any]) -> bytes:
    np.save(buffer := BytesIO(), array)
    return buffer.getvalue()


def read_npy(files: Files, name: str) -> NDArray[Any]:
    """The array of an .npy file. One on disk is mapped into memory, as it may be large."""
    if isinstance(files, FilesOnDisk):
        return np.asarray(np.load(files.folder / name, mmap_mode="c"))
    return np.asarray(np.load(BytesIO(files[name])))


def npz_bytes(arrays: Arrays) -> bytes:
    np.savez(buffer := BytesIO(), allow_pickle=False, **arrays)
    return buffer.getvalue()


def read_npz(content: bytes) -> Arrays:
    return dict(np.load(BytesIO(content)))


def read_rows(content: bytes) -> Iterator[list[str]]:
    """The cells of a tab-separated file that nerclust wrote."""
    return (line.split("\t") for line in content.decode().split("\n")[:-1])


def read_columns(content: bytes, width: int) -> list[list[str]]:
    """The same as `read_rows`, by column, which is several times faster."""
    cells = content.decode().replace("\n", "\t").split("\t")
    return [cells[column:-1:width] for column in range(width)]
