"""Which files of INCEpTION's folders and archives hold its documents."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from nerclust.errors import DataError

TYPE_SYSTEM = "TypeSystem.xml"
INITIAL = "INITIAL_CAS"  # stands for an annotator's name, and has the document as it was imported


def is_project(names: Sequence[str]) -> bool:
    """Whether these are the files of a whole project's backup."""
    return any(name.startswith("exportedproject") and name.endswith(".json") for name in names)


def project_files(folder: Path, name: str) -> Iterator[tuple[str, list[Path]]]:
    """Each document's name, with its curated version, or else with those of its annotators."""
    versions: dict[str, list[Path]] = {}
    for stage in "annotation", "curation":
        for document in sorted(folder.glob(f"{stage}/[!.]*/")):
            files = sorted(path for path in document.glob("[!.]*") if path.is_file())
            if files := without_type_system(files):
                versions[document.name] = [f for f in files if f.stem != INITIAL] or files
    if not versions:
        raise DataError(
            f"{name}: this project of INCEpTION's has its annotations only in Java's own form; "
            "export it with a secondary format, such as UIMA CAS JSON"
        )
    yield from sorted(versions.items())


def without_type_system(files: Sequence[Path]) -> list[Path]:
    return [path for path in files if path.name.lower() != TYPE_SYSTEM.lower()]


def is_zipped_cas(path: Path) -> bool:
    """Whether this is one document's archive, with its XMI and its type system."""
    if path.suffix.lower() != ".zip":
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".xmi") for name in archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError):
        return False  # Its reader names the fault.
