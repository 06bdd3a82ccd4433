"""Download a zip archive, a tar archive or a plain file, check it, and take out its members."""

import hashlib
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pooch

from nerclust.errors import DataError
from nerclust.io.files import check_writable, new_file
from nerclust.io.progress import progress

RETRIES = 2
_TAR_SUFFIXES = ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"


class Member(NamedTuple):
    """What is to be stored as `target`. It is found by its name, its checksum or both."""

    target: Path
    name: str | None
    sha256: str | None
    column: int | None


def install(url: str, checksum: str | None, members: Sequence[Member], by_hand: Path) -> None:
    """Only checked members reach the cache, and under our names, never the archive's."""
    check_writable(by_hand)
    remedy = f"Get the file another way, and save it as {by_hand}"
    with tempfile.TemporaryDirectory(prefix="nerclust-") as scratch:
        source = str(by_hand) if by_hand.exists() else url
        path = by_hand if by_hand.exists() else _download(url, scratch, remedy)
        algorithm, _, expected = (checksum or "").partition(":")
        if checksum and pooch.file_hash(str(path), algorithm) != expected:
            raise DataError(
                f"{source}: the checksum is wrong; it is cut short or another file. {remedy}"
            )
        try:
            with _opened(path, PurePosixPath(url).name) as contents:
                digests = {name: _digest(read) for name, read in contents.items()}
                names = [_find(member, digests, source, remedy) for member in members]
                for member, name in zip(members, names, strict=True):
                    with contents[name]() as content, new_file(member.target) as file:
                        _copy(content, file, member.column)
        except (
            zipfile.BadZipFile,
            tarfile.TarError,
            BadGzipFile,
            zlib.error,
            lzma.LZMAError,
            EOFError,
        ) as error:
            raise DataError(
                f"{source}: is no archive, or is damaged or cut short ({error}). {remedy}"
            ) from None


def _download(url: str, folder: str, remedy: str) -> Path:
    pooch.get_logger().setLevel("WARNING")
    fetcher = pooch.create(
        folder, "", registry={"file": None}, urls={"file": url}, retry_if_failed=RETRIES
    )
    try:
        with progress(f"Downloading {url}"):
            path = Path(fetcher.fetch("file"))
    except (OSError, ValueError) as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise DataError(f"{url}: the download failed ({cause}). {remedy}") from None
    with path.open("rb") as file:
        if file.read(200).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise DataError(f"{url}: the server sent a web page, and not the file. {remedy}")
    return path


@contextmanager
def _opened(path: Path, name: str) -> Iterator[dict[str, Callable[[], Any]]]:
    """For each member, what opens it. A plain file is its own one member."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(path) as zipped:
            yield {each: partial(zipped.open, each) for each in zipped.namelist()}
    elif name.endswith(_TAR_SUFFIXES):
        with tarfile.open(path) as tar:
            yield {each.name: partial(tar.extractfile, each) for each in tar if each.isfile()}
    else:
        yield {name: partial(path.open, "rb")}


def _copy(content: Any, file: Any, column: int | None) -> None:
    if column is None:
        shutil.copyfileobj(content, file)
        return
    rows = (line.rstrip(b"\r\n").split(b"\t") for line in content)
    file.writelines(b"".join(row[column - 1 : column]) + b"\n" for row in rows)


def _digest(read: Callable[[], Any]) -> str:
    """Reading a member through also checks the archive's own checksum of it."""
    with read() as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _find(member: Member, digests: dict[str, str], source: str, remedy: str) -> str:
    for name, digest in digests.items():
        if member.name in (None, PurePosixPath(name).name) and member.sha256 in (None, digest):
            return name
    raise DataError(f"{source}: does not hold {member.name or member.target.name}. {remedy}")
