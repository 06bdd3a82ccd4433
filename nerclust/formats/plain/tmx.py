"""Translation memories in TMX."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from xopen import xopen

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.formats.input_file import InputFile
from nerclust.formats.plain.lines import one_sentence_each
from nerclust.io.files import StrPath

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_CODES = "bpt", "ept", "it", "ph", "ut"  # These hold the markup of the original document.


def matches(file: InputFile) -> bool:
    return not file.options.labelled and is_tmx(file.name)


def is_tmx(name: str) -> bool:
    """By the name, since XML says its own encoding, which is often UTF-16."""
    return ".tmx" in Path(name.lower()).suffixes


def read(file: InputFile) -> Iterator[list[Document]]:
    """The segments of the first language."""
    lines = tmx_lines(file.path, file.name, tmx_languages(file.path, file.name)[0])
    documents = one_sentence_each(lines, file.options.tokenizer)
    for document in documents:
        document.offset = None
    yield documents


def tmx_languages(path: StrPath, name: str) -> Sequence[str]:
    """Those of the first unit."""
    if not (languages := list(next(_units(path, name), ()))):
        raise DataError(f"{name}: the file has no translation units")
    return languages


def tmx_lines(path: StrPath, name: str, language: str) -> Iterator[str]:
    """A line for each unit, which is empty if the unit lacks the language."""
    present = dict[str, str]()
    for unit in _units(path, name):
        present |= unit
        yield unit.get(language.lower(), "")
    if language.lower() not in present:
        raise DataError(f"{name}: has no text in {language}, only in {', '.join(present)}")


def _units(path: StrPath, name: str) -> Iterator[dict[str, str]]:
    try:
        with xopen(path, "rb", threads=0) as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag.rpartition("}")[2] == "tu":
                    yield dict(map(_variant, element.findall("{*}tuv")))
                    element.clear()
    except (ElementTree.ParseError, OSError, EOFError, LookupError, ValueError) as error:
        raise DataError(f"{name}: cannot be read as TMX: {error}") from None


def _variant(element: ElementTree.Element) -> tuple[str, str]:
    """The language without its region, and the text."""
    language = element.get(_LANGUAGE) or element.get("lang") or ""
    for code in (each for tag in _CODES for each in element.findall(f".//{{*}}{tag}")):
        code.text = ""
    words = "".join(text for each in element.findall("{*}seg") for text in each.itertext()).split()
    return language.lower().replace("_", "-").partition("-")[0], " ".join(words)
