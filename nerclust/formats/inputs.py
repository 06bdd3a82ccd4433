"""Find the files in a folder or a zip archive."""

import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nerclust.errors import DataError
from nerclust.formats import inception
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
        with _unpacked(path, os.fspath(path)) as folder:
            yield from _in_folder(folder, os.fspath(path), options)


def _in_folder(root: Path, name: str, options: ReadOptions) -> Iterator[InputFile]:
    found = False
    for path, id, is_version in _listed(root, name, options):
        for file in _opened(path, str(Path(name, path.relative_to(root))), id, options):
            found, file.is_version = True, is_version
            yield file
    if not found:
        raise DataError(f"{name}: has no files to read")


def _listed(root: Path, name: str, options: ReadOptions) -> Iterator[tuple[Path, str, bool]]:
    """Each file with its ID, and whether it is one annotator's version of a document.

    In a folder of brat's, only the annotations are labelled files, and the texts are texts.
    """
    visited = set[Path]()
    for folder, subfolders, names in os.walk(root, onerror=_refuse, followlinks=True):
        if Path(folder).resolve() in visited:  # A link may lead back, or twice to one place.
            subfolders.clear()
            continue
        visited.add(Path(folder).resolve())
        subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith((".", "__MACOSX")))
        here = Path(folder).relative_to(root)
        if inception.is_project(names):
            subfolders.clear()
            for document, versions in inception.project_files(Path(folder), str(name / here)):
                for path in versions if options.labelled else versions[:1]:
                    yield path, (here / document).as_posix(), True
            continue
        is_brat = "annotation.conf" in names or any(file.endswith(".ann") for file in names)
        suffix = (".ann" if options.labelled else ".txt") if is_brat else ""
        files = [Path(folder, n) for n in sorted(names) if n[0] != "." and n.endswith(suffix)]
        for path in inception.without_type_system(files):
            yield path, (here / path.name).as_posix(), False


def _opened(path: Path, name: str, id: str, options: ReadOptions) -> Iterator[InputFile]:
    """The file, or the XMI in it if it is INCEpTION's archive of a document."""
    if not inception.is_zipped_cas(path):
        yield InputFile(path, options, name, id)
        return
    with _unpacked(path, name) as folder:
        members = sorted(folder.rglob("[!.]*.xmi"))
        for member in members:
            inner = member.relative_to(folder).as_posix()
            yield InputFile(
                member, options, f"{name}/{inner}", f"{id}/{inner}" if members[1:] else id
            )


def _refuse(error: OSError) -> None:
    raise DataError(f"{error.filename}: {error.strerror}")


@contextmanager
def _unpacked(path: StrPath, name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="nerclust-") as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                    raise DataError(
                        f"{name}: holds over {MAX_UNPACKED:,} bytes; unpack it yourself"
                    )
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise DataError(f"{name}: is no zip archive, or is damaged ({error})") from None
        except OSError as error:
            raise DataError(f"{name}: {error.strerror or error}") from None
        yield Path(folder)
