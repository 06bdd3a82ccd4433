"""`projected.conll`, which people may correct where it lies in the run."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from nerclust.documents.document import Document
from nerclust.formats.columns import conll
from nerclust.io.files import StrPath, digest
from nerclust.runs.folder import RUNS


def projected_text(sentences: Iterable[Document]) -> str:
    return "".join(map(conll.write, sentences))


def describe_file(text: str, run: StrPath, inputs: Sequence[StrPath]) -> dict[str, str]:
    """The text's checksum, and a name for it that takes no corrected file and no input."""
    checksum = hashlib.sha256(text.encode()).hexdigest()
    earlier: dict[str, Any] = RUNS.header(run).get("projection", {}) if RUNS.holds(run) else {}

    def is_free(name: str) -> bool:
        path = Path(run, name)
        if not path.exists():
            return True
        is_input = any(path.resolve() == Path(given).resolve() for given in inputs)
        return digest(path) == checksum or (digest(path) == earlier.get("sha256") and not is_input)

    names = chain(["projected.conll"], (f"projected.{number}.conll" for number in count(2)))
    return {"file": next(filter(is_free, names)), "sha256": checksum}


def remove_uncorrected(run: StrPath, inputs: Sequence[StrPath]) -> None:
    """Remove the text that an earlier `transfer` left in the folder, unless it was edited."""
    earlier = RUNS.header(run).get("projection", {}) if RUNS.holds(run) else {}
    if "file" in earlier and (path := Path(run, Path(earlier["file"]).name)).exists():
        is_input = any(path.resolve() == Path(given).resolve() for given in inputs)
        if digest(path) == earlier["sha256"] and not is_input:
            path.unlink()
