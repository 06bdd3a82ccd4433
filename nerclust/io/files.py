"""Read text with errors that name the line, and write files whole or not at all."""

import codecs
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BufferedIOBase, RawIOBase
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple, TypeGuard, cast

from xopen import xopen

from nerclust.errors import DataError, UsageError, kind_of
from nerclust.io.atomic import replace_atomically, temporary_beside

StrPath = str | os.PathLike[str]
StrPaths = StrPath | Sequence[StrPath]

CHUNK_BYTES = 1 << 22
BLOCK_BYTES = 1 << 20
MAX_LINE = 10_000_000  # characters

_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a]")


def is_path(given: object) -> TypeGuard[StrPath]:
    return isinstance(given, str | os.PathLike)


def is_table(given: object) -> bool:
    """Whether this is a DataFrame or a data set. To iterate over one may give its columns."""
    has_columns = hasattr(given, "columns") or hasattr(given, "column_names")
    return has_columns and not isinstance(given, Mapping)


def path_list(paths: StrPaths) -> list[StrPath]:
    is_several = isinstance(paths, Iterable) and not (is_path(paths) or is_table(paths))
    listed: list[Any] = list(cast(Iterable[Any], paths)) if is_several else [paths]
    for path in listed:
        if not is_path(path):
            raise UsageError(f"expected the path of a file or a folder, not {kind_of(path)}")
    return listed


def read_chunks(
    path: StrPath,
    encoding: str = "utf-8",
    name: str | None = None,
    any_length: bool = False,
    size: int | None = None,
    unchanged: bool = False,
    errors: str = "strict",
) -> Iterator[str]:
    """Yield the text of a plain or compressed file, `size` bytes at a time.

    A pipe gives what has arrived. Errors call the file `name`. If its lines end in CR alone, they
    get LF in its place, unless the text is wanted `unchanged`.
    """
    name = name or os.fspath(path)
    return decoded(byte_chunks(path, name, size), encoding, name, any_length, unchanged, errors)


def decoded(
    chunks: Iterable[bytes],
    encoding: str,
    name: str,
    any_length: bool = False,
    unchanged: bool = False,
    errors: str = "strict",
) -> Iterator[str]:
    """Yield the text of a file's chunks, of which the last is empty."""
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, such as `hex`.
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
    except LookupError:
        raise UsageError(f"--encoding {encoding!r} is unknown; try latin-1 or utf-16") from None
    decoder = codecs.getincrementaldecoder("utf-8-sig" if is_utf8 else encoding)(errors)
    line, length, has_returns = 1, 0, False
    try:
        for number, chunk in enumerate(chunks):
            if not number and b"\0" not in "a".encode(encoding):
                _refuse_binary(chunk[:4096], name)
            text = decoder.decode(chunk, final=not chunk)
            if not number:
                text = text.removeprefix("\ufeff")
                has_returns = "\n" not in text and text.count("\r") > 1 and not unchanged
            if has_returns:
                text = text.replace("\r", "\n")
            first_end, last_end = text.find("\n"), text.rfind("\n")
            if length + (len(text) if first_end < 0 else first_end) > MAX_LINE and not any_length:
                raise DataError(f"{name}:{line}: the line has over {MAX_LINE:,} characters")
            length = length + len(text) if last_end < 0 else len(text) - last_end - 1
            line += text.count("\n")
            yield text
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise DataError(
            f"{name}:{line}: this is not {encoding} text; name the file's encoding with "
            "--encoding, such as latin-1, cp1252 or utf-16"
        ) from None


def _refuse_binary(start: bytes, name: str) -> None:
    """UTF-16 has many zero bytes too, but in every other place."""
    zeros = sorted([start[::2].count(0), start[1::2].count(0)])
    is_utf16 = zeros[1] > max(len(start) / 5, 10 * zeros[0], 1)
    if is_utf16 or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise DataError(f"{name}:1: this looks like UTF-16; if so, give --encoding utf-16")
    controls = len(_CONTROL.findall(start))
    if start.startswith((b"%PDF-", b"PK\3\4")) or controls > max(len(start) / 50, 4):
        remedy = "give the file's path" if is_stream(name) else "save or export it as plain text"
        raise DataError(f"{name}: is not text, but a binary file; {remedy}")


def byte_chunks(path: StrPath, name: str, size: int | None = None) -> Iterator[bytes]:
    """The last chunk is empty."""
    try:
        with xopen(path, "rb", threads=0) as file:
            read = cast(BufferedIOBase, file).read1 if is_stream(path) else file.read
            while chunk := read(size or CHUNK_BYTES):
                yield chunk
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor has error types of its own.
        reason = getattr(error, "strerror", None) or f"the file is damaged or cut short ({error})"
        raise DataError(f"{name}: {reason}") from None
    yield b""


def read_bytes(path: StrPath, name: str) -> bytes:
    return b"".join(byte_chunks(path, name))


def without_marks(text: str) -> str:
    """Files that were joined have a byte-order mark at the start of a line, where each began."""
    return text.replace("\n\ufeff", "\n") if "\ufeff" in text else text


class Block(NamedTuple):
    """Whole lines of a file, with the number of the first and its offset in characters."""

    text: str
    line: int
    offset: int

    def lines(self, keep_ends: bool = False) -> list[str]:
        """Only LF ends a line."""
        text = without_marks(self.text).removeprefix("\ufeff")
        if not (lines := text.split("\n"))[-1] and text:
            lines.pop()
        if keep_ends:
            return [f"{line}\n" for line in lines]
        return [line.rstrip("\r") for line in lines] if "\r" in text else lines


def read_blocks(
    path: StrPath,
    encoding: str = "utf-8",
    name: str | None = None,
    any_length: bool = False,
    unchanged: bool = False,
    errors: str = "strict",
) -> Iterator[Block]:
    begun, line, offset = "", 1, 0
    for chunk in read_chunks(path, encoding, name, any_length, BLOCK_BYTES, unchanged, errors):
        whole, newline, rest = chunk.rpartition("\n")
        if newline:
            text, begun = begun + whole + newline, ""
            yield Block(text, line, offset)
            line, offset = line + text.count("\n"), offset + len(text)
        begun += rest
    if begun:
        yield Block(begun, line, offset)


def read_lines(path: StrPath, encoding: str = "utf-8", name: str | None = None) -> Iterator[str]:
    return (line for block in read_blocks(path, encoding, name) for line in block.lines())


def uncompressed_name(name: str) -> PurePosixPath:
    """The name that a file would have if it were not compressed.

    >>> uncompressed_name("cases.csv.gz").suffix
    '.csv'
    """
    return PurePosixPath(re.sub(r"(?i)(?<=[^/.])\.(gz|bz2|xz|zst)$", "", name))


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_writable(path: StrPath) -> None:
    """Fail now, not after the work, if nothing can be created at `path`."""
    parent = next(folder for folder in Path(path).resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise DataError(f"{path}: cannot be written, as {parent} is not a writable folder")


def is_stream(path: StrPath) -> bool:
    named = re.fullmatch(r"-|/dev/(std\w+|fd/\d+)", os.fspath(path))
    return bool(named) or Path(path).is_char_device() or Path(path).is_fifo()


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    """With PYTHONUNBUFFERED its stream is raw, and `write` may take only a part without a word."""
    sys.stdout.flush()
    if isinstance(sys.stdout.buffer, RawIOBase):
        with open(sys.stdout.fileno(), "wb", closefd=False) as buffered:
            yield buffered
    else:
        yield sys.stdout.buffer
        sys.stdout.flush()


@contextmanager
def new_file(path: StrPath, private: bool = False, durable: bool = False) -> Iterator[BinaryIO]:
    """Yield a file that appears at `path` once the block has succeeded. `-` is standard output.

    A name that ends in .gz, .bz2, .xz or .zst is compressed. Only its owner can read a `private`
    file, even while it is being written. A `durable` one is on the disk before it takes its place.
    """
    if str(path) == "-":
        with _standard_output() as stream:
            yield stream
    elif is_stream(path):
        with Path(path).open("ab") as stream:
            yield stream
    else:
        target = Path(path).resolve()
        with temporary_beside(target) as temporary:
            if private:
                temporary.chmod(0o600)
            with xopen(temporary, "wb", threads=0) as file:
                yield file
            if durable:
                _sync(temporary)
            replace_atomically(temporary, target, keep_mode=not private)
            if durable and os.name == "posix":
                _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_text(path: StrPath, pieces: Iterable[str], encoding: str = "utf-8") -> None:
    """A terminal or a pipe gets each piece at once."""
    at_once = is_stream(path)
    with new_file(path) as file:
        try:
            for piece in codecs.iterencode(pieces, encoding):
                file.write(piece)
                if at_once:
                    file.flush()
        except UnicodeEncodeError as error:
            lacking = error.object[error.start : error.end]
            raise DataError(f"{path}: {encoding} cannot hold {lacking[:20]!a}") from None
