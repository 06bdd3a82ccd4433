"""Stored folders: written whole or not at all, versioned, and checked when opened."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nerclust.errors import DataError, UsageError, kind_of, log
from nerclust.io.atomic import locked, replace_atomically, temporary_beside
from nerclust.io.files import (
    StrPath,
    check_writable,
    digest,
    is_path,
    is_stream,
    write_text,
)
from nerclust.version import VERSION

META = "meta.json"

_CHECKSUM = "sha256"  # of the rest of meta.json


@dataclass(frozen=True)
class FolderFormat:
    """A kind of folder. Its meta.json has the format version and every file's SHA-256.

    It also opens without the files that match the pattern `results`.
    """

    name: str
    version: int
    results: str = ""

    def needed_files(self, meta: Mapping[str, Any]) -> list[str]:
        return [name for name in meta["files"] if not fnmatchcase(name, self.results)]

    def holds(self, path: StrPath) -> bool:
        """Whether `path` is a folder of this kind."""
        with suppress(DataError):
            return bool(self.header(path))
        return False

    def check_output(self, path: StrPath | None, inputs: Iterable[StrPath] = ()) -> None:
        """Fail unless `path` is new, empty, or an earlier folder of this kind that is no input."""
        if path is None:  # The result stays in memory.
            return
        if not is_path(path):
            raise UsageError(
                f"`output` is a path, not {kind_of(path)}; give further data by name, as `dev=`"
            )
        if is_stream(path):
            raise UsageError(f"{path} cannot be the output, which is a folder")
        folder = Path(path).resolve()
        if Path.cwd().is_relative_to(folder):
            raise DataError(f"{path}: holds the current folder; name a new folder for the output")
        check_writable(path)
        if folder.is_file() or (folder.exists() and any(folder.iterdir())):
            try:
                replaced = {folder / name for name in self.header(path)["files"]}
            except DataError as error:
                raise DataError(f"{error}. It is left as it is; choose another output") from None
            for given in inputs:
                if Path(given).resolve() in replaced:
                    raise UsageError(
                        f"{given} would be replaced with {path}; choose another output"
                    )

    @contextmanager
    def create(self, path: StrPath, meta: dict[str, Any]) -> Iterator[Path]:
        """Yield an empty folder to fill. It takes the place of `path` once the block succeeds."""
        folder = Path(path).resolve()
        with temporary_beside(folder, folder=True) as temporary:
            yield temporary
            files = {file.name: digest(file) for file in sorted(temporary.iterdir())}
            whole = self._whole(meta, files)
            write_json(temporary / META, whole | {_CHECKSUM: _checksum(whole)})
            with locked(folder.parent):  # Another command may be about to replace it too.
                self.check_output(path)
                if (folder / META).exists():
                    _copy_users_files(folder, self.header(folder)["files"], temporary)
                replace_atomically(temporary, folder)

    def described(self, meta: dict[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
        """The meta.json of a folder with these files, which is only in memory so far."""
        return self._whole(meta, {n: hashlib.sha256(files[n]).hexdigest() for n in sorted(files)})

    def save(self, path: StrPath, meta: dict[str, Any], files: Iterable[tuple[str, bytes]]) -> None:
        """Write a folder with these files, each of which comes with its name."""
        self.check_output(path)
        with self.create(path, meta) as folder:
            for name, content in files:
                (folder / name).write_bytes(content)

    def _whole(self, meta: dict[str, Any], checksums: dict[str, str]) -> dict[str, Any]:
        header = {"format": self.name, "format_version": self.version, "nerclust": VERSION}
        return dict(json.loads(json.dumps(header | meta | {"files": checksums})))

    def open(self, path: StrPath) -> dict[str, Any]:
        """Return meta.json, having checked the files, since kernels check no bounds."""
        meta, checksums = self._opened(path)
        for name, checksum in checksums.items():
            if not (file := Path(path, name)).is_file() or digest(file) != checksum:
                raise DataError(f"{file}: is missing, damaged or edited; copy or make it again")
        return meta

    def read(self, path: StrPath) -> tuple[dict[str, Any], dict[str, bytes]]:
        """Return meta.json and the checked files. What then happens on disk changes nothing."""
        from nerclust.io.stored import FilesOnDisk  # It loads numpy.

        meta, checksums = self._opened(path)
        return meta, dict(FilesOnDisk(Path(path), checksums))

    def _opened(self, path: StrPath) -> tuple[dict[str, Any], dict[str, str]]:
        """The checked meta.json, and the checksums of the files that are needed or there."""
        meta = self.header(path)
        if meta.pop(_CHECKSUM, None) != _checksum(meta):
            raise DataError(f"{Path(path) / META}: is damaged or edited; copy or make it again")
        needed, files = self.needed_files(meta), meta["files"].items()
        return meta, {n: checksum for n, checksum in files if n in needed or Path(path, n).exists()}

    def header(self, path: StrPath) -> dict[str, Any]:
        """Return meta.json, without checking any file."""
        if not Path(path).exists():
            raise DataError(f"{path}: no such folder")
        if not Path(path).is_dir():
            raise DataError(f"{path}: is a file, and so is not a folder of {self.name}")
        try:
            meta: dict[str, Any] = json.loads((Path(path) / META).read_bytes())
            ours = meta["format"] == self.name and isinstance(meta["files"], dict)
            newer = meta["format_version"] > self.version
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            ours = False
        if not ours:
            raise DataError(f"{path}: is not a folder of {self.name}, or its {META} is damaged")
        if newer:
            raise DataError(
                f"{path}: has format version {meta['format_version']}, and this nerclust reads "
                f"up to {self.version}; upgrade nerclust"
            )
        return meta


def _checksum(meta: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(meta, sort_keys=True).encode()).hexdigest()


def _copy_users_files(folder: Path, checksums: Mapping[str, str], temporary: Path) -> None:
    """Keep what the user has put in a folder, or has changed there."""
    for file in sorted(folder.iterdir()):
        is_ours = file.name in checksums
        if file.name == META or (
            is_ours and file.is_file() and digest(file) == checksums[file.name]
        ):
            continue
        copy = temporary / file.name
        if is_ours or copy.exists():
            while copy.exists() or (folder / copy.name).exists():
                copy = copy.with_name(f"{copy.name}.kept")
            log.warning(f"{file}: is not as nerclust wrote it, and so is kept as {copy.name}")
        if file.is_dir() and not file.is_symlink():
            shutil.copytree(file, copy, symlinks=True)
        else:
            shutil.copy2(file, copy, follow_symlinks=False)


def check_output_file(path: StrPath, others: Iterable[StrPath] = ()) -> None:
    """Fail now if `path` cannot be written, is part of `others`, or belongs to a stored folder."""
    if is_stream(path):
        return
    target = Path(path).resolve()
    if target.is_dir():
        raise DataError(f"{path}: is a folder; the output is one file")
    for other in others:
        if _is_part_of(target, other):
            raise UsageError(
                f"{path} is named twice in this command, or is part of an input; "
                "choose another output"
            )
    with suppress(OSError, ValueError, KeyError, TypeError):
        meta = json.loads(target.with_name(META).read_bytes())
        if meta["nerclust"] and target.name in (META, *meta["files"]):
            raise UsageError(f"{path} is part of a stored folder; choose another output")
    check_writable(path)


def _is_part_of(target: Path, other: StrPath) -> bool:
    """A folder of data is read whole, and brat's `NAME.ann` and `NAME.txt` are read together."""
    given = Path("/dev/stdin" if str(other) == "-" else other).resolve()
    if target == given or not target.exists():
        return target == given
    if given.is_dir():
        return target.is_relative_to(given) and not (given / META).exists()
    pair = {given.with_suffix(".ann"), given.with_suffix(".txt")}
    return {target, given} == pair or (given.exists() and target.samefile(given))


def write_json(path: Path, value: object) -> None:
    write_text(path, [json.dumps(value, indent=2), "\n"])


@contextmanager
def new_folder(path: StrPath) -> Iterator[Path]:
    """Yield a folder that appears at `path`. That must be new, as an old one may hold edits."""
    target = Path(path).resolve()
    if is_stream(path):
        raise UsageError("the output is a folder; name it with -o")
    if target.is_file() or (target.exists() and any(target.iterdir())):
        raise DataError(f"{path}: exists and is not an empty folder; choose another output")
    with temporary_beside(target, folder=True) as folder:
        yield folder
        replace_atomically(folder, target)


class FreshNames:
    """Gives out names that differ even where the file system ignores case."""

    def __init__(self) -> None:
        self._taken, self._tries = set[str](), Counter[str]()

    def fresh(self, stem: str, suffix: str = "") -> str:
        name = stem + suffix
        while name.casefold() in self._taken:
            self._tries[stem] += 1
            name = f"{stem}-{self._tries[stem] + 1}{suffix}"
        self._taken.add(name.casefold())
        return name
