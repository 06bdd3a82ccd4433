"""The file of `--learn`: a line for each task, in the `spans` format.

A line is the annotation that counts, so whatever reads the file learns what the server learns. The
task's other annotations wait under a key of that line, in case this one is deleted.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from nerclust.documents.document import Document
from nerclust.errors import DataError, UsageError
from nerclust.formats.input_file import InputFile
from nerclust.formats.options import ReadOptions
from nerclust.formats.records import MALFORMED, take_labelled_types, with_labelled_types_key
from nerclust.formats.registry import read_file
from nerclust.formats.spans import native
from nerclust.io.atomic import locked
from nerclust.io.files import StrPath, is_stream, new_file

_OTHERS = "other_annotations"


class Origin(NamedTuple):
    """The IDs that an annotation has in Label Studio."""

    project: Any
    task: Any
    annotation: Any


def origin_of(document: Document) -> Origin | None:
    """Where an annotation came from. A line that a person added has no origin."""
    if "annotation" not in document.extra:
        return None
    return Origin(document.extra.get("project"), document.id, document.extra["annotation"])


class Journal:
    """The annotations of a `--learn` file. Threads may share it.

    What a person or another server writes to the file is kept.

    Attributes:
        documents: For each task, the annotation that counts.
    """

    def __init__(self, path: StrPath) -> None:
        if is_stream(path):
            raise UsageError(f"--learn takes a file, and {path} is none")
        self._path, self._lock = Path(path).resolve(), Lock()
        self.documents: list[Document] = []
        self._annotations: list[Document] = []
        self._stamp: object = None
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._refresh()

    def change(self, is_outdated: Callable[[Document], bool], *new: Document) -> None:
        """Drop some annotations and add others. The change outlasts a kill and a power cut."""
        with self._lock, locked(self._path.parent):
            self._refresh()
            tasks = _by_task([*(old for old in self._annotations if not is_outdated(old)), *new])
            with new_file(self._path, private=True, durable=True) as file:
                file.writelines(_line(task).encode() for task in tasks)
            self._hold(tasks, self._stamp_now())

    def _refresh(self) -> None:
        if (stamp := self._stamp_now()) not in (None, self._stamp):
            file = InputFile(self._path, ReadOptions("spans"))
            if not all(isinstance(row, dict) and "entities" in row for row in file.first_records):
                raise DataError(
                    f"{self._path}: is not in the spans format, in which --learn would write it "
                    "again; name a new file, or `convert` this one"
                )
            lines = read_file(file) if "".join(file.head).strip() else []
            tasks = []
            for number, line in enumerate(lines, 1):
                try:
                    tasks.append([*_take_others(line), line])
                except (*MALFORMED, UsageError):
                    raise DataError(
                        f'{self._path}: the "{_OTHERS}" of record {number} are not spans of its '
                        "text; remove them"
                    ) from None
            self._hold(tasks, stamp)

    def _hold(self, tasks: Sequence[Sequence[Document]], stamp: object) -> None:
        self._annotations = [annotation for task in tasks for annotation in task]
        self.documents, self._stamp = [task[-1] for task in tasks], stamp

    def _stamp_now(self) -> object:
        status = self._path.stat() if self._path.exists() else None
        return status and (status.st_ino, status.st_size, status.st_mtime_ns)


def _by_task(annotations: Iterable[Document]) -> list[list[Document]]:
    """The annotations of each task, and last the one that counts."""
    tasks: dict[object, list[Document]] = {}
    for number, annotation in enumerate(annotations):
        origin = origin_of(annotation)
        # An annotation keeps the text that its offsets count in, even if the task's is edited.
        key = (str(origin.project), str(origin.task), annotation.text) if origin else number
        tasks.setdefault(key, []).append(annotation)
    return list(map(_ranked, tasks.values()))


def _ranked(annotations: Sequence[Document]) -> list[Document]:
    """From the oldest to the newest, but the ground truth last.

    When an annotation becomes the ground truth, Label Studio takes that from the task's others,
    and sends no event for them.
    """
    by_time = sorted(annotations, key=lambda one: str(one.extra.get("updated_at", "")))
    truth = [one for one in by_time if one.extra.get("ground_truth")][-1:]
    others = (one for one in by_time if not (truth and one is truth[0]))
    return [*map(_without_ground_truth, others), *truth]


def _without_ground_truth(annotation: Document) -> Document:
    extra = {key: value for key, value in annotation.extra.items() if key != "ground_truth"}
    return replace(annotation, extra=extra)


def _line(task: Sequence[Document]) -> str:
    *others, counted = map(with_labelled_types_key, task)
    if others:
        records = (json.loads(native.write(other)) for other in others)
        kept = [{key: value for key, value in r.items() if key != "text"} for r in records]
        counted = replace(counted, extra=counted.extra | {_OTHERS: kept})
    return native.write(counted)


def _take_others(line: Document) -> Iterator[Document]:
    for record in line.extra.pop(_OTHERS, ()):
        other = native.from_record(record | {"text": line.text}, labelled=True)
        take_labelled_types(other)
        yield replace(other)  # A new document checks its spans.
