"""The XML in which WIT3 and IWSLT distribute TED talks.

It is read by line and not with an XML parser, because the files are often not well-formed.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nerclust.data.document import Document
from nerclust.data.formats.format import InputFile
from nerclust.data.formats.lines import one_sentence

_START = re.compile(r"\s*<(\?xml|mteval|url>|doc )")
_SEGMENT = re.compile(r"<seg\b[^>]*?(?:/>|>(.*?)</seg>)", re.DOTALL)
_MARKUP = re.compile(
    r"\s*</?(doc|url|keywords|speaker|talkid|title|description|reviewer|translator)\b"
)


def matches(file: InputFile) -> bool:
    return not file.options.labelled and looks_like_wit3(file.head)


def looks_like_wit3(lines: Sequence[str]) -> bool:
    return bool(_START.match(next(filter(str.strip, lines), "")))


def read(file: InputFile) -> Iterator[list[Document]]:
    tokenizer = file.options.tokenizer
    sentences = (one_sentence(text, tokenizer) for text in wit3_sentences(file.lines()))
    yield [replace(document, offset=None) for document in sentences]


def wit3_sentences(lines: Iterable[str]) -> Iterator[str]:
    """Dev and test sets have `<seg>` elements. `train.tags.*` has bare lines between metadata."""
    rest = iter(lines)
    first = next(filter(str.strip, rest), "")
    if _MARKUP.match(first):
        yield from (line for line in rest if not _MARKUP.match(line))
    else:
        for segment in _SEGMENT.findall("\n".join([first, *rest])):
            yield " ".join(html.unescape(segment).split())
