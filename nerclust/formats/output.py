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

_SUFFIXES = {".conll": "conll", ".jsonl": "jsonl", ".spacy": "docbin", ".parquet": "parquet"}


@dataclass(frozen=True)
class Output:
    """What `-o`, `--format` and `--offsets` ask for."""

    path: StrPath
    format_name: str
    offsets: str | None = None

    @classmethod
    def checked(
        cls,
        path: StrPath,
        format: str | None,
        offsets: str | None,
        inputs: Sequence[StrPath],
        default: str | None = "conll",
    ) -> Self:
        """An output that can be written. Its format is by default the one that its suffix names."""
        implied = (_SUFFIXES[s] for s in reversed(Path(path).suffixes) if s in _SUFFIXES)
        if not (format_name := format or next(implied, default)):
            raise UsageError(f"give --format, or an output that ends in {', '.join(_SUFFIXES)}")
        require_choice("--format", format_name, WRITERS)
        check_output(path, inputs, is_folder=format_name == "brat")
        if offsets is not None:
            require_choice("--offsets", offsets, OFFSETS)
            if not format_name.startswith("doccano"):
                raise UsageError(
                    "--offsets goes with --format doccano; all others count code points"
                )
        return cls(path, format_name, offsets)

    @property
    def format(self) -> Format:
        return FORMATS[self.format_name]

    def pieces(self, documents: Iterable[Document]) -> list[Any]:
        """What `save` takes for these documents. It may be made in another process."""
        if self.offsets:
            documents = (for_project(document, counting=self.offsets) for document in documents)
        return list(map(WRITERS[self.format_name], documents))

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
