"""The files of a stored folder by their names, whether they are on disk or only in memory."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerclust.errors import DataError
from nerclust.io.npz import Arrays

Files = Mapping[str, bytes]
NewFiles = dict[str, bytes]


@dataclass(frozen=True)
class FilesOnDisk(Files):
    """The files of a folder, which are read when they are asked for, and must not have changed."""

    folder: Path
    checksums: Mapping[str, str]

    def __getitem__(self, name: str) -> bytes:
        checksum, file = self.checksums[name], self.folder / name
        if (
            not file.is_file()
            or hashlib.sha256(content := file.read_bytes()).hexdigest() != checksum
        ):
            raise DataError(f"{file}: is missing, damaged or edited; copy or make it again")
        return content

    def __contains__(self, name: object) -> bool:
        return name in self.checksums

    def __iter__(self) -> Iterator[str]:
        return iter(self.checksums)

    def __len__(self) -> int:
        return len(self.checksums)


def npy_bytes(array: NDArray[Any]) -> bytes:
    np.save(buffer := BytesIO(), array)
    return buffer.getvalue()


def read_npy(files: Files, name: str) -> NDArray[Any]:
    """The array of an .npy file. It may be large, so it is mapped from the disk or from memory."""
    if isinstance(files, FilesOnDisk):
        return np.asarray(np.load(files.folder / name, mmap_mode="r"))
    np.lib.format.read_magic(file := BytesIO(files[name]))
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
    array = np.frombuffer(files[name], dtype, offset=file.tell())
    return array.reshape(shape, order="F" if is_fortran else "C")


def npz_bytes(arrays: Arrays) -> bytes:
    np.savez(buffer := BytesIO(), allow_pickle=False, **arrays)
    return buffer.getvalue()


def read_npz(content: bytes) -> Arrays:
    return dict(np.load(BytesIO(content)))


def read_rows(content: bytes) -> Iterator[list[str]]:
    """The cells of a tab-separated file that nerclust wrote."""
    return (line.split("\t") for line in content.decode().split("\n")[:-1])


def read_columns(content: bytes, width: int) -> list[list[str]]:
    """The columns of such a file, which are several times quicker to get than its rows."""
    cells = content.decode().replace("\n", "\t").split("\t")
    return [cells[column:-1:width] for column in range(width)]
