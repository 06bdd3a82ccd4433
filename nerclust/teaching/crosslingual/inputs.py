"""Open the bitext, the monolingual text and the cluster folders of `transfer`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from nerclust.clusters.folder import ANY_LANGUAGE, is_folder, open_clusters
from nerclust.datasets.names import expand
from nerclust.documents.document import Document
from nerclust.errors import UsageError
from nerclust.io.files import StrPath
from nerclust.text.bitext import check_line_counts
from nerclust.text.files import Text, TextOpener
from nerclust.text.sources import UNDETERMINED, parse_source
from nerclust.tokenization.languages import guess_language


def open_bitext(files: Sequence[StrPath], opener: TextOpener) -> tuple[Text, Text]:
    """The target and the source. A side whose name shows no language gets a guess."""
    sides = opener.two_sides([parse_source(file) for given in files for file in expand(given)])
    check_line_counts([sides])
    target, source = (
        side if side.language != UNDETERMINED else replace(side, language=_guess(side) or role)
        for side, role in zip(sides, ("target", "source"), strict=True)
    )
    if target.language == source.language:
        raise UsageError(
            f"both sides of --bitext are {target.language}; if not, give them as LANG=FILE"
        )
    return target, source


def _guess(text: Text) -> str | None:
    return guess_language([Document(line) for line in islice(text.lines(), 1000)])


def split_clusters(
    clusters: Sequence[StrPath], target: str, source: str
) -> tuple[list[StrPath], list[StrPath]]:
    """The clusters for the target language, and those for the source. A table is the target's."""
    sides: tuple[list[StrPath], list[StrPath]] = [], []
    for path in clusters:
        has = open_clusters(path).languages if is_folder(path) else [target]
        if not {target, source, ANY_LANGUAGE} & {*has}:
            raise UsageError(
                f"{path} has neither {target} nor {source}, but {', '.join(has)}; "
                "name the bitext's languages, as in --bitext LANG=FILE LANG=FILE"
            )
        for side, language in zip(sides, (target, source), strict=True):
            if language in has or has == [ANY_LANGUAGE]:
                side.append(path)
    return sides
