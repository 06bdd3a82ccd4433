"""Choose which language of a cluster folder to use, by the text that is to be looked up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from nerclust.clusters.folder import Clusters, is_folder, open_clusters, table_files
from nerclust.errors import log
from nerclust.io.files import StrPath

_TOKENS, _WORDS = 20_000, 2000  # of the text, and of each table
_LEAD = 1.5  # A later language must know so many times the words that the first knows.


def for_text(sources: Sequence[StrPath], tokens: Iterable[str]) -> list[StrPath]:
    """The values of `--clusters`, with the text's language as the first of each folder's."""
    words = [token.lower() for token in islice(filter(str.isalpha, tokens), _TOKENS)]
    return [_turned(open_clusters(one), words) if is_folder(one) else one for one in sources]


def _turned(clusters: Clusters, words: Sequence[str]) -> Clusters:
    (first, *others), clusters = clusters.languages, replace(clusters, _is_chosen=True)
    if not others:
        return clusters
    known = {language: _known(clusters, language, words) for language in clusters.languages}
    if known[best := max(others, key=known.__getitem__)] <= _LEAD * known[first] + 1:
        return clusters
    log.info(f"{clusters}: the text is in {best}, so those tables are used")
    languages = {best: clusters.meta["languages"][best]} | clusters.meta["languages"]
    return replace(clusters, meta=clusters.meta | {"languages": languages})


def _known(clusters: Clusters, language: str, words: Sequence[str]) -> int:
    """How many of the words are among a language's commonest."""
    table = clusters.files[next(iter(table_files(clusters, language).values()))]
    lines = table.split(b"\n", _WORDS)[:_WORDS]
    common = {line.partition(b"\t")[0].decode().lower() for line in lines}
    return sum(word in common for word in words)
