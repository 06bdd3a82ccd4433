"""Find the files in a folder or a zip archive."""

import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from nerclust.errors import DataError
from nerclust.formats.in_memory import InMemory, Input
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.io.files import StrPath, is_path

MAX_UNPACKED = 4_000_000_000  # bytes in one zip archive


def is_collection(path: Input) -> bool:
    return is_path(path) and (Path(path).is_dir() or Path(path).suffix.lower() == ".zip")


def input_files(path: Input, options: ReadOptions) -> Iterator[InputFile]:
    """A file, or those in a folder or a zip archive in the order of their names, less hidden ones.

    A file from an archive must be read before the next one is asked for.
    """
    if isinstance(path, InMemory) or not is_collection(path):
        yield InputFile(path, options)
    elif Path(path).is_dir():
        yield from _in_folder(Path(path), os.fspath(path), options)
    else:
        with tempfile.TemporaryDirectory(prefix="nerclust-") as folder:
            _unpack(path, Path(folder))
            yield from _in_folder(Path(folder), os.fspath(path), options)


def _in_folder(root: Path, name: str, options: ReadOptions) -> Iterator[InputFile]:
    """In a folder of brat's, only the annotations are labelled files, and the texts are texts."""
    found, visited = False, set[Path]()
    for folder, subfolders, names in os.walk(root, onerror=_refuse, followlinks=True):
        if Path(folder).resolve() in visited:  # A link may lead back, or twice to one place.
            subfolders.clear()
            continue
        visited.add(Path(folder).resolve())
        subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith((".", "__MACOSX")))
        is_brat = "annotation.conf" in names or any(file.endswith(".ann") for file in names)
        suffix = (".ann" if options.labelled else ".txt") if is_brat else ""
        for file in sorted(names):
            if not file.startswith(".") and file.endswith(suffix):
                id, found = Path(folder, file).relative_to(root), True
                yield InputFile(root / id, options, str(Path(name, id)), id.as_posix())
    if not found:
        raise DataError(f"{name}: has no files to read")


def _refuse(error: OSError) -> None:
    raise DataError(f"{error.filename}: {error.strerror}")


def _unpack(path: StrPath, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise DataError(f"{path}: holds over {MAX_UNPACKED:,} bytes; unpack it yourself")
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise DataError(f"{path}: is no zip archive, or is damaged ({error})") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror or error}") from None
