"""Read the files of word2vec, fastText and GloVe, a block of rows at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from nerclust.compiled.arrays import Singles
from nerclust.errors import DataError, excerpt
from nerclust.io.files import StrPath, byte_chunks, read_blocks

_HEADER = re.compile(r"\s*(\d{1,12})[ \t]+(\d{1,6})\s*")
_GAP = re.compile(r"[ \t]+")
_FRACTION = re.compile(r"-?\d*\.\d+(e-?\d+)?")
_FIRST_BINARY_ROW = re.compile(rb"(\d{1,12}) ([1-9]\d{0,5}) ?\r?\n[^ ]{0,1000} ")
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_CUT_CHARACTER = re.compile("[\udcc2-\udcf4][\udc80-\udcbf]{0,2}(?=[ \t])")
_NOT_VECTORS = {
    b"\xba\x16\x4f\x2f": "is fastText's own model; give the .vec file that comes with it",
    b"PK\x03\x04": "is a zip archive; unpack it, and give the file of vectors",
    b"\x80": "is a pickle, which can run code; from gensim, write it with save_word2vec_format",
}


class Rows(NamedTuple):
    words: Sequence[str]
    vectors: Singles


def read_vector_file(path: StrPath, name: str, encoding: str) -> Iterator[Rows]:
    start = next(byte_chunks(path, name))
    for magic, problem in _NOT_VECTORS.items():
        if start.startswith(magic):
            raise DataError(f"{name}: {problem}")
    header = _FIRST_BINARY_ROW.match(start)
    # As text, the first row's numbers would take at least two bytes each.
    if header and re.search(rb"[^\t\n\r -~]", start[header.end() :][: 2 * int(header[2]) - 1]):
        return _read_binary(path, name, int(header[1]), int(header[2]))
    return _read_text(path, name, encoding)


def _read_text(path: StrPath, name: str, encoding: str) -> Iterator[Rows]:
    promised = found = dimensions = 0
    for block in read_blocks(path, encoding, name, errors="surrogateescape"):
        lines = [(n, line.rstrip(" \t")) for n, line in enumerate(block.lines(), block.line)]
        if _BAD_BYTE.search(block.text):
            lines = [(number, _uncut(line, f"{name}:{number}", encoding)) for number, line in lines]
        lines = [(number, line) for number, line in lines if line]
        if lines and not dimensions:
            if header := _HEADER.fullmatch(lines[0][1]):
                promised, dimensions = map(int, header.groups())
                del lines[0]
            else:
                dimensions = len(_GAP.split(lines[0][1])) - 1
            if dimensions < 2:
                raise DataError(f"{name}:1: expected `rows dimensions`, or a word and its numbers")
        if lines:
            yield _parse(lines, dimensions, name)
            found += len(lines)
    _check_count(found, promised, name)


def _uncut(line: str, place: str, encoding: str) -> str:
    """word2vec cuts a long word short, even inside a character. Other bad bytes are errors.

    The cut word keeps a replacement character, so that it is not taken for a shorter one.
    """
    if cut := _CUT_CHARACTER.search(line):
        line = f"{line[: cut.start()]}\ufffd{line[cut.end() :]}"
    if _BAD_BYTE.search(line):
        raise DataError(
            f"{place}: this is not {encoding} text; name the file's encoding with --encoding"
        )
    return line


def _parse(lines: Sequence[tuple[int, str]], dimensions: int, name: str) -> Rows:
    """A word may hold spaces, so the numbers are counted from the right."""
    words, numbers = [], []
    for number, line in lines:
        word, _, rest = line.partition(" ")
        if rest.count(" ") != dimensions - 1 or "\t" in line:
            cells = _GAP.split(line)
            word, rest = " ".join(cells[:-dimensions]), " ".join(cells[-dimensions:])
            if len(cells) <= dimensions or (
                " " in word and _FRACTION.fullmatch(cells[-dimensions - 1])
            ):
                cause = "; is the file cut short?" * (len(cells) <= dimensions)
                raise DataError(
                    f"{name}:{number}: expected a word and {dimensions} numbers, found "
                    f"{len(cells) - 1} in {excerpt(line)}{cause}"
                )
        words.append(word)
        numbers.append(rest)
    if (vectors := _numbers(numbers)) is None:
        row = next(at for at, text in enumerate(numbers) if _numbers([text]) is None)
        wrong = next((cell for cell in numbers[row].split(" ") if _numbers([cell]) is None), "")
        raise DataError(f"{name}:{lines[row][0]}: {excerpt(wrong)} is not a finite number")
    return Rows(words, vectors)


def _numbers(lines: Iterable[str]) -> Singles | None:
    try:
        filled = [line if line.strip() else "?" for line in lines]  # NumPy skips empty lines.
        vectors = np.loadtxt(filled, np.float32, None, " ", ndmin=2)
    except ValueError:
        return None
    return vectors if np.isfinite(vectors).all() else None


def _read_binary(path: StrPath, name: str, promised: int, dimensions: int) -> Iterator[Rows]:
    """word2vec cuts long words short in the middle of a character, so bad bytes are no error."""
    chunks, found = byte_chunks(path, name), 0
    row, rest = re.compile(rb"\n*([^ ]*) (.{%d})" % (4 * dimensions), re.DOTALL), b""
    for chunk in chain([next(chunks).partition(b"\n")[2]], chunks):
        rest, position, words, numbers = rest + chunk, 0, [], []
        while match := row.match(rest, position):
            words.append(match[1].decode(errors="replace"))
            numbers.append(match[2])
            position = match.end()
        vectors = np.frombuffer(b"".join(numbers), "<f4").reshape(-1, dimensions)
        for wrong in np.flatnonzero(~np.isfinite(vectors).all(axis=1)):
            raise DataError(f"{name}: the vector of {excerpt(words[wrong])} is not finite")
        yield Rows(words, vectors)
        rest, found = rest[position:], found + len(words)
    _check_count(found, promised, name)


def _check_count(found: int, promised: int, name: str) -> None:
    if found < promised:
        raise DataError(
            f"{name}: has {found:,} rows, but its header says {promised:,}; is the file cut short?"
        )
