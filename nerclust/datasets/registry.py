"""Public corpora and word vectors by name."""

import os
import re
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Annotated

import pooch
from pydantic import Field

from nerclust.datasets.download import Member, install
from nerclust.errors import DataError, log
from nerclust.io.toml import Section, read_toml

Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]  # safe as a file name


class Part(Section):
    member: str | None = None
    sha256: str | None = None
    column: Annotated[int, Field(ge=1)] | None = None  # the one to keep, of lines with tabs


class Archive(Section):
    url: str
    hash: Annotated[str, Field(pattern=r"^(md5|sha1|sha256):[0-9a-f]+$")] | None = None
    parts: dict[Name, Part]


class Corpus(Section):
    title: str
    credit: str
    licence: str
    archives: list[Archive] = Field(default_factory=list)
    language_url: str | None = None  # of a plain file for any language, with {} for its code

    @property
    def parts(self) -> list[str]:
        return [part for archive in self.archives for part in archive.parts]

    def archive_of(self, part: str) -> Archive:
        if part in self.parts:
            return next(archive for archive in self.archives if part in archive.parts)
        return Archive(url=(self.language_url or "").replace("{}", part), parts={part: Part()})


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
    if known[name].language_url:
        if not re.fullmatch("[a-z]{2,3}", wanted):
            raise DataError(f"{argument}: name a language by its code, as in {name}:de")
        return [argument]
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
            archive = corpus.archive_of(part)
            members = [
                Member(cached_path(name, key), each.member, each.sha256, each.column)
                for key, each in archive.parts.items()
            ]
            by_hand = cached_path(name, PurePosixPath(archive.url).name)
            install(archive.url, archive.hash, members, by_hand)
    return paths
