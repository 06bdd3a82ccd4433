"""Public corpora by name: find, download, check and unpack them."""

import hashlib
import os
import shutil
import tempfile
import zipfile
import zlib
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, cast

import pooch
from pydantic import Field

from nerclust.errors import DataError, log
from nerclust.io.files import check_writable, new_file
from nerclust.io.progress import progress
from nerclust.io.toml import Section, read_toml

Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]  # safe as a file name


class Part(Section):
    member: str | None = None
    sha256: str | None = None


class Archive(Section):
    url: str
    hash: Annotated[str, Field(pattern=r"^(md5|sha1|sha256):[0-9a-f]+$")] | None = None
    parts: dict[Name, Part]


class Corpus(Section):
    title: str
    credit: str
    licence: str
    archives: list[Archive]

    @property
    def parts(self) -> list[str]:
        return [part for archive in self.archives for part in archive.parts]


def registry() -> dict[str, Corpus]:
    """Ours, and the user's own from the file that `NERCLUST_REGISTRY` names."""
    paths = [str(files("nerclust.corpora") / "registry.toml"), os.environ.get("NERCLUST_REGISTRY")]
    tables = (read_toml(path, dict[Name, Corpus]) for path in paths if path)
    return {name: corpus for table in tables for name, corpus in table.items()}


def cached_path(name: str, part: str) -> Path:
    return Path(os.environ.get("NERCLUST_DATA") or pooch.os_cache("nerclust")) / name / part


def parts_of(argument: str) -> list[str]:
    """The parts that `NAME`, `NAME:PART` or `NAME:L1-L2` stands for, each as `NAME:PART`."""
    (name, _, wanted), known = argument.partition(":"), registry()
    if name not in known:
        raise DataError(f"{argument}: is neither a file nor one of the corpora {', '.join(known)}")
    parts, languages = known[name].parts, wanted.split("-")
    if not wanted or wanted in parts:
        return [f"{name}:{part}" for part in parts if wanted in ("", part)]
    sides = [f"{'-'.join(sorted(languages))}.{language}" for language in languages]
    if not set(sides) <= set(parts):
        raise DataError(f"{name} has no part {wanted!r}; it has {', '.join(parts)}")
    return [f"{name}:{side}" for side in sides]


def fetch(argument: str) -> list[Path]:
    """The files of `NAME`, `NAME:PART` or `NAME:L1-L2`, downloaded unless they are in the cache."""
    paths = []
    for name, part in (each.split(":") for each in parts_of(argument)):
        paths.append(cached_path(name, part))
        if not paths[-1].exists():
            corpus = registry()[name]
            log.info(f"fetching {name}:{part} ({corpus.licence}; {corpus.credit})")
            _install(name, next(archive for archive in corpus.archives if part in archive.parts))
    return paths


def _install(name: str, archive: Archive) -> None:
    """Only checked parts reach the cache, and under our names, never the archive's."""
    by_hand = cached_path(name, PurePosixPath(archive.url).name)
    check_writable(by_hand)
    with tempfile.TemporaryDirectory(prefix="nerclust-") as scratch:
        source = str(by_hand) if by_hand.exists() else archive.url
        path = by_hand if by_hand.exists() else _download(archive.url, scratch, by_hand)
        if archive.hash:
            algorithm, expected = archive.hash.split(":")
            if pooch.file_hash(str(path), algorithm) != expected:
                raise DataError(
                    f"{source}: the checksum is wrong; the file is cut short or another"
                )
        try:
            with zipfile.ZipFile(path) as opened:
                members = _members(opened, archive, source)
                for part, member in members.items():
                    with opened.open(member) as content, new_file(cached_path(name, part)) as file:
                        shutil.copyfileobj(content, file)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise DataError(
                f"{source}: is no zip archive, or is damaged or cut short ({error})"
            ) from None


def _download(url: str, folder: str, by_hand: Path) -> Path:
    pooch.get_logger().setLevel("WARNING")
    try:
        with progress(f"Downloading {url}"):
            return Path(pooch.retrieve(url, None, "archive.zip", folder))
    except (OSError, ValueError) as error:
        raise DataError(
            f"{url}: the download failed ({type(error).__name__}). "
            f"Get the file another way, and save it as {by_hand}"
        ) from None


def _members(opened: zipfile.ZipFile, archive: Archive, source: str) -> dict[str, str]:
    """Each part's member. Reading them all through also checks the archive's own checksums."""
    digests = {}
    for member in opened.namelist():
        with opened.open(member) as content:
            digests[member] = hashlib.file_digest(cast(Any, content), "sha256").hexdigest()
    members = {}
    for name, part in archive.parts.items():
        fitting = [
            member
            for member, digest in digests.items()
            if part.member in (None, PurePosixPath(member).name) and part.sha256 in (None, digest)
        ]
        if not fitting:
            raise DataError(f"{source}: does not hold {part.member or name}")
        members[name] = fitting[0]
    return members
