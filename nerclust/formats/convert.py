"""The `convert` command."""

from typing import Any

from nerclust.formats.labelled import read_all, read_options
from nerclust.formats.registry import FORMATS, WRITERS, check_output
from nerclust.io.files import StrPath, StrPaths, path_list


def convert(
    inputs: StrPaths, output: StrPath, *, format: str, language: str | None = None, **reading: Any
) -> None:
    """Write labelled files or folders in another format. `reading` is as for `read_labelled`."""
    check_output(format, output, path_list(inputs))
    documents = []
    for labelled in read_all(path_list(inputs), read_options(**reading)):
        if FORMATS[format].has_tokens:
            labelled.tokenize(language=language)
        labelled.warn_of_repairs()
        documents += labelled.documents
    for number, document in enumerate(documents, 1):
        document.id = number if document.id is None else document.id
    FORMATS[format].save(output, [list(map(WRITERS[format], documents))])
