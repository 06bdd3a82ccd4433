"""The XML in which WIT3 and IWSLT distribute TED talks, and the SGML of WMT's test sets.

It is read by line and not with an XML parser, because the files are often not well-formed.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from nerclust.documents.document import Document
from nerclust.errors import DataError
from nerclust.formats.input_file import InputFile
from nerclust.formats.plain.lines import one_sentence_each

_START = re.compile(r"\s*<(\?xml|mteval|url>|doc |(src|ref|tst)set\b|seg\b)", re.IGNORECASE)
_SEGMENT = re.compile(r"<seg\b[^>]*?(?:/>|>(.*?)</seg>)", re.DOTALL | re.IGNORECASE)
_LANGUAGE = re.compile(r"<(?:src|ref|hyp|tuv)\b[^>]*\blang=[\"'](\w+)")
_MARKUP = re.compile(
    r"\s*</?(doc|url|keywords|speaker|talkid|title|description|reviewer|translator)\b"
)


def matches(file: InputFile) -> bool:
    """A file of columns, too, may start with `<doc>`."""
    if file.options.labelled or file.options.token_column or not looks_like_wit3(file.head):
        return False
    return any("<seg" in line.lower() or "<talkid>" in line for line in file.head)


def looks_like_wit3(lines: Sequence[str]) -> bool:
    return bool(_START.match(next(filter(str.strip, lines), "")))


def read(file: InputFile) -> Iterator[list[Document]]:
    sentences = wit3_sentences(file.lines(), file.name)
    documents = one_sentence_each(sentences, file.options.tokenizer)
    for document in documents:
        file.check_length(len(document.token_starts), 1)
        document.offset = None
    yield documents


def wit3_sentences(lines: Iterable[str], name: str) -> Iterator[str]:
    """Dev and test sets have `<seg>` elements. `train.tags.*` has bare lines between metadata."""
    rest = iter(lines)
    first = next(filter(str.strip, rest), "")
    head = list(islice(rest, 20))
    if _MARKUP.match(first) and not any("<seg" in line.lower() for line in head):
        yield from (line for line in chain(head, rest) if not _MARKUP.match(line))
        return
    markup = "\n".join([first, *head, *rest])
    if len(languages := sorted({*map(str.lower, _LANGUAGE.findall(markup))})) > 1:
        raise DataError(
            f"{name}: has segments in {' and '.join(languages)}; give a file for each language "
            "or, if it is TMX, the suffix .tmx"
        )
    for segment in _SEGMENT.findall(markup):
        yield " ".join(html.unescape(segment).split())
