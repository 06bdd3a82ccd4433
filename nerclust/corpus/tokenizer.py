"""Split raw text into tokens by the rules of Moses."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from unicodedata import normalize

from nerclust.parallel import map_in_processes
from nerclust.progress import progress

_LINES_PER_TASK = 5000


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
