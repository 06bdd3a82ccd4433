"""The file of `--learn`: each text's newest annotation, in the `spans` format."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.formats.records import with_labelled_types_key
from nerclust.formats.registry import read_file
from nerclust.formats.spans import native
from nerclust.io.atomic import locked
from nerclust.io.files import StrPath, is_stream, write_text


class Journal:
    """The documents of a `--learn` file. Threads may share it.

    What a person or another server writes to the file is kept.
    """

    def __init__(self, path: StrPath) -> None:
        if is_stream(path):
            raise UsageError(f"--learn takes a file, and {path} is none")
        self._path, self._lock = Path(path).resolve(), Lock()
        self.documents: list[Document] = []
        self._stamp: object = None
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._refresh()

    def change(self, is_outdated: Callable[[Document], bool], *new: Document) -> None:
        """Once this returns, the change outlasts a kill and a power cut."""
        with self._lock, locked(self._path.parent):
            self._refresh()
            documents = [*(old for old in self.documents if not is_outdated(old)), *new]
            write_text(
                self._path, map(native.write, map(with_labelled_types_key, documents)), durable=True
            )
            self.documents, self._stamp = documents, self._stamp_now()

    def _refresh(self) -> None:
        if (stamp := self._stamp_now()) not in (None, self._stamp):
            file = InputFile(self._path, ReadOptions("spans"))
            if not all(isinstance(row, dict) and "entities" in row for row in file.first_records):
                raise DataError(
                    f"{self._path}: is not in the spans format, in which --learn would write it "
                    "again; name a new file, or `convert` this one"
                )
            self.documents = list(read_file(file)) if "".join(file.head).strip() else []
            self._stamp = stamp

    def _stamp_now(self) -> object:
        status = self._path.stat() if self._path.exists() else None
        return status and (status.st_ino, status.st_size, status.st_mtime_ns)
