"""Split raw text into tokens by the rules of Moses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from unicodedata import normalize

from nerclust.parallel import map_in_processes
from nerclust.progress import progress

RAW_WARNING = "punctuation sticks to the words; if this is raw text, add --tokenize"

_ATTACHED = re.compile(r"[^\W\d]{3}[,.!?]$")
_LINES_PER_TASK = 5000


def looks_raw(lines: Sequence[str]) -> bool:
    """Whether commas and full stops mostly stick to the word before them."""
    tokens = [token for line in lines for token in line.split()]
    attached = sum(bool(_ATTACHED.search(token[-4:])) for token in tokens)
    return attached > max(2, sum(token in ",.!?" for token in tokens))


def tokenize_lines(lines: Iterable[str], language: str, processes: int) -> Iterator[str]:
    rest = iter(lines)
    batches = iter(lambda: list(islice(rest, _LINES_PER_TASK)), [])
    with progress(f"Tokenising {language}"):
        for batch in map_in_processes(partial(_tokenize, language=language), batches, processes):
            yield from batch


def _tokenize(lines: list[str], language: str) -> list[str]:
    from sacremoses import MosesTokenizer

    moses = MosesTokenizer(language)
    return [" ".join(moses.tokenize(normalize("NFC", line), escape=False)) for line in lines]
