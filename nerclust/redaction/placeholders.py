"""Put placeholders such as `[PER-1]` in the place of entities."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nerclust.documents.span import Span
from nerclust.taggers.names import Keys
from nerclust.tokenization.tidy import tidy_text

PLACEHOLDER = "placeholder"  # among a span's other keys


def with_placeholders(spans: Sequence[Span], text: str) -> list[Span]:
    """One name gets one placeholder, whatever its case and spacing, and none that the text has.

    >>> spans = [Span(0, 3, "PER", "Ida"), Span(5, 8, "LOC", "IDA")]
    >>> filled("Ida, IDA", with_placeholders(spans, "Ida, IDA"))
    '[PER-1], [PER-1]'
    """
    names = list({span.text for span in spans})
    code_of = dict(zip(names, Keys.of(list(map(tidy_text, names))).codes.tolist(), strict=True))
    codes = [code_of[span.text] for span in spans]
    taken, counts = set(re.findall(r"\[[^\[\]]*+\]", text)), Counter[str]()
    firsts: dict[int, Span] = {}
    for span, code in zip(spans, codes, strict=True):
        while code not in firsts:
            counts[span.type] += 1
            if (placeholder := f"[{span.type}-{counts[span.type]}]") not in taken:
                firsts[code] = replace(span, extra={PLACEHOLDER: placeholder})
    pairs = zip(spans, map(firsts.__getitem__, codes), strict=True)
    return [replace(span, type=first.type, extra=first.extra) for span, first in pairs]


def filled(text: str, spans: Sequence[Span]) -> str:
    parts, done = list[str](), 0
    for span in spans:
        parts += text[done : span.start], span.extra[PLACEHOLDER]
        done = span.end
    return "".join([*parts, text[done:]])
