"""Where documents are written, and in which format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError, require_choice
from nerclust.formats.format import Format
from nerclust.formats.options import OFFSETS
from nerclust.formats.registry import FORMATS, WRITERS
from nerclust.formats.spans.doccano import for_project
from nerclust.io.files import StrPath, check_writable
from nerclust.io.folders import check_output_file

_SUFFIXES = {".jsonl": "jsonl", ".spacy": "docbin", ".parquet": "parquet"}


@dataclass(frozen=True)
class Output:
    """What `-o`, `--format` and `--offsets` ask for."""

    path: StrPath
    name: str  # of the format
    offsets: str | None = None

    @classmethod
    def checked(
        cls, path: StrPath, format: str | None, offsets: str | None, inputs: Sequence[StrPath]
    ) -> Self:
        """An output that can be written. Its format is by default the one that its suffix names."""
        implied = (_SUFFIXES[suffix] for suffix in Path(path).suffixes if suffix in _SUFFIXES)
        name = format or next(implied, "conll")
        require_choice("--format", name, WRITERS)
        check_output(path, inputs, is_folder=name == "brat")
        if offsets is not None:
            require_choice("--offsets", offsets, OFFSETS)
            if not name.startswith("doccano"):
                raise UsageError(
                    "--offsets goes with --format doccano; all others count code points"
                )
        return cls(path, name, offsets)

    @property
    def format(self) -> Format:
        return FORMATS[self.name]

    def pieces(self, documents: Iterable[Document]) -> list[Any]:
        """What `save` takes for these documents. It may be made in another process."""
        if self.offsets:
            documents = (for_project(document, counting=self.offsets) for document in documents)
        return list(map(WRITERS[self.name], documents))

    def save(self, batches: Iterable[list[Any]]) -> None:
        self.format.save(self.path, batches)


def check_output(output: StrPath, inputs: Sequence[StrPath], is_folder: bool = False) -> None:
    """Fail before the work if the output cannot be written, or is or would be read as input."""
    if is_folder:
        check_writable(output)
    else:
        check_output_file(output, inputs)
    for folder in (path for path in inputs if Path(path).is_dir() and str(output) != "-"):
        if Path(output).resolve().is_relative_to(Path(folder).resolve()):
            raise DataError(f"{output} lies in the input folder {folder}; choose another output")
