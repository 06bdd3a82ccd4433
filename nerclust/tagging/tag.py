"""The `tag` command: read a file, find its entities, and write them in a format."""

from collections.abc import Iterator

from nerclust.data.formats.format import InputFile, ReadOptions
from nerclust.data.formats.registry import FORMATS, WRITERS, read_batches
from nerclust.errors import require_choice
from nerclust.io.files import StrPath, write_text
from nerclust.io.folders import check_output_file
from nerclust.io.progress import progress
from nerclust.tagging.run_folder import load_tagger


def tag_file(
    run: StrPath, path: StrPath, output: StrPath, format: str, options: ReadOptions
) -> None:
    require_choice("--format", format, WRITERS)
    check_output_file(output, [path])
    tagger, write = load_tagger(run), WRITERS[format]

    def tagged() -> Iterator[str]:
        for documents in read_batches(InputFile(path, options)):
            tagger.tag_documents(documents, confidence=FORMATS[format].has_confidence)
            yield "".join(map(write, documents))

    with progress("Tagging"):
        write_text(output, tagged())
