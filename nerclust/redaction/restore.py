"""The `restore` command: put the names back in the place of the placeholders."""

import json
import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import Any

from nerclust.errors import DataError
from nerclust.formats import whole_file
from nerclust.formats.faults import Faults
from nerclust.formats.input_file import InputFile
from nerclust.formats.inputs import input_files, is_collection
from nerclust.formats.office.editable import Given
from nerclust.formats.office.kinds import START, kind_of_file, open_file
from nerclust.formats.options import ReadOptions
from nerclust.formats.output import check_output
from nerclust.io.files import (
    StrPath,
    StrPaths,
    is_stream,
    new_file,
    path_list,
    read_bytes,
    read_chunks,
    uncompressed_name,
)
from nerclust.io.folders import new_folder
from nerclust.io.json_text import json_line
from nerclust.redaction import key as keys
from nerclust.redaction.outputs import MARK
from nerclust.redaction.restorer import Restorer


def restore(
    key: StrPath,
    inputs: StrPaths,
    output: StrPath,
    *,
    id: str | None = None,
    encoding: str = "utf-8",
) -> None:
    """Turn redacted files back into the originals, and restore the names in any other text.

    A placeholder that is unknown or ambiguous stays, and the error comes once all is written.

    Args:
        key: The file that `redact` wrote as its `key`.
        inputs: Files or folders. `-` is standard input.
        output: A file for one file, or else a new folder. `-` is standard output.
        id: The document whose placeholders the inputs have, by its old or its new name or ID.
        encoding: The encoding of the inputs that the key does not know by their names.

    >>> _ = Path("letter.txt").write_text("Er wohnt in Hamburg.")
    >>> nerclust.redact(run, "letter.txt", "redacted.txt", threshold=0.5, key="key.jsonl")
    >>> restore("key.jsonl", "redacted.txt", "restored.txt")
    >>> Path("restored.txt").read_text()
    'Er wohnt in Hamburg.'
    """
    paths, faults = path_list(inputs), Faults()
    to_folder = len(paths) > 1 or any(map(is_collection, paths))
    check_output(output, [key, *paths], to_folder)
    restorer = Restorer(keys.read_key(key), id)
    with ExitStack() as stack:
        folder = stack.enter_context(new_folder(output)) if to_folder else None
        for file in (f for path in paths for f in input_files(path, ReadOptions(labelled=False))):
            try:
                name, content = _restored(file, restorer, encoding)
            except DataError as error:
                if not folder:
                    raise
                faults.add(error, "The file is")
            else:
                with new_file(_free_place(folder, name) if folder else output) as written:
                    written.write(content)
    restorer.raise_if_unsure()
    faults.raise_if_any("restored")


def _restored(file: InputFile, restorer: Restorer, encoding: str) -> tuple[str, bytes]:
    """The file's old name, and its content with the names."""
    known_as = _name_in_key(file, restorer)
    if named := restorer.named(known_as):
        encoding = named[-1].extra.get(keys.ENCODING, encoding)
    file.options = replace(file.options, keeps_tables=True)
    if whole_file.matches(file):
        return _restored_layout(file, read_bytes(file.path, file.name), restorer, encoding)
    has_mark = named and named[-1].extra.get(keys.MARKS)  # It is read as it was for redaction.
    read_as = re.sub("-[lb]e$", "", encoding) if has_mark else encoding
    text = "".join(read_chunks(file.path, read_as, file.name, any_length=True, unchanged=True))
    if is_stream(file.path) and kind_of_file(text[:START].encode(), file.name, False) == "mail":
        return _restored_layout(file, text.encode(), restorer, encoding)
    if not restorer.knows(text) and (records := _records(text)):
        return _restored_records(file, records, restorer)
    name, (text, original) = file.id, restorer.restored(text, known_as, file.name)
    if original and {keys.READ_FROM, keys.EDITED}.isdisjoint(original.extra):
        name, encoding = str(original.id), original.extra.get(keys.ENCODING, encoding)
        text = MARK * original.extra.get(keys.MARKS, 0) + text
    try:
        return name, text.encode(encoding)
    except UnicodeEncodeError:
        raise DataError(f"{file.name}: {encoding} cannot hold its names") from None


def _name_in_key(file: InputFile, restorer: Restorer) -> str:
    """`out/b/a.txt` is the key's `b/a.txt` even if it is given alone, and not its `a.txt`."""
    parts = Path(file.name).absolute().parts
    depth = max(len(parts) - len(PurePosixPath(file.id).parts), 0)
    longer = ("/".join(parts[start:]) for start in range(1, depth))
    known = (n for n in longer if restorer.named(n) and not Path(*parts[:depth], n).exists())
    return next(known, file.id)


def _restored_layout(
    file: InputFile, content: bytes, restorer: Restorer, encoding: str
) -> tuple[str, bytes]:
    opened = open_file(Given(content, file.name, True, encoding, is_ours=True))
    assert opened
    if opened.suffix == ".pdf":
        raise DataError(f"{file.name}: a redacted PDF is a picture, and only the key has its text")
    edits, original = restorer.edits(opened.text, _name_in_key(file, restorer), file.name)
    name = uncompressed_name(str(original.id) if original else file.id)
    return str(name.with_suffix(opened.suffix)), opened.edited(edits)


def _records(text: str) -> list[dict[str, Any]]:
    """The records of a text, if it is JSON Lines as `redact` writes them."""
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        records = [json.loads(line) for line in text.split("\n") if line.strip()]
        if all("id" in record and isinstance(record["text"], str) for record in records):
            return records
    return []


def _restored_records(
    file: InputFile, records: Sequence[dict[str, Any]], restorer: Restorer
) -> tuple[str, bytes]:
    """Each record gets its old ID and its other keys back, and keeps any that it has gained."""
    name, known_as, lines = file.id, _name_in_key(file, restorer), []
    for number, record in enumerate(records, 1):
        place = f"{file.name}:{number}"
        text, original = restorer.restored(record["text"], record["id"], place, known_as)
        if original:
            name = original.extra.get(keys.READ_FROM, name)
            theirs = {key: value for key, value in original.extra.items() if key not in keys.NOTES}
            record = (
                record | {"id": original.id} | {k: theirs[k] for k in theirs if k not in record}
            )
        lines.append(json_line(record | {"text": text}))
    path = PurePosixPath(name)
    return name if ".jsonl" in path.suffixes else f"{name}.jsonl", "".join(lines).encode()


def _free_place(folder: Path, name: str) -> Path:
    """A new file in the folder, whatever a key calls it."""
    parts = [part for part in PurePosixPath(name.replace("\0", "")).parts if part.strip("./")]
    path = folder.joinpath(*parts or ["unnamed"])
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(place for place in chain([path], others) if not place.exists())
