"""A page on which a person corrects a redaction, and saves the file that `--reviewed` takes."""

import shlex
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path

from nerclust.documents.document import Document
from nerclust.errors import UsageError, printable
from nerclust.io.files import StrPath
from nerclust.io.json_text import json_line
from nerclust.redaction.outputs import Found
from nerclust.redaction.suspects import CapitalisedWords, Suspect, joined, near_misses
from nerclust.report.pages import write_page
from nerclust.runs.run import Run
from nerclust.taggers.mentions import SURE

MOST_DOCUMENTS, MOST_CHARACTERS = 50_000, 20_000_000  # on one page


def fitting_a_page(given: Iterable[Found]) -> list[Found]:
    """Read the whole job, so that one which is too large is refused before any of it is tagged."""
    job, characters = list[Found](), 0
    for found in given:
        job.append(found)
        characters += len(found.document.text)
        if len(job) > MOST_DOCUMENTS or characters > MOST_CHARACTERS:
            raise UsageError(
                f"a page for review holds at most {MOST_DOCUMENTS:,} documents and "
                f"{MOST_CHARACTERS:,} characters, and the inputs pass that in {found.file.name}, "
                "so nothing was written. Redact fewer at a time, or leave out --html"
            )
    return job


def next_command(
    run: object, inputs: Iterable[object], output: StrPath, **options: object
) -> str | None:
    """The command that does the job again into a new output, if files and names can say it.

    >>> next_command("run", ["my letters"], "out", key="key", link=True, rules=[], text_key=None)
    "nerclust redact run 'my letters' -o reviewed-out --key key --link"
    """
    if isinstance(run, Run) and run.path is None:
        return None
    path = Path(output)
    words = [run, *inputs, "-o", path.parent / f"reviewed-{path.name}" if output != "-" else "-"]
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        for one in filter(None, value if isinstance(value, list | tuple) else [value]):
            words += [flag] if one is True else [flag, one]
    names = [fspath(word) for word in words if isinstance(word, str | PathLike)]
    return (
        printable(shlex.join(["nerclust", "redact", *names])) if len(names) == len(words) else None
    )


class Review:
    """Counts what was replaced, and collects the documents for the page.

    The page offers the `offered` types beside those that were found, and ends with the `command`.
    """

    def __init__(self, threshold: float, offered: Iterable[str], command: str | None) -> None:
        self._threshold, self._offered, self._command = threshold, set(offered), command
        self.types = set[str]()  # of all that was replaced
        self._documents = self._entities = 0
        self._shown: list[tuple[Document, list[Suspect]]] = []

    @property
    def summary(self) -> str:
        return f"Documents: {self._documents:,}; entities replaced: {self._entities:,}"

    def count(self, document: Document) -> None:
        self._documents += 1
        self.types.update(span.type for span in document.entities)
        self._entities += len(document.entities)

    def add(self, document: Document) -> None:
        lean = Document(document.text, predicted=document.entities, id=document.id)
        self._shown.append((lean, near_misses(document, self._threshold)))

    def write(self, path: StrPath) -> None:
        words = CapitalisedWords([document for document, _ in self._shown])
        documents = [
            _for_page(document, joined(document.text, [*near, *words.left_in(document)]))
            for document, near in self._shown
        ]
        data = {
            "documents": documents,
            "types": sorted(self.types | (self._offered or {"PER", "LOC", "ORG"})),
            "found": sorted(self.types),
            "sure": SURE,
        }
        write_page(path, "review.html", {"data": data, "command": self._command}, private=True)


def _for_page(document: Document, left: Iterable[Suspect]) -> Mapping[str, object]:
    """Each mark is its start, end, type and weight, and whether it is hidden."""
    marks = [(*span.key, round(span.confidence or 0, 3), 1) for span in document.entities]
    marks += [(start, end, type, round(weight, 3), 0) for start, end, type, weight in left]
    return {
        "id": json_line(document.id).strip(),  # as text, since JavaScript rounds long numbers
        "name": "" if document.id is None else printable(str(document.id)),
        "text": document.text,
        "marks": sorted(marks),
    }
